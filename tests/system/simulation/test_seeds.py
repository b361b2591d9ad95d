"""A quick fixed set of seeds, and proof that the checks notice a missing safeguard."""

import pytest

from tests.system.simulation.catching import seed_that_notices
from tests.system.simulation.removals import REMOVALS
from tests.system.simulation.story import run_seed

#: With casework, twice; with a backlog; with the rare opening. ``scripts/simulate.py`` runs more.
SEEDS = [13, 33, 17, 249]


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_or_doubled(stage, seed):
    result = run_seed(stage, seed)
    assert not result.broken, str(result)


def test_a_seed_tells_the_same_story_each_time(stage):
    result = run_seed(stage, 3)  # With orders.
    assert not result.broken, str(result)
    assert result.trace == run_seed(stage, 3).trace


@pytest.mark.parametrize("safeguard", REMOVALS)
def test_the_checks_fail_without_each_safeguard(stage, safeguard):
    assert seed_that_notices(stage, safeguard) is not None

"""Finds, for a safeguard that is taken out, a seed whose checks notice."""

from tests.system.simulation.fleet_removals import FLEET_REMOVALS
from tests.system.simulation.removals import without
from tests.system.simulation.story import has_fleet, run_seed

#: Tried first. A change to the product can shift what a seed draws, and then the search is slow:
#: ``scripts/simulate.py --removals`` prints this table afresh.
LAST_CAUGHT_BY = {
    "may-have-left": 16,
    "restore-check": 4,
    "import-keeps-own-draft": 1,
    "hand-over-keeps-ids": 43,
    "hand-over-takes-comments": 47,
    "copy-detection": 127,
    "lost-base-review": 274,
    "right-given-back": 22,
    "awaited-photos": 33,
    "merge-under-the-checklist": 4,
    "review-as-seen": 3,
    "form-sees-commands": 2,
    "save-as-shown": 32,
    "long-text-is-a-choice": 320,
    "visitor-stays": 4,
    "row-labels": 4,
    "verdict-rules": 3,
    "serious-findings-need-words": 3,
    "move-preview": 23,
}
_SEEDS_SEARCHED = 1000


def seed_that_notices(stage, safeguard):
    """One that fails without it and passes with it, or None."""
    seeds = range(_SEEDS_SEARCHED)
    if safeguard in FLEET_REMOVALS:
        seeds = filter(has_fleet, seeds)
    for seed in (LAST_CAUGHT_BY.get(safeguard, 0), *seeds):
        with without(safeguard):
            broken = run_seed(stage, seed).broken
        if broken and not run_seed(stage, seed).broken:
            return seed
    return None

import pytest

from tests.system.simulation.stage import staged
from tests.system.simulation.world import a_world


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with staged(tmp_path_factory.mktemp("stage")) as stage:
        yield stage


@pytest.fixture
def world(stage):
    with a_world(stage, seed=0) as world:
        yield world

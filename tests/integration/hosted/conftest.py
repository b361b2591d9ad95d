import pytest

from holdfast.services import hosting
from tests.integration.hosted.desk import Desk
from tests.system.releases.frozen import FOLDER, Thawed


@pytest.fixture(autouse=True)
def _free_ports(monkeypatch):
    monkeypatch.setattr(hosting, "_USUAL_PORT", 0)
    monkeypatch.setattr(hosting, "_USUAL_SHARED_PORT", 0)


@pytest.fixture
def desk(tmp_path):
    with Thawed(FOLDER / "0.1.0", tmp_path / "release") as release:
        yield Desk(release)

import pytest

from tests.system.releases.frozen import RELEASES, Thawed


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    with Thawed(request.param, tmp_path / "release") as thawed:
        yield thawed

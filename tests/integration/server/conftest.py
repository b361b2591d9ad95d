import pytest

from holdfast.server.running.setup import init_office
from tests.integration.server.api import PASSWORD, Town


@pytest.fixture
def town(tmp_path, database_url):
    init_office(tmp_path / "office", "Ada", PASSWORD, database_url=database_url)
    town = Town(tmp_path / "office")
    yield town
    town.close()

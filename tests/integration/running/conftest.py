import pytest

from tests.integration.office.conftest import ada  # noqa: F401
from tests.support.town import Town


@pytest.fixture
def any_town(tmp_path, database_url):
    """The town, once on each database."""
    made = Town(tmp_path, database_url)
    with made.closing:
        yield made

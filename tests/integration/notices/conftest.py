import pytest

from tests.support.providers import PostTown


@pytest.fixture
def post(tmp_path, database_url):
    """On SQLite and on PostgreSQL."""
    town = PostTown(tmp_path, database_url)
    with town.closing:
        yield town

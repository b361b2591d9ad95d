import pytest

from tests.integration.public.readers import Website
from tests.support.commands import Terminal


@pytest.fixture
def ada(town):
    return Terminal(town.admin.home.path, "Ada")


@pytest.fixture
def website(town, ada):
    return Website(town.server.url, ada("tokens", "add", "Website")["token"])

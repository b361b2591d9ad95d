"""What holds for all commands alike."""

import pytest

from holdfast.cli.catalogue import COMMANDS, GROUPS
from tests.support.commands import Terminal


@pytest.fixture
def newcomer(tmp_path):
    return Terminal(tmp_path / "laptop")


def test_each_command_loads_and_explains_itself(newcomer):
    overview = newcomer.text("--help")
    assert all(group in overview for group in GROUPS)
    for words in COMMANDS:
        assert f"holdfast {words}" in newcomer.text(*words.split(), "--help")


@pytest.mark.parametrize("words", ["sink", "sites lisp", "sites list --limit some", "login"])
def test_wrong_usage_is_status_two_with_an_error_document(newcomer, words):
    assert newcomer.refused(*words.split(), status=2)["message"]


def test_a_laptop_with_no_vault_says_how_to_begin(newcomer):
    assert "login" in newcomer.refused("sites", "list")["message"]

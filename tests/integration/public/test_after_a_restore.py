"""A restore makes nothing public that may have been made private since the backup."""

import shutil

import pytest

from tests.integration.office.conftest import HISTORY
from tests.integration.public.readers import Website
from tests.integration.public.test_marking import approved, public_checklists, saved
from tests.support.commands import Terminal


@pytest.mark.parametrize("disk_lost", [False, True])
def test_only_marks_that_are_known_to_stand_come_back(town, ada, tmp_path, disk_lost):
    folder, file, key = town.folder / "office", tmp_path / "backup", tmp_path / "key.txt"
    shutil.copy(town.recovery_key, key)
    approved(town, ada, "Depot")
    ada("history", "import", saved(town, HISTORY), "--public")
    ada("public", "add", "--checklist", "general")
    ada("server", "backup", folder, file)
    ada("public", "remove", "--checklist", "general", "--import", "register.csv")
    # The laptop that made the change would send it again.
    ada = Terminal(tmp_path / "another laptop", "Ada")
    said = []

    def while_stopped():
        if disk_lost:
            shutil.rmtree(folder)
        said.append(ada.text("server", "restore", folder, file, "--recovery-key", key))

    town.restart_server(while_stopped)
    ada("login", town.server.url)
    ada("users", "confirm")
    ada("sync")

    assert Website(town.server.url, ada("tokens", "add", "Website")["token"]).names() == []
    assert public_checklists(ada) == ([] if disk_lost else ["food"])
    assert f"{'food, general' if disk_lost else 'general'}, 3 imported inspections" in said[0]
    assert "public-marks-removed" in [line["kind"] for line in ada("audit")]

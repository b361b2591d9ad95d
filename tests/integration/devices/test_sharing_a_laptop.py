import errno
import os
from pathlib import Path

import pytest

from holdfast.domain.errors import Refused
from holdfast.services.joining import sign_in
from holdfast.vault import folders
from tests.integration.devices.laptops import leave_work, revisions, shell, users
from tests.support.commands import PASSWORD, Terminal
from tests.support.folders import files_under


def test_unsent_work_is_hidden_from_the_next_person_and_goes_when_its_author_returns(town):
    submitted, draft, _photo = leave_work(town)
    url = town.supervisor.link.url
    ines, sam = shell(town.inspector), shell(town.inspector, "Sam")
    assert ines.refused("logout")["code"] == "unsent-work"
    assert ines("logout", "--keep") == {"kept": True}

    sam("login", url)
    sam("sync")
    assert sam("outbox", "list") == []
    assert "Mice" not in str(sam("inspections", "show", draft))
    assert sam.refused("device", "export", "Ines", town.folder / "x")["code"] == "not-yours"
    assert sam.refused("device", "wipe", "Ines", "--yes")["code"] == "role-needed"
    assert revisions(town, submitted) == []
    listed = Terminal(ines.home, password="")("device", "list")
    assert [(each["user"], each["unsent"]) for each in listed] == [("Ines", 2), ("Sam", 0)]
    assert listed[0]["oldest"] and listed[0]["last_sync"] and listed[1]["oldest"] is None

    assert ines.run("sync").json["link"] == "sign-in"
    ines("login", url)
    ines("sync")
    assert revisions(town, submitted) == ["Ines"]


def test_a_password_reset_at_the_office_opens_the_vault_with_all_its_work(town):
    _submitted, draft, _photo = leave_work(town)
    old, new = shell(town.inspector), shell(town.inspector, password="a new password")
    admin = Terminal(town.admin.home.path, "Ada", new_password="a new password")
    admin("users", "set", "Ines", "--reset-password")
    assert new.refused("outbox", "list")["code"] == "wrong-password"

    new("login", town.inspector.link.url)

    assert len(new("outbox", "list")) == 2
    assert new("inspections", "show", draft)["notes"] == "Mice in the store"
    assert old.refused("outbox", "list")["code"] == "wrong-password"
    assert "Reopen a vault through the office" in admin.text("audit")


def test_a_password_change_survives_a_full_disk_and_a_lost_reply(town, monkeypatch):
    leave_work(town)
    link = town.inspector.link
    old = shell(town.inspector, new_password="the second one")
    second = shell(town.inspector, password="the second one", new_password="the third one")
    third = shell(town.inspector, password="the third one", new_password="the fourth one")

    def full(_handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr("holdfast.files.atomic.flush_file", full)
        refusal = old.refused("password")
    assert refusal["code"] == "disk-full" and "reset" not in refusal["message"]
    assert second.refused("outbox", "list")["code"] == "wrong-password"
    old("login", link.url)

    # The disk fills only after the office has taken the new password.
    with monkeypatch.context() as patch:
        link.before_replying(
            lambda _: patch.setattr("holdfast.files.atomic.flush_file", full), method="PUT", count=1
        )
        assert "Your new password works" in old.refused("password")["message"]
    second("login", link.url)
    assert old.refused("outbox", "list")["code"] == "wrong-password"

    link.lose_next_reply(method="PUT")
    assert second.refused("password", status=3)["code"] == "outcome-unknown"
    assert len(second("outbox", "list")) == len(third("outbox", "list")) == 2
    third("login", link.url)
    third("password")
    assert third.refused("outbox", "list")["code"] == "wrong-password"
    assert len(shell(town.inspector, password="the fourth one")("outbox", "list")) == 2


def test_the_policy_narrows_what_signing_out_may_keep(town):
    submitted, draft, _photo = leave_work(town)
    url, ines = town.inspector.link.url, shell(town.inspector)
    admin = Terminal(town.admin.home.path, "Ada")
    assert ines.refused("device", "policy", "--idle-minutes", 0)["code"] == "role-needed"
    assert admin.refused("device", "policy", "--idle-minutes", -1)["code"] == "invalid"

    admin("device", "policy", "--sign-out-keeps", "unsent", "--no-keyring")
    ines("login", url)
    assert ines.refused("device", "remember")["code"] == "not-allowed"
    ines("logout", "--keep")
    assert ines("sites", "list") == []
    assert "does not have" not in ines.text("outbox", "list")
    assert ines("inspections", "show", draft)["notes"] == "Mice in the store"

    assert not admin("device", "policy", "--sign-out-keeps", "nothing")["keyring_allowed"]
    ines("login", url)
    assert len(ines("sites", "list")) == 2
    assert "lets nothing stay" in ines.refused("logout", "--keep")["message"]
    assert "1 item" in ines.refused("logout", "--send")["message"]
    assert revisions(town, submitted) == ["Ines"]
    assert ines("logout", "--export", town.folder / "ines.holdfast") == {"kept": False}
    assert not list((ines.home / "vaults").iterdir())
    logged = admin("device", "log", "--office")
    assert {line["event"] for line in logged} == {"sealed-export", "wipe"}


def test_a_damaged_vault_is_explained_and_left_as_it_is(town):
    leave_work(town)
    ines, folder = shell(town.inspector), town.inspector.laptop.vault.folder
    folder.database.write_bytes(b"\xff" * 64 + folder.database.read_bytes()[64:])
    before = files_under(folder.path)

    for command in (("outbox", "list"), ("login", town.inspector.link.url), ("logout",)):
        refusal = ines.refused(*command)
        assert refusal["code"] == "damaged-vault" and "Nothing was changed" in refusal["message"]
    assert ines.refused("device", "wipe", "Ines", "--yes")["code"] == "unsent-work"
    assert users(ines) == ["Ines"]
    assert files_under(folder.path) == before


@pytest.mark.skipif(os.name != "posix", reason="Setgid. Windows' way is in test_access_lists.py.")
def test_a_folder_that_it_set_up_is_shared_by_every_system_account(town, tmp_path, monkeypatch):
    machine = tmp_path / "machine"
    machine.mkdir()
    machine.chmod(0o2770)
    monkeypatch.setattr(folders, "machine_folder", lambda: machine)

    with sign_in.sign_in(
        folders.LaptopFolder.default(), town.server.url, "Ada", PASSWORD
    ) as laptop:
        Terminal(machine, "Ada")("sync")
        Terminal(machine, "Ada")("device", "export", "Ada", tmp_path / "ada.holdfast")
        modes = {Path(path.name): path.stat().st_mode & 0o077 for path in machine.rglob("*")}

    assert Path("vault.db-wal") in modes
    assert {name: mode for name, mode in modes.items() if mode not in (0o060, 0o070)} == {}
    with pytest.raises(Refused, match="does not open"):
        sign_in.unlock(laptop.vault.folder, "a colleague's guess")

import itertools
import json
import shutil
import subprocess
import sys

from holdfast.vault.folders import LaptopFolder
from tests.integration.devices.laptops import leave_work, revisions, shell, users
from tests.support.commands import Terminal
from tests.support.folders import files_under

KILLED_WIPE = """
import os, pathlib, sys
from holdfast.vault import folders, device_log, open_lock, wipe
folder, left = folders.VaultFolder(pathlib.Path(sys.argv[1])), int(sys.argv[2])
def die(event, _details):
    global left
    if event in ("os.remove", "os.rename", "os.rmdir") and (left := left - 1) < 0:
        os._exit(9)
line = device_log.DeviceEvent("2026-01-01T00:00:00+00:00", "wipe", "Ines", "", "", "Ines")
with open_lock.alone(folder):
    sys.addaudithook(die)
    wipe.destroy(folder, line)
"""


def test_a_wipe_is_refused_until_every_edit_is_delivered_or_exported(town):
    _submitted, draft, _photo = leave_work(town)
    wipe, bundle = ("device", "wipe", "Ines", "--yes"), town.folder / "ines.holdfast"
    ines, ada = (
        Terminal(town.inspector.home.path, "Ines"),
        Terminal(town.inspector.home.path, "Ada"),
    )
    assert ines.refused(*wipe, "--discard-unsent")["code"] == "vault-in-use"
    town.inspector.laptop.close()
    ada("login", town.server.url)
    adas = LaptopFolder(ada.home).find("Ada").path
    before = files_under(adas)

    ines.refused("device", "wipe", "Ines", status=2)
    assert "2 unsent items" in ines.refused(*wipe)["message"]
    assert ada.refused(*wipe)["code"] == "unsent-work"
    ines("device", "export", "Ines", bundle)
    ines("inspections", "edit", draft, "--notes", "One more thing")
    assert ines.refused(*wipe, "--recovery-key", town.recovery_key)["code"] == "unsent-work"
    ines("device", "export", "Ines", bundle)
    ada(*wipe)

    assert list((ines.home / "vaults").iterdir()) == [adas]
    assert files_under(adas) == before
    last = ada("device", "log")[0]
    assert (last["event"], last["user"], last["by"]) == ("wipe", "Ines", "Ada")
    assert last in ada("device", "log", "--office")
    assert [each["wipe"] for each in ada("device", "fleet") if each["user"] == "Ines"] == ["absent"]

    ines("device", "import", bundle)
    assert ines("inspections", "show", draft)["notes"] == "One more thing"
    ines(*wipe, "--discard-unsent")
    assert ada("device", "log")[0]["detail"] == "unsent work discarded"


def test_a_wipe_killed_at_any_step_is_finished_at_the_next_start(town):
    leave_work(town)
    original = shell(town.inspector, "Ada")
    original("login", town.server.url)
    ends = []
    for step in itertools.count():
        home = LaptopFolder(shutil.copytree(original.home, town.folder / f"copy-{step}"))
        hers, adas = home.find("Ines").path, home.find("Ada").path
        before = files_under(hers), files_under(adas)
        child = subprocess.run([sys.executable, "-c", KILLED_WIPE, hers, str(step)])
        assert (hers / "vault.db").exists() or not (hers / "keys.json").exists()

        next_start = Terminal(home.path)
        ends.append(users(next_start))
        if "Ines" in ends[-1]:
            assert before[0].items() <= files_under(hers).items()
        else:
            assert files_under(hers) == {}
            assert [line["event"] for line in next_start("device", "log")] == ["wipe"]
        assert files_under(adas) == before[1]
        if child.returncode != 9:
            break
    assert ends[0] == ["Ada", "Ines"]
    assert step > 4 and ends[1:] == [["Ada"]] * step


def test_an_ordered_wipe_destroys_nothing_until_the_office_has_stored_the_sealed_work(town):
    submitted, draft, photo = leave_work(town)
    nobody, admin = shell(town.inspector, "", password=""), Terminal(town.admin.home.path, "Ada")
    link, folder = town.inspector.link, town.inspector.laptop.vault.folder
    device = nobody("device", "list")[0]["device"]
    assert shell(town.inspector).refused("device", "order-wipe", device)["code"] == "role-needed"
    admin("device", "order-wipe", "Ines")
    admin("device", "cancel-wipe", device)
    assert nobody("device", "check-in")["wiped"] == []
    admin("users", "set", "Ines", "--disable")
    admin("device", "order-wipe", device)
    before, path = files_under(folder.path), f"/api/v1/laptop/orders/{device}/vault"

    def state():
        return next(each["wipe"] for each in admin("device", "fleet") if each["id"] == device)

    link.lose_next_request(path=f"{path}/")
    nobody.refused("device", "check-in", status=3)
    assert (state(), files_under(folder.path)) == ("ordered", before)
    link.portal(path=path, count=1)
    nobody.refused("device", "check-in", status=3)
    assert (state(), files_under(folder.path)) == ("ordered", before)

    at_each_reply = []
    link.before_replying(lambda _request: at_each_reply.append(folder.keys.exists()), path=path)
    assert shell(town.inspector).run("sync").json["wiped"] == ["Ines"]
    assert len(at_each_reply) > 2 and all(at_each_reply)
    assert (state(), users(nobody)) == ("wiped", [])
    stored = files_under(town.folder / "office" / "files").values()
    assert not any(b"Mice" in data for data in stored)
    (keys,) = (json.loads(data) for data in stored if b'"slots"' in data)
    assert set(keys["slots"]) == {"password", "recovery"}
    assert revisions(town, submitted) == []

    key, bundle = ("--recovery-key", town.recovery_key), town.folder / "ines.holdfast"
    assert admin("device", "fetch", device, bundle, *key)["unsent"] == 2
    spare = Terminal(town.folder / "spare", "Ines")
    spare("device", "import", bundle, *key)
    shown = spare("inspections", "show", draft)
    assert (shown["notes"], shown["photos"][0]["sha256"]) == ("Mice in the store", photo)
    assert "Order a wipe" in admin.text("audit")


def test_revoking_a_device_ends_its_sign_in_and_keeps_its_work(town):
    leave_work(town)
    ines, spare = shell(town.inspector), Terminal(town.folder / "spare", "Ines")
    spare("login", town.server.url)
    admin = Terminal(town.admin.home.path, "Ada")
    assert admin.refused("device", "revoke", "Ines")["code"] == "which-device"

    admin("device", "revoke", ines("device", "list")[0]["device"])

    assert ines.run("sync").json["views"]["sign-in"] == 1
    assert spare("sync")["link"] == "online"

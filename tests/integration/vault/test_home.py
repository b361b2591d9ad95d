import subprocess
import sys

import pytest

from holdfast.domain.errors import Refused
from holdfast.vault.folders import LaptopFolder, VaultLabel


def add_vault(home, user, office="north"):
    folder = home.folder_for(office, user)
    folder.write_label(VaultLabel(user, user, office, office.title(), "http://127.0.0.1", unsent=0))
    folder.keys.touch()
    return folder


def refusal(home, user):
    with pytest.raises(Refused) as caught:
        home.find(user)
    return caught.value


def test_the_environment_can_choose_the_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOLDFAST_HOME", str(tmp_path))
    assert LaptopFolder.default().path == tmp_path
    monkeypatch.delenv("HOLDFAST_HOME")
    assert LaptopFolder.default().path.name == "Holdfast"


def test_vaults_are_found_by_name_in_any_case(tmp_path):
    home = LaptopFolder(tmp_path)
    assert refusal(home, None).code == "no-vault"
    zoe = add_vault(home, "Zoë")
    assert home.find(None) == zoe
    ada = add_vault(home, "ada")

    assert home.folders() == [ada, zoe]
    assert home.find(" ZOË") == zoe
    assert refusal(home, None).code == "which-vault"
    assert "ada, Zoë" in refusal(home, "bo").message


def test_one_name_in_two_offices_is_told_apart_by_folder(tmp_path):
    home = LaptopFolder(tmp_path)
    add_vault(home, "ada", "north")
    south = add_vault(home, "ada", "south")
    assert f"{south.path.name} (ada, South)" in refusal(home, "ada").message
    assert home.find(south.path.name) == south


@pytest.mark.parametrize("damage", [None, b"", b"[]", b"\xff\xfe\x00", b'{"unsent": 0}'])
def test_a_vault_with_an_unreadable_label_is_listed_as_in_doubt(tmp_path, damage):
    home = LaptopFolder(tmp_path)
    folder = add_vault(home, "ada")
    assert not folder.read_label().may_hold_unsent_work
    if damage is None:
        folder.label.unlink()
    else:
        folder.label.write_bytes(damage)

    assert folder.read_label().unsent is None
    assert home.find(None) == home.find(folder.read_label().user) == folder


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_the_owner_can_read_the_files(tmp_path):
    folder = add_vault(LaptopFolder(tmp_path / "home"), "ada")
    modes = [path.stat().st_mode & 0o777 for path in (tmp_path / "home", folder.path, folder.label)]
    assert modes == [0o700, 0o700, 0o600]


def test_listing_vaults_imports_nothing_heavy():
    script = "import sys, holdfast.vault.folders; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pydantic", "sqlalchemy", "cryptography", "keyring"} & set(loaded)

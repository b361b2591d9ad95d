import shutil

import pytest
from pyrage import decrypt, encrypt, x25519
from sqlalchemy import Column, Text

from holdfast.checklists.starter_checklists import starter_checklists
from holdfast.domain.errors import Refused
from holdfast.domain.records import Role
from holdfast.protocol.messages import API, MARK_HEADER
from holdfast.server.office import Office
from holdfast.server.running import setup
from holdfast.server.running.setup import RECOVERY_KEY_FILE, init_office
from holdfast.server.storage import migrations
from tests.integration.server.api import PASSWORD, Town, code_of


def refusal_of(action, *arguments, **options):
    with pytest.raises(Refused) as raised:
        action(*arguments, **options)
    return raised.value


def test_a_new_office_has_an_admin_a_team_checklists_and_a_recovery_key(town):
    first = town.ada.changes()
    assert (first.me.roles, first.me.teams) == (tuple(Role), (first.teams[0].id,))
    assert [c.definition for c in first.checklists] == [c.to_json() for c in starter_checklists()]
    public = town.client.get(f"{API}/office").json()["recovery_public_key"]
    private = (town.folder / RECOVERY_KEY_FILE).read_text().split()[-1]
    sealed = encrypt(b"work", [x25519.Recipient.from_str(public)])
    assert decrypt(sealed, [x25519.Identity.from_str(private)]) == b"work"


def test_a_used_folder_or_database_is_left_alone(town, tmp_path, database_url):
    assert refusal_of(init_office, town.folder, "Eve", PASSWORD).code == "folder-in-use"
    if database_url:
        second = tmp_path / "second"
        refused = refusal_of(init_office, second, "Eve", PASSWORD, database_url=database_url)
        assert (refused.code, second.exists()) == ("database-in-use", False)
    assert town.sign_in("Ada").status_code == 200


def test_a_failure_leaves_nothing_half_made(tmp_path, database_url, monkeypatch):
    def full_disk(*_arguments):
        raise OSError(28, "No space left on device")

    folder = tmp_path / "office"
    assert refusal_of(init_office, folder, "Ada", "short").code == "weak-password"
    assert (
        refusal_of(init_office, folder, "Ada", PASSWORD, database_url="x://").code == "bad-config"
    )
    with monkeypatch.context() as patch:
        patch.setattr(setup, "write_durably", full_disk)
        refused = refusal_of(init_office, folder, "Ada", PASSWORD, database_url=database_url)
    assert ("No space" in refused.message, folder.exists()) == (True, False)
    init_office(folder, "Ada", PASSWORD, name='The "Quay" \\ 😀', database_url=database_url)
    with Office.open(folder) as office:
        assert office.info.name == 'The "Quay" \\ 😀'


def test_an_office_will_not_open_without_its_replay_limit_or_database(tmp_path):
    assert refusal_of(Office.open, tmp_path).code == "no-office"
    init_office(tmp_path, "Ada", PASSWORD)
    (tmp_path / "office.db").unlink()
    assert refusal_of(Office.open, tmp_path).code == "no-database"
    config = tmp_path / "office.toml"
    config.write_text(config.read_text().replace("replay_days = 30", ""))
    assert "replay_days" in refusal_of(Office.open, tmp_path).message


def test_a_migration_is_all_or_nothing_and_an_older_release_then_declines(town, monkeypatch):
    def add_column(operations):
        operations.add_column("events", Column("note", Text))

    def fail(operations):
        operations.drop_table("no_such_table")

    today = migrations.MIGRATIONS
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", (*today, add_column, fail))
        refusal_of(Office.open, town.folder)
        patch.setattr(migrations, "MIGRATIONS", (*today, add_column))
        Office.open(town.folder).close()
    assert town.sql("SELECT note FROM events")
    assert refusal_of(Office.open, town.folder).code == "needs-update"


def test_putting_older_files_back_is_noticed_even_past_the_old_position(tmp_path):
    folder, backup = tmp_path / "office", tmp_path / "backup"
    init_office(folder, "Ada", PASSWORD)
    town = Town(folder)
    kept = town.ines.check().mark
    town.close()
    shutil.copytree(folder, backup)
    town.open()
    lost = town.ines.push(town.ines.opening()).mark
    town.close()
    town.folder = backup
    town.open()
    for _ in range(2):
        town.assign()

    assert code_of(town.ines.request("POST", "check", {MARK_HEADER: lost})) == "restored"
    assert town.ines.request("POST", "check", {MARK_HEADER: kept}).status_code == 200
    town.close()


@pytest.mark.parametrize(
    ("typed", "named"),
    [("freshnes_days = 3", "freshnes_days"), ('tsl = {certificate = "a", key = "b"}', "tsl")],
)
def test_a_misspelt_setting_is_named_and_not_passed_over(tmp_path, typed, named):
    init_office(tmp_path, "Ada", PASSWORD)
    config = tmp_path / "office.toml"
    config.write_text(f"{typed}\n{config.read_text()}")
    assert named in refusal_of(Office.open, tmp_path).message

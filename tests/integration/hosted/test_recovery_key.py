"""What follows when the recovery key of the office on this computer is used, or replaced."""

from datetime import UTC, datetime

from sqlalchemy import select

from holdfast.server.running.backup import back_up
from holdfast.server.running.restore import verify_backup
from holdfast.server.storage import tables
from holdfast.services.daily_backups import DailyBackups
from tests.integration.hosted.test_backing_up import opened
from tests.integration.hosted.test_opening import hosted, person

__all__ = ["hosted"]


def test_each_opening_with_it_is_in_the_audit_trail(desk, hosted):
    def openings():
        with opened(desk, desk.office) as office, office.database.reading() as connection:
            return connection.scalars(select(tables.events.c.kind)).all().count("office-recovered")

    invite = ("server", "invite", desk.office, "--address", "https://office.invalid")
    desk.ada(*invite)
    assert openings() == 0
    desk.ines(*invite, "--recovery-key", desk.recovery_key)
    assert openings() == 1
    hosted.open_with_recovery_key(desk.recovery_key)
    assert openings() == 2
    assert desk.ada.text("audit").count("Open the office with the recovery key") == 2


def test_a_new_one_makes_a_backup_due_that_it_opens(desk, hosted, tmp_path):
    def run():
        backups.run(lambda file: len(back_up(desk.office, file).lacking), now)
        assert not backups.schedule().is_due(now)

    backups, now = DailyBackups(desk.home), datetime(2031, 3, 1, 9, tzinfo=UTC)
    (drive := tmp_path / "drive").mkdir()
    backups.choose(drive)
    run()
    hosted.open_for(person(desk, "Ada"))
    desk.ada("device", "replace-key", new := tmp_path / "new-key.txt")

    assert backups.schedule().is_due(now)
    run()
    (file,) = drive.glob("*/office-*")
    assert verify_backup(file, recovery_keys=new.read_text()).files


def test_signing_out_for_good_says_that_only_it_opens_the_office(desk, hosted):
    assert "only the recovery key opens it" in desk.ada.text("logout", "--delete")

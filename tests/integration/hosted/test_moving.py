"""Moving an encrypted office's database to PostgreSQL."""

from tests.integration.hosted.desk import MAIL_PASSWORD, plain_remains
from tests.integration.hosted.test_backing_up import held_by, opened, out

__all__ = ["out"]


def test_it_is_whole_keeps_its_secrets_and_is_still_backed_up(desk, out, postgres_url):
    with opened(desk, desk.office) as office:
        held = held_by(office)
    key = ("--recovery-key", desk.recovery_key)

    desk.ada("server", "move", desk.office, "--database", postgres_url)

    assert plain_remains(desk.office, postgres_url.encode()) == []
    desk.ada("server", "backup", desk.office, out / "backup")
    for folder in (desk.office, out / "new"):
        desk.ada("server", "restore", folder, out / "backup", *key)
        with opened(desk, folder) as office:
            assert (held_by(office), office.config.smtp.password) == (held, MAIL_PASSWORD)
            assert (office.database.engine.name == "postgresql") == (folder == desk.office)
        assert plain_remains(folder) == []

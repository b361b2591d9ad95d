"""A computer that hosts release 0.1.0's office in the window, and a search of what it stores."""

import sqlite3
from contextlib import closing

from holdfast.services.joining import sign_in
from holdfast.vault.folders import LaptopFolder
from tests.support.commands import PASSWORD, Terminal
from tests.support.folders import files_under
from tests.support.networks import point_at
from tests.support.ports import reserved_port
from tests.support.town import RunningOffice
from tests.system.releases.frozen import RECOVERY_KEY

MAIL_PASSWORD = "invented-mail-secret"
MAIL = f"""
[smtp]
host = "127.0.0.1"
port = 1
sender = "office@example.invalid"
user = "office"
password = "{MAIL_PASSWORD}"  # Ask Ada.
"""
#: In the release's records, its photo and notice, and its settings.
PLAIN = (
    *(b"SQLite format 3", b"Guard rails", b"$argon2id$", b"%PDF-", b"\xff\xd8\xff\xe0"),
    *(b"AGE-SECRET-KEY", b"BEGIN PRIVATE KEY", MAIL_PASSWORD.encode()),
)


class Desk:
    """Ada, the admin, and Ines, an inspector, both have vaults on it."""

    def __init__(self, release):
        self.release, self.home = release, LaptopFolder(release.folder / "desk")
        self.recovery_key = release.folder / RECOVERY_KEY
        self.home.path.mkdir()
        self.office = release.office.rename(self.home.path / "office")
        self.address = f"http://127.0.0.1:{reserved_port()}"
        (self.home.path / "office-address").write_text(self.address)
        with closing(RunningOffice(self.office, release.time)) as server:
            for name in ("Ada", "Ines"):
                with sign_in.sign_in(self.home, server.url, name, PASSWORD) as laptop:
                    point_at(laptop, self.address)
        settings = self.office / "office.toml"
        settings.write_text(settings.read_text().partition("\n[smtp]")[0] + MAIL)
        self.ada, self.ines = Terminal(self.home.path, "Ada"), Terminal(self.home.path, "Ines")


def plain_remains(folder, *more):
    """Each file under the folder that holds something readable, with what that is."""
    found = []
    for path, data in files_under(folder).items():
        # Four bytes turn up by chance in ciphertext, so a JPEG counts only at a file's start.
        marks = [m for m in (*PLAIN, *more) if (m in data if len(m) > 4 else data.startswith(m))]
        found += [(path.name, mark) for mark in marks]
    return found


def plain_rows(database):
    """Every table's rows, as Python's own SQLite reads them."""
    with closing(sqlite3.connect(database)) as connection:
        return rows_in(connection.execute)


def rows_in(execute):
    names = execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return {name: set(map(tuple, execute(f"SELECT * FROM {name}"))) for (name,) in names}

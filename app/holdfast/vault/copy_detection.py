"""Notices that a vault's folder is a copy, such as one put back from a backup.

The vault remembers an empty file beside it, and the moment at which the file system made that
file. Copying cannot keep that moment, or on Windows the file's number. A whole disk's image does,
and goes unnoticed.
"""

import json
import secrets
import sys
from pathlib import Path
from typing import Final

from sqlalchemy import PoolProxiedConnection

from holdfast.files.busy_files import delete_file
from holdfast.vault.base_store import BaseStore, ChangeTopic
from holdfast.vault.safe_file_writes import create_private, disk_errors

_PREFIX: Final = "witness-"


def _identity(path: Path) -> int | str:
    facts = path.stat()
    if sys.platform == "win32":
        # There it is the time of creation, which Robocopy and backup programs carry along.
        return f"{facts.st_ctime_ns} {facts.st_ino}"
    return facts.st_ctime_ns


class VaultCopyDetector(BaseStore):
    def __init__(
        self, connection: PoolProxiedConnection, touched: set[ChangeTopic], folder: Path
    ) -> None:
        super().__init__(connection, touched)
        self._folder = folder

    def is_set(self) -> bool:
        return self._remembered() is not None

    def is_copy(self) -> bool:
        """Whether the folder is a copy. If so, more may have been sent than it knows."""
        if (remembered := self._remembered()) is None:
            return False
        name, made = remembered
        try:
            return _identity(self._folder / name) != made
        except OSError:
            return True

    def renew(self) -> None:
        """Vouch for the vault as it is now. No copy that was made before has the new file."""
        path = self._folder / f"{_PREFIX}{secrets.token_hex(8)}"
        topic = ChangeTopic.OUTBOX if self.is_copy() else None
        with disk_errors():
            create_private(path)
            value = json.dumps([path.name, _identity(path)])
        self._write(topic, "INSERT OR REPLACE INTO facts VALUES ('witness', ?)", value)

    def remove_earlier(self) -> None:
        """Delete older marker files. Before a renewal's commit, a crash would fake a copy."""
        remembered = self._remembered()
        with disk_errors():
            for path in self._folder.glob(f"{_PREFIX}*"):
                if remembered and path.name != remembered[0]:
                    delete_file(path)

    def _remembered(self) -> tuple[str, int | str] | None:
        stored = self._value("SELECT value FROM facts WHERE name = 'witness'")
        return tuple(json.loads(stored)) if stored else None

"""What each release left behind, and a working copy of it on the day that it was made."""

import json
import shutil
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import pytest

from holdfast.server.running.restore import restore
from holdfast.services.devices import unlock_methods
from holdfast.sync.clock import Clock
from holdfast.vault.folders import LaptopFolder
from tests.support.town import FakeClock, RunningOffice, Time

FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent for path in FOLDER.glob("*/manifest.json"))
#: Each release with the name of each of its backups.
BACKUPS = [(path.parent, path.name) for each in RELEASES for path in sorted(each.glob("*backup*"))]
FIRST_RELEASE_ONLY = pytest.mark.parametrize("release", RELEASES[:1], indirect=True, ids=["0.1.0"])
RECOVERY_KEY = "recovery-key-for-tests-only.txt"
COLLEAGUES_BUNDLE = "for-a-colleague.holdfast"


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


class Thawed(ExitStack):
    """Its clocks start where the release's stopped, so nothing in it ever lapses or expires."""

    def __init__(self, release, folder):
        super().__init__()
        self.folder = Path(shutil.copytree(release, folder))
        self.office = folder / "office"
        shutil.unpack_archive(folder / "office.zip", self.office)
        self.manifest = read_json(folder / "manifest.json")
        self.password = unlock_methods.OwnersPassword(self.manifest["password"])
        self.recovery_key = unlock_methods.RecoveryKey.read(folder / RECOVERY_KEY)
        self.time = Time()
        self.time.now = datetime.fromisoformat(self.manifest["made_at"])
        self.clock = FakeClock(self.time)
        self.enter_context(patch.object(Clock, "now", lambda _clock: self.time.now))

    def home(self, name):
        return LaptopFolder(self.folder / "laptops" / name)

    def open_vault(self, home, way_in=None):
        laptop = self.enter_context(
            unlock_methods.opened(home.find(None), way_in or self.recovery_key)
        )
        laptop.clock = self.clock
        # It stands for the vault that stayed on its laptop, and not for a copy that was put back.
        with laptop.write() as work:
            if work.witness.is_copy():
                work.witness.renew()
        return laptop

    def serve(self, folder=None, key=None):
        return self.enter_context(closing(RunningOffice(folder or self.office, self.time, key=key)))

    def restore(self, backup, folder):
        restore(
            folder, self.folder / backup, recovery_keys=self.recovery_key.text, unencrypted=True
        )
        return folder

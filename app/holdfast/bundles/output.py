"""Writing an export so that it appears only once it is whole on disk and has been read back."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from holdfast.domain.errors import Refused
from holdfast.files.atomic import open_private
from holdfast.i18n import _
from holdfast.vault.disk import flush_folder

#: Told how much is done, and of how much. It stops the work by raising.
Progress = Callable[[int, int], object]


def no_progress(_done: int, _total: int) -> None:
    pass


@contextmanager
def verified_file(path: Path, reads_back: Callable[[BinaryIO], bool]) -> Iterator[BinaryIO]:
    unfinished = path.parent / f"{path.name}.unfinished"
    try:
        unfinished.unlink(missing_ok=True)
        file = open_private(unfinished)
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if sys.platform == "linux":
                    # Or the reading back would come from memory, and prove nothing of the drive.
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            with unfinished.open("rb") as written:
                if not reads_back(written):
                    message = _("The export did not read back whole. Try another drive.")
                    raise Refused("export-failed", message)
            unfinished.replace(path)
            # A wipe may follow at once, so the name too must survive a power cut.
            with suppress(OSError):
                flush_folder(path.parent)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        message = _("{path} cannot be written: {cause}. Nothing was exported. Try another place.")
        raise Refused("export-failed", message.format(path=path, cause=error.strerror)) from error

"""Small private files that are replaced whole or not at all, and what to say when a disk fails."""

import os
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from holdfast.domain.errors import Refused
from holdfast.files.disk_space import NO_ROOM
from holdfast.i18n import _

_UNFINISHED: Final = ".unfinished"


def disk_full() -> Refused:
    return Refused(
        "disk-full",
        _("The disk is full. What was saved before is safe. Free some space, then try again."),
    )


def storage_fault(cause: str) -> Refused:
    message = _(
        "The vault could not be read or written ({cause}). "
        "Check the disk and try again; if it goes on, ask IT."
    )
    return Refused("storage", message.format(cause=cause))


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise disk_full() from error
        raise storage_fault(error.strerror or type(error).__name__) from error


def is_disk_full(refused: Refused) -> bool:
    return refused.code == "disk-full"


@contextmanager
def unless_disk_is_full() -> Iterator[None]:
    """For a write that can be done without."""
    try:
        yield
    except Refused as refused:
        if not is_disk_full(refused):
            raise


def _is_shared(folder: Path) -> bool:
    """IT shares a folder among system accounts by giving it a group that its contents inherit."""
    shared = stat.S_ISGID | stat.S_IWGRP
    return folder.stat().st_mode & shared == shared


def file_mode(folder: Path) -> int:
    return 0o660 if _is_shared(folder) else 0o600


def create_private(path: Path) -> None:
    """SQLite gives its side files the mode of the main one."""
    # An existing file is never opened here: closing it would drop this process's locks on it.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
        _share_with_folder(path, 0o660)


def _share_with_folder(path: Path, mode: int) -> None:
    if _is_shared(path.parent):
        path.chmod(mode)


def make_private_folder(path: Path) -> None:
    if not path.parent.is_dir():
        make_private_folder(path.parent)
    if not path.is_dir():
        path.mkdir(mode=0o700, exist_ok=True)
        _share_with_folder(path, 0o2770)
        flush_folder(path.parent)


def replace_file(path: Path, data: bytes) -> None:
    """Whatever interrupts this, ``path`` holds either its old bytes or the new ones."""
    with disk_errors():
        make_private_folder(path.parent)
        handle, name = tempfile.mkstemp(_UNFINISHED, f"{path.name}.", path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                _flush(handle)
            _share_with_folder(Path(name), 0o660)
            _rename(Path(name), path)
        finally:
            Path(name).unlink(missing_ok=True)
        flush_folder(path.parent)


def remove_unfinished(path: Path) -> None:
    """Clear away what killed writers of ``path`` left. Nobody else may be writing it."""
    for leftover in path.parent.glob(f"{path.name}.*{_UNFINISHED}"):
        leftover.unlink(missing_ok=True)


def _rename(source: Path, target: Path) -> None:
    # Windows refuses for as long as a reader or a virus scanner has the target open.
    for pause in (0.01, 0.05, 0.2, 0.5):
        try:
            source.replace(target)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    source.replace(target)


def _flush(handle: int) -> None:
    os.fsync(handle)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the bytes in the drive's own cache.
        fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def flush_folder(path: Path) -> None:
    if sys.platform != "win32":
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)

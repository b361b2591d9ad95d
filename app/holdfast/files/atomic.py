"""Writes a file where a person asked for it, for their system account alone to read.

A failure leaves the file that it would replace.
"""

import os
import secrets
from pathlib import Path
from typing import BinaryIO

from holdfast.domain.errors import Refused
from holdfast.i18n import _


def open_private(path: Path) -> BinaryIO:
    """A new file that only its owner can read. An existing one may be open elsewhere, so fails."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def write_file(path: Path, data: bytes) -> None:
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device has to be written to, and never replaced.
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        message = _("{file} cannot be written ({cause}). Close it or choose another place.")
        raise Refused("unwritable", message.format(file=path.name, cause=error.strerror)) from None


def _replace(path: Path, data: bytes) -> None:
    unfinished = path.with_name(f"{secrets.token_hex(4)}.unfinished")
    try:
        with open_private(unfinished) as file:
            if path.exists():
                # Renaming would pass over a file that was made read-only.
                path.open("ab").close()
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)

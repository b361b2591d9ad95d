"""Reads a file that a person chose, up to a limit."""

import os
import stat
from pathlib import Path

from holdfast.domain import limits
from holdfast.domain.errors import Refused, unreadable_file
from holdfast.i18n import _


def read_file(path: Path, limit: int) -> bytes:
    """The whole file. One of over ``limit`` bytes is refused; OSError passes."""
    with path.open("rb") as file:
        facts = os.fstat(file.fileno())
        # The length of a pipe or a device shows only by reading it, and it may have no end.
        most = limit if stat.S_ISREG(facts.st_mode) else min(limit, limits.STREAM_BYTES)
        if facts.st_size <= most:
            # Python sets aside as much memory as a read asks for, so ask for little at first.
            data = file.read(facts.st_size + 1)
            if len(data) > facts.st_size:
                data += file.read(most + 1 - len(data))
            if len(data) <= most:
                return data
    if most < limit:
        message = _(
            "{file} is larger than the limit of {limit} for a pipe or a device. "
            "Save it as a file first."
        )
    else:
        message = _("{file} is larger than the limit of {limit}. Choose a smaller file.")
    raise Refused("too-large", message.format(file=path.name, limit=_in_words(most)))


def read_or_refuse(path: Path, limit: int) -> bytes:
    """As ``read_file``, but a file that cannot be read is refused too."""
    try:
        return read_file(path, limit)
    except OSError as error:
        raise unreadable_file(path, error) from None


def _in_words(size: int) -> str:
    if size < limits.MB:
        return _("{size:,} KB").format(size=size // 1024)
    return _("{size:,} MB").format(size=size // limits.MB)

"""Tells whether a disk is full."""

import errno
import os
import sys
import tempfile
from pathlib import Path
from typing import Final

from holdfast.domain.limits import CHUNK_BYTES

#: No room on the disk, in the account's quota, or within the largest size allowed for a file.
NO_ROOM: Final = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})


def is_full(folder: Path) -> bool:
    """Found by writing, since the free space that a disk reports takes no account of quotas."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(CHUNK_BYTES))
        return _has_a_file_at_the_limit(folder)
    except OSError as error:
        return error.errno in NO_ROOM


def _has_a_file_at_the_limit(folder: Path) -> bool:
    if sys.platform == "win32":
        return False
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    return limit != resource.RLIM_INFINITY and any(
        path.stat().st_size + CHUNK_BYTES > limit for path in folder.iterdir()
    )

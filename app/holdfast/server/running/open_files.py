"""The limit on a process's open files, which each laptop's kept connection counts against."""

import sys
from typing import Final

#: macOS refuses more than its ``OPEN_MAX``.
_WANTED: Final = 10_240 if sys.platform == "darwin" else 65_536


def allow_many_connections() -> None:
    """Raise it as far as the system allows. A shell's usual 1,024 is less than a large office."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _WANTED if most == resource.RLIM_INFINITY else min(most, _WANTED)
        if 0 <= now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))

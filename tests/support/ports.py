"""Ports for servers that are told their port before they start, or that stop and start again.

A port that the system chose is free for it to give to another test as soon as it is closed.
These are below the range that it chooses from, and each process has a block of its own.
"""

import itertools
import socket
from contextlib import suppress
from functools import cache

_FIRST, _END, _BLOCK = 20_000, 32_000, 200


def reserved_port():
    """A port on loopback that no other test takes, even while nothing listens on it."""
    for port in itertools.islice(_own_ports(), _BLOCK):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("Every port in this process's block is in use.")


@cache
def _own_ports():
    """The UDP port at a block's start is the claim on it, which ends with the process."""
    for start in range(_FIRST, _END, _BLOCK):
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as claim:
            claim.bind(("127.0.0.1", start))
            claim.detach()
            return itertools.cycle(range(start, start + _BLOCK))
    raise OSError("Every block of ports is claimed.")

"""Keeps a server process answering, under one runaway caller or a crowd."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Final

from anyio.to_thread import current_default_thread_limiter

WINDOW_SECONDS: Final = 10
_MOST_REMEMBERED: Final = 100_000
_THREADS: Final = 10
_LONGEST_QUEUE: Final = 32


def limit_threads() -> None:
    """Cap the worker threads, or the one with the history's lock waits behind the rest."""
    current_default_thread_limiter().total_tokens = _THREADS


def is_swamped() -> bool:
    """Whether so many requests are queued that laptops would give up waiting.

    Requests that are only slow to arrive hold no thread, and do not count.
    """
    return current_default_thread_limiter().statistics().tasks_waiting >= _LONGEST_QUEUE


class RequestThrottle:
    """Counts by credential once it has been accepted, and by address until then.

    So a city's laptops behind one address are counted apart, and made-up tokens together.
    """

    def __init__(self, per_second: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most = per_second * WINDOW_SECONDS
        self._clock = clock
        self._window = 0.0
        self._counts = Counter[int | str]()
        self._accepted: set[int] = set()

    def admits(self, credential: str, address: str) -> bool:
        if (window := self._clock() // WINDOW_SECONDS) != self._window:
            self._window = window
            self._counts.clear()
        caller = hash(credential) if hash(credential) in self._accepted else address
        self._counts[caller] += 1
        return self._counts[caller] <= self._most

    def note_accepted(self, credential: str) -> None:
        if len(self._accepted) >= _MOST_REMEMBERED:
            self._accepted.clear()
        self._accepted.add(hash(credential))

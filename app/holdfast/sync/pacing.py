"""How much to send at once, and how long to wait after a failure."""

from typing import Final

from holdfast.sync.clock import Clock

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 8.0
_SLOW_AFTER: Final = 60.0
_SLOW_PROBE: Final = 30.0


class AdaptiveBatchSize:
    """A size that halves when a transfer fails and grows back when one works."""

    def __init__(self, least: int, most: int) -> None:
        self.size = most
        self._least = least
        self._most = most

    def worked(self) -> None:
        self.size = min(self._most, self.size + self.size // 2 + 1)

    def failed(self, tried: int) -> None:
        self.size = max(self._least, min(self.size, tried) // 2)

    def refused(self, tried: int) -> bool:
        """Something on the way has a limit, so never go back up. False if there is no smaller."""
        self.failed(tried)
        self._most = self.size
        return tried > self._least


class Backoff:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._wait = _FIRST_WAIT
        self._failing_since: float | None = None

    def reset(self) -> None:
        self._wait, self._failing_since = _FIRST_WAIT, None

    def next_wait(self, *, linked: bool, retry_after: float | None = None) -> float:
        now = self._clock.monotonic()
        if linked or self._failing_since is None:
            self._failing_since = now
        wait = _SLOW_PROBE if now - self._failing_since >= _SLOW_AFTER else self._wait
        self._wait = min(_LONGEST_WAIT, self._wait * 2)
        return max(wait * self._clock.jitter(), retry_after or 0)

"""What a disk refused. It is held in memory and tried again, past its screen and past locking."""

from collections.abc import Collection
from functools import partial
from typing import Final, Protocol
from weakref import WeakKeyDictionary

from PySide6.QtCore import QTimer

from holdfast.services.laptop import Laptop
from holdfast.ui.context import ScreenContext
from holdfast.ui.worker import BackgroundWorker

RETRY_MS: Final = 2000


class RetryableSave(Protocol):
    @property
    def title(self) -> str:
        """Where it was typed."""

    @property
    def files(self) -> Collection[str]:
        """The hashes of the stored photos and files that it names."""

    def keep(self, laptop: Laptop) -> object:
        """Put it on disk. This is a job for a worker."""


_REFUSED: WeakKeyDictionary[Laptop, dict[str, RetryableSave]] = WeakKeyDictionary()


def unsaved_on(laptop: Laptop) -> dict[str, RetryableSave]:
    """By a key of its screen's choosing."""
    return _REFUSED.setdefault(laptop, {})


def files_unsaved_on(laptop: Laptop) -> set[str]:
    """Nothing on disk may name these yet, so freeing space must be told to spare them."""
    return {sha256 for each in unsaved_on(laptop).values() for sha256 in each.files}


def keep_trying(context: ScreenContext, key: str) -> None:
    """Until what is now held under ``key`` is on disk, or its screen has taken it back."""
    waiting = unsaved_on(context.laptop)
    unsaved = waiting.get(key)

    def attempt() -> None:
        if unsaved and waiting.get(key) is unsaved:
            context.worker.run(
                partial(unsaved.keep, context.laptop),
                then=lambda _nothing: waiting.get(key) is unsaved and waiting.pop(key),
                failed=lambda _why: later(),
            )

    def later() -> None:
        QTimer.singleShot(RETRY_MS, context.worker, attempt)

    later()


def still_refused(laptop: Laptop, worker: BackgroundWorker) -> list[str]:
    """Try all of it once more, now. Returns the titles of what the disk still refuses."""
    waiting = unsaved_on(laptop)
    for key, unsaved in list(waiting.items()):
        forget = partial(waiting.pop, key)
        worker.run(partial(unsaved.keep, laptop), then=forget, failed=lambda _why: None)
        worker.flush()
    return [each.title for each in waiting.values()]

"""Puts every change on disk soon after it is made, and keeps trying when the disk refuses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, QTimer, Signal

from holdfast.domain.content import Content
from holdfast.domain.errors import Refused
from holdfast.services.inspecting.writing import Writing, keep_writing
from holdfast.services.laptop import Laptop
from holdfast.ui.context import Context
from holdfast.ui.frame import unsaved

_SOON_MS: Final = 120


@dataclass(frozen=True, eq=False)
class Written:
    writing: Writing
    content: Content

    @property
    def title(self) -> str:
        return self.writing.sheet.basis.title

    def keep(self, laptop: Laptop) -> None:
        typed = self.writing
        keep_writing(laptop, typed, self.content, typed.unread, typed.reason, typed.asides)


class Autosave(QObject):
    """``take`` gives what is to be saved. It is asked once for a burst of changes."""

    #: Everything up to the last change is on disk.
    saved = Signal()
    refused = Signal(object)

    def __init__(self, context: Context, take: Callable[[], Written], parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._take = context, take
        self._dirty = False
        self._writing = False
        self.failure: Refused | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)

    def touch(self) -> None:
        self._dirty = True
        # Never restarted, so that steady typing is saved too.
        if not (self._writing or self._timer.isActive()):
            self._timer.start(_SOON_MS)

    def flush(self) -> bool:
        """Whether all is on disk when this returns."""
        # First the photos still being read, as each is a change.
        self._context.worker.flush()
        self._save()
        self._context.worker.flush()
        return not self._dirty

    def _save(self) -> None:
        self._timer.stop()
        if self._dirty and not self._writing:
            written = self._take()
            self._dirty, self._writing = False, True
            self._context.worker.run(
                partial(written.keep, self._context.laptop),
                then=lambda _nothing: self._written(written, None),
                owner=self,
                failed=partial(self._written, written),
            )

    def _written(self, written: Written, failure: Refused | None) -> None:
        self._writing, self.failure = False, failure
        waiting, key = (
            unsaved.unsaved_on(self._context.laptop),
            written.writing.sheet.basis.inspection,
        )
        if failure:
            waiting[key], self._dirty = written, True
            self._timer.start(unsaved.RETRY_MS)
            self.refused.emit(failure)
            return
        waiting.pop(key, None)
        if self._dirty:
            self._timer.start(_SOON_MS)
        else:
            self.saved.emit()

"""Puts every change on disk soon after it is made, and keeps trying when the disk refuses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Final

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from holdfast.domain.content import InspectionContent
from holdfast.domain.errors import Refused
from holdfast.services.inspecting.form_session import FormSession, keep_writing, look_again
from holdfast.services.laptop import Laptop
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame import save_retry
from holdfast.ui.widgets.timers import delay_timer

_SOON_MS: Final = 120


@dataclass(frozen=True, eq=False)
class PendingSave:
    writing: FormSession
    content: InspectionContent

    @property
    def title(self) -> str:
        return self.writing.sheet.basis.title

    @property
    def inspection(self) -> str:
        return self.writing.sheet.basis.inspection

    @property
    def files(self) -> list[str]:
        return [photo.sha256 for photo in self.content.all_photos()]

    def keep(self, laptop: Laptop) -> FormSession | None:
        typed = self.writing
        return keep_writing(laptop, typed, self.content, typed.unread, typed.reason, typed.asides)


class Autosave(QObject):
    """``take`` gives what is to be saved. It is asked once for a burst of changes."""

    #: Everything up to the last change is on disk.
    saved = Signal()
    refused = Signal(object)
    #: With the content that was taken, and the ``FormSession`` that the vault holds: None if the
    #: draft was discarded.
    read_back = Signal(object, object)

    def __init__(
        self, context: ScreenContext, take: Callable[[], PendingSave], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._context, self._take = context, take
        self._dirty = False
        self._writing = False
        self._stopped = False
        self.failure: Refused | None = None
        self._timer = delay_timer(self, _SOON_MS, self._save)

    def touch(self) -> None:
        self._dirty = True
        # Never restarted, so that steady typing is saved too.
        if not (self._writing or self._timer.isActive()):
            self._timer.start(_SOON_MS)

    @property
    def is_dirty(self) -> bool:
        return self._dirty

    def stop(self) -> None:
        """Nothing more is saved."""
        self._stopped, self._dirty = True, False
        self._timer.stop()
        self.deleteLater()

    def look(self, writing: FormSession) -> None:
        """See whether a command has changed the draft. A save does that too, so they take turns."""
        if self._dirty or self._writing:
            return
        shown, self._writing = self._take().content, True

        def looked(latest: FormSession | None) -> None:
            self._writing = False
            if latest is not writing:
                self.read_back.emit(shown, latest)
            if self._dirty:
                self._timer.start(_SOON_MS)

        job = partial(look_again, self._context.laptop, writing)
        self._context.worker.run(job, then=looked, owner=self, failed=lambda _why: looked(writing))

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
            # With no owner, or a retry that outlived its screen would raise an error's dialog.
            job = partial(written.keep, self._context.laptop)
            self._context.worker.run(
                job,
                then=lambda latest: self._written(written, latest) if isValid(self) else None,
                failed=lambda why: self._failed(written, why) if isValid(self) else None,
            )

    def _written(self, written: PendingSave, latest: FormSession | None) -> None:
        self._writing, self.failure = False, None
        save_retry.unsaved_on(self._context.laptop).pop(written.inspection, None)
        self.read_back.emit(written.content, latest)
        if self._dirty:
            self._timer.start(_SOON_MS)
        elif not self._stopped:
            self.saved.emit()

    def _failed(self, written: PendingSave, failure: Refused) -> None:
        self._writing, self.failure, self._dirty = False, failure, True
        save_retry.unsaved_on(self._context.laptop)[written.inspection] = written
        self._timer.start(save_retry.RETRY_MS)
        self.refused.emit(failure)

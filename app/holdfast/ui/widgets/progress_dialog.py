"""How long work reports its progress and is cancelled. ``BackgroundWorker.run_long`` makes both."""

from PySide6.QtWidgets import QProgressBar, QWidget

from holdfast.i18n import _
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import Dialog
from holdfast.ui.widgets.timers import start_timer

_STEPS = 1000


class JobCancelled(Exception):
    """Raised inside a long job by its next report, once the person has cancelled."""


class ProgressReporter:
    """Call it from the job as often as you like. A ``total`` of zero means unknown."""

    def __init__(self) -> None:
        self.cancelled = False
        self.latest = (0, 0, "")

    def __call__(self, done: int = 0, total: int = 0, text: str = "") -> None:
        if self.cancelled:
            raise JobCancelled
        self.latest = (done, total, text)

    def cancel(self) -> None:
        self.cancelled = True


class ProgressDialog(Dialog):
    def __init__(
        self, parent: QWidget | None, title: str, progress: ProgressReporter, cancellable: bool
    ) -> None:
        super().__init__(parent, title)
        self._progress = progress
        self._cancellable = cancellable
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setAccessibleName(title)
        self._text = labels.muted(_("Working…"))
        self.cancel_button = button(_("Cancel"), self.reject)
        layouts.add(self.body, self.bar, self._text, layouts.row(None, self.cancel_button))
        self.cancel_button.setVisible(cancellable)
        start_timer(self, 80, self._show_latest)

    def reject(self) -> None:
        """Ask the job to stop. The dialog stays until it has, so the outcome is never a guess."""
        if self._cancellable:
            self._progress.cancel()
            self.cancel_button.setEnabled(False)
            self._text.setText(_("Stopping…"))

    def _show_latest(self) -> None:
        done, total, text = self._progress.latest
        self.bar.setMaximum(_STEPS if total else 0)
        if total:
            self.bar.setValue(done * _STEPS // total)
        if text and not self._progress.cancelled:
            self._text.setText(text)

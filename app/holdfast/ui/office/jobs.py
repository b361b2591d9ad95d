"""Reading the office's directory and changing the office, away from the Qt thread."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.laptop import ChangeTopic
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.widgets.dialogs import FormDialog

T = TypeVar("T")


def follow_directory(
    tab: QWidget, context: ScreenContext, show: Callable[[OfficeDirectory], object]
) -> None:
    """Call ``show`` when the tab appears, and whenever people, teams or settings change."""
    job = partial(read_directory, context.laptop)
    worker = context.worker
    AutoReloader(tab, worker, [ChangeTopic.OFFICE], lambda: worker.run(job, then=show, owner=tab))


def submit(
    context: ScreenContext,
    dialog: FormDialog,
    job: Callable[[], T],
    done: str | Callable[[T], object],
) -> None:
    """Make a change at the office. A refusal stays in the dialog, with what was typed."""

    def made(result: T) -> None:
        dialog.accept()
        if isinstance(done, str):
            context.go.toast(done)
        else:
            done(result)

    dialog.set_waiting(True)
    context.worker.run_long(lambda _progress: job(), then=made, owner=dialog, failed=dialog.fail)

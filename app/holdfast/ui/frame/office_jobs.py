"""Reading the office's directory and changing the office, away from the Qt thread."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader, keep_current
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import FormDialog

T = TypeVar("T")
#: Words for a toast, or what to call with the result.
_Done = str | Callable[[T], object]


def follow_directory(
    tab: QWidget, context: ScreenContext, show: Callable[[OfficeDirectory], object]
) -> None:
    """Call ``show`` when the tab appears, and whenever people, teams or settings change."""
    keep_current(tab, context, [ChangeTopic.OFFICE], read_directory, show)


def submit(
    context: ScreenContext, dialog: FormDialog, job: Callable[[], T], done: _Done[T]
) -> None:
    """Make a change at the office. A refusal stays in the dialog, with what was typed."""

    then = (lambda _result: context.go.toast(done)) if isinstance(done, str) else done
    context.worker.run_form(dialog, job, then, long=True)


def ask_first(
    context: ScreenContext, dialog: FormDialog, job: Callable[[], T], done: _Done[T]
) -> None:
    """Open a dialog that only confirms, and ``submit`` the job if it is answered with yes."""
    dialog.on_submit = partial(submit, context, dialog, job, done)
    dialog.open()


class OfficeLoadErrorBanner(Banner):
    """Reads from the office whenever its tab is shown. It is hidden unless that failed."""

    def __init__(
        self,
        tab: QWidget,
        context: ScreenContext,
        read: Callable[[Laptop], T],
        show: Callable[[T], object],
        *,
        retry: bool = True,
    ) -> None:
        actions = [button(_("Try again"), self.load)] if retry else []
        super().__init__(tone=StatusTone.WARNING, actions=actions)
        self._read = partial(context.worker.run_long_call, partial(read, context.laptop), owner=tab)
        self._show: Callable[[Any], object] = show
        self._asked = self._answered = 0
        AutoReloader(tab, context.worker, [], self.load)

    def load(self, _result: object = None) -> None:
        self.say("")
        self._asked += 1
        then, failed = (
            partial(self._unless_overtaken, self._asked, each)
            for each in (self._show, self.show_refusal)
        )
        self._read(then=then, failed=failed, is_read=True)

    def _unless_overtaken(self, turn: int, use: Callable[[Any], object], answer: object) -> None:
        """Each read has a thread of its own, so an older answer can come after a newer one."""
        if turn > self._answered:
            self._answered = turn
            use(answer)

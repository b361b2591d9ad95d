"""Recording that the inspector could not get in, and planning the next attempt."""

from datetime import date, timedelta
from functools import partial
from typing import Final

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QWidget

from holdfast.domain.content import NO_ENTRY_NAMES, NoEntryReason
from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.services.inspecting.no_entry import record_no_entry
from holdfast.services.inspecting.reinspections import start_reinspection
from holdfast.ui.context import ScreenContext
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button, relabel
from holdfast.ui.widgets.date_edit import DateEdit
from holdfast.ui.widgets.dialogs import Dialog, FormDialog, field, message_dialog

_ICONS: Final = {
    NoEntryReason.LOCKED: "lock-outline",
    NoEntryReason.REFUSED: "hand-back-left-outline",
    NoEntryReason.OUT_OF_BUSINESS: "store-off-outline",
    NoEntryReason.NOT_FOUND: "map-marker-question-outline",
}
_FRIDAY: Final = 4


class NoEntryDialog(Dialog):
    """A reason signs and submits. With ``follow_up``, ``inspection`` is the visit before."""

    def __init__(
        self,
        context: ScreenContext,
        parent: QWidget,
        inspection: str,
        title: str,
        today: date,
        *,
        follow_up: bool = False,
    ) -> None:
        super().__init__(parent, _("No entry"))
        self._context, self._page, self._today = context, parent, today
        self._inspection, self._follow_up = inspection, follow_up
        self._note = QLineEdit(maxLength=500)
        self._error = Banner(tone=StatusTone.DANGER)
        reasons = QGridLayout()
        for place, why in enumerate(NoEntryReason):
            made = button(_(NO_ENTRY_NAMES[why]), partial(self._record, why), icon=_ICONS[why])
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            reasons.addWidget(made, *divmod(place, 2))
            self._off_while_waiting.append(made)
        layouts.add(
            self.body,
            labels.strong(title),
            field(_("Note (optional)"), self._note),
            labels.muted(_("Pressing a reason signs the record in your name and submits it.")),
            reasons,
            self._error,
            layouts.row(None, button(_("Cancel"), self.reject)),
        )

    def _record(self, why: NoEntryReason) -> None:
        laptop, note = self._context.laptop, self._note.text()

        def record() -> str:
            visit = self._inspection
            visit = start_reinspection(laptop, visit) if self._follow_up else visit
            record_no_entry(laptop, visit, why, note)
            return visit

        self.set_waiting(True)
        then = partial(self._go_on, why)
        self._context.worker.run(record, then=then, owner=self, failed=self._fail)

    def _fail(self, why: Refused) -> None:
        self.set_waiting(False)
        self._error.say(why.message)
        self.fit()

    def _go_on(self, why: NoEntryReason, inspection: str) -> None:
        self.accept()
        title = _("Recorded: {reason}").format(reason=_(NO_ENTRY_NAMES[why]))
        if why is NoEntryReason.OUT_OF_BUSINESS:
            words = _("Once the office has this, a supervisor is asked to retire the site.")
            message_dialog(self._page, title, labels.body(words))
        else:
            _offer_next_attempt(self._context, self._page, title, inspection, self._today)


def _offer_next_attempt(
    context: ScreenContext, parent: QWidget, title: str, inspection: str, today: date
) -> None:
    def plan() -> None:
        job = partial(start_reinspection, context.laptop, inspection, day.value())
        context.worker.run(job, then=lambda _id: dialog.accept(), owner=dialog, failed=dialog.fail)

    text = _("It is signed, and the outbox shows when the office has it.")
    dialog = FormDialog(parent, title, _("Plan the next attempt"), text=text, on_submit=plan)
    relabel(dialog.cancel_button, _("Not now"))
    next_weekday = today + timedelta(days=1 if today.weekday() < _FRIDAY else 7 - today.weekday())
    day = dialog.add_field(_("Try again on"), DateEdit(next_weekday))
    day.setMinimumDate(QDate(today.year, today.month, today.day))
    dialog.open()

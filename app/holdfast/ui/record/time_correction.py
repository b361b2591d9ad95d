"""The dialog in which a supervisor corrects the time of a visit."""

from datetime import datetime, time
from functools import partial

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QLineEdit, QTimeEdit

from holdfast.domain.drafts import Signer
from holdfast.domain.visit_times import latest_time_in
from holdfast.i18n import _
from holdfast.services.supervising.time_correction import correct_time
from holdfast.ui.office.jobs import submit
from holdfast.ui.record.decisions import ActionContext
from holdfast.ui.widgets.date_edit import DateEdit
from holdfast.ui.widgets.dialogs import FormDialog


def ask_for_true_time(reader: ActionContext) -> None:
    def send() -> None:
        clock = time(hour.time().hour(), hour.time().minute())
        time_in = datetime.combine(day.value(), clock).astimezone()
        signer, seen = Signer(name.text()), reader.sheet.basis.step
        job = partial(correct_time, reader.laptop, reader.inspection, time_in, signer, seen)
        submit(reader.context, dialog, job, _("The time is corrected. It can now be approved."))

    assert reader.sheet.record
    latest = latest_time_in(reader.sheet.record).astimezone()
    text = _(
        "Ask the inspector when the visit began. It cannot have been later than is shown here. "
        "The time out and the deadlines move with it, and what was signed stays in the history."
    )
    title = _("Correct the time of the visit")
    dialog = FormDialog(reader.screen, title, _("Sign and correct"), text=text, on_submit=send)
    day = dialog.add_field(_("Day"), DateEdit(latest.date()))
    hour = dialog.add_field(_("Time in"), QTimeEdit(QTime(latest.hour, latest.minute)))
    name = dialog.add_field(_("Your name, as your signature"), QLineEdit())
    dialog.open()

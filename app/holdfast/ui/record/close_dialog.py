"""Closing an inspection: it says what is still open, and asks why if that is an imminent hazard."""

from functools import partial
from textwrap import shorten

from PySide6.QtWidgets import QPlainTextEdit

from holdfast.domain.operations import OperationKind
from holdfast.i18n import _, ngettext
from holdfast.reports.wording import finding_title
from holdfast.services.supervising import desk
from holdfast.ui.office.jobs import submit
from holdfast.ui.record.decisions import ActionContext
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.dialogs import FormDialog, confirm


def ask_to_close(reader: ActionContext) -> None:
    findings, title, verb = reader.sheet.visit.findings, _("Close this inspection?"), _("Close it")
    close = partial(desk.close, reader.laptop, reader.inspection, reader.sheet.basis.step)
    text = _("It leaves the desk's queues. It can still be read and amended.")
    if left := sum(each.is_open for each in findings):
        found = ngettext("{n} finding is still open.", "{n} findings are still open.", left)
        text = f"{found.format(n=left)} {text}"
    if not (hazards := [finding_title(each.finding) for each in findings if each.is_open_hazard]):
        then = partial(reader.decide, close, partial(reader.context.go.toast, _("Closed.")))
        confirm(reader.screen, title, text, verb, then)
        return

    def ask(kept: str) -> None:
        def send() -> None:
            submit(reader.context, dialog, partial(close, reason.toPlainText()), _("Closed."))

        dialog = FormDialog(reader.screen, title, verb, text=text, on_submit=send)
        words = _("An imminent hazard is open: {findings}")
        dialog.add(
            Banner(words.format(findings=shorten("; ".join(hazards), 300)), StatusTone.DANGER)
        )
        reason = dialog.add_field(_("Reason"), QPlainTextEdit(kept))
        reason.setFixedHeight(110)
        dialog.open()

    job = partial(desk.kept_reason, reader.laptop, reader.inspection, OperationKind.CLOSE)
    reader.context.worker.run(job, then=ask, owner=reader.screen)

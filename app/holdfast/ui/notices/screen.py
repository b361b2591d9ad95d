"""One notice: the very pages that are sent, whom they go to, their cost, and their timeline."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Final, TypeVar

from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QPlainTextEdit, QPushButton, QWidget

from holdfast.domain import notice_status_text
from holdfast.domain.errors import Refused
from holdfast.domain.notice_status_text import NoticeDisplayStatus, stage_of
from holdfast.domain.notices import (
    Notice,
    NoticeChannel,
    NoticeDocumentKind,
    NoticeEventKind,
    NoticeState,
)
from holdfast.domain.records import Role
from holdfast.i18n import _, local_paper
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.export_audit import DeviceEventKind, audited
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.services.supervising import notices
from holdfast.services.supervising.case_decisions import prepare_letter_again
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.office_jobs import submit
from holdfast.ui.notices.prepare_dialog import PrepareNoticeDialog
from holdfast.ui.notices.status_style import addressed, status_of
from holdfast.ui.reports import page_view, printing
from holdfast.ui.theme import MARGIN, StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import Kind, button, relabel
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.choice_bar import ChoiceBar, ChoiceBarOption
from holdfast.ui.widgets.collapsible import Collapsible
from holdfast.ui.widgets.dialogs import FormDialog, confirm
from holdfast.ui.widgets.file_dialogs import ask_where
from holdfast.ui.widgets.layouts import column, panel, row
from holdfast.ui.widgets.narrow_layouts import PaneRow
from holdfast.ui.widgets.page import Page, scrolling
from holdfast.ui.widgets.pill import StatusPill
from holdfast.ui.widgets.responsive import ResponsivePair
from holdfast.ui.widgets.timers import start_timer
from holdfast.ui.widgets.zooming import zoom_buttons

T = TypeVar("T")
Decision = Callable[[Laptop, Notice], Notice]

#: While it is on its way, news is asked for this often and this many times.
_ASK_MS: Final = 1000
_ASKS: Final = 10
_NOTHING_TO_SAY: Final = ("nothing-to-correct", "case-moved-on")
_WENT_NOWHERE: Final = (
    NoticeDisplayStatus.FAILED,
    NoticeDisplayStatus.BOUNCED,
    NoticeDisplayStatus.ENDED,
)
_OVER: Final = (
    *_WENT_NOWHERE,
    NoticeDisplayStatus.UNKNOWN,
    NoticeDisplayStatus.CANCELLED,
    NoticeDisplayStatus.DEALT_WITH,
)


class NoticeScreen(Page):
    def __init__(self, context: ScreenContext, notice_id: str) -> None:
        self._pill = StatusPill("")
        super().__init__(_("Notice"), actions=[self._pill], back=context.go.back)
        self._context, self._id = context, notice_id
        self._shown: tuple[Notice, OfficeDirectory] | None = None
        self._pages_shown = False
        self.header.setContentsMargins(MARGIN, 22, MARGIN, 12)
        self._trouble, self._standing = Banner(tone=StatusTone.DANGER), Banner()
        self._again = button(_("Try again"), self._fetch_pages)
        self._fetching = Banner(actions=[self._again])

        beside = QWidget()
        self._pages = page_view.PdfPagesArea(_("Pages of the notice"), context.worker)
        self._paper = panel(self._fetching, self._pages)
        layouts.add(self.header, *zoom_buttons(self._pages))
        self._cards = column(on=beside)
        self.body.setSpacing(8)
        self.body.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.add(self._trouble, self._standing)
        panes = (
            layouts.StretchedLayoutItem(self._paper, 3),
            layouts.StretchedLayoutItem(scrolling(beside), 2),
        )
        self.add(PaneRow(*panes, gap=8), stretch=1)
        self.setFocusProxy(self._pages)

        self._left, self._right = row(gap=8), row(gap=8)
        self._bar = self.add_bar(ResponsivePair(self._left, self._right, gap=8))
        self._asks_left = _ASKS
        start_timer(self, _ASK_MS, self._ask_for_news)
        AutoReloader(self, context.worker, (ChangeTopic.NOTICES, ChangeTopic.OFFICE), self._load)

    @property
    def notice(self) -> Notice:
        assert self._shown
        return self._shown[0]

    def _load(self) -> None:
        laptop = self._context.laptop
        self._context.worker.run(
            lambda: (notices.find(laptop, self._id), read_directory(laptop)),
            then=self._show,
            owner=self,
            failed=self._refuse,
            is_read=True,
        )

    def _ask_for_news(self) -> None:
        if self._shown and self._asks_left and notices.is_under_way(self.notice):
            self._asks_left -= 1
            self._context.go.sync_now()

    def _show(self, shown: tuple[Notice, OfficeDirectory]) -> None:
        if shown == self._shown:
            return
        before, self._shown = self._shown, shown
        notice, status = self.notice, status_of(shown[0])
        self.set_title(notice.site_name, addressed(notice))
        self._pill.say(status.text, status.tone, status.icon)
        self._standing.say(*_standing(*shown))
        layouts.clear(self._cards)
        cards = [_particulars(notice), _timeline(*shown)]
        # Before it is sent, what matters is what will go; afterwards, what became of it.
        layouts.add(self._cards, *cards[:: 1 if notice.state is NoticeState.PREPARED else -1], None)
        if before is None or before[0].preparation.sha256 != notice.preparation.sha256:
            self._fetch_pages()
        self._offer()

    def _fetch_pages(self) -> None:
        def draw(_progress: object) -> list[QImage]:
            return [QImage.fromData(page) for page in notices.pages(laptop, notice, dpi)]

        def failed(why: Refused) -> None:
            self._fetching.say(
                _("The PDF cannot be shown.") + f" {why.message}", StatusTone.WARNING
            )
            self._again.show()

        laptop, notice = self._context.laptop, self.notice
        dpi = round(page_view.SCREEN_DPI * self.devicePixelRatioF())
        self._pages_shown = False
        self._again.hide()
        self._fetching.say(_("Fetching the PDF…"), StatusTone.INFO)
        self._context.worker.run_long(draw, then=self._show_pages, owner=self, failed=failed)

    def _show_pages(self, images: list[QImage]) -> None:
        self._pages.show_pages(images, partial(notices.document, self._context.laptop, self.notice))
        self._fetching.say("")
        self._pages_shown = True
        self._offer()

    def _offer(self) -> None:
        notice, go = self.notice, self._context.go
        inspection = notice.preparation.inspection
        if case := notice.preparation.case:
            left = [button(_("Case"), lambda: go.case(case), icon="scale-balance")]
        else:
            record = partial(go.record, inspection)
            left = [button(_("Inspection"), record, icon="clipboard-text-outline")]
        if self._pages_shown:
            left.append(button(_("Save as PDF…"), self._ask_where, icon="download-outline"))
        if notice.allows(NoticeEventKind.CANCELLED):
            left.append(button(_("Cancel the notice…"), self._ask_to_cancel))
        for side in (self._left, self._right):
            layouts.clear(side)
        layouts.add(self._left, *left, None)
        layouts.add(self._right, None, *self._next_steps(stage_of(notice)))

    def _next_steps(self, stage: NoticeDisplayStatus) -> list[QPushButton]:
        def step(text: str, act: Callable[[], object], *, main: bool = False) -> QPushButton:
            made = button(text, act, kind="primary" if main else "normal")
            # Nobody approves, sends or prints what they could not see.
            made.setEnabled(self._pages_shown)
            return made

        def deciding(service: Decision) -> Callable[[], None]:
            return partial(self._decide, service)

        assert self._shown
        me = self._shown[1].me
        is_notice = self.notice.preparation.document is NoticeDocumentKind.NOTICE
        steps = []
        if is_notice and stage in (NoticeDisplayStatus.TO_APPROVE, NoticeDisplayStatus.TO_SEND):
            steps.append(button(_("Change…"), self._prepare_anew))
        if stage in _WENT_NOWHERE:
            steps.append(
                button(_("Mark as dealt with"), deciding(_recording(NoticeEventKind.DEALT_WITH)))
            )
        owed = not any(each.cause in _NOTHING_TO_SAY for each in self.notice.timeline)
        if is_notice and stage in _OVER and owed:
            kind: Kind = "primary" if stage in _WENT_NOWHERE else "normal"
            steps.append(button(_("Prepare a new notice…"), self._prepare_anew, kind=kind))
        if stage is NoticeDisplayStatus.TO_APPROVE:
            steps.append(step(_("Approve only"), deciding(notices.approve)))
            both = partial(self._ask_to_send, notices.approve_and_send)
            steps.append(step(_("Approve and send…"), both, main=True))
        if stage is NoticeDisplayStatus.TO_SEND:
            # Another's approval falls with their authority, and one's own can take its place.
            if (approval := self.notice.last(NoticeEventKind.APPROVED)) and approval.by != me.id:
                steps.append(step(_("Approve too"), deciding(notices.approve)))
            steps.append(step(_("Send…"), partial(self._ask_to_send, notices.send), main=True))
        if stage is NoticeDisplayStatus.TO_PRINT:
            steps.append(step(_("It is printed"), deciding(_recording(NoticeEventKind.PRINTED))))
        if stage in (NoticeDisplayStatus.TO_PRINT, NoticeDisplayStatus.TO_POST):
            ask = partial(
                printing.ask_printer, self, local_paper(), len(self._pages.pages), self._print
            )
            steps.append(step(_("Print…"), ask, main=stage is NoticeDisplayStatus.TO_PRINT))
        if stage is NoticeDisplayStatus.TO_POST:
            posted = deciding(_recording(NoticeEventKind.POSTED))
            steps.append(step(_("Handed to the post"), posted, main=True))
        if stage is NoticeDisplayStatus.UNKNOWN and Role.SUPERVISOR in me.roles:
            steps.append(button(_("Record what you learned…"), self._ask_outcome, kind="primary"))
        return steps

    def _decide(self, service: Decision, seen: Notice | None = None) -> None:
        job = partial(service, self._context.laptop, seen or self.notice)
        self._run(job, lambda _notice: self._load())

    def _run(self, job: Callable[[], T], then: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self._bar.setEnabled(True)
            self._asks_left = _ASKS
            then(result)

        self._bar.setEnabled(False)
        self._trouble.say("")
        worker = self._context.worker
        worker.run_long_call(
            job, then=done, owner=self, failed=self._refuse, title_if_slow=_("Asking the office")
        )

    def _refuse(self, why: Refused) -> None:
        self._bar.setEnabled(True)
        self._trouble.say(why.message)

    def _ask_to_send(self, service: Decision) -> None:
        notice = self.notice
        text = _("Once it has left, it cannot be taken back.")
        if notice.preparation.channel is NoticeChannel.PRINT:
            text = _("It joins the print queue.")
        if amount := (quote := notice.preparation.quote).amount:
            text += " " + _("{cost} is reserved.").format(
                cost=notice_status_text.money(amount, quote.currency)
            )
        parts = (f"{addressed(notice)}.", notice_status_text.warning(notice), text)
        title = _("Send it to {site}?").format(site=notice.site_name)
        then = partial(self._decide, service, notice)
        confirm(self, title, " ".join(filter(None, parts)), _("Send"), then)

    def _ask_to_cancel(self) -> None:
        text = _("It will not be sent, unless it has left in the meantime.")
        then = partial(self._decide, notices.cancel)
        dialog = confirm(self, _("Cancel this notice?"), text, _("Cancel it"), then, danger=True)
        relabel(dialog.cancel_button, _("Keep it"))

    def _prepare_anew(self) -> None:
        assert self._shown
        notice, directory = self._shown
        inspection = notice.preparation.inspection
        again = partial(prepare_letter_again, self._context.laptop, notice)
        PrepareNoticeDialog(
            *(self._context, self, inspection, directory.channels),
            like=notice,
            draw_up=again if notice.preparation.case else None,
        ).open()

    def _ask_outcome(self) -> None:
        def record() -> None:
            if (chosen := outcome.value()) is None:
                raise Refused("invalid", _("Say whether it was sent."))
            told = (self._context.laptop, notice, NoticeEventKind(chosen), note.toPlainText())
            submit(self._context, dialog, partial(notices.record, *told), _("Recorded."))

        notice = self.notice
        text = _(
            "Ask the recipient, or have IT look in the provider's log. Neither answer sends it."
        )
        dialog = FormDialog(
            self, _("What did you learn?"), _("Record"), text=text, on_submit=record
        )
        choices = (
            ChoiceBarOption(NoticeEventKind.FOUND_SENT, _("It was sent")),
            ChoiceBarOption(NoticeEventKind.FOUND_UNSENT, _("It was not sent")),
        )
        outcome = dialog.add_field(_("Outcome"), ChoiceBar(_("Outcome"), choices))
        note = dialog.add_field(_("How you learned it"), QPlainTextEdit())
        note.setFixedHeight(90)
        dialog.open()

    def _ask_where(self) -> None:
        def save(path: Path) -> None:
            said = _("Saved as {name}.").format(name=path.name)
            self._run(
                lambda: notices.save_document(laptop, notice, path),
                lambda _nothing: self._context.go.toast(said),
            )

        laptop, notice = self._context.laptop, self.notice
        what = _(notice_status_text.DOCUMENT_NAMES[notice.preparation.document])
        ask_where(self, f"{notice.site_name} {what}", "pdf", save)

    def _print(self, printer: QPrinter) -> None:
        def printed(whole: bool) -> None:
            if file := Path(printer.outputFileName()).name:
                self._context.go.toast(_("Printed to {name}.").format(name=file))
            elif whole and self.notice.allows(NoticeEventKind.PRINTED):
                text = _("If it came out well, record that, so that nobody prints it again.")
                then = partial(self._decide, _recording(NoticeEventKind.PRINTED))
                confirm(self, _("Did it print?"), text, _("It is printed"), then)
            else:
                self._context.go.toast(_("Sent to the printer."))

        def job() -> bool:
            pdf = notices.document(laptop, notice)
            with audited(laptop, DeviceEventKind.NOTICE_EXPORT):
                return printing.print_pdf(printer, pdf)

        laptop, notice = self._context.laptop, self.notice
        self._run(job, printed)


def _recording(fact: NoticeEventKind) -> Decision:
    return partial(notices.record, fact=fact)


def _standing(notice: Notice, directory: OfficeDirectory) -> tuple[str, StatusTone]:
    """The one thing that a reader must know first."""
    stage = stage_of(notice)
    if stage is NoticeDisplayStatus.UNKNOWN:
        return _(
            "Nobody knows whether this left. It will not be sent again unless a person prepares "
            "a new notice."
        ), StatusTone.WARNING
    if stage in (NoticeDisplayStatus.FAILED, NoticeDisplayStatus.ENDED):
        return notices.timeline(notice, directory)[-1].words, StatusTone.WARNING
    return notice_status_text.warning(notice), StatusTone.WARNING


def _particulars(notice: Notice) -> Card:
    card = Card()
    lines = notice_status_text.particulars(notice)
    if notice.state is NoticeState.PREPARED:
        lines.append((_("Can be sent until"), formats.moment(notice.preparation.quote.expires_at)))
    for name, value in lines:
        card.add(labels.captioned(name, value))
    details = Collapsible()
    card.add(details)
    details.say(_("Details"))
    details.body.addLayout(labels.captioned(_("Fingerprint"), notice.fingerprint[:16]))
    return card


def _timeline(notice: Notice, directory: OfficeDirectory) -> Card:
    card = Card(_("Timeline"))
    for line in notices.timeline(notice, directory):
        card.add(column(labels.muted(formats.moment(line.at)), labels.body(line.words), gap=0))
    return card

"""An inspection to read, with its history and whatever its reader may do to it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget

from holdfast.domain.content import SEVERITY_NAMES, Severity
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import InspectionPhase
from holdfast.domain.wrong_clock import time_problem
from holdfast.i18n import _
from holdfast.reports.wording import full_address
from holdfast.services.inspecting import inspection_view
from holdfast.services.inspecting.inspection_view import InspectionDisplayData
from holdfast.services.laptop import ChangeTopic
from holdfast.services.supervising.queues import QueueFilter
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.orders.standing_orders import StandingOrdersBanner
from holdfast.ui.record.action_handlers import RecordActionContext
from holdfast.ui.record.actions import ACTIONS, RecordAction
from holdfast.ui.record.content_view import InspectionContentView
from holdfast.ui.record.differences import DifferencesView
from holdfast.ui.record.history import HistoryView
from holdfast.ui.record.status_style import phase_status, purpose_words, verdict_status
from holdfast.ui.review.timeline import step_words
from holdfast.ui.theme import MARGIN, StatusTone
from holdfast.ui.widgets import layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.layouts import StretchedLayoutItem, row
from holdfast.ui.widgets.narrow_layouts import WrappingRow
from holdfast.ui.widgets.page import Page, scrolling
from holdfast.ui.widgets.pill import StatusPill

_DIFFERENCES = 2


class InspectionRecordScreen(Page):
    def __init__(self, context: ScreenContext, inspection_id: str, among: QueueFilter) -> None:
        super().__init__(_("Inspection"), back=context.go.back)
        self._context, self._inspection, self._among = context, inspection_id, among
        self.sheet: InspectionDisplayData | None = None
        self._newer: InspectionDisplayData | None = None
        self._pills = row(gap=8)
        self.header.addLayout(self._pills)
        self.header.setContentsMargins(MARGIN, 22, MARGIN, 8)
        self._trouble = Banner(tone=StatusTone.DANGER)
        catch_up = button(_("Show the newer version"), self._catch_up)
        self._moved = Banner(tone=StatusTone.WARNING, actions=[catch_up])
        self._standing = Banner()
        self._orders = StandingOrdersBanner(context, self, site="")

        self._reading, self._history = InspectionContentView(context), HistoryView()
        self._differences = DifferencesView(context)
        self._history.compare_wanted.connect(self._compare)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(_("Parts of the record"))
        self.tabs.addTab(scrolling(self._reading), _("Inspection"))
        self.tabs.addTab(scrolling(self._history), _("History and receipts"))
        self.tabs.addTab(scrolling(self._differences), _("Differences"))
        self.body.setSpacing(8)
        self.body.setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.add(self._trouble, self._orders)
        self.add(self._moved, self._standing, StretchedLayoutItem(self.tabs, 100), None)
        self.setFocusProxy(self.tabs)
        for key, pages in (("PgDown", 1), ("PgUp", -1)):
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._turn, pages))

        self._offered: list[RecordAction] = []
        self._buttons = WrappingRow(gap=8)
        self._bar = self.add_bar(self._buttons)
        self._bar.hide()
        self._deciding = False
        topics = set(ChangeTopic) - {ChangeTopic.TYPING, ChangeTopic.FILES}
        AutoReloader(self, context.worker, topics, self._load)

    def _load(self) -> None:
        job = partial(inspection_view.read_record, self._context.laptop, self._inspection)
        self._context.worker.run(
            job, then=self._arrived, owner=self, failed=self._withhold, is_read=True
        )

    def _withhold(self, why: Refused) -> None:
        self.sheet = None
        gone = _("This inspection is not on this laptop. It may belong to another team now.")
        self._trouble.say(gone if why.code == "not-found" else why.message)
        for part in (self.tabs, self._bar, self._moved, self._standing):
            part.hide()

    def _arrived(self, sheet: InspectionDisplayData) -> None:
        old, record = self.sheet, sheet.record
        if old is None:
            self._trouble.say("")
        # Swapped unasked, a revision could be approved by someone who had read the one before.
        elif record and old.record and OperationKind.ASSIGN in old.allowed:
            me = sheet.directory.me.id
            if unseen := [s for s in record.steps_after(old.basis.step) if s.author != me]:
                self._newer, did = sheet, step_words(unseen[-1], sheet.directory)[1]
                self._moved.say(_("{did} while you were reading.").format(did=did))
                return
        self._show(sheet)

    def _catch_up(self) -> None:
        assert self._newer
        read = self.sheet.shown if self.sheet else None
        self._trouble.say("")
        self._show(sheet := self._newer)
        if read and sheet.shown and sheet.shown != read:
            self._compare(sheet.shown.id, read.id)

    def _compare(self, new: str, old: str | None = None) -> None:
        self._differences.compare(new, old)
        self.tabs.setCurrentIndex(_DIFFERENCES)

    def _turn(self, pages: int) -> None:
        bar = self.tabs.currentWidget().verticalScrollBar()  # type: ignore[attr-defined]
        bar.setValue(bar.value() + pages * bar.pageStep())

    def _show(self, sheet: InspectionDisplayData) -> None:
        self._moved.say("")
        if sheet == self.sheet:
            return
        self.sheet, basis, verdict = sheet, sheet.basis, sheet.content.verdict
        form = _("Past record") if sheet.imported else basis.checklist_title
        about = (full_address(sheet.visit.site), form, purpose_words(basis.purpose))
        self.set_title(sheet.visit.site.name, " · ".join(filter(None, about)))
        layouts.clear(self._pills)
        if any(each.is_open_hazard for each in sheet.visit.findings):
            self._pills.addWidget(
                StatusPill(
                    _(SEVERITY_NAMES[Severity.IMMINENT]), StatusTone.DANGER, "alarm-light-outline"
                )
            )
        verdicts = [verdict_status(verdict)] if verdict else []
        for each in (*verdicts, phase_status(basis.phase)):
            self._pills.addWidget(StatusPill(each.text, each.tone, each.icon))
        self._standing.say(*_standing(sheet))
        self._orders.set_site(basis.site)
        for part in (self._reading, self._history, self._differences):
            part.show_sheet(sheet)
        self.tabs.setTabVisible(_DIFFERENCES, len(sheet.versions) > 1)
        self._offer([action for action in ACTIONS if action.offered(sheet)])
        self.tabs.show()
        self._bar.show()

    def _offer(self, offered: list[RecordAction]) -> None:
        if offered == self._offered:
            return
        self._offered = offered
        layouts.clear(self._buttons)
        left, menu, right = (
            [a for a in offered if a.place == p] for p in ("left", "menu", "right")
        )
        layouts.add(self._buttons, *map(self._button, left))
        if menu:
            more = button(_("More"), icon="dots-horizontal")
            more.clicked.connect(partial(self._open_menu, more, menu))
            self._buttons.addWidget(more)
        layouts.add(self._buttons, None, *(self._button(a, main=a is right[-1]) for a in right))

    def _button(self, action: RecordAction, *, main: bool = False) -> QPushButton:
        name = _(action.name)
        text = _("{action} ({key})").format(action=name, key=action.key) if action.key else name
        made = button(text, partial(self._run, action), kind="primary" if main else "normal")
        made.setAccessibleName(name)
        if action.key:
            # A key held down must not approve the inspections that follow.
            QShortcut(QKeySequence(action.key), made, autoRepeat=False).activated.connect(
                made.click
            )
        return made

    def _open_menu(self, below: QPushButton, actions: list[RecordAction]) -> None:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        for action in actions:
            menu.addAction(_(action.name), partial(self._run, action))
        corner = below.mapToGlobal(below.rect().topLeft())
        corner.setY(corner.y() - menu.sizeHint().height())
        menu.popup(corner)

    def _run(self, action: RecordAction) -> None:
        if self.sheet and action.offered(self.sheet):
            action.run(
                RecordActionContext(self._context, self, self.sheet, self._decide, self._among)
            )

    def _decide(self, job: Callable[[], object], then: Callable[[], object]) -> None:
        worker = self._context.worker

        def made(_result: object) -> None:
            # The buttons come back only with the state that the decision left.
            self._load()
            worker.after_queued(shown, self)

        def shown() -> None:
            self._set_deciding(False)
            then()

        def refused(why: Refused) -> None:
            self._set_deciding(False)
            self._trouble.say(why.message)

        if not self._deciding:
            self._set_deciding(True)
            self._trouble.say("")
            worker.run_long_call(
                job, then=made, owner=self, failed=refused, title_if_slow=_("Sending to the office")
            )

    def _set_deciding(self, deciding: bool) -> None:
        self._deciding = deciding
        self._bar.setEnabled(not deciding)


def _standing(sheet: InspectionDisplayData) -> tuple[str, StatusTone]:
    """The one thing that a reader must know before the content."""
    record = sheet.record
    if record is None:
        return _(
            "This is your own version. The outbox shows when the office has it."
        ), StatusTone.INFO
    if record.open_conflicts:
        name = sheet.directory.name_of(record.open_conflicts[0].author)
        words = _("The office also holds a version signed by {name}, until someone settles it.")
        return words.format(name=name), StatusTone.WARNING
    if sheet.undelivered:
        return _("You have changes or comments that the office does not have yet."), StatusTone.INFO
    if record.imported:
        return _("Imported from past records. It claims no signature."), StatusTone.INFO
    if problem := time_problem(record):
        return problem.message, StatusTone.DANGER
    head = record.head
    own = sheet.own_visit.message if sheet.own_visit else ""
    if head.reason and record.phase in (
        InspectionPhase.OPEN,
        InspectionPhase.SUBMITTED,
        InspectionPhase.CANCELLED,
    ):
        did = step_words(head, sheet.directory)[1]
        why = _("{did}: “{reason}”").format(did=did, reason=head.reason)
        return f"{why} {own}".strip(), StatusTone.WARNING
    return own, StatusTone.INFO

"""An inspection being written: the form, then Finish, then what follows signing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.base_types import clean_text
from holdfast.domain.content import InspectionContent, VisitScope
from holdfast.domain.errors import Refused
from holdfast.domain.records import InspectionPhase
from holdfast.domain.visit_scope import usual_scope
from holdfast.domain.wrong_clock import redated
from holdfast.i18n import _
from holdfast.services.inspecting import form_session
from holdfast.services.inspecting.form_session import FormSession, combined
from holdfast.services.laptop import ChangeTopic
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.save_retry import keep_trying, unsaved_on
from holdfast.ui.frame.screen_registry import AMEND
from holdfast.ui.inspection import banners
from holdfast.ui.inspection.after_signing_page import AfterSigningPage
from holdfast.ui.inspection.autosave import Autosave, PendingSave
from holdfast.ui.inspection.briefing_page import BriefingPage
from holdfast.ui.inspection.checklist_upgrade import ChecklistUpgradeOffer
from holdfast.ui.inspection.finish_page import FinishPage
from holdfast.ui.inspection.form_model import InspectionFormController, local_notation
from holdfast.ui.inspection.form_view import FormView, add_key
from holdfast.ui.inspection.orders_bar import VisitOrdersBar
from holdfast.ui.inspection.screen_header import InspectionHeaderButtons
from holdfast.ui.inspection.submit_bar import SubmitBar
from holdfast.ui.inspection.visit_controls import VisitScopeBar, ask_for_times
from holdfast.ui.theme import MARGIN, StatusTone
from holdfast.ui.widgets import layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import confirm
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, widgets_in
from holdfast.ui.widgets.page import Page, PageStack
from holdfast.ui.widgets.pill import PillStatus, StatusPill

_ON_FINISH: Final = ("signature", "signatures", "follow_up")
#: A command runs in another process, which cannot tell this one that it has written.
_LOOK_MS: Final = 1000


class InspectionScreen(Page):
    """``field`` is where to begin, as ``ValidationProblem.field`` names it, or ``AMEND``."""

    def __init__(
        self, context: ScreenContext, inspection_id: str, field: str | None = None
    ) -> None:
        super().__init__(_("Inspection"), back=self._back)
        self._context, self._inspection, self._field = context, inspection_id, field or ""
        self._autosave: Autosave | None = None
        self.view: FormView | None = None
        self.finish: FinishPage | None = None
        self._must_merge = False
        #: Set while the form is given content that the person did not type in it.
        self._loading = False
        self._changes_from_outside = 0
        self.saved = StatusPill("")
        self._buttons = InspectionHeaderButtons(
            self,
            times=self._change_times,
            about=self._show_briefing,
            orders=self._open_orders,
            finish=self._show_finish,
        )
        self._orders: VisitOrdersBar | None = None
        self._briefing: BriefingPage | None = None
        self._scope: VisitScopeBar | None = None
        layouts.add(self.header, self.saved, *self._buttons.all)
        self._buttons.hide()
        self._trouble = Banner(tone=StatusTone.DANGER)
        self._moved = Banner(tone=StatusTone.WARNING, actions=[button(_("Review"), self._review)])
        self._offer = ChecklistUpgradeOffer(context, inspection_id, self.flush)
        self._offer.moved.connect(self._follow_move)
        self._changed = Banner(
            actions=[button(_("OK"), lambda: self._changed.say(""), kind="quiet")]
        )
        self._explanations = column(gap=8)
        self._notices = column(self._trouble, self._changed, self._moved, self._offer, gap=8)
        self._notices.addLayout(self._explanations)
        self._looking = QTimer(self, interval=_LOOK_MS)
        self._looking.timeout.connect(self._look_at_the_draft)
        self._stack = PageStack()
        self.body.setSpacing(10)
        self.body.setContentsMargins(MARGIN, 0, MARGIN, 12)
        self.add(self._notices, StretchedLayoutItem(self._stack))
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            add_key(self, keys, self._go_on)
        self._load(self._begin, amending=field == AMEND)

    def flush(self) -> bool:
        """Before leaving. If the disk refuses, the text is held in memory and tried again."""
        if self._autosave is None or self._autosave.flush():
            return True
        keep_trying(self._context, self._inspection)
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._buttons.fit()

    def _load(self, then: Callable[[FormSession], None], *, amending: bool = False) -> None:
        laptop = self._context.laptop
        job = partial(form_session.open_writing, laptop, self._inspection, amending=amending)
        self._context.worker.run(job, then=then, owner=self, failed=self._fail)

    def _fail(self, why: Refused) -> None:
        self._trouble.say(why.message)

    def _begin(self, opened: FormSession) -> None:
        held = unsaved_on(self._context.laptop).get(self._inspection)
        content = opened.sheet.content
        if isinstance(held, PendingSave):
            opened, content = held.writing, held.content
        self._writing, sheet = opened, opened.sheet
        self._planned = sheet.planned and not held
        basis = sheet.basis
        self.set_title(
            basis.site_name, " · ".join(filter(None, (basis.site_address, basis.checklist_title)))
        )
        if sheet.read_only:
            self._show_signed(sheet.read_only.message, StatusTone.INFO, opened)
            return
        form = FillableChecklistForm(
            sheet.checklist,
            content,
            position=opened.position,
            earlier=opened.earlier,
            notation=local_notation(),
            clock=sheet.stamp.now,
        )
        self.filling = InspectionFormController(
            form,
            self._context,
            now=sheet.stamp.now,
            may_mark_rest=opened.may_mark_rest,
            unread=opened.unread,
            asides=opened.asides,
            basis=sheet.basis,
        )
        # Or the whole page would be laid out again twice at every answer.
        self.saved.setFixedSize(PillStatus(_("Saved on this device")).size())
        self._autosave = Autosave(self._context, self._take, self)
        self._autosave.saved.connect(self._show_saved)
        self._autosave.refused.connect(self._show_unsaved)
        self._autosave.read_back.connect(self._read_back)
        self._looking.start()
        self.filling.changed.connect(self._touch)
        self.view = FormView(self.filling)
        self.view.ended.connect(self._show_finish)
        self._stack.addWidget(self.view)
        self._buttons.finish.show()
        self._buttons.about.show()
        self._buttons.orders.show()
        self._orders = VisitOrdersBar(
            self._context, self, self.filling, self.flush, may_serve=not opened.amending
        )
        self._orders.served.connect(self._look_at_the_draft)
        self._notices.addWidget(self._orders)
        if usual_scope(basis.purpose) is VisitScope.LIMITED and sheet.checklist.questions:
            self._scope = VisitScopeBar(self.filling)
            self._notices.addWidget(self._scope)
        self.filling.changed.connect(self._show_times)
        self._show_times()
        self._explain(opened)
        if held:
            self._touch()
        elif sheet.standing.draft:
            self._show_saved()
        topics = (ChangeTopic.INSPECTIONS, ChangeTopic.OUTBOX, ChangeTopic.OFFICE)
        self._watch = AutoReloader(self, self._context.worker, topics, self._look)
        self._look()
        if self._field in _ON_FINISH:
            self._show_finish()
        elif self._field and self._field != AMEND:
            self.view.point_out(self._field)
        else:
            self.view.go_to()
            if self._planned and opened.briefing.is_worth_reading:
                self._show_briefing()

    def _explain(self, opened: FormSession) -> None:
        layouts.clear(self._explanations)
        show_signed = partial(self._end, "", StatusTone.INFO)
        if banner := banners.explanation(opened, self._ask_to_discard, show_signed):
            self._explanations.addWidget(banner)

    # Saving

    def _take(self) -> PendingSave:
        reason = self.finish.reason.toPlainText() if self.finish else self._writing.reason
        unread, asides = dict(self.filling.unread), dict(self.filling.asides)
        typed = replace(self._writing, unread=unread, asides=asides, reason=clean_text(reason))
        return PendingSave(typed, self.filling.form.content)

    def _touch(self) -> None:
        if self._autosave and not self._loading:
            self._start_the_clock()
            self._autosave.touch()
            if not self._autosave.failure:
                self.saved.say(_("Saving…"), StatusTone.NEUTRAL, "content-save-outline")

    def _start_the_clock(self) -> None:
        """The visit begins with its first change, not when its form is opened."""
        planned, self._planned = self._planned, False
        form = self.filling.form
        if planned and not form.content.signatures:
            begun = redated(form.content, self.filling.now())
            form.update(time_in=begun.time_in, findings=begun.findings, follow_up=begun.follow_up)

    def _show_times(self) -> None:
        content = self.filling.form.content
        self._buttons.show_times(content, self.filling.now(), planned=self._planned)

    def _change_times(self) -> None:
        if self._planned:
            self._start_the_visit()
        else:
            ask_for_times(self, self.filling)

    def _open_orders(self) -> None:
        assert self._orders
        self._orders.open_orders()

    def _start_the_visit(self) -> None:
        self.filling.update()
        self._show_form()

    def _show_saved(self) -> None:
        self.saved.say(_("Saved on this device"), StatusTone.SUCCESS)
        if self._trouble.text():
            self._trouble.say("")

    def _show_unsaved(self, why: Refused) -> None:
        self.saved.say(_("Not saved yet"), StatusTone.DANGER)
        words = _("What you typed is still here, and is saved as soon as it can be. Do not quit.")
        self._trouble.say(f"{why.message} {words}")

    # What a command did meanwhile

    def _look_at_the_draft(self) -> None:
        if not (self.isVisible() and self.isEnabled()):
            return
        if self._autosave:
            self._autosave.look(self._writing)
        else:
            job = partial(form_session.look_again, self._context.laptop, self._writing)
            self._context.worker.run(job, then=self._reopen, owner=self, failed=lambda _why: None)

    def _reopen(self, latest: FormSession | None) -> None:
        """After signing: a submission that is cancelled or recalled is to be written again."""
        if latest is None:
            self._looking.stop()
        elif latest is not self._writing:
            self._writing = latest
            if latest.stored.draft or latest.sheet.basis.phase is InspectionPhase.OPEN:
                self._context.go.inspection(self._inspection)

    def _read_back(self, taken: InspectionContent, latest: FormSession | None) -> None:
        """The vault holds ``latest``. It is ``taken`` unless something else wrote meanwhile."""
        if self._autosave is None:
            return
        if latest is None:
            self._changes_from_outside += 1
            self._stop_saving()
            self._show_instead(QWidget(), banners.discarded(self._context, self._take()))
            return
        if latest.sheet.basis.checklist != self._writing.sheet.basis.checklist:
            self._changes_from_outside += 1
            # What was typed since is saved first, and that save leads here again.
            self._writing = replace(
                self._writing, sheet=replace(self._writing.sheet, content=taken)
            )
            if not self._autosave.is_dirty:
                self._follow_move(self._inspection)
            return
        before, self._writing, sheet = self._writing.sheet, latest, latest.sheet
        if sheet.content == taken and sheet.basis == before.basis:
            if latest.amending and sheet.standing is not before.standing:
                self._explain(latest)
            return
        self._changes_from_outside += 1
        typing = self._autosave.is_dirty
        submitted = sheet.basis.phase is not InspectionPhase.OPEN and not latest.amending
        if submitted and not (typing or latest.stored.draft):
            self._stop_saving()
            self._show_signed(_("It was submitted outside this window."), StatusTone.INFO, latest)
            return
        self._planned = sheet.planned and not typing
        self._show_change(
            combined(sheet.checklist, taken, self.filling.form.content, sheet.content)
        )
        apart_from_orders = sheet.content.replace(orders=taken.orders)
        if apart_from_orders != taken and not (before.planned and sheet.planned):
            self._changed.say(_("This was changed outside this window. The form shows the change."))
        if sheet.basis != before.basis:
            self._drop_finish()
        if not (typing or latest.stored.draft):
            self.saved.say("")
        self._explain(latest)
        self._look()

    def _show_change(self, content: InspectionContent) -> None:
        self._loading = True
        try:
            self.filling.asides = {**self._writing.asides, **self.filling.asides}
            if self.finish and not self.finish.reason.toPlainText():
                self.finish.reason.set_text(self._writing.reason)
            self.filling.load(content)
        finally:
            self._loading = False

    def _drop_finish(self) -> None:
        """Its buttons and signatures were made for the step that the draft began from."""
        if finish := self.finish:
            self._writing = self._take().writing
            if self._stack.currentWidget() is finish:
                self._show_form()
            self._stack.removeWidget(finish)
            finish.deleteLater()
            self.finish = None

    def _flush_as_shown(self) -> bool:
        """False too if that brought in a change, which the person must see before they sign."""
        seen = self._changes_from_outside
        return self.flush() and seen == self._changes_from_outside

    # What the office did meanwhile

    def _look(self) -> None:
        if self._autosave and not self._writing.amending:
            job = partial(form_session.needs_merging, self._context.laptop, self._inspection)
            self._context.worker.run(job, then=self._show_moved, owner=self, failed=self._fail)
            self._offer.look()

    def _show_moved(self, moved: bool) -> None:
        self._must_merge = moved and self._autosave is not None
        words = _(
            "The office changed this inspection after you began. Your version is safe. "
            "Go on writing, and review the changes before you sign."
        )
        self._moved.say(words if self._must_merge else "")
        if self.finish:
            self._sending.require_merge(self._must_merge)

    def _review(self) -> None:
        if self.flush():
            self._context.go.review(self._inspection)

    def _follow_move(self, inspection_id: str) -> None:
        """Another version of the checklist needs another form."""
        self._stop_saving()
        self._context.go.inspection(inspection_id)

    def _ask_to_discard(self) -> None:
        def discard() -> None:
            self.flush()
            self._stop_saving()
            job = partial(form_session.discard_amendment, self._context.laptop, self._inspection)
            self._context.worker.run(job, then=lambda _none: self._context.go.back(), owner=self)

        text = _("Your changes are deleted. The approved inspection stays as it is.")
        confirm(self, _("Discard the amendment?"), text, _("Discard"), discard, danger=True)

    # From page to page

    def _back(self) -> None:
        shown = self._stack.currentWidget()
        if shown and (shown is self.finish or (shown is self._briefing and not self._planned)):
            self._show_form()
        else:
            self._context.go.back()

    def _go_on(self) -> None:
        if self._stack.currentWidget() is self.view is not None:
            self._show_finish()
        elif self._stack.currentWidget() is self.finish is not None:
            self._sending.go_on()

    def _show_form(self, field: str = "") -> None:
        assert self.view
        self._stack.setCurrentWidget(self.view)
        self._buttons.finish.show()
        if field:
            self.view.point_out(field)
        elif self.view.pane:
            self.view.pane.go_to()

    def _show_briefing(self) -> None:
        if self._briefing is None:
            self._briefing = BriefingPage(self._context, self._writing)
            self._briefing.start_wanted.connect(self._start_the_visit)
            self._briefing.form_wanted.connect(self._show_form)
            self._stack.addWidget(self._briefing)
        self._stack.setCurrentWidget(self._briefing)
        self._buttons.finish.setVisible(not self._planned)
        self._briefing.enter(planned=self._planned)

    def _show_finish(self) -> None:
        if self.finish is None:
            self.finish = FinishPage(self._context, self._writing, self.filling)
            self.finish.field_wanted.connect(self._show_form)
            self.finish.reason.edited.connect(self._touch)
            back = button(_("Back to the form"), self._show_form, icon="chevron-left")
            self.finish.buttons.addWidget(back)
            self._sending = SubmitBar(
                self._context, self._writing, self.filling, self.finish, self._flush_as_shown
            )
            self._sending.under_way.connect(self.setDisabled)
            self._sending.sent.connect(self._end)
            self._sending.review_wanted.connect(self._review)
            self._sending.require_merge(self._must_merge)
            self._stack.addWidget(self.finish)
        self._stack.setCurrentWidget(self.finish)
        self._buttons.finish.hide()
        self.finish.enter()

    def _stop_saving(self) -> None:
        self._looking.stop()
        if self._autosave:
            self._autosave.stop()
        self._autosave = None
        self._offer.withdraw()
        if self._orders:
            self._orders.withdraw()
        unsaved_on(self._context.laptop).pop(self._inspection, None)

    def _end(self, words: str, tone: StatusTone = StatusTone.SUCCESS) -> None:
        if not self.flush():
            return
        self._stop_saving()
        self._stack.setEnabled(False)
        self._load(partial(self._show_signed, words, tone))

    def _show_signed(self, words: str, tone: StatusTone, opened: FormSession) -> None:
        basis = opened.sheet.basis
        signed = basis.phase not in (InspectionPhase.OPEN, InspectionPhase.CANCELLED)
        amended = self._writing.amending
        page = (
            AfterSigningPage(self._context, self._inspection, basis.content, amended=amended)
            if signed
            else QWidget()
        )
        self._show_instead(page, Banner(words, tone))
        self._writing = opened
        self._looking.start()

    def _show_instead(self, page: QWidget, notice: Banner) -> None:
        for each in widgets_in(self._notices):
            each.hide()
        layouts.clear(self._explanations)
        self._explanations.addWidget(notice)
        self.saved.say("")
        self.saved.setFixedWidth(0)
        self._buttons.hide()
        self._stack.addWidget(page)
        self._stack.setCurrentWidget(page)
        self._stack.setEnabled(True)
        page.setFocus()

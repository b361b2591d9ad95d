"""The last look: what is missing, the verdict, the follow-up date and the signatures."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Final

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from holdfast.checklists.unexplained_readings import reading_problems
from holdfast.domain.content import Verdict
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.i18n import _, ngettext
from holdfast.services.inspecting.form_session import FormSession
from holdfast.services.inspecting.submitting import missing_for_submission
from holdfast.ui.context import ScreenContext
from holdfast.ui.inspection.form_model import InspectionFormController
from holdfast.ui.inspection.form_view import add_key
from holdfast.ui.inspection.inputs import DatePickerButton, GrowingTextEdit
from holdfast.ui.inspection.signature_card import SignatureCard
from holdfast.ui.inspection.stray_text import UnfocusedTypingBox
from holdfast.ui.inspection.summary_panes import VerdictSelector
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.dialogs import field
from holdfast.ui.widgets.layouts import add, column, panel, row
from holdfast.ui.widgets.page import scrolling
from holdfast.ui.widgets.typing_guard import TypingGuardedWidget

_MOST_LISTED: Final = 5
_IN_THE_VERDICT: Final = ("verdict", "reason", "verdict_reason")


class FinishPage(TypingGuardedWidget):
    """``cards`` is the column of cards. The screen adds its buttons to ``buttons``."""

    #: A field of the form, as ``ValidationProblem.field`` names it.
    field_wanted = Signal(str)

    def __init__(
        self, context: ScreenContext, writing: FormSession, filling: InspectionFormController
    ) -> None:
        super().__init__()
        self._filling, self._writing = filling, writing
        self._listed: list[ValidationProblem] | None = None
        self._mark = button(_("Mark the rest compliant"), self._mark_rest, icon="check-all")
        labels.set_tooltip(self._mark, _("Every unanswered question, in all sections (Ctrl+M)"))
        self._missing = Card(_("Still to do"), actions=[self._mark])
        self._links = column(gap=0)
        self._missing.add(self._links)
        self.reason = GrowingTextEdit("", 2)
        self.reason.set_text(writing.reason)
        self._on_site = on_site = writing.is_own and not writing.amending
        self.signing = SignatureCard(writing, filling, self._is_complete, on_site=on_site)

        self.cards = column(self._missing, self._make_outcome(), self.signing)
        self.copy_to = QLineEdit(maxLength=254)
        if on_site and writing.may_email:
            self.copy_to.setText(filling.asides.get("copy", ""))
            self.copy_to.textEdited.connect(partial(filling.set_aside, "copy"))
            card = Card()
            hint = _(
                "Optional. The office is asked to e-mail it. Today tells you if it has not gone."
            )
            card.add(field(_("E-mail a copy of the report to"), self.copy_to, hint))
            self.cards.addWidget(card)
        self._area = scrolling(panel(self.cards, None))
        self.buttons = row()
        self._objection = Banner(tone=StatusTone.DANGER)
        self._stray = UnfocusedTypingBox(filling)
        column(self._area, self._stray, self._objection, self.buttons, gap=8, on=self)
        filling.changed.connect(self._refresh_if_shown)
        add_key(self, "Ctrl+M", self._mark.click)

    def _make_outcome(self) -> Card:
        self._verdict = VerdictSelector(self._filling)
        self._verdict.done.connect(self._go_on)
        self._follow_up = DatePickerButton(_("Follow-up date"), self._filling.day_of_visit)
        self._follow_up.chosen.connect(lambda day: self._filling.update(follow_up=day))
        words = _("Use the first correct-by date")
        self._use_deadline = button(words, self._follow_deadline, kind="quiet")
        card = Card(_("Verdict"))
        label = labels.strong(_("Follow-up date"), wrap=False)
        card.add(self._verdict, row(label, self._follow_up, self._use_deadline, None))
        if self._writing.amending:
            hint = _("It is printed in the amended report.")
            card.add(field(_("Reason for the amendment"), self.reason, hint))
        return card

    def problems(self) -> list[ValidationProblem]:
        """All that stands in the way of sending, the signature aside."""
        form = self._filling.form
        unread = self._filling.unread_problems()
        # The one who took the readings answers for them, and not a reviewer.
        readings = reading_problems(form) if self._on_site else []
        if form.content.verdict is Verdict.NOT_INSPECTED:
            unread, readings = [], []
        said = {each.field for each in unread}
        missing = missing_for_submission(form.checklist, form.as_if_ended())
        return unread + [each for each in missing if each.field not in said] + readings

    def _is_complete(self) -> bool:
        if problems := self.problems():
            self.object_to(Refused.invalid(problems))
        return not problems

    def enter(self, field: str = "") -> None:
        self._refresh()
        unsettled = (each.field for each in self.problems() if each.field in _IN_THE_VERDICT)
        self.go_to(field or next(unsettled, "signature"))
        if not field:
            self._area.verticalScrollBar().setValue(0)

    def object_to(self, why: Refused) -> None:
        """Say why it was not sent, and show the first thing to mend."""
        first = why.problems[0] if why.problems else None
        self._objection.say(first.message if first else why.message)
        if first and first in (self._listed or ()):
            self._area.verticalScrollBar().setValue(0)
            for link in layouts.widgets_in(self._links)[:1]:
                link.setFocus()
        elif first:
            self.go_to(first.field)

    def go_to(self, field: str) -> None:
        own: dict[str, QWidget] = {
            "verdict": self._verdict,
            "reason": self._verdict.reason,
            "verdict_reason": self._verdict.milder_reason,
            "follow_up": self._follow_up,
            "amendment": self.reason,
            "copy": self.copy_to,
            "signature": self.signing.own,
            "representative": self.signing.hand_over,
        }
        if widget := own.get(field):
            widget.setFocus(Qt.FocusReason.TabFocusReason)
            self._area.ensureWidgetVisible(widget)
        else:
            self.field_wanted.emit(field)

    def undo_point(self) -> Callable[[], object]:
        undo, own = self._filling.undo_point(), self.signing.own
        name, drawing = own.name_edit.text(), own.drawing()

        def go_back() -> None:
            undo()
            own.set_signature(name, drawing)
            self._verdict.setFocus()

        return go_back

    def take_words(self, words: str) -> None:
        self._stray.begin(words, (self.focusWidget() or self._verdict).setFocus)

    def _go_on(self) -> None:
        self.signing.own.setFocus(Qt.FocusReason.TabFocusReason)

    def _refresh_if_shown(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        content = self._filling.form.content
        self._objection.say("")
        self._verdict.refresh()
        self.signing.refresh()
        self._follow_up.set_day(content.follow_up)
        self._use_deadline.setVisible(bool(self._deadlines()) and content.follow_up is None)
        # The verdict is just below, and a list that came and went would move it under the finger.
        problems = [each for each in self.problems() if each.field not in _IN_THE_VERDICT]
        if problems != self._listed:
            self._list(problems)

    def _list(self, problems: list[ValidationProblem]) -> None:
        self._listed = problems
        layouts.clear(self._links)
        for problem in problems[:_MOST_LISTED]:
            go = partial(self.go_to, problem.field)
            said = self._with_its_row(problem)
            link = button(" ".join(said.split()), go, icon="arrow-right", kind="quiet")
            link.setObjectName("link")
            link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            labels.set_tooltip(link, said)
            add(self._links, link)
        if (more := len(problems) - _MOST_LISTED) > 0:
            words = ngettext("And {n} more.", "And {n} more.", more).format(n=more)
            add(self._links, labels.muted(words))
        rest = self._filling.may_mark_rest and self._filling.form.has_rest_to_mark()
        self._mark.setVisible(rest)
        self._mark.setEnabled(rest and bool(problems))
        self._missing.setVisible(bool(problems))

    def _with_its_row(self, problem: ValidationProblem) -> str:
        """Every unit asks the same questions, so the message alone would not say which is meant."""
        row = self._filling.form.row_label(problem.field.removeprefix("answers."))
        if row in problem.message:
            return problem.message
        return _("{row}: {problem}").format(row=row, problem=problem.message)

    def _mark_rest(self) -> None:
        self._verdict.setFocus()
        self._filling.mark_rest_compliant()

    def _deadlines(self) -> list[date]:
        findings = self._filling.form.findings()
        return [each.correct_by for each in findings if each.is_open and each.correct_by]

    def _follow_deadline(self) -> None:
        self._follow_up.setFocus()
        self._filling.update(follow_up=min(self._deadlines()))

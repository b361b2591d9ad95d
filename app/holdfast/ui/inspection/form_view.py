"""Sections on the left and their questions beside them, for an inspection or a try-out."""

from collections.abc import Callable
from functools import partial
from typing import Final

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QLayout, QLineEdit, QWidget

from holdfast.checklists.form import ChecklistForm, FormChange
from holdfast.checklists.form_items import FormSection
from holdfast.checklists.model import Compliance
from holdfast.i18n import _
from holdfast.ui import theme
from holdfast.ui.inspection import summary_panes
from holdfast.ui.inspection.finding_card import FindingCard
from holdfast.ui.inspection.form_model import FormModel
from holdfast.ui.inspection.question_card import GroupHeading, QuestionCard
from holdfast.ui.inspection.questions import FormPane, QuestionNumbering, QuestionsPane
from holdfast.ui.inspection.sections import SectionList
from holdfast.ui.inspection.stray_text import StrayTextBox
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.layouts import Stretched, add, column, row
from holdfast.ui.widgets.page import scrolling
from holdfast.ui.widgets.picker import DropDown
from holdfast.ui.widgets.timers import delay_timer
from holdfast.ui.widgets.typing_guard import KeyAnsweredWidget
from holdfast.ui.widgets.wrapping import WrappedTextWidget

_NARROW_SIDE: Final = 170
_WIDE_SIDE: Final = 250
#: What four answers in a row need.
_CARDS_WIDTH: Final = 740
# With a space, which no question's name has.
CARRIED: Final = "carried over"
OTHER: Final = "other findings"
VERDICT: Final = "verdict and notes"
_OWN_PANES: Final[dict[str, Callable[[FormModel], FormPane]]] = {
    CARRIED: summary_panes.CarriedFindingsPane,
    OTHER: summary_panes.OtherFindingsPane,
    VERDICT: summary_panes.VerdictAndNotesPane,
}


def add_key(widget: QWidget, keys: str, action: Callable[[], object]) -> None:
    """It works while the widget is on screen."""
    QShortcut(QKeySequence(keys), widget).activated.connect(action)


class _Sheet(WrappedTextWidget):
    """Opaque, so that Qt scrolls it by moving pixels, and paints only what comes into view."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.colour("window"))


class FormView(KeyAnsweredWidget):
    #: The person has gone on from the last section.
    ended = Signal()

    def __init__(self, filling: FormModel) -> None:
        super().__init__()
        self._filling, self._form = filling, filling.form
        self._numbering = QuestionNumbering(self._form)
        #: A re-inspection lists the checklist's sections only once one of them is wanted.
        self._lists_all = not _is_only_about_carried(self._form)
        self._listed = self._sections()
        self.section = ""
        self.pane: FormPane | None = None
        #: What is kept in view while the page takes shape, until the person scrolls.
        self._followed: QWidget | None = None
        self._found = ""
        #: The finding that was just marked corrected, until the next move or change.
        self._corrected: str | None = None
        self._stray = StrayTextBox(filling)

        self._side = self._make_side()
        row(self._side, Stretched(self._make_middle()), gap=16, on=self)
        self._reveal_soon = delay_timer(self, 0, self._reveal)
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(self._follow)
        bar.actionTriggered.connect(self._stop_following)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._on_focus)
        filling.changed.connect(self._refresh)
        filling.corrected.connect(self._note_corrected)
        add_key(self, "Ctrl+F", self._begin_search)
        add_key(self, "Ctrl+M", self._mark.click)
        add_key(self, "Ctrl+PgDown", lambda: self._turn(1))
        add_key(self, "Ctrl+PgUp", lambda: self._turn(-1))

    def _make_side(self) -> QWidget:
        side = QWidget()
        side.setFixedWidth(_NARROW_SIDE)
        self.search = QLineEdit(placeholderText=_("Find a question (Ctrl+F)"))
        self.search.setAccessibleName(_("Find a question by its number or words"))
        self.search.returnPressed.connect(self._search)
        self._not_found = labels.muted(_("No question that is shown matches."))
        self.search.textEdited.connect(self._not_found.hide)
        self.list = SectionList()
        self.list.chosen.connect(self._choose)
        for signal in (self.list.activated, self.list.clicked):
            signal.connect(lambda: self.pane.go_to() if self.pane else None)
        parts = column(self.search, self._not_found, self.list, gap=8, on=side)
        self._not_found.hide()
        self._others = button(_("Other questions"), self._show_others, icon="format-list-checks")
        add(parts, self._others)
        self.search.setVisible(bool(self._form.checklist.questions))
        if len(languages := self._form.checklist.languages) > 1:
            picker = DropDown(_("Language"), [(each, each) for each in languages])
            picker.currentTextChanged.connect(self._use_language)
            add(parts, picker)
        return side

    def _make_middle(self) -> QLayout:
        self._title = labels.heading()
        self._title.setMinimumHeight(40)
        self._mark = button(_("Mark the rest compliant"), self._mark_rest, icon="check-all")
        labels.set_tooltip(self._mark, _("Every unanswered question in this section (Ctrl+M)"))
        self._previous = button(_("Previous"), lambda: self._turn(-1), icon="chevron-left")
        self._next = button(_("Next"), lambda: self._turn(1), icon="chevron-right")
        self._keys = labels.muted(_("1, 2, 3… answer   ↑ ↓ move   Delete clears"), wrap=False)
        self._keys.setMinimumWidth(1)
        self._sheet = _Sheet()
        self._holder = column()
        column(self._holder, None, on=self._sheet)
        self._area = scrolling(self._sheet)
        # The theme would make it transparent by its name.
        self._sheet.setObjectName("")
        top = row(Stretched(self._title), self._mark)
        foot = row(self._keys, None, self._previous, self._next)
        return column(top, self._area, self._stray, foot, gap=8)

    def go_to(self, field: str = "") -> None:
        """A field as ``ValidationProblem.field`` names it; with none, where there is work left."""
        kind, _dot, name = field.partition(".")
        section = VERDICT if field else self._first_unfinished()
        if kind == "findings":
            finding = self._filling.finding(name.partition(".")[0])
            name, section = finding.question if finding else "", OTHER
            if finding and finding.carried_from:
                name, section = "", CARRIED
        if kind in ("answers", "findings") and self._form.is_shown(name):
            section = self._form.section_holding(name) or section
            self._list_all()
        pane = self._show(section if self._place(section) >= 0 else self._first_unfinished())
        pane.go_to(field)

    def point_out(self, field: str) -> None:
        """Go to a field, and have it say what is wrong."""
        self.go_to(field)
        if isinstance(self.pane, QuestionsPane):
            card = self.pane.cards.get(field.removeprefix("answers."))
            if isinstance(card, QuestionCard):
                card.insist()

    def undo_point(self) -> Callable[[], object]:
        undo, return_here = self._filling.undo_point(), self._way_back()
        corrected = self._corrected

        def go_back() -> None:
            # Or Qt would hand the focus of a finding that goes to the list of sections.
            self._area.setFocus()
            undo()
            return_here()
            self._corrected = corrected

        return go_back

    def expects_words(self) -> bool:
        return self._corrected is not None

    def take_words(self, words: str) -> None:
        """To the finding just corrected, or the one in focus, or else the notes for the office."""
        if self._corrected:
            self.go_to(f"findings.{self._corrected}")
        focus = QApplication.focusWidget()
        finding, card = _around(focus, FindingCard), _around(focus, QuestionCard)
        if isinstance(finding, FindingCard):
            finding.comment.write(words)
            return
        go_back = self._way_back()
        options = card.item.options if isinstance(card, QuestionCard) else ()
        failing = [each.value for each in options if each.meaning is Compliance.NOT_COMPLIANT]
        if isinstance(card, QuestionCard) and len(failing) == 1:
            self._stray.begin(words, go_back, partial(self._fail, card.item.key, failing[0]))
        else:
            self._stray.begin(words, go_back)

    def _fail(self, key: str, answer: str, words: str) -> None:
        self._filling.answer(key, answer)
        for finding in self._form.findings(key)[:1]:
            self.go_to(f"findings.{finding.id}")
        self.take_words(words)

    def _way_back(self) -> Callable[[], object]:
        """What returns to the place in focus, though its widgets may have been made anew."""
        focus, section = QApplication.focusWidget(), self.section
        if isinstance(finding := _around(focus, FindingCard), FindingCard):
            return partial(self.go_to, f"findings.{finding.finding_id}")
        card = _around(focus, QuestionCard) or _around(focus, GroupHeading)
        if isinstance(card, QuestionCard | GroupHeading):
            return partial(self.go_to, f"answers.{card.item.key}")
        return lambda: self._show(section).go_to() if self._place(section) >= 0 else self.go_to()

    def _note_corrected(self, finding_id: str) -> None:
        self._corrected = finding_id

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._side.setFixedWidth(max(_NARROW_SIDE, min(_WIDE_SIDE, self.width() - _CARDS_WIDTH)))

    def _sections(self) -> list[FormSection]:
        form = self._form
        others = len(summary_panes.other_findings(form))
        decided = int(form.content.verdict is not None)
        closing = [
            FormSection(OTHER, _("Other findings"), 0, 0, 0, others),
            FormSection(VERDICT, _("Verdict and notes"), decided, 1, 1 - decided, 0),
        ]
        self._lists_all = self._lists_all or not form.is_limited
        asked = form.sections() if self._lists_all else []
        listed = [*asked, *closing] if form.checklist.questions else closing[::-1]
        if carried := summary_panes.carried_over(form):
            marks = [each.corrected for each in carried]
            left, title = marks.count(None), _("Carried over")
            done = len(marks) - left
            listed.insert(
                0, FormSection(CARRIED, title, done, len(marks), left, marks.count(False))
            )
        return listed

    def _list_all(self) -> None:
        if not self._lists_all:
            self._lists_all = True
            self._listed = self._sections()

    def _show_others(self) -> None:
        self._list_all()
        self._show(self._listed[1].key, afresh=True).go_to()

    def _place(self, section: str) -> int:
        return next((n for n, each in enumerate(self._listed) if each.key == section), -1)

    def _first_unfinished(self) -> str:
        begun = any(each.answered for each in self._listed if each.key != VERDICT)
        begun = begun and not self._form.is_limited
        unfinished = (each for each in self._listed if begun and each.answered < each.total)
        return next(unfinished, self._listed[0]).key

    def _show(self, section: str, *, afresh: bool = False) -> FormPane:
        if self.pane and section == self.section and not afresh:
            return self.pane
        self._followed = None
        if self.pane:
            # Or Qt would hand the focus to the list, and so to a section of its choosing.
            if self.pane.isAncestorOf(QApplication.focusWidget() or self):
                self._area.setFocus()
            self.pane.hide()
            self.pane.deleteLater()
        if section in _OWN_PANES:
            pane = _OWN_PANES[section](self._filling)
        else:
            pane = questions = QuestionsPane(self._filling, section, self._numbering)
            questions.turned.connect(self._start_page)
        self.pane, self.section = pane, section
        pane.passed.connect(self._turn_section)
        self._holder.addWidget(pane)
        pane.show()
        self._start_page()
        return pane

    def _start_page(self) -> None:
        self._area.verticalScrollBar().setValue(0)
        self._show_progress()

    def _show_progress(self) -> None:
        place, pane = self._place(self.section), self.pane
        title, page, pages = self._listed[place].title, 0, 1
        judged = rest = False
        if isinstance(pane, QuestionsPane):
            page, pages = pane.page, pane.pages
            items = [
                item
                for item in pane.items.values()
                if any(each.meaning is Compliance.COMPLIANT for each in item.options)
            ]
            judged, rest = bool(items), any(not item.value for item in items)
        if pages > 1:
            words = _("{title}, page {page} of {pages}")
            title = words.format(title=title, page=page + 1, pages=pages)
        self._title.setText(title)
        self._keys.setVisible(judged)
        self._mark.setVisible(judged and self._filling.may_mark_rest)
        self._mark.setEnabled(rest and self._filling.may_mark_rest)
        self._previous.setEnabled(place > 0 or page > 0)
        self._others.setVisible(not self._lists_all)
        self.list.show_sections(self._listed, self.section)

    def _refresh(self, change: FormChange) -> None:
        self._corrected = None
        self._listed = self._sections()
        if self.pane and self._place(self.section) < 0:
            self.go_to()
        elif self.pane:
            self.pane.refresh(change)
            # The sheet grows first, or every card would be squeezed and then stretched again.
            self._holder.invalidate()
            QApplication.sendEvent(self._area, QEvent(QEvent.Type.LayoutRequest))
            self._show_progress()

    def _choose(self, section: str) -> None:
        pane = self._show(section)
        if isinstance(pane, QuestionsPane):
            pane.show_page(0)

    def _turn(self, by: int) -> None:
        pane = self.pane
        if isinstance(pane, QuestionsPane) and 0 <= pane.page + by < pane.pages:
            pane.turn_to(pane.page + by)
        else:
            self._turn_section(by, last=False)

    def _turn_section(self, by: int, *, last: bool = True) -> None:
        place = self._place(self.section) + by
        if place >= len(self._listed):
            self.ended.emit()
        elif place >= 0:
            self._show(self._listed[place].key).go_to(last=last and by < 0)

    def _mark_rest(self) -> None:
        self._area.setFocus()
        self._filling.mark_rest_compliant(self.section)
        section = self._listed[self._place(self.section)]
        if section.answered == section.total:
            self._turn_section(1)
        elif isinstance(self.pane, QuestionsPane):
            self.pane.go_to()

    def _use_language(self, language: str) -> None:
        self._form.use_language(language)
        self._listed = self._sections()
        page = self.pane.page if isinstance(self.pane, QuestionsPane) else 0
        if isinstance(pane := self._show(self.section, afresh=True), QuestionsPane):
            pane.show_page(page)

    def _begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _search(self) -> None:
        """Asked again, it goes on to the next match."""
        keys = self._numbering.matching(self.search.text())
        self._not_found.setVisible(not keys)
        if keys:
            place = keys.index(self._found) + 1 if self._found in keys else 0
            self._found = keys[place % len(keys)]
            self.go_to(f"answers.{self._found}")

    def _on_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new:
            self._corrected = None
        left, entered = _around(old, QuestionCard), _around(new, QuestionCard)
        if isinstance(left, QuestionCard) and left is not entered and new:
            left.left()
        if entered and isinstance(self.pane, QuestionsPane):
            self.pane.prepare_soon()
        # Under a finger nothing may move, or the tap would land on something else.
        if new and self._sheet.isAncestorOf(new) and not QApplication.mouseButtons():
            self._followed = new
            # Laid out and scrolled at once, so that the window is painted once and not twice.
            for _level in range(2):
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            QApplication.sendPostedEvents(None, QEvent.Type.UpdateLater)
            self._reveal()
            self._follow()
        elif new:
            self._followed = None

    def _follow(self) -> None:
        self._reveal_soon.start()

    def _stop_following(self) -> None:
        self._followed = None

    def _reveal(self) -> None:
        """Show the whole card that has the focus, if it fits, and the top of the next."""
        focus = self._followed
        if focus is None or focus is not self._sheet.focusWidget():
            return
        bar, room = self._area.verticalScrollBar(), self._area.viewport().height()
        around = (_around(focus, QuestionCard), _around(focus, FindingCard))
        shown = next((each for each in around if each and each.height() <= room), focus)
        top = shown.mapTo(self._sheet, QPoint()).y()
        bar.setValue(min(top, max(bar.value(), top + shown.height() + 60 - room)))


def _is_only_about_carried(form: ChecklistForm) -> bool:
    """Whether it is a limited visit with carried findings, and no other question is answered."""
    carried = {each.question for each in summary_panes.carried_over(form)}
    if not (form.is_limited and carried and form.checklist.questions):
        return False
    answered = (item for item in form.items() if item.value and not item.read_only)
    return all(item.key in carried or not item.meaning for item in answered)


def _around(widget: QWidget | None, kind: type[QWidget]) -> QWidget | None:
    while widget and not isinstance(widget, kind):
        widget = widget.parentWidget()
    return widget

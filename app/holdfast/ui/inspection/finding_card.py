"""One finding, written where it was raised."""

from functools import partial
from typing import Final

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QSizePolicy

from holdfast.checklists import finding_locations
from holdfast.domain.content import SEVERITY_NAMES, Finding, Severity
from holdfast.i18n import _
from holdfast.ui.inspection.citation_field import CitationField
from holdfast.ui.inspection.form_model import FormModel
from holdfast.ui.inspection.inputs import DatePickerButton, GrowingTextEdit
from holdfast.ui.photos.strip import PhotoStrip
from holdfast.ui.record.status_style import SEVERITY_TONES
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import button, icon_button
from holdfast.ui.widgets.choice_bar import ChoiceBar, ChoiceBarOption
from holdfast.ui.widgets.dialogs import confirm, field
from holdfast.ui.widgets.layouts import Stretched, add, column, row
from holdfast.ui.widgets.picker import DropDown
from holdfast.ui.widgets.pill import StatusPill
from holdfast.ui.widgets.wrapping import WrappedTextWidget, WrappingPair

_OUTCOMES: Final = {True: "corrected", False: "open", None: None}


def _set_text(box: QLineEdit, text: str) -> None:
    """What it says already is left alone, with its cursor and its undo."""
    if box.text() != text:
        box.setText(text)


class FindingCard(QFrame):
    """``alone`` is for one that is not under its question, and so must say what it is about."""

    done = Signal()

    def __init__(self, filling: FormModel, finding: Finding, *, alone: bool) -> None:
        super().__init__()
        self._filling, self._finding = filling, finding
        self.setAccessibleName(_("Finding: {title}").format(title=finding.title))
        self._body = column(gap=10, on=self)
        self._body.setContentsMargins(16, 12, 16, 14)
        self.comment = GrowingTextEdit(_("What you saw"), 2, enter_moves_on=True)
        self.comment.setPlaceholderText(_("What you saw. Enter moves on; Shift+Enter adds a line."))
        self.comment.edited.connect(lambda text: self._change(text=text))
        self.comment.done.connect(self.done)
        self._citation = CitationField(filling)
        self.comment.edited.connect(self._citation.suggest)
        self.setFocusProxy(self.comment)
        self._outcome: ChoiceBar | None = None
        self._strip: PhotoStrip | None = None
        #: The boxes for a finding outside the checklist, by the field that each holds.
        self._naming: dict[str, QLineEdit] = {}

        self._add_heading(alone)
        if finding.carried_from:
            self._add_outcome()
        elif not finding.question:
            self._add_naming()
        add(self._body, self.comment, self._citation.suggestions)
        self._add_standard_comments()
        self._add_location()
        self._add_terms()
        if filling.context:
            self._strip = PhotoStrip(
                filling.context,
                on_add=lambda photo: filling.add_photo(self._finding.id, photo),
                on_edit=lambda old, new: filling.edit_photo(self._finding.id, old, new),
            )
            add(self._body, self._strip)
            self.setAcceptDrops(True)
        self.show_finding(finding)

    @property
    def finding_id(self) -> str:
        return self._finding.id

    def show_finding(self, finding: Finding) -> None:
        self._finding = finding
        self._pill.say(_(SEVERITY_NAMES[finding.severity]), SEVERITY_TONES[finding.severity])
        self.comment.set_text(finding.text)
        for name, box in self._naming.items():
            _set_text(box, getattr(finding, name))
        self._citation.show_finding(finding)
        self._show_location()
        with QSignalBlocker(self._severity):
            self._severity.setCurrentIndex(list(Severity).index(finding.severity))
        self._due.set_day(finding.correct_by)
        self._on_site.setChecked(finding.corrected_on_site)
        self._repeat.setChecked(finding.repeat)
        if self._outcome:
            self._outcome.set_value(_OUTCOMES[finding.corrected])
        if self._strip:
            self._strip.set_photos(finding.photos)

    def _show_location(self) -> None:
        finding, form = self._finding, self._filling.form
        label = (
            form.row_label(finding.question) if finding_locations.follows_its_row(finding) else ""
        )
        labels.show_text(self._row_label, label)
        self._row_label.setWordWrap(len(label) > 24)
        # Someone who is typing the row's label again must not have it taken from under them.
        if finding_locations.location_in(label, self._location.text()) != finding.location:
            _set_text(self._location, finding_locations.detail_of(finding.location, label))
        about = self._about
        if finding.carried_from and finding.location:
            about = f"{finding.location} · {about}"
        self._heading.setText(about)

    def _change(self, **fields: object) -> None:
        self._filling.change_finding(self._finding.id, **fields)

    def _add_heading(self, alone: bool) -> None:
        finding = self._finding
        words = _("Carried over from the last visit") if finding.carried_from else _("Finding")
        if alone and (finding.carried_from or finding.question):
            words = " · ".join(filter(None, (finding.headline, finding.citation))) or words
        self._pill = StatusPill("")
        self._about, self._heading = words, labels.strong()
        line = row(Stretched(self._heading), self._pill)
        if alone and not finding.carried_from:
            add(line, icon_button("delete-outline", _("Remove this finding"), self._ask_to_remove))
        add(self._body, line)

    def _add_outcome(self) -> None:
        choices = [
            ChoiceBarOption("corrected", _("Corrected"), StatusTone.SUCCESS, "check"),
            ChoiceBarOption("open", _("Still open"), StatusTone.DANGER, "close"),
        ]
        self._outcome = ChoiceBar(self._finding.title or self._finding.text, choices)
        self._outcome.chosen.connect(self._mark)
        self.setFocusProxy(self._outcome)
        add(self._body, self._outcome)

    def _mark(self, outcome: str) -> None:
        self._filling.mark_carried(self._finding, corrected=outcome == "corrected")
        if outcome == "corrected":
            self.done.emit()
            self._filling.corrected.emit(self._finding.id)
        else:
            self.comment.go_on_writing()

    def _add_naming(self) -> None:
        title = QLineEdit(self._finding.title)
        title.textEdited.connect(lambda text: self._change(title=text))
        title.returnPressed.connect(self.comment.setFocus)
        title.textEdited.connect(self._citation.suggest)
        self._naming = {"title": title}
        self.setFocusProxy(title)
        add(self._body, field(_("What is wrong"), title))

    def _add_standard_comments(self) -> None:
        offered = column(gap=0)
        for number, words in enumerate(self._filling.form.standard_comments(self._finding), 1):
            use = partial(self._use_comment, words)
            made = button(words, use, icon="plus", kind="quiet")
            made.setObjectName("link")
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            labels.set_tooltip(made, f"{words} (Alt+{number})" if number <= 9 else words)
            if number <= 9:
                key = QShortcut(QKeySequence(f"Alt+{number}"), self)
                key.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
                key.activated.connect(use)
            add(offered, made)
        add(self._body, offered)

    def _use_comment(self, words: str) -> None:
        self._filling.add_comment(self._finding.id, words)
        self.comment.setFocus()

    def _add_location(self) -> None:
        self._row_label = labels.body(wrap=False)
        self._location = QLineEdit(maxLength=500, placeholderText=_("Such as under the sink"))
        self._location.setAccessibleName(_("Location"))
        self._location.textEdited.connect(lambda text: self._change(location=text))
        self._location.returnPressed.connect(self.done)
        caption = labels.strong(_("Location"), wrap=False)
        cited = labels.strong(_("Citation"), wrap=False), Stretched(self._citation)
        add(self._body, row(caption, self._row_label, Stretched(self._location), *cited))

    def _add_terms(self) -> None:
        self._severity = DropDown(
            _("Severity"), [(each, _(SEVERITY_NAMES[each])) for each in Severity]
        )
        self._severity.currentIndexChanged.connect(
            lambda place: self._change(severity=list(Severity)[place])
        )
        self._due = DatePickerButton(_("Correct by"), self._filling.day_of_visit)
        self._due.chosen.connect(lambda day: self._change(correct_by=day))
        self._on_site = QCheckBox(_("Corrected on site"))
        self._on_site.clicked.connect(lambda on: self._change(corrected_on_site=on))
        self._repeat = QCheckBox(_("Repeat"))
        self._repeat.clicked.connect(lambda on: self._change(repeat=on))
        line = row(field(_("Severity"), self._severity), field(_("Correct by"), self._due))
        ticks = row()
        for box in (self._on_site, self._repeat):
            ticks.addWidget(box, alignment=Qt.AlignmentFlag.AlignBottom)
        add(ticks, None)
        add(self._body, WrappingPair(line, ticks))

    def _ask_to_remove(self) -> None:
        remove = partial(self._filling.remove_finding, self._finding.id)
        text = _("Its comments and photos are taken out of this inspection.")
        confirm(self.window(), _("Remove this finding?"), text, _("Remove"), remove, danger=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._strip and event.matches(QKeySequence.StandardKey.Paste):
            self._strip.paste()
        elif event.key() not in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            # Those two would reach the question, and clear its answer.
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self._strip:
            self._strip.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if self._strip:
            self._strip.dropEvent(event)


class FindingList(WrappedTextWidget):
    """Keeps a card for each finding, so that one being typed in is never made anew."""

    #: Enter was pressed in the last card.
    done = Signal()

    def __init__(self, filling: FormModel, *, alone: bool) -> None:
        super().__init__()
        self._filling, self._alone = filling, alone
        self.cards: dict[str, FindingCard] = {}
        self._body = layouts.column(on=self)
        self._spare: tuple[Finding, FindingCard] | None = None

    def foresee(self, finding: Finding, width: int) -> None:
        """Make a card out of sight, which takes longer than a person should wait for an answer."""
        if self._spare is None and self.isHidden():
            card = FindingCard(self._filling, finding, alone=self._alone)
            self._spare = finding, card
            self._body.addWidget(card)
            card.show()
            layouts.make_ready(self, width)
            layouts.make_ready(card, width)

    def show_findings(self, findings: list[Finding]) -> None:
        for gone in self.cards.keys() - {each.id for each in findings}:
            card = self.cards.pop(gone)
            card.hide()
            card.deleteLater()
        for finding in findings:
            if finding.id in self.cards:
                self.cards[finding.id].show_finding(finding)
                continue
            card = self.cards[finding.id] = self._card_for(finding)
            card.done.connect(partial(self._leave, finding.id))
            card.show()
        self.setVisible(bool(findings))

    def _card_for(self, finding: Finding) -> FindingCard:
        spare, self._spare = self._spare, None
        if spare and spare[0].replace(id=finding.id) == finding:
            spare[1].show_finding(finding)
            return spare[1]
        if spare:
            spare[1].hide()
            spare[1].deleteLater()
        card = FindingCard(self._filling, finding, alone=self._alone)
        self._body.addWidget(card)
        return card

    def _leave(self, finding_id: str) -> None:
        ids = list(self.cards)
        if later := ids[ids.index(finding_id) + 1 :]:
            self.cards[later[0]].setFocus(Qt.FocusReason.TabFocusReason)
        else:
            self.done.emit()

"""How a file is to be read: its columns, its result words, its dates and its team."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from holdfast.domain.content import VERDICT_NAMES
from holdfast.domain.sites import SITE_FIELDS
from holdfast.i18n import N_, _
from holdfast.spreadsheets.result_words import ResultWord
from holdfast.ui import formats
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import icon_button
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.picker import DropDown

_FIELD_NAMES: Final = {
    **{each.name: each.label for each in SITE_FIELDS},
    "city": N_("City"),
    "state": N_("State"),
    "postcode": N_("Postcode"),
    "position": N_("Position"),
    "team": N_("Team"),
    "inspection": N_("Inspection no."),
    "date": N_("Date"),
    "purpose": N_("Purpose"),
    "result": N_("Result"),
    "score": N_("Score"),
    "notes": N_("Notes"),
    "violation": N_("Violation"),
    "citation": N_("Citation"),
    "severity": N_("Severity"),
    "comment": N_("Comment"),
    "corrected": N_("Corrected"),
    "roles": N_("Roles"),
    "teams": N_("Teams"),
    "password": N_("Password"),
}
#: Often spread over several columns.
_JOINABLE: Final = ("name", "address")
#: More distinct words than this mean that the wrong column was taken for the result.
_MOST_WORDS: Final = 40


class ImportChoices(QWidget):
    """``mapping`` and ``verdicts`` hold only what the person chose; the rest is found."""

    changed = Signal()

    def __init__(self, fields: Sequence[str], *, dates: bool, teams: bool) -> None:
        super().__init__()
        self.mapping: dict[str, list[str]] = {}
        self.verdicts: dict[str, str | None] = {}
        self._columns: list[str] = []
        self._words: list[str] = []
        orders = (None, _("As the file shows")), ("dmy", _("Day first")), ("mdy", _("Month first"))
        self.date_order = DropDown(_("Dates"), orders)
        self.team = DropDown(_("New sites go to"))
        marks = (None, _("Only a LIVES feed")), (True, _("Yes")), (False, _("No"))
        self.public = DropDown(_("Public"), marks)
        general, self._results, columns = _form(), _form(), _form()
        for picker, wanted in ((self.date_order, dates), (self.team, teams), (self.public, dates)):
            if wanted:
                picker.activated.connect(self.changed)
                _add(general, picker)
        self._pickers = {name: self._column_picker(columns, name) for name in fields}
        self._results_heading = labels.strong(_("The verdict for each result"))
        heading = labels.strong(_("The column for each field"))
        whole = column(general, self._results_heading, self._results, heading, columns, on=self)
        whole.addStretch(1)
        whole.setContentsMargins(0, 0, 8, 0)
        self._results_heading.hide()

    def show_columns(self, available: Iterable[str], found: Mapping[str, str] | None) -> None:
        """``found`` is None when the file was refused, which leaves the choices as they are."""
        if found is None:
            found = {name: picker.value() or "" for name, picker in self._pickers.items()}
        self._columns = list(dict.fromkeys(available))
        for name, picker in self._pickers.items():
            used = "+".join(self.mapping[name]) if name in self.mapping else found.get(name, "")
            offered = dict.fromkeys(filter(None, [*self._columns, used]))
            picker.offer([("", _("None")), *((each, each) for each in offered)])
            picker.pick(used)

    def show_results(self, results: Sequence[ResultWord]) -> None:
        results = results[:_MOST_WORDS]
        if (words := [each.word for each in results]) == self._words:
            return
        self._words = words
        self._results_heading.setVisible(bool(words))
        while self._results.rowCount():
            self._results.removeRow(0)
        for each in results:
            picker = self._verdict_picker(each)
            _add(self._results, picker, f"{each.word} ({formats.number(each.inspections)})")

    def _verdict_picker(self, result: ResultWord) -> DropDown:
        def chosen() -> None:
            self.verdicts[result.word] = picker.value()
            self.changed.emit()

        verdicts = [(None, _("No verdict")), *((v, _(name)) for v, name in VERDICT_NAMES.items())]
        picker = DropDown(_("Verdict for {word}").format(word=result.word), verdicts)
        picker.pick(result.verdict)
        picker.activated.connect(chosen)
        return picker

    def _column_picker(self, form: QFormLayout, name: str) -> DropDown:
        label = _(_FIELD_NAMES[name])
        picker = DropDown(label)
        picker.activated.connect(lambda: self._map(name, picker.value()))
        words = _("Add a column to {field}").format(field=label)
        more = [icon_button("plus", words, lambda: self._join(name, words))] * (name in _JOINABLE)
        _add(form, picker, label, *more)
        return picker

    def _map(self, name: str, columns: str) -> None:
        self.mapping[name] = [columns] if columns else []
        self.changed.emit()

    def _join(self, name: str, title: str) -> None:
        def add() -> None:
            self._map(name, "+".join(filter(None, (self._pickers[name].value(), more.value()))))
            dialog.accept()

        text = _("Its text follows that of the column already chosen.")
        dialog = FormDialog(self, title, _("Add"), text=text, on_submit=add)
        more = dialog.add_field(_("Column"), DropDown("", ((each, each) for each in self._columns)))
        dialog.open()


def _form() -> QFormLayout:
    form = QFormLayout()
    form.setVerticalSpacing(6)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def _add(form: QFormLayout, picker: DropDown, words: str = "", *beside: QWidget) -> None:
    label = labels.body(words or picker.accessibleName())
    label.setFixedWidth(128)
    label.setMinimumHeight(40)
    picker.setMinimumContentsLength(8)
    form.addRow(label, row(picker, *beside, gap=2))

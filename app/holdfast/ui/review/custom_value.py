"""Where a person gives a verdict or answer that neither version has."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from holdfast.domain.merge import FieldMerge
from holdfast.domain.merge_fields import FieldKind
from holdfast.i18n import _
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import literal
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.picker import DropDown


class CustomValueInput(QWidget):
    #: The value as it is stored, or None to go back to the proposal.
    given = Signal(object)

    def __init__(self, field: FieldMerge, name: str) -> None:
        super().__init__()
        self._ticks: dict[str, QCheckBox] = {}
        self._picker: DropDown | None = None
        self._line: QLineEdit | None = None
        choices, controls = field.info.choices, column(gap=0)
        if field.info.kind is FieldKind.MULTIPLE:
            for value, words in choices.items():
                tick = self._ticks[value] = QCheckBox(literal(words))
                tick.clicked.connect(self._send_ticked)
                controls.addWidget(tick)
        elif choices:
            picker = self._picker = DropDown(name, [(None, _("Choose…")), *choices.items()])
            picker.currentIndexChanged.connect(lambda: self.given.emit(picker.value()))
            picker.setMinimumWidth(240)
            controls.addWidget(picker)
        else:
            line = self._line = QLineEdit(placeholderText=_("Type it, then press Enter"))
            line.setAccessibleName(name)
            line.setMinimumWidth(240)
            line.editingFinished.connect(self._send_typed)
            controls.addWidget(line)
        prompt = _("Or give your own") if field.mine or field.theirs else _("Give one")
        row(labels.muted(prompt, wrap=False), controls, None, on=self)

    def show_field(self, field: FieldMerge) -> None:
        own = field.choice.text if field.choice else ""
        for value, tick in self._ticks.items():
            tick.setChecked(value in str(field.result).split())
        if self._picker:
            self._picker.blockSignals(True)
            self._picker.pick(own or None)
            self._picker.blockSignals(False)
        if self._line and not self._line.isModified():
            self._line.setText(own)

    def flush(self) -> None:
        if self._line:
            self._send_typed()

    def _send_ticked(self) -> None:
        self.given.emit(" ".join(value for value, tick in self._ticks.items() if tick.isChecked()))

    def _send_typed(self) -> None:
        assert self._line
        if self._line.isModified():
            self._line.setModified(False)
            self.given.emit(self._line.text() or None)

"""The box that catches a sentence which was typed outside any text box."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from holdfast.i18n import _
from holdfast.ui.inspection.form_model import FormModel
from holdfast.ui.inspection.inputs import GrowingTextEdit
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.layouts import column


class StrayTextBox(QWidget):
    """What it holds is the last line of the notes for the office, so it is saved and not printed.

    It stays until the person goes back or changes something else.
    """

    def __init__(self, filling: FormModel) -> None:
        super().__init__()
        self._filling = filling
        self._words = ""
        self._writing = False
        self._go_back: Callable[[], object] = self.setFocus
        self._as_finding: Callable[[str], object] | None = None
        self._box = GrowingTextEdit(_("Typed outside a text box"), 1, enter_moves_on=True)
        self._box.edited.connect(self._keep)
        self._box.done.connect(self._leave)
        self._use = button(_("Make it the finding"), self._make_finding)
        words = _("That answered nothing. It is kept in Notes for the office. Enter goes back.")
        actions = [self._use, button(_("Discard"), self._discard, kind="quiet")]
        banner = Banner(words, StatusTone.WARNING, icon="keyboard-outline", actions=actions)
        column(banner, self._box, gap=6, on=self)
        filling.changed.connect(self._hide_unless_writing)
        self.hide()

    def begin(
        self,
        words: str,
        go_back: Callable[[], object],
        as_finding: Callable[[str], object] | None = None,
    ) -> None:
        self._words, self._go_back, self._as_finding = "", go_back, as_finding
        self._use.setVisible(as_finding is not None)
        self._box.set_text("")
        self.show()
        self._box.write(words)

    def _keep(self, words: str) -> None:
        notes = self._filling.form.content.office_notes
        if self._words and notes.endswith(self._words):
            notes = notes.removesuffix(self._words).removesuffix("\n")
        self._words, self._writing = words, True
        try:
            self._filling.update(office_notes="\n".join(filter(None, (notes, words))))
        finally:
            self._writing = False

    def _hide_unless_writing(self) -> None:
        if not (self._writing or self._box.hasFocus()):
            self.hide()

    def _leave(self) -> None:
        self._go_back()
        self.hide()

    def _discard(self) -> None:
        self._keep("")
        self._leave()

    def _make_finding(self) -> None:
        words = self._words
        self._discard()
        if self._as_finding:
            self._as_finding(words)

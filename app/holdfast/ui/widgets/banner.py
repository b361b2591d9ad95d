"""A message that stays in the page."""

from collections.abc import Iterable

from PySide6 import QtGui
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from holdfast.domain.errors import Refused
from holdfast.ui.icons import TONE_ICONS
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.icon_label import IconLabel
from holdfast.ui.widgets.layouts import StretchedLayoutItem


class Banner(QFrame):
    """An icon, words and perhaps buttons. It is hidden while it has no words."""

    def __init__(
        self,
        text: str = "",
        tone: StatusTone = StatusTone.INFO,
        *,
        icon: str = "",
        actions: Iterable[QWidget] = (),
    ) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._icon = IconLabel(TONE_ICONS[tone], tone, 22)
        self._label = labels.body()
        line = layouts.row(self._icon, StretchedLayoutItem(self._label), *actions, on=self)
        line.setContentsMargins(16, 12, 12, 12)
        self.tone = tone
        self.say(text, icon=icon)

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, tone: StatusTone | None = None, *, icon: str = "") -> None:
        """Change the words, and the tone if one is given. No words hide the banner."""
        news = text != self.text()
        self.tone = tone or self.tone
        if self.property("tone") != self.tone:
            self.setProperty("tone", str(self.tone))
            if self.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
                self.style().polish(self)
        self._icon.set_icon(icon or TONE_ICONS[self.tone], self.tone)
        self._label.setText(text)
        self.setAccessibleName(text)
        # Shown before it has a parent, it would be a window of its own.
        if not text or self.parentWidget():
            self.setVisible(bool(text))
        if text and news and self.isVisible():
            QtGui.QAccessible.updateAccessibility(QtGui.QAccessibleAnnouncementEvent(self, text))

    def show_refusal(self, refused: Refused) -> None:
        self.say(refused.message)

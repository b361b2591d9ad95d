"""Labels that show text as it is. A bare ``QLabel`` or tooltip would guess at HTML.

Labels wrap. Pass ``wrap=False`` for a short one that shares a row with stretching space.
"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QVBoxLayout, QWidget

from holdfast.ui.widgets.layouts import column


def title(text: str = "", *, wrap: bool = True) -> QLabel:
    return _label(text, "title", wrap)


def heading(text: str = "", *, wrap: bool = True) -> QLabel:
    return _label(text, "heading", wrap)


def strong(text: str = "", *, wrap: bool = True) -> QLabel:
    return _label(text, "strong", wrap)


def muted(text: str = "", *, wrap: bool = True) -> QLabel:
    return _label(text, "muted", wrap)


def body(text: str = "", *, wrap: bool = True, selectable: bool = False) -> QLabel:
    label = _label(text, "body", wrap)
    if selectable:
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def captioned(caption: str, text: str) -> QVBoxLayout:
    """A small caption above text that can be selected."""
    return column(muted(caption), body(text, selectable=True), gap=0)


def show_text(label: QLabel, text: str) -> None:
    """Set a label's text, and hide the label while it has none."""
    label.setText(text)
    label.setVisible(bool(text))


def set_tooltip(widget: QWidget, text: str) -> None:
    widget.setToolTip(as_tooltip(text))


def as_tooltip(text: str) -> str:
    """Text escaped for a model's tooltip role."""
    from html import escape  # With its table of entities, too slow for Unlock to wait for.

    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


class _Wrapped(QLabel):
    """A wrapping label that caches its heights, since layouts ask for them often."""

    def __init__(self) -> None:
        super().__init__()
        self._measured = ("", "")
        self._heights: dict[int, int] = {}

    def heightForWidth(self, width: int) -> int:
        if (shown := (self.text(), self.font().key())) != self._measured:
            self._measured, self._heights = shown, {}
        if width not in self._heights:
            self._heights[width] = super().heightForWidth(width)
        return self._heights[width]


def _label(text: str, role: str, wrap: bool) -> QLabel:
    label = _Wrapped() if wrap else QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setProperty("role", role)
    label.setWordWrap(wrap)
    label.setText(text)
    if wrap:
        # Otherwise one very long word would widen the whole window.
        label.setMinimumWidth(1)
    else:
        label.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
    return label

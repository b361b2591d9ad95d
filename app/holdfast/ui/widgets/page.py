"""The frame of a screen."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from holdfast.i18n import _
from holdfast.ui.theme import MARGIN
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import icon_button
from holdfast.ui.widgets.layouts import Part, column, row


class Page(QWidget):
    """A title, a subtitle and actions above a body, filled with ``add``.

    ``scroll`` is for a long form; a ``RowList`` or ``Table`` scrolls by itself. ``back`` adds an
    arrow before the title. ``header`` and ``body`` are the layouts.
    """

    def __init__(
        self,
        title: str,
        subtitle: str = "",
        *,
        actions: Iterable[QWidget] = (),
        scroll: bool = False,
        back: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self.title = labels.title()
        self.subtitle = labels.muted()
        self.header = row(icon_button("arrow-left", _("Back"), back)) if back else row()
        self.header.addLayout(column(self.title, self.subtitle, gap=2), 1)
        layouts.add(self.header, *actions)
        self.header.setContentsMargins(MARGIN, 22, MARGIN, 18)

        content = QWidget()
        self.body = column(gap=16, on=content)
        self.body.setContentsMargins(MARGIN, 0, MARGIN, 20)
        whole = column(self.header, gap=0, on=self)
        whole.addWidget(scrolling(content) if scroll else content, 1)
        self.set_title(title, subtitle)

    def set_title(self, title: str, subtitle: str = "") -> None:
        self.setAccessibleName(title)
        self.title.setText(title)
        self.subtitle.setText(subtitle)
        self.subtitle.setVisible(bool(subtitle))

    def add(self, *parts: Part, stretch: int = 0) -> None:
        """End with ``None`` to keep short content at the top."""
        layouts.add(self.body, *parts, stretch=stretch)


def scrolling(content: QWidget) -> QScrollArea:
    """``content`` in a frameless area that scrolls when it must."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setAccessibleName(_("Contents"))
    content.setObjectName("body")
    area.setWidget(content)
    return area

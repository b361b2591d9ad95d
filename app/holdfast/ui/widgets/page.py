"""The frame of a screen, and the containers that it puts its pages in."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QWidget

from holdfast.i18n import _
from holdfast.ui.theme import GAP, MARGIN
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import icon_button
from holdfast.ui.widgets.layouts import Part, StretchedLayoutItem, column
from holdfast.ui.widgets.narrow_layouts import NARROW, WrappingRow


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
        self.header = WrappingRow(*([icon_button("arrow-left", _("Back"), back)] if back else ()))
        layouts.add(
            self.header, StretchedLayoutItem(column(self.title, self.subtitle, gap=2)), *actions
        )
        self.header.setContentsMargins(MARGIN, 22, MARGIN, 18)

        content = QWidget()
        self.body = column(gap=16, on=content)
        self.body.setContentsMargins(MARGIN, 0, MARGIN, 20)
        middle = StretchedLayoutItem(scrolling(content) if scroll else content)
        self._whole = column(self.header, middle, gap=0, on=self)
        self.set_title(title, subtitle)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < NARROW + 2 * MARGIN
        role = "heading" if is_narrow else "title"
        if role != self.title.property("role"):
            self.header.setSpacing(4 if is_narrow else GAP)
            self.title.setProperty("role", role)
            self.title.style().unpolish(self.title)
            self.title.style().polish(self.title)

    def set_title(self, title: str, subtitle: str = "") -> None:
        self.setAccessibleName(title)
        self.title.setText(title)
        labels.show_text(self.subtitle, subtitle)

    def add(self, *parts: Part, stretch: int = 0) -> None:
        """End with ``None`` to keep short content at the top."""
        layouts.add(self.body, *parts, stretch=stretch)

    def add_main(self, widget: QWidget) -> None:
        """Add the widget that takes the spare room and the focus."""
        self.add(widget, stretch=1)
        self.setFocusProxy(widget)

    def add_bar(self, *parts: Part) -> QFrame:
        """Add a bar along the foot, which stays in sight when the body scrolls."""
        bar = QFrame()
        bar.setObjectName("bar")
        column(*parts, gap=8, on=bar).setContentsMargins(MARGIN, 10, MARGIN, 10)
        self._whole.addWidget(bar)
        return bar


def scrolling(content: QWidget) -> QScrollArea:
    """``content`` in a frameless area that scrolls when it must."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setAccessibleName(_("Contents"))
    content.setObjectName("body")
    area.setWidget(content)
    return area


class LazyTab(QWidget):
    """Holds what ``make`` returns, from when it is first shown."""

    def __init__(self, make: Callable[[], QWidget]) -> None:
        super().__init__()
        self._make = make

    def showEvent(self, event: QShowEvent) -> None:
        if not self.layout():
            made = self._make()
            column(made, on=self)
            # Or it would be laid out at Qt's default size first.
            made.resize(self.size())
            made.show()

    def hasHeightForWidth(self) -> bool:
        return False


class PageStack(QStackedWidget):
    """Give it a stretch: it takes the room that is left.

    Qt's own would measure the text of every page, shown or not, whenever any of them changed.
    """

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        page = self.currentWidget()
        return page.minimumSizeHint() if page else QSize()

"""A list of things as cards, each with its state and its next step."""

from functools import partial
from math import ceil

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from holdfast.ui.widgets.buttons import literal
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.list_row import ListRow, ListRowGeometry
from holdfast.ui.widgets.paging import PAGE, ROOT, Index, PagedModel, PagedView
from holdfast.ui.worker import BackgroundWorker

#: In place of a button's number: the row itself.
_ROW = -1
_EMPTY_HEIGHT = 230


class RowList(PagedView[ListRow]):
    """Shows ``ListRow`` values. See ``PagedView`` for loading, refreshing and the selection::

        sites = RowList(worker, _("Sites"), EmptyState("store-outline", _("No sites yet")))
        sites.load(lambda offset, limit: [as_row(each) for each in search(text, offset, limit)])
        sites.opened.connect(self._open)

    A click or Enter emits ``opened``. Tab, Left and Right reach a row's buttons, which are in its
    context menu too. With ``multi_select`` a click or Space ticks a row and a double click opens.
    """

    #: The key of the ``Action`` that was pressed, and its row.
    triggered = Signal(str, object)

    def __init__(
        self, worker: BackgroundWorker, name: str, empty: EmptyState, *, multi_select: bool = False
    ) -> None:
        model = _Rows()
        view = _Cards(model, multi_select)
        super().__init__(worker, name, empty, view, model, lambda row: row.key)
        view.opened.connect(self.opened)
        view.triggered.connect(self.triggered)

    def fit_rows(self, most: float) -> None:
        """From now on be as tall as the first ``most`` rows, however they wrap."""
        assert isinstance(self.view, _Cards)
        self._most = most
        self.loaded.connect(self._fit)
        self.view.resized.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        places = range(min(len(self.rows()), ceil(self._most)))
        shown = sum(self.view.sizeHintForRow(n) * min(self._most - n, 1) for n in places)
        self.setFixedHeight(round(shown) + 2 if places else _EMPTY_HEIGHT)

    def button_box(self, row: ListRow, key: str) -> QRect:
        """Where one of a loaded row's buttons is, in the viewport."""
        assert isinstance(self.view, _Cards)
        index = self.view.model().index(self.rows().index(row), 0)
        box = self.view.picture(index).buttons[[each.key for each in row.actions].index(key)]
        return box.translated(self.view.visualRect(index).topLeft())


class _Rows(PagedModel[ListRow]):
    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.rows[index.row()].title
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self.rows[index.row()].spoken()
        return None


class _Cards(QListView):
    opened = Signal(object)
    triggered = Signal(str, object)
    resized = Signal()

    def __init__(self, model: _Rows, multi_select: bool) -> None:
        super().__init__()
        # To wrap Qt's own viewport, PySide would first make the type of every widget there is.
        self.setViewport(QWidget())
        self._rows = model
        self._multi_select = multi_select
        self._pictures: dict[int, ListRowGeometry] = {}
        self._width = 0
        self._pressed: tuple[str, int] | None = None
        self.pointer: tuple[int, int] | None = None
        self.focused = _ROW
        mode = QListView.SelectionMode
        self.setSelectionMode(mode.MultiSelection if multi_select else mode.SingleSelection)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        # Makes Qt lay the rows out again when the width changes.
        self.setWordWrap(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.setItemDelegate(_Painter(self))
        model.modelAboutToBeReset.connect(self._forget_pictures)
        model.modelReset.connect(self._make_room_for_scroll_bar)

    def _make_room_for_scroll_bar(self) -> None:
        """Or a long list would be laid out without one, and then again."""
        policy, is_long = Qt.ScrollBarPolicy, len(self._rows.rows) >= PAGE
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if is_long else policy.ScrollBarAsNeeded
        )

    def picture(self, index: Index) -> ListRowGeometry:
        if self._width != self.viewport().width():
            self._width = self.viewport().width()
            self._forget_pictures()
        place = index.row()
        if place not in self._pictures:
            row = self._rows.rows[place]
            self._pictures[place] = ListRowGeometry(row, self._width, self._multi_select)
        return self._pictures[place]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def currentChanged(self, current: Index, previous: Index) -> None:
        self.focused = _ROW
        super().currentChanged(current, previous)

    def focusNextPrevChild(self, next: bool) -> bool:
        return self._step(1 if next else -1) or super().focusNextPrevChild(next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, index = event.key(), self.currentIndex()
        on_button = key == Qt.Key.Key_Space and self.focused != _ROW
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._step(1 if key == Qt.Key.Key_Right else -1)
        elif index.isValid() and (on_button or key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            self._press(self.picture(index).row, self.focused)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index, part = self._at(event.position().toPoint())
        left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = (self.picture(index).row.key, part) if left and index.isValid() else None
        if part == _ROW:
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index, part = self._at(event.position().toPoint())
        pressed, self._pressed = self._pressed, None
        row = self.picture(index).row if index.isValid() else None
        if part == _ROW:
            super().mouseReleaseEvent(event)
        # By key, since a refresh may have put another row under the pointer.
        if row and pressed == (row.key, part) and not (self._multi_select and part == _ROW):
            self._press(row, part)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index, part = self._at(event.position().toPoint())
        if self._multi_select and index.isValid() and part == _ROW:
            self._press(self.picture(index).row, _ROW)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index, part = self._at(event.position().toPoint())
        if self.pointer != (index.row(), part):
            self.pointer = (index.row(), part)
            self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        index = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        if index.isValid() and (row := self.picture(index).row).actions:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for place, action in enumerate(row.actions):
                menu.addAction(literal(action.text), partial(self._press, row, place))
            menu.popup(event.globalPos())

    def _forget_pictures(self) -> None:
        self._pictures.clear()

    def _at(self, point: QPoint) -> tuple[Index, int]:
        index = self.indexAt(point)
        if index.isValid():
            within = point - self.visualRect(index).topLeft()
            for place, box in enumerate(self.picture(index).buttons):
                if box.contains(within):
                    return index, place
        return index, _ROW

    def _step(self, by: int) -> bool:
        index = self.currentIndex()
        if not (index.isValid() and _ROW <= self.focused + by < len(self.picture(index).buttons)):
            return False
        self.focused += by
        self.viewport().update()
        return True

    def _press(self, row: ListRow, part: int) -> None:
        if part == _ROW:
            self.opened.emit(row)
        else:
            self.triggered.emit(row.actions[part].key, row)


class _Painter(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self._cards().picture(index).height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        # Not ``option.state``: PySide would make the style's types for it, while Unlock waits.
        cards = self._cards()
        pointer = cards.pointer
        painter.save()
        painter.translate(option.rect.topLeft())
        cards.picture(index).paint(
            painter,
            selected=cards.selectionModel().isSelected(index),
            hovered=pointer[1] if pointer and pointer[0] == index.row() else None,
            focused=cards.focused if cards.hasFocus() and cards.currentIndex() == index else None,
        )
        painter.restore()

    def _cards(self) -> _Cards:
        cards = self.parent()
        assert isinstance(cards, _Cards)
        return cards

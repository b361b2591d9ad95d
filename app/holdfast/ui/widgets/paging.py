"""What ``RowList`` and ``Table`` share: rows that load through the worker as they scroll."""

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import Final, Generic, TypeVar

from PySide6 import QtCore
from PySide6.QtWidgets import QAbstractItemView, QPushButton, QStackedLayout, QWidget

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import ProgressReporter
from holdfast.i18n import _
from holdfast.ui import errors
from holdfast.ui.widgets.buttons import Kind, button
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.worker import BackgroundWorker

T = TypeVar("T")
Index = QtCore.QModelIndex | QtCore.QPersistentModelIndex
#: ``fetch(offset, limit)`` runs on the worker. Fewer rows than ``limit`` mean the end.
Fetch = Callable[[int, int], Sequence[T]]

#: More than a tall window shows, and no more, since each row is read and measured.
PAGE: Final = 40
#: More than these are read on a thread of their own, so that no saving waits for them.
_MANY: Final = 10 * PAGE
ROOT: Final = QtCore.QModelIndex()


class PagedModel(QtCore.QAbstractTableModel, Generic[T]):
    wants_more = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[T] = []
        self.has_more = False

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def canFetchMore(self, parent: Index) -> bool:
        return self.has_more

    def fetchMore(self, parent: Index) -> None:
        if self.has_more:
            self.has_more = False
            self.wants_more.emit()

    def replace(self, rows: Sequence[T]) -> None:
        self.beginResetModel()
        self.rows = list(rows)
        self.endResetModel()

    def extend(self, rows: Sequence[T]) -> None:
        if rows:
            self.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows.extend(rows)
            self.endInsertRows()


class PagedView(QWidget, Generic[T]):
    """Give it rows with ``load`` or ``set_rows``. ``view`` is the Qt view inside it."""

    #: The row that a person opened.
    opened = QtCore.Signal(object)
    selection_changed = QtCore.Signal()
    #: Rows have arrived.
    loaded = QtCore.Signal()

    def __init__(
        self,
        worker: BackgroundWorker,
        name: str,
        empty: EmptyState,
        view: QAbstractItemView,
        model: PagedModel[T],
        key: Callable[[T], Hashable],
    ) -> None:
        super().__init__()
        self.view = view
        self.empty = empty
        self._worker = worker
        self._model = model
        self._key = key
        self._fetch: Fetch[T] | None = None
        self._request = 0
        self._long_read: ProgressReporter | None = None
        self._refresh_wanted = False
        #: Whether the last row has been read.
        self._is_whole = False
        model.setParent(self)
        model.wants_more.connect(self._load_more)
        view.setModel(model)
        view.setAccessibleName(name)
        view.setTabKeyNavigation(False)
        view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.verticalScrollBar().setSingleStep(24)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.selectionModel().selectionChanged.connect(self.selection_changed)
        self.setFocusProxy(view)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(view)
        self._stack.addWidget(empty)

    def load(self, fetch: Fetch[T]) -> None:
        """Show another query from its top. Answers to earlier ones are dropped."""
        self._fetch = fetch
        self._ask(0, PAGE, self._start_again)

    def follow(self, fetch: Fetch[T]) -> None:
        """As ``load``, but nothing is read until ``refresh``, which ``AutoReloader`` calls."""
        self._fetch = fetch

    def refresh(self) -> None:
        """Read the loaded rows again, keeping the selection and the place."""
        if self._long_read:
            self._refresh_wanted = True
        else:
            # A list that was read to its end has room to grow, so new rows push none off it.
            limit = len(self._model.rows) + PAGE * self._is_whole
            self._ask(0, max(PAGE, limit), self._replace)

    def select_all(self, read: Callable[[], Sequence[T]]) -> None:
        """Show and select all that ``read`` gives: also what scrolling has not loaded yet."""

        def show(rows: Sequence[T]) -> None:
            self._start_again(rows)
            self._is_whole = True
            self.view.selectAll()
            self.loaded.emit()

        self._read_long(read, show, _("Selecting all"))

    def set_rows(self, rows: Sequence[T]) -> None:
        """Show rows that are already at hand, keeping the selection and the place."""
        self._fetch = None
        self._begin_request()
        self._replace(rows)
        self.loaded.emit()

    def rows(self) -> list[T]:
        """The rows loaded so far."""
        return list(self._model.rows)

    def selected(self) -> list[T]:
        spans = self.view.selectionModel().selection().toList()
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return [self._model.rows[place] for place in sorted(places)]

    def selection_button(
        self,
        text: str,
        act: Callable[[T], object],
        when: Callable[[T], object] = lambda _row: True,
        kind: Kind = "normal",
    ) -> QPushButton:
        """A button that acts on the selected row. It is enabled while ``when`` holds of that."""
        made = button(text, lambda: act(self.selected()[0]), kind=kind)
        made.setEnabled(False)
        self.selection_changed.connect(lambda: made.setEnabled(any(map(when, self.selected()))))
        return made

    def select(self, key: Hashable) -> None:
        """Select a loaded row and scroll to it."""
        for place, each in enumerate(self._model.rows):
            if self._key(each) == key:
                self.view.setCurrentIndex(self._model.index(place, 0))

    def _open(self, index: Index) -> None:
        if index.isValid():
            self.opened.emit(self._model.rows[index.row()])

    def _load_more(self) -> None:
        self._ask(len(self._model.rows), PAGE, self._model.extend)

    def _ask(self, offset: int, limit: int, show: Callable[[Sequence[T]], None]) -> None:
        if (fetch := self._fetch) is None:
            return

        def show_page(rows: Sequence[T]) -> None:
            show(rows)
            self._is_whole = len(rows) < limit
            self._model.has_more = not self._is_whole
            self.loaded.emit()

        if limit > _MANY:
            self._read_long(lambda: fetch(offset, limit), show_page)
            return
        request = self._begin_request()

        def read() -> Sequence[T]:
            # Quick typing queues searches that nobody waits for any longer.
            return fetch(offset, limit) if request == self._request else ()

        def arrived(rows: Sequence[T]) -> None:
            if request == self._request:
                show_page(rows)

        self._worker.run(read, then=arrived, owner=self)

    def _begin_request(self) -> int:
        """Answers to earlier ones are dropped."""
        if self._long_read:
            self._long_read.cancel()
        self._long_read, self._refresh_wanted, self._model.has_more = None, False, False
        self._request += 1
        return self._request

    def _read_long(
        self, read: Callable[[], Sequence[T]], show: Callable[[Sequence[T]], None], title: str = ""
    ) -> None:
        """One at a time: a refresh that is asked for meanwhile follows it."""
        request = self._begin_request()

        def arrived(rows: Sequence[T]) -> None:
            if request == self._request:
                self._long_read = None
                show(rows)
                if self._refresh_wanted:
                    self.refresh()

        def stopped() -> None:
            if request == self._request:
                self._long_read = None
                self.refresh()

        def failed(why: Refused) -> None:
            if request == self._request:
                self._long_read = None
                errors.present(why, self)

        self._long_read = self._worker.run_long(
            lambda _progress: read(),
            then=arrived,
            owner=self,
            title_if_slow=title,
            stopped=stopped,
            failed=failed,
            is_read=True,
        )

    def _start_again(self, rows: Sequence[T]) -> None:
        self._replace(rows)
        self.view.scrollToTop()

    def _replace(self, rows: Sequence[T]) -> None:
        self._stack.setCurrentWidget(self.view if rows else self.empty)
        if list(rows) == self._model.rows:
            return
        before = self.selected()
        chosen = {self._key(each) for each in before}
        index = self.view.currentIndex()
        current = self._key(self._model.rows[index.row()]) if index.isValid() else None
        scrolled = self.view.verticalScrollBar().value()

        self._model.replace(rows)
        selection, selecting = QtCore.QItemSelection(), self.view.selectionModel()
        flag = QtCore.QItemSelectionModel.SelectionFlag
        blocked = self.blockSignals(True)
        keys, first = list(map(self._key, rows)), 0
        if current in keys:
            selecting.setCurrentIndex(self._model.index(keys.index(current), 0), flag.NoUpdate)
        # By runs, since Qt compares each part of a selection with every other.
        for is_chosen, run in groupby(keys, chosen.__contains__):
            end = first + len(list(run))
            if is_chosen:
                selection.select(self._model.index(first, 0), self._model.index(end - 1, 0))
            first = end
        selecting.select(selection, flag.ClearAndSelect | flag.Rows)
        self.blockSignals(blocked)
        self.view.doItemsLayout()
        self.view.verticalScrollBar().setValue(scrolled)
        if self.selected() != before:
            self.selection_changed.emit()

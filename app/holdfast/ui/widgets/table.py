"""Rows in columns, for comparing many things at a desk."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QHeaderView, QTableView

from holdfast.ui import icons, theme
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.labels import as_tooltip
from holdfast.ui.widgets.paging import PAGE, ROOT, Index, PagedModel, PagedView
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.worker import BackgroundWorker

T = TypeVar("T")
Role = Qt.ItemDataRole
#: Around a cell's words, and for its icon.
_PADDING, _ICON = 30, 24
#: A longer word, such as an e-mail address, is cut short before other columns are.
_LONGEST_WORD = 90


@dataclass(frozen=True)
class TableColumn(Generic[T]):
    title: str
    #: What a row shows here: words, or a ``PillStatus`` for words with an icon.
    cell: Callable[[T], str | PillStatus]
    numeric: bool = False


class Table(PagedView[T]):
    """Any objects as rows; ``key`` tells them apart. Enter or a double click emits ``opened``::

    table = Table(worker, _("People"), [TableColumn(_("Name"), lambda p: p.name)], empty)
    table.load(lambda offset, limit: people.list(offset=offset, limit=limit))

    See ``PagedView`` for loading, refreshing and the selection.
    """

    def __init__(
        self,
        worker: BackgroundWorker,
        name: str,
        columns: Sequence[TableColumn[T]],
        empty: EmptyState,
        *,
        key: Callable[[T], Hashable] = attrgetter("id"),
        multi_select: bool = False,
    ) -> None:
        view = QTableView()
        super().__init__(worker, name, empty, view, _Cells(columns), key)
        mode = QTableView.SelectionMode
        view.setSelectionMode(mode.ExtendedSelection if multi_select else mode.SingleSelection)
        view.setShowGrid(False)
        # A row has room for two lines, and a finger cannot ask for a tooltip.
        view.setWordWrap(True)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(theme.TARGET)
        header = view.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setMinimumSectionSize(_PADDING)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        # An empty one, or each painting of a title would ask whether every row is selected.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        self._columns, self._header = columns, header
        metrics = QFontMetrics(theme.font(strong=True))
        self._titles = [metrics.horizontalAdvance(each.title) + _PADDING for each in columns]
        self._needs, self._longest_words = list(self._titles), list(self._titles)
        self.loaded.connect(self._measure)
        view.viewport().installEventFilter(self)
        view.activated.connect(self._open)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._share_out()
        return False

    def _measure(self) -> None:
        """Needs only grow, so that the columns stay still while a person searches."""
        metrics = self.view.fontMetrics()
        rows = self._model.rows[:PAGE] + self._model.rows[PAGE:][-PAGE:]
        for place, column in enumerate(self._columns):
            for cell in map(column.cell, rows):
                text, icon = (cell.text, _ICON) if isinstance(cell, PillStatus) else (cell, 0)
                around = icon + _PADDING
                need = metrics.horizontalAdvance(text) + around
                self._needs[place] = max(self._needs[place], need)
                if need > self._longest_words[place]:
                    word = metrics.horizontalAdvance(max(text.split(), key=len, default=""))
                    whole = min(word, _LONGEST_WORD) + around
                    self._longest_words[place] = max(self._longest_words[place], whole)
        self._share_out()

    def _share_out(self) -> None:
        """Spare room is spread evenly. Where there is too little, the widest columns wrap."""
        room = self.view.viewport().width()
        least = self._longest_words if sum(self._longest_words) <= room else self._titles
        wanted = [need - has for need, has in zip(self._needs, least, strict=True)]
        left = max(room - sum(least), 0)
        spare = max(left - sum(wanted), 0) // len(wanted)
        *others, widest = sorted(range(len(wanted)), key=wanted.__getitem__)
        for done, place in enumerate(others):
            given = min(wanted[place] + spare, left // (len(wanted) - done))
            self._header.resizeSection(place, least[place] + given)
            left -= given
        self._header.resizeSection(widest, least[widest] + left)


class _Cells(PagedModel[T]):
    def __init__(self, columns: Sequence[TableColumn[T]]) -> None:
        super().__init__()
        self._columns = columns

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return self._alignment(section)
        return self._columns[section].title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.DecorationRole):
            return None
        cell = self._columns[index.column()].cell(self.rows[index.row()])
        if role == Role.DecorationRole:
            if isinstance(cell, PillStatus):
                return icons.icon(cell.icon or icons.TONE_ICONS[cell.tone], cell.tone)
            return None
        text = cell.text if isinstance(cell, PillStatus) else cell
        return text if role == Role.DisplayRole else as_tooltip(text)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        flag = Qt.AlignmentFlag
        return flag.AlignVCenter | (
            flag.AlignRight if self._columns[column].numeric else flag.AlignLeft
        )

"""What the desk's lists share: a search, filters, a table, and buttons for what is selected."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QPushButton, QWidget

from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory
from holdfast.services.laptop import ChangeTopic
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.office_jobs import follow_directory
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import Kind, button
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column
from holdfast.ui.widgets.narrow_layouts import WrappingRow
from holdfast.ui.widgets.search_box import SearchBox
from holdfast.ui.widgets.table import Table

T = TypeVar("T")
#: Takes an offset and a limit, which is None for all. It runs off the Qt thread.
Query = Callable[[int, int | None], Sequence[T]]


def offer_teams(picker: DropDown, directory: OfficeDirectory) -> None:
    teams = [(key, team.name) for key, team in directory.teams.items() if key in directory.me.teams]
    picker.offer([("", _("All my teams")), *teams])
    picker.setVisible(len(teams) > 1)


class DeskListBase(QWidget, Generic[T]):
    """A subclass gives ``query`` and ``explain_empty``, adds its buttons, and calls ``search``."""

    def __init__(
        self, context: ScreenContext, table: Table[T], filters: Iterable[DropDown]
    ) -> None:
        super().__init__()
        self.context, self.table = context, table
        self.directory: OfficeDirectory | None = None
        self.words = SearchBox(_("Search by site, address or reference"))
        self.team = DropDown(_("Team"), [("", "")])
        above = WrappingRow(StretchedLayoutItem(self.words), gap=8)
        for picker in (self.team, *filters):
            picker.setMinimumWidth(180)
            picker.currentIndexChanged.connect(self.search)
            above.addWidget(picker)
        self.select_all = button(_("Select all"), self._select_all, kind="quiet")
        self._count = labels.muted(wrap=False)
        self.below = WrappingRow(self.select_all, self._count, None, gap=8)
        self._buttons: dict[QPushButton, bool] = {}
        self.body = column(above, StretchedLayoutItem(table), self.below, on=self)
        self.team.hide()
        self.words.searched.connect(self.search)
        table.selection_changed.connect(self._show_selection)
        table.loaded.connect(self._show_selection)
        follow_directory(self, context, self.show_directory)
        topics = (ChangeTopic.INSPECTIONS, ChangeTopic.SITES, ChangeTopic.OFFICE)
        self._watch = AutoReloader(self, context.worker, topics, self.reload)

    def reload(self) -> None:
        self.table.refresh()

    def query(self) -> Query[T]:
        raise NotImplementedError

    def explain_empty(self) -> None:
        raise NotImplementedError

    def add_button(
        self,
        name: str,
        act: Callable[[list[T]], object],
        kind: Kind = "normal",
        *,
        one: bool = False,
    ) -> None:
        """``one`` is for an action that takes a single row."""
        made = button(name, lambda: act(self.table.selected()), kind=kind)
        made.setEnabled(False)
        self._buttons[made] = one
        self.below.addWidget(made)

    def show_directory(self, directory: OfficeDirectory) -> None:
        self.directory = directory
        offer_teams(self.team, directory)
        self.explain_empty()

    def search(self) -> None:
        self.explain_empty()
        self.table.load(self.query())
        self._watch.note_reading()

    def _select_all(self) -> None:
        self.table.select_all(partial(self.query(), 0, None))

    def _show_selection(self) -> None:
        count = len(self.table.selected())
        self._count.setText(_("{n} selected").format(n=formats.number(count)) if count else "")
        self.select_all.setEnabled(bool(self.table.rows()))
        for made, one in self._buttons.items():
            made.setEnabled(count == 1 if one else count > 0)

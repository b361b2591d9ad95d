"""The log of exports, imports and wipes: one laptop's, or every laptop's."""

from functools import partial

from holdfast.domain.language import _
from holdfast.services.devices import fleet
from holdfast.services.devices.fleet import LogLine
from holdfast.services.vaults import Home
from holdfast.ui import formats
from holdfast.ui.frame.watch import Watch
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.table import Column, Table
from holdfast.ui.worker import Worker


class LogTable(Table[LogLine]):
    def __init__(self, worker: Worker, *, name_laptops: bool) -> None:
        laptop = Column[LogLine](_("Laptop"), lambda line: line.laptop_name)
        columns = [
            Column[LogLine](_("When"), lambda line: formats.moment(line.at)),
            Column[LogLine](_("What"), fleet.deed_of),
            Column[LogLine](_("Whose vault"), lambda line: line.user),
            Column[LogLine](_("By"), lambda line: line.by),
            *([laptop] if name_laptops else []),
            Column[LogLine](_("Details"), lambda line: line.detail),
        ]
        hint = _("Every export, import and wipe is listed here.")
        empty = EmptyState("history", _("Nothing has been exported or wiped"), hint)
        super().__init__(worker, _("Log"), columns, empty, key=lambda line: line.id)

    @classmethod
    def of_laptop(cls, home: Home, worker: Worker) -> "LogTable":
        table, read = cls(worker, name_laptops=False), partial(fleet.laptop_log, home)
        Watch(table, worker, [], lambda: worker.run(read, then=table.set_rows, owner=table))
        return table

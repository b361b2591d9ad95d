"""Sites whose routine visit is coming due, and that nobody has been given yet: a list and a map."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Signal

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import ProgressReporter
from holdfast.domain.planning.proposal import VisitToPlan
from holdfast.i18n import _, ngettext
from holdfast.maps.clustering import PinIndex
from holdfast.services.supervising.due_sites import (
    DueSiteFilter,
    DueSiteTotals,
    count_due_sites,
    due_site_pins,
    page_of_due_sites,
    read_due_sites,
)
from holdfast.services.supervising.plan_proposals import end_of_month
from holdfast.ui import errors, formats, icons
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.assigning import ask_to_assign
from holdfast.ui.desk.list_base import DeskListBase, Query
from holdfast.ui.desk.plan.wording import coming_months, due_status, month_name, usual_month
from holdfast.ui.maps.panel import MapPanel
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button, relabel
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.layouts import StretchedLayoutItem, row
from holdfast.ui.widgets.table import Table, TableColumn


class ComingDueList(DeskListBase[VisitToPlan]):
    plan_wanted = Signal()
    cover_wanted = Signal()

    def __init__(self, context: ScreenContext) -> None:
        by = _("Due by the end of {month}")
        spans = [
            (end_of_month(m), by.format(month=month_name(m, short=True))) for m in coming_months()
        ]
        self.due_by = DropDown(_("How far ahead"), [(None, _("Due by today")), *spans])
        self.due_by.pick(end_of_month(usual_month()))
        self._risk = DropDown(_("Risk"), [("", _("Any risk"))])
        self._district = DropDown(_("District"), [("", _("All districts"))])
        columns: list[TableColumn[VisitToPlan]] = [
            TableColumn(_("Site"), lambda r: r.name),
            TableColumn(_("Address"), lambda r: r.address),
            TableColumn(_("Risk"), lambda r: r.risk),
            TableColumn(_("Last routine visit"), lambda r: formats.day(r.last_visit)),
            TableColumn(_("Due"), due_status),
        ]
        empty = EmptyState("calendar-check-outline", "")
        table = Table(
            context.worker, _("Sites"), columns, empty, key=lambda r: r.site, multi_select=True
        )
        super().__init__(context, table, [self._risk, self._district, self.due_by])
        self.due_by.setMinimumWidth(self.due_by.view().sizeHintForColumn(0) + 40)
        self._reading: ProgressReporter | None = None
        self._changed_meanwhile = False
        self._refit = True
        self._total = labels.strong()
        #: Made when it is first asked for.
        self._map: MapPanel | None = None
        self._swap = button(_("Map"), self._swap_views, icon="map-outline")
        self.body.insertLayout(1, row(StretchedLayoutItem(self._total), self._swap))
        table.opened.connect(lambda r: context.go.site(r.site))
        table.selection_changed.connect(self._show_on_map)
        self.add_button(_("Open"), lambda rows: context.go.site(rows[0].site), one=True)
        self.add_button(_("Assign these…"), self._assign)
        self._plan = button(_("Plan a month…"), self.plan_wanted.emit, kind="primary")
        table.loaded.connect(lambda: self._plan.setEnabled(bool(table.rows())))
        self.below.addWidget(button(_("Cover an absence…"), self.cover_wanted.emit))
        self.below.addWidget(self._plan)
        self._district.hide()
        self.search()

    def with_listed(self, then: Callable[[list[VisitToPlan]], object]) -> None:
        """Also those that scrolling has not loaded yet. A city's take seconds to read."""
        self.context.worker.run_long(
            partial(read_due_sites, self.context.laptop, self._wanted()),
            then=lambda listing: then(listing.sites),
            owner=self,
            title_if_slow=_("Finding the sites that are due"),
        )

    def query(self) -> Query[VisitToPlan]:
        return partial(page_of_due_sites, self.context.laptop, self._wanted())

    def _wanted(self) -> DueSiteFilter:
        risks, districts = ([p.value()] if p.value() else [] for p in (self._risk, self._district))
        due_by, words = self.due_by.value() or date.today(), self.words.text().strip()
        return DueSiteFilter(due_by, risks, districts, self.team.value(), words)

    def search(self) -> None:
        self._refit = True
        self._total.clear()
        super().search()
        self._survey(_("Finding the sites that are due"))

    def reload(self) -> None:
        super().reload()
        if self._reading:
            self._changed_meanwhile = True
        else:
            self._survey()

    def _survey(self, title: str = "") -> None:
        """The totals, and the pins if they are shown, are not read on the thread that saves."""
        wanted, laptop, today = self._wanted(), self.context.laptop, date.today()
        on_map = self.table.isHidden()

        def read(progress: ProgressReporter) -> tuple[DueSiteTotals, PinIndex | None]:
            totals = count_due_sites(laptop, wanted, today)
            if not on_map:
                return totals, None
            sites = read_due_sites(laptop, wanted, progress).sites
            progress(0, 0, _("Placing them on the map…"))
            return totals, due_site_pins(sites, today)

        def found(result: tuple[DueSiteTotals, PinIndex | None]) -> None:
            if mine is self._reading:
                self._reading = None
                self._show_total(*result)
                if self._changed_meanwhile:
                    self._watch.poke()

        def stopped() -> None:
            # What the map has may not match the filters any more.
            if mine is self._reading:
                self._reading = None
                self._show_view(to_map=False)

        def failed(why: Refused) -> None:
            stopped()
            errors.present(why, self)

        if self._reading:
            self._reading.cancel()
        self._changed_meanwhile = False
        self._reading = mine = self.context.worker.run_long(
            read, then=found, owner=self, title_if_slow=title, stopped=stopped, failed=failed
        )

    def explain_empty(self) -> None:
        if self.directory and not any(self.directory.settings.routine_days.values()):
            hint = _("An admin sets one for each risk category, under Office, Settings.")
            self.table.empty.say(_("No routine intervals are set"), hint)
        elif self.words.text().strip() or any(
            each.value() for each in (self.team, self._risk, self._district)
        ):
            hint = _("Try fewer words or filters, or look further ahead.")
            self.table.empty.say(_("No site that is coming due matches"), hint)
        else:
            hint = _("Look further ahead. Sites that are already assigned are left out.")
            self.table.empty.say(_("Nothing is coming due"), hint)

    def _show_total(self, totals: DueSiteTotals, pins: PinIndex | None) -> None:
        count = totals.due
        parts = (
            (count, ngettext("{n} site is due", "{n} sites are due", count)),
            (totals.late, _("{n} past the date")),
            (totals.never_visited, _("{n} with no routine visit yet")),
        )
        total = " · ".join(words.format(n=formats.number(n)) for n, words in parts if n)
        self._total.setText(total)
        if pins is not None and self._map:
            self._map.show_index(pins, unplaced=count - len(pins.pins), refit=self._refit)
            self._refit = False
            self._show_on_map()
        for picker, everything, names in (
            (self._risk, _("Any risk"), totals.risks),
            (self._district, _("All districts"), totals.districts),
        ):
            # The chosen one stays, or the list would be filtered by what is not shown.
            offered = dict.fromkeys(filter(None, (*names, picker.value())))
            picker.offer([("", everything), *((name, name) for name in offered)])
        self._district.setVisible(self._district.count() > 1)

    def _swap_views(self) -> None:
        to_map = not self.table.isHidden()
        self._show_view(to_map=to_map)
        if to_map:
            self._refit = True
            self._survey(_("Finding the sites that are due"))

    def _show_view(self, *, to_map: bool) -> None:
        if to_map and not self._map:
            self._map = MapPanel(self.context, _("Map of the sites that are due"))
            self._map.opened.connect(self.context.go.site)
            self._map.canvas.picked.connect(self._select_picked)
            self.body.insertWidget(self.body.indexOf(self.table), self._map, 1)
        if not self._map:
            return
        if not to_map:
            self._map.show_index(PinIndex())
        self.table.setVisible(not to_map)
        self._map.setVisible(to_map)
        relabel(self._swap, _("List") if to_map else _("Map"))
        self._swap.setIcon(icons.icon("format-list-bulleted" if to_map else "map-outline"))

    def _show_on_map(self) -> None:
        if self._map:
            rows = self.table.selected()
            self._map.select(rows[0].key if len(rows) == 1 else None)

    def _select_picked(self, key: str) -> None:
        """The buttons must not act on a row that was selected before, and is out of sight."""
        assert self._map
        self.table.view.clearSelection()
        self.table.select(key)
        self._map.select(key)

    def _assign(self, rows: list[VisitToPlan]) -> None:
        assert self.directory
        sites = {r.site: r.name for r in rows}
        ask_to_assign(self.context, self, self.directory, sites, unless_assigned=True)

"""The office's sites: import, edit, move, merge and retire."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.sites import Site
from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory
from holdfast.services.laptop import ChangeTopic
from holdfast.services.office import site_admin
from holdfast.services.office.site_admin import SiteSearchFilter
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.office_jobs import ask_first, follow_directory, submit
from holdfast.ui.office import import_dialog
from holdfast.ui.office.import_runs import ImportRunsDialog
from holdfast.ui.office.site_bulk_dialogs import BulkSiteChangeDialog, KeptColumnDialog
from holdfast.ui.site_fields.filters import SiteFilterDropDowns
from holdfast.ui.site_fields.form import SiteForm
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button, literal, relabel
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.labels import muted
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column
from holdfast.ui.widgets.narrow_layouts import WrappingRow
from holdfast.ui.widgets.search_box import SearchBox
from holdfast.ui.widgets.table import Table, TableColumn


class SitesTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._teams: dict[str, str] = {}
        self._others: list[Site] = []
        self._search = SearchBox(_("Search by name, address or reference"))
        self._search.searched.connect(self._load)
        self._retired = QCheckBox(_("Retired ones"))
        self._retired.toggled.connect(self._load)
        self._filters = SiteFilterDropDowns(context, self)
        self._filters.changed.connect(self._load)
        self._trouble = Banner(tone=StatusTone.WARNING)
        columns: list[TableColumn[Site]] = [
            TableColumn(_("Name"), lambda site: site.name),
            TableColumn(_("Address"), lambda site: site.address),
            TableColumn(_("Reference"), lambda site: site.reference),
            TableColumn(_("District"), lambda site: site.district),
            TableColumn(_("Risk"), lambda site: site.risk),
            TableColumn(_("Team"), self._team_of),
        ]
        empty = EmptyState("store-outline", "")
        self.table = Table(context.worker, _("Sites"), columns, empty, multi_select=True)
        self.table.opened.connect(self._edit)
        self.table.selection_changed.connect(self._follow_selection)
        self._edit_one = button(_("Edit or move…"), lambda: self._edit(self.table.selected()[0]))
        self._merge_two = button(_("Merge…"), self._merge)
        self._retire_one = button(_("Retire"), self._retire)
        start = partial(import_dialog.start, context=context, parent=self, then=self._fetch_others)
        top = WrappingRow(
            self._search,
            self._filters.district,
            self._filters.risk,
            self._retired,
        )
        imports = WrappingRow(
            None,
            button(_("Use an imported column…"), self._use_column),
            button(_("Past imports…"), self._show_imports),
            button(_("Import history…"), partial(start, import_dialog.HISTORY)),
            button(_("Import sites…"), partial(start, import_dialog.SITES), kind="primary"),
        )
        self._change_many = button("", self._change)
        hint = muted(_("To select several, tap each, or click with Ctrl held down."))
        actions = WrappingRow(
            self._edit_one,
            self._retire_one,
            self._merge_two,
            self._change_many,
            StretchedLayoutItem(hint),
        )
        column(imports, top, self._trouble, self.table, actions, on=self)
        self._follow_selection()
        self._load()
        follow_directory(self, context, self._show)
        AutoReloader(self, context.worker, [ChangeTopic.SITES], self.table.refresh)
        AutoReloader(self, context.worker, [], self._fetch_others)

    def _show(self, directory: OfficeDirectory) -> None:
        self._teams = {
            team.id: team.name
            for team in directory.teams.values()
            if not authority_lacking(OperationKind.UPDATE_SITE, directory.me, team.id)
        }
        self.table.view.viewport().update()

    def _show_imports(self) -> None:
        dialog = ImportRunsDialog(self._context, self)
        dialog.finished.connect(lambda: self._fetch_others())
        dialog.open()

    def _team_of(self, site: Site) -> str:
        return _("Merged") if site.merged_into else self._teams.get(site.team, "")

    def _fetch_others(self) -> None:
        def arrived(sites: list[Site]) -> None:
            self._trouble.say("")
            if sites != self._others:
                self._others = sites
                self._load()

        def failed(refused: Refused) -> None:
            message = _("Other teams' sites could not be fetched. {cause}")
            self._trouble.say(message.format(cause=refused.message))

        job = partial(site_admin.sites_of_other_teams, self._context.laptop)
        self._context.worker.run_long_call(
            job, then=arrived, owner=self, failed=failed, is_read=True
        )

    def _query(self) -> SiteSearchFilter:
        text, retired = self._search.text().strip(), self._retired.isChecked()
        return SiteSearchFilter(text, retired, self._others, *self._filters.chosen())

    def _load(self) -> None:
        query = self._query()
        if self._filters.chosen() != (None, None):
            self.table.empty.say(_("No site matches"), _("Try another district or risk."))
        elif query.text:
            self.table.empty.say(_("No site matches"), _("Try fewer words."))
        elif query.retired:
            self.table.empty.say(_("No site is retired"))
        else:
            hint = _("Import your list of sites, or past inspections, as CSV, Excel or JSON.")
            self.table.empty.say(_("No sites yet"), hint)
        self.table.load(partial(site_admin.managed_sites, self._context.laptop, query))

    def _follow_selection(self) -> None:
        chosen = self.table.selected()
        changeable = not any(site.merged_into for site in chosen)
        self._edit_one.setEnabled(changeable and len(chosen) == 1)
        self._retire_one.setEnabled(changeable and len(chosen) == 1)
        self._merge_two.setEnabled(len(chosen) == 2 and not chosen[0].retired)
        many = _("Change the selected…") if len(chosen) > 1 else _("Change all that match…")
        relabel(self._change_many, many)
        relabel(self._retire_one, _("Restore") if chosen and chosen[0].retired else _("Retire"))

    def _with_sites(self, query: SiteSearchFilter, then: Callable[[list[Site]], object]) -> None:
        job = partial(site_admin.managed_sites, self._context.laptop, query)
        self._context.worker.run_long_call(
            job, then=then, owner=self, title_if_slow=_("Counting sites")
        )

    def _change(self) -> None:
        def ask(sites: Sequence[Site]) -> None:
            if sites := [site for site in sites if not site.merged_into]:
                BulkSiteChangeDialog(self._context, self, sites, self._teams, self._changed).open()
            else:
                self._context.go.toast(_("No site matches"))

        if len(chosen := self.table.selected()) > 1:
            ask(chosen)
        else:
            self._with_sites(self._query(), ask)

    def _use_column(self) -> None:
        def ask(sites: Sequence[Site]) -> None:
            KeptColumnDialog(self._context, self, sites, self._changed).open()

        self._with_sites(SiteSearchFilter(others=self._others), ask)

    def _changed(self, message: str, _result: object = None) -> None:
        self._context.go.toast(message)
        self._fetch_others()

    def _edit(self, site: Site) -> None:
        def save() -> None:
            facts = form.changes()
            moved = self._teams[team.value()] if team.value() != site.team else None
            job = partial(site_admin.change_site, self._context.laptop, site, facts, team=moved)
            done = _("Saved {name}.").format(name=form.values()["name"])
            submit(self._context, dialog, job, partial(self._changed, done))

        if site.merged_into:
            return
        dialog = FormDialog(self, _("Edit the site"), _("Save"), on_submit=save, width=640)
        form = SiteForm(self._context, site)
        dialog.add(form)
        form.setFocus()
        team = DropDown(_("Team"), self._teams.items())
        team.pick(site.team)
        dialog.add_field(_("Team"), team, _("A site takes its inspections with it when it moves."))
        dialog.open()

    def _retire(self) -> None:
        site = self.table.selected()[0]
        if site.retired:
            title, action, done = _("Restore {name}?"), _("Restore"), _("Restored {name}.")
            text = _("It can be found and inspected again.")
        else:
            title, action, done = _("Retire {name}?"), _("Retire"), _("Retired {name}.")
            text = _(
                "Nobody can start an inspection of it. Its history stays, and you can undo this."
            )
        job = partial(site_admin.change_site, self._context.laptop, site, retired=not site.retired)
        dialog = FormDialog(self, title.format(name=site.name), action, text=text)
        changed = partial(self._changed, done.format(name=site.name))
        ask_first(self._context, dialog, job, changed)

    def _merge(self) -> None:
        def merge() -> None:
            keep, drop = sites if choices[0].isChecked() else reversed(sites)
            job = partial(site_admin.merge_sites, self._context.laptop, keep, drop)
            done = _("Merged {drop} into {keep}.").format(drop=drop.name, keep=keep.name)
            submit(self._context, dialog, job, partial(self._changed, done))

        sites = self.table.selected()
        text = _("Choose the one to keep. It takes the other's inspections. This cannot be undone.")
        dialog = FormDialog(
            self, _("Merge two sites"), _("Merge"), text=text, on_submit=merge, danger=True
        )
        choices = [QRadioButton(literal(site.name[:60])) for site in sites]
        for site, choice in zip(sites, choices, strict=True):
            about = muted(
                " · ".join(filter(None, (site.address, site.reference, self._team_of(site))))
            )
            about.setIndent(38)
            choice.setAccessibleDescription(about.text())
            dialog.add(column(choice, about, gap=0))
        choices[0].setChecked(True)
        dialog.open()

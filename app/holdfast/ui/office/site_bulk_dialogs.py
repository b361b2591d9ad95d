"""Changing many sites at once, and saying which field a kept column is."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from holdfast.domain.errors import Refused
from holdfast.domain.sites import FIELD_LABELS, Site
from holdfast.i18n import _, ngettext
from holdfast.services.office import site_bulk_changes
from holdfast.services.office.site_bulk_changes import BulkSiteChange, ExtraColumnMapping
from holdfast.services.sites import SHARED_FIELDS, suggested_values
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.bulk_actions import about
from holdfast.ui.theme import GAP
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.dialogs import FormDialog, field
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.layouts import column, panel
from holdfast.ui.widgets.suggesting_edit import SuggestingLineEdit

_Then = Callable[[str], object]


def _carry_out(
    context: ScreenContext, dialog: FormDialog, job: Callable[..., int], then: _Then
) -> None:
    def done(changed: int) -> None:
        dialog.accept()
        then(site_bulk_changes.changed_words(changed))

    context.worker.run_long(
        job, title=_("Changing sites"), then=done, owner=dialog, failed=dialog.fail
    )


class BulkSiteChangeDialog(FormDialog):
    def __init__(
        self,
        context: ScreenContext,
        parent: QWidget,
        sites: Sequence[Site],
        teams: Mapping[str, str],
        then: _Then,
    ) -> None:
        title = ngettext("Change {n:,} site", "Change {n:,} sites", len(sites)).format(n=len(sites))
        text = _("What you leave empty stays as it is. You can undo this under Past imports.")
        super().__init__(parent, title, title, text=text, on_submit=self._change, width=640)
        self._context, self._ids, self._then = context, [site.id for site in sites], then
        self._edits = {name: SuggestingLineEdit() for name in SHARED_FIELDS}
        grid = QGridLayout()
        grid.setSpacing(GAP)
        for place, (name, edit) in enumerate(self._edits.items()):
            grid.addLayout(column(field(_(FIELD_LABELS[name]), edit)), *divmod(place, 2))
        self.add(labels.muted(about({site.id: site.name for site in sites})), grid)
        self._team = DropDown(_("Team"), [("", _("Each stays in its team")), *teams.items()])
        self.add_field(
            _("Team"), self._team, _("A site takes its inspections with it when it moves.")
        )
        self._retire = QCheckBox(_("Retire them"))
        self.add(self._retire)
        suggest = partial(suggested_values, context.laptop)
        context.worker.run_long_call(suggest, then=self._offer, owner=self)

    def _offer(self, suggestions: Mapping[str, Sequence[str]]) -> None:
        for name, edit in self._edits.items():
            edit.offer(suggestions[name])

    def _change(self) -> None:
        facts = {name: edit.text() for name, edit in self._edits.items() if edit.text().strip()}
        change = BulkSiteChange(facts, self._team.value(), self._retire.isChecked())
        job = partial(site_bulk_changes.change_sites, self._context.laptop, self._ids, change)
        _carry_out(self._context, self, job, self._then)


class KeptColumnDialog(FormDialog):
    def __init__(
        self, context: ScreenContext, parent: QWidget, sites: Sequence[Site], then: _Then
    ) -> None:
        text = _("Imports keep the columns that they do not know. Say what one of them is.")
        title, verb = _("Use an imported column"), _("Use it")
        super().__init__(parent, title, verb, text=text, on_submit=self._use, width=560)
        self._context, self._ids, self._then = context, [site.id for site in sites], then
        self._columns = site_bulk_changes.kept_columns(sites)
        self._column = DropDown(_("Column"), ((name, name) for name in self._columns))
        fields = ((name, _(FIELD_LABELS[name])) for name in site_bulk_changes.COLUMN_FIELDS)
        self._field = DropDown(_("It is the"), [("", _("Choose a field")), *fields])
        orders = [(None, _("As the dates show")), ("dmy", _("The day")), ("mdy", _("The month"))]
        self._order = DropDown(_("Which is first"), orders)
        self._about, self._dates = labels.muted(), panel(field(_("Which is first"), self._order))
        self.add(column(field(_("Column"), self._column), self._about, gap=6))
        hint = _("A site that has something else in that field keeps both.")
        self.add_field(_("It is the"), self._field, hint)
        self.add(self._dates)
        for each in (self._column, self._field):
            each.currentIndexChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self._dates.setVisible(self._field.value() == "licence_expiry")
        self.action_button.setEnabled(bool(self._columns))
        if not self._columns:
            self._about.setText(_("No import kept a column."))
            return
        count, example = self._columns[self._column.value()]
        text = ngettext(
            "{n:,} site has it, such as “{example}”.",
            "{n:,} sites have it, such as “{example}”.",
            count,
        )
        self._about.setText(text.format(n=count, example=example[:80]))
        if self.isVisible():
            self.body.activate()
            self.resize(self.width(), 0)
            self.fit()

    def _use(self) -> None:
        if not self._field.value():
            raise Refused("blank", _("Say which field it is."))
        use = ExtraColumnMapping(self._column.value(), self._field.value(), self._order.value())
        job = partial(site_bulk_changes.use_column, self._context.laptop, self._ids, use)
        _carry_out(self._context, self, job, self._then)

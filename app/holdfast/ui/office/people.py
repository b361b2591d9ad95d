"""The office's people and teams."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from holdfast.domain.base_types import normalized
from holdfast.domain.errors import Refused
from holdfast.domain.records import ROLE_NAMES, Person, Role, Team
from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory
from holdfast.services.imports.people_import import first_password
from holdfast.services.office import people
from holdfast.services.office.disabled_users import UserDisablingSummary, read_disabling_summary
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.assigning import ask_to_reassign
from holdfast.ui.frame.office_jobs import ask_first, follow_directory, submit
from holdfast.ui.office import import_dialog
from holdfast.ui.office.people_after_restore import PeopleAfterRestoreBanner
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import button, relabel
from holdfast.ui.widgets.dialogs import Dialog, FormDialog, field
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.inputs import CheckBoxGroup
from holdfast.ui.widgets.labels import heading
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.narrow_layouts import PaneRow, WrappingRow
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.search_box import SearchBox
from holdfast.ui.widgets.table import Table, TableColumn
from holdfast.ui.widgets.unconfirmed_text import mark_unconfirmed


class PeopleTab(QWidget):
    _directory: OfficeDirectory

    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._search = SearchBox(_("Search people"))
        self._search.searched.connect(self._fill)
        columns: list[TableColumn[Person]] = [
            TableColumn(_("Name"), lambda person: person.name),
            TableColumn(_("Roles"), _roles),
            TableColumn(_("Teams"), lambda person: ", ".join(self._teams_of(person))),
            TableColumn(_("Access"), _access),
        ]
        empty = EmptyState("account-search-outline", _("Nobody matches"), _("Try fewer letters."))
        self.people = Table(context.worker, _("People"), columns, empty)
        self.people.opened.connect(self._edit)
        self.people.selection_changed.connect(self._follow_selection)
        self._left = button(
            _("What they left…"), lambda: show_loose_ends(context, self, self.people.selected()[0])
        )
        self._switch = button(_("Disable"), self._switch_access)
        self._sign_out_button = button(_("Sign out everywhere"), self._sign_out)
        self._for_one = (
            button(
                _("Edit…"), lambda: self._edit(self.people.selected()[0]), name=_("Edit person")
            ),
            button(_("Reset password…"), self._reset_password),
            self._sign_out_button,
            self._left,
            self._switch,
        )
        team_columns: list[TableColumn[tuple[Team, int]]] = [
            TableColumn(_("Team"), lambda each: each[0].name),
            TableColumn(_("People"), lambda each: formats.number(each[1]), numeric=True),
        ]
        empty = EmptyState("account-group-outline", _("No teams yet"), _("Add a team first."))
        self.teams = Table(context.worker, _("Teams"), team_columns, empty, key=lambda t: t[0].id)
        self.teams.opened.connect(lambda each: self._name_team(each[0]))
        rename = self.teams.selection_button(_("Rename…"), self.teams.opened.emit)
        start_import = partial(import_dialog.start, import_dialog.PEOPLE, context, self)
        add = button(_("Add a person"), partial(self._edit, None), icon="plus", kind="primary")
        top = WrappingRow(self._search, button(_("Import people…"), start_import), add)
        add_team = button(_("Add a team"), partial(self._name_team, None), icon="plus")
        self._restored = PeopleAfterRestoreBanner(context)
        whole = PaneRow(gap=24)
        column(self._restored, whole, on=self)
        whole.addLayout(column(top, self.people, WrappingRow(*self._for_one, None)), 3)
        teams_top = row(heading(_("Teams"), wrap=False), None, add_team)
        whole.addLayout(column(teams_top, self.teams, row(rename, None)), 1)
        self._follow_selection()
        self.setEnabled(False)
        follow_directory(self, context, self._show)
        self._restored.follow(self)

    def _show(self, directory: OfficeDirectory) -> None:
        self._directory = directory
        self.setEnabled(True)
        self._fill()
        active = [person for person in directory.people.values() if not person.disabled]
        self.teams.set_rows(
            [(team, sum(team.id in p.teams for p in active)) for team in directory.teams.values()]
        )

    def _fill(self) -> None:
        wanted = normalized(self._search.text())
        found = [
            person
            for person in self._directory.people.values()
            if wanted
            in normalized(" ".join([person.name, _roles(person), *self._teams_of(person)]))
        ]
        self.people.set_rows(sorted(found, key=lambda p: (p.disabled, normalized(p.name))))
        self.people.view.viewport().update()

    def _teams_of(self, person: Person) -> list[str]:
        return [team.name for team in self._directory.teams.values() if team.id in person.teams]

    def _follow_selection(self) -> None:
        chosen = self.people.selected()
        for each in self._for_one:
            each.setEnabled(bool(chosen))
        disabled = bool(chosen and chosen[0].disabled)
        self._left.setHidden(not disabled)
        self._sign_out_button.setHidden(disabled)
        relabel(self._switch, _("Enable") if disabled else _("Disable"))

    def _edit(self, person: Person | None) -> None:
        def save() -> None:
            typed, laptop = name.text().strip(), self._context.laptop
            if not typed:
                raise Refused("blank", _("Give their name."))
            if not roles.values():
                raise Refused("blank", _("Choose at least one role."))
            if person:
                change = partial(people.change_person, laptop, person.id)
                job = partial(change, roles=roles.values(), teams=teams.values())
            elif teams.values():
                access = password.text(), roles.values(), teams.values()
                job = partial(people.add_person, laptop, typed, *access)
            else:
                raise Refused("blank", _("Choose at least one team."))
            added = _("Added {name}. A new laptop needs an invitation, from Devices.")
            done = _("Saved {name}.") if person else added
            submit(self._context, dialog, job, done.format(name=typed))

        title, action = (person.name, _("Save")) if person else (_("Add a person"), _("Add"))
        dialog = FormDialog(self, title, action, on_submit=save, width=600)
        name, password = QLineEdit(person.name if person else ""), _first_password_field()
        if not person:
            # Side by side, so that no small screen hides the password until it is too late.
            named = field(_("Name"), name, _("For signing in, and on reports."))
            secret = field(_("First password"), password, _("Note it now and give it to them."))
            dialog.add(row(named, secret))
        role_names = {role: _(words) for role, words in ROLE_NAMES.items()}
        roles = CheckBoxGroup(role_names, person.roles if person else [Role.INSPECTOR], 4)
        about = _(
            "Supervisors assign and approve. IT looks after laptops. Admins set up the office. "
            "Only inspectors and supervisors can read inspections."
        )
        dialog.add_field(_("Roles"), roles, about)
        names = [team.name for team in self._directory.teams.values()]
        teams = CheckBoxGroup(
            {n: n for n in names}, self._teams_of(person) if person else names[:1], 2
        )
        dialog.add_field(_("Teams"), teams, _("They see only these teams' sites and inspections."))
        dialog.open()

    def _reset_password(self) -> None:
        def reset() -> None:
            laptop, typed = self._context.laptop, password.text()
            job = partial(people.change_person, laptop, person.id, password=typed)
            submit(self._context, dialog, job, _("The password is reset."))

        person = self.people.selected()[0]
        title = _("Reset the password of {name}").format(name=person.name)
        text = _("They are signed out everywhere. The work on their laptop stays safe.")
        dialog = FormDialog(self, title, _("Reset"), text=text, on_submit=reset)
        hint = _("Note it now and give it to them.")
        password = dialog.add_field(_("New password"), _first_password_field(), hint)
        dialog.open()

    def _sign_out(self) -> None:
        text = _("They can go on working offline, and must sign in again to send or fetch.")
        self._confirm(_("Sign {name} out everywhere?"), text, _("Sign out"), sign_out=True)

    def _switch_access(self) -> None:
        if self.people.selected()[0].disabled:
            text = _("They can sign in again with the password that they had.")
            self._confirm(_("Enable {name}?"), text, _("Enable"), disabled=False)
        else:
            ask_to_disable(self._context, self, self.people.selected()[0])

    def _confirm(
        self,
        title: str,
        text: str,
        action: str,
        *,
        sign_out: bool = False,
        disabled: bool | None = None,
    ) -> None:
        person, laptop = self.people.selected()[0], self._context.laptop
        job = partial(people.change_person, laptop, person.id, sign_out=sign_out, disabled=disabled)
        dialog = FormDialog(self, title.format(name=person.name), action, text=text)
        done = _("Saved {name}.").format(name=person.name)
        ask_first(self._context, dialog, job, done)

    def _name_team(self, team: Team | None) -> None:
        def save() -> None:
            laptop, old = self._context.laptop, team.id if team else None
            job = partial(people.save_team, laptop, name.text(), in_place_of=old)
            submit(self._context, dialog, job, _("Saved {name}.").format(name=name.text()))

        title = _("Rename the team") if team else _("Add a team")
        dialog = FormDialog(self, title, _("Save"), on_submit=save)
        name = dialog.add_field(_("Name"), QLineEdit(team.name if team else ""))
        dialog.open()


def _roles(person: Person) -> str:
    if set(person.roles) == set(Role):
        return _("Every role")
    return ", ".join(_(name) for role, name in ROLE_NAMES.items() if role in person.roles)


def _access(person: Person) -> PillStatus:
    if person.disabled:
        return PillStatus(_("Disabled"), StatusTone.NEUTRAL, "cancel")
    return PillStatus(_("Active"), StatusTone.SUCCESS)


def _first_password_field() -> QLineEdit:
    """It is shown so that it can be noted, and is a secret all the same."""
    made = QLineEdit(first_password())
    mark_unconfirmed(made, "")
    return made


def ask_to_disable(context: ScreenContext, parent: QWidget, person: Person) -> None:
    def ask(leaving: UserDisablingSummary) -> None:
        def disabled(_id: str) -> None:
            if person.id != leaving.directory.me.id:
                show_loose_ends(context, parent, person)

        text = _("They can no longer sign in or send work. What they delivered stays.")
        title = _("Disable {name}?").format(name=person.name)
        words = "\n\n".join([text, *leaving.in_words(formats.day)])
        dialog = FormDialog(parent, title, _("Disable"), text=words, width=560)
        job = partial(people.change_person, context.laptop, person.id, disabled=True)
        ask_first(context, dialog, job, disabled)

    _read(context, parent, person, ask)


def show_loose_ends(context: ScreenContext, parent: QWidget, person: Person) -> None:
    def show(leaving: UserDisablingSummary) -> None:
        def reassign() -> None:
            dialog.accept()
            ask_to_reassign(context, parent, leaving.reassignable)

        dialog = Dialog(parent, _("{name} is disabled").format(name=person.name), 560)
        buttons = [button(_("Close"), dialog.accept)]
        if leaving.reassignable:
            buttons.append(button(_("Reassign…"), reassign, kind="primary"))
        paragraphs = map(labels.body, leaving.in_words(formats.day))
        layouts.add(dialog.body, *paragraphs, layouts.row(None, *buttons))
        dialog.open()

    _read(context, parent, person, show)


def _read(
    context: ScreenContext,
    parent: QWidget,
    person: Person,
    then: Callable[[UserDisablingSummary], None],
) -> None:
    job, title = partial(read_disabling_summary, context.laptop, person.id), _("Asking the office")
    context.worker.run_long(lambda _progress: job(), title=title, then=then, owner=parent)

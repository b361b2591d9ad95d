"""The Office's tab for notices: the budget, the wording and the mandates."""

from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from holdfast.checklists.input_parsing import read_number
from holdfast.domain import notice_status_text
from holdfast.domain.base_types import clean_text
from holdfast.domain.notices import Mandate, NoticeChannel
from holdfast.domain.records import Role
from holdfast.i18n import _, ngettext, number
from holdfast.protocol.notices import NoticeConfigReply
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.supervising import notice_settings
from holdfast.services.supervising.notice_settings import read_amount
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.office_jobs import OfficeLoadErrorBanner, ask_first, submit
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.date_edit import DateEdit
from holdfast.ui.widgets.dialogs import FormDialog, field
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.inputs import NumberInput
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, panel, row
from holdfast.ui.widgets.page import scrolling
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.table import Table, TableColumn


class NoticeSettingsTab(QWidget):
    _office: NoticeConfigReply
    _directory: OfficeDirectory

    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._loader = OfficeLoadErrorBanner(
            self,
            context,
            lambda laptop: (notice_settings.read_office(laptop), read_directory(laptop)),
            self._show,
        )
        wording = button(_("Wording…"), self._ask_wording)
        card = Card(
            _("Budget"), actions=[wording, button(_("Change the budget…"), self._ask_budget)]
        )
        self._sums, self._channels = row(gap=24), labels.muted()
        card.add(self._sums, self._channels)
        columns: list[TableColumn[Mandate]] = [
            TableColumn(
                _("For"), lambda m: notice_status_text.holder_of(m, self._directory.name_of)
            ),
            TableColumn(_("By"), lambda m: _(notice_status_text.CHANNEL_NAMES[m.bounds.channel])),
            TableColumn(
                _("Used"), lambda m: notice_status_text.use_of(m, self._office.terms.currency)
            ),
            TableColumn(_("Last day"), lambda m: formats.full_date(m.bounds.until)),
            TableColumn(_("State"), _status),
        ]
        hint = _("Until you give one, a supervisor approves each notice and e-mailed report.")
        empty = EmptyState("file-certificate-outline", _("No standing approvals"), hint)
        self.table = Table(context.worker, _("Standing approvals"), columns, empty)
        revoke = self.table.selection_button(
            _("Revoke"), self._ask_to_revoke, lambda each: not each.revoked
        )
        grant = button(_("Give standing approval"), self._ask_to_grant, icon="plus", kind="primary")
        about = labels.muted(_("They let notices leave with no supervisor, within your limits."))
        head = StretchedLayoutItem(column(labels.heading(_("Standing approvals")), about, gap=0))
        self._content = panel(card, row(head, revoke, grant), StretchedLayoutItem(self.table))
        self._content.setEnabled(False)
        self.table.setMinimumHeight(180)
        # Or the page would scroll to give the table the height that it prefers.
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        column(self._loader, scrolling(self._content), on=self)

    def _show(self, read: tuple[NoticeConfigReply, OfficeDirectory]) -> None:
        self._office, self._directory = office, _directory = read
        self._content.setEnabled(True)
        layouts.clear(self._sums)
        for name, amount in notice_status_text.budget_lines(office.budget, office.terms.currency):
            self._sums.addLayout(column(labels.muted(name), labels.strong(amount), gap=2), 1)
        lacking = [
            _(name)
            for key, name in notice_status_text.CHANNEL_NAMES.items()
            if key not in office.channels
        ]
        text = _("Not set up on the server: {names}. IT can add that.")
        self._channels.setText(text.format(names=", ".join(lacking)))
        self._channels.setVisible(bool(lacking))
        self.table.set_rows(office.mandates[::-1])

    def _change(self, dialog: FormDialog, changes: dict[str, Any]) -> None:
        job = partial(notice_settings.change_terms, self._context.laptop, changes)
        submit(self._context, dialog, job, self._loader.load)

    def _ask_budget(self) -> None:
        def save() -> None:
            amounts = {name: _amount(box) for name, box in boxes.items()}
            code = currency.text().strip().upper()
            self._change(dialog, terms.differing(amounts | {"currency": code}))

        terms = self._office.terms
        text = _("Sending reserves a notice's cost. A notice that costs nothing needs no budget.")
        dialog = FormDialog(self, _("Budget"), _("Save"), text=text, on_submit=save)
        currency = dialog.add_field(_("Currency"), QLineEdit(terms.currency, maxLength=3))
        boxes = {
            name: dialog.add_field(label, QLineEdit(number(getattr(terms, name) / 100, 2)))
            for name, label in (
                ("budget", _("All that may be spent")),
                ("email_cost", _("Cost of an e-mail")),
                ("print_cost", _("Cost of a printed notice")),
            )
        }
        dialog.open()

    def _ask_wording(self) -> None:
        def save() -> None:
            typed = {"title": title.text(), "signed": signed.text()}
            typed |= {"opening": opening.toPlainText(), "closing": closing.toPlainText()}
            changes = {name: clean_text(text).strip() for name, text in typed.items()}
            self._change(dialog, terms.differing(changes | {"paper": paper.value()}))

        terms = notice_status_text.worded(self._office.terms)
        text = _("{site}, {address}, {date}, {inspector} and {office} are filled in.")
        dialog = FormDialog(self, _("Wording"), _("Save"), text=text, on_submit=save, width=680)
        title = dialog.add_field(_("Title"), QLineEdit(terms.title))
        opening = dialog.add_field(_("Before the findings"), QPlainTextEdit(terms.opening))
        closing = dialog.add_field(_("After the findings"), QPlainTextEdit(terms.closing))
        for box in (opening, closing):
            box.setFixedHeight(96)
        signed = QLineEdit(terms.signed, placeholderText=_("The office's name"))
        paper = DropDown(_("Paper"), [("a4", _("A4")), ("letter", _("US Letter"))])
        paper.pick(terms.paper)
        dialog.add(row(field(_("Signed"), signed), field(_("Paper"), paper)))
        dialog.open()

    def _ask_to_grant(self) -> None:
        def grant() -> None:
            bounds = (channel.value(), count.value(), _amount(cost), until.value())
            job = partial(
                notice_settings.grant_mandate, self._context.laptop, holder.value(), *bounds
            )
            submit(self._context, dialog, job, self._loader.load)

        def follow_holder() -> None:
            channel.setEnabled(holder.value() is not None)
            if holder.value() is None:
                channel.pick(NoticeChannel.EMAIL)

        inspectors = sorted(
            (each.name, each.id)
            for each in self._directory.people.values()
            if Role.INSPECTOR in each.roles
            and Role.SUPERVISOR not in each.roles
            and not each.disabled
        )
        holders = [(None, _("Copies of reports, from any inspector"))]
        text = _("No supervisor has to approve these, until one of the limits is reached.")
        dialog = FormDialog(
            self, _("Give standing approval"), _("Give it"), text=text, on_submit=grant
        )
        options = [*holders, *((key, name) for name, key in inspectors)]
        holder = dialog.add_field(_("For"), DropDown(_("For"), options))
        ways = [(key, _(name)) for key, name in notice_status_text.CHANNEL_NAMES.items()]
        channel = dialog.add_field(_("By"), DropDown(_("By"), ways))
        count = NumberInput(1, 1_000_000, lambda n: ngettext("notice", "notices", n))
        cost = QLineEdit(number(0, 2))
        count.setValue(100)
        in_all = _("Costing in all ({currency})").format(currency=self._office.terms.currency)
        dialog.add(row(field(_("At most"), count), field(in_all, cost)))
        until = dialog.add_field(_("Last day"), DateEdit(date.today() + timedelta(90)))
        holder.currentIndexChanged.connect(follow_holder)
        follow_holder()
        dialog.open()

    def _ask_to_revoke(self, mandate: Mandate) -> None:
        text = _("What was approved under it and has not left will not be sent.")
        dialog = FormDialog(
            self, _("Revoke this standing approval?"), _("Revoke"), text=text, danger=True
        )
        job = partial(notice_settings.revoke_mandate, self._context.laptop, mandate.id)
        ask_first(self._context, dialog, job, self._loader.load)


def _amount(box: QLineEdit) -> int:
    return read_amount(read_number(box.text(), QLocale().decimalPoint()))


def _status(mandate: Mandate) -> PillStatus:
    today = datetime.now(UTC).date()
    said = notice_status_text.standing_of(mandate, today)
    if mandate.hindrance(today):
        return PillStatus(said, icon="cancel")
    return PillStatus(said, StatusTone.SUCCESS)

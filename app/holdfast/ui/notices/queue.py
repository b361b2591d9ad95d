"""The Desk's notices: those that need a person first."""

from functools import partial
from typing import Final, NamedTuple

from PySide6.QtWidgets import QWidget

from holdfast.domain.notice_status_text import (
    CHANNEL_NAMES,
    NoticeDisplayStatus,
    budget_lines,
    cost_of,
)
from holdfast.domain.notices import Notice, NoticeDocumentKind, one_line
from holdfast.i18n import N_, _
from holdfast.protocol.notices import NoticeConfigReply
from holdfast.services.laptop import ChangeTopic
from holdfast.services.supervising import notice_settings, notices
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.notices.status_style import status_of
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.choice_bar import ChoiceBarOption
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, row
from holdfast.ui.widgets.responsive import WrappingChoiceBar
from holdfast.ui.widgets.table import Table, TableColumn


class _Tray(NamedTuple):
    name: str
    icon: str
    stages: tuple[NoticeDisplayStatus, ...]
    empty: str
    hint: str


_PREPARE: Final = N_("Open an approved inspection, and choose “Prepare a notice” under More.")
#: The first that holds anything is shown first.
_TRAYS: Final = {
    "unknown": _Tray(
        N_("Outcome unknown"),
        "help-circle-outline",
        (NoticeDisplayStatus.UNKNOWN,),
        N_("No outcome is unknown"),
        N_("A notice that may or may not have left waits here for a person."),
    ),
    "approve": _Tray(
        N_("To approve or send"),
        "file-eye-outline",
        (NoticeDisplayStatus.TO_APPROVE, NoticeDisplayStatus.TO_SEND),
        N_("No notice awaits approval"),
        _PREPARE,
    ),
    "print": _Tray(
        N_("Print queue"),
        "printer-outline",
        (NoticeDisplayStatus.TO_PRINT, NoticeDisplayStatus.TO_POST),
        N_("Nothing to print or post"),
        N_("Notices sent by post wait here until they are handed over."),
    ),
    "failed": _Tray(
        N_("Did not arrive"),
        "alert-circle-outline",
        (NoticeDisplayStatus.FAILED, NoticeDisplayStatus.BOUNCED, NoticeDisplayStatus.ENDED),
        N_("Nothing has failed"),
        N_("Notices that were refused, bounced or ended unsent wait here for a person."),
    ),
    "all": _Tray(
        N_("All"),
        "format-list-bulleted",
        tuple(NoticeDisplayStatus),
        N_("No notices yet"),
        _PREPARE,
    ),
}


class NoticesTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        choices = [
            ChoiceBarOption(key, _(tray.name), icon=tray.icon) for key, tray in _TRAYS.items()
        ]
        self._trays = WrappingChoiceBar(_("Which notices"), choices, len(choices))
        self._trays.chosen.connect(self._show_tray)
        columns: list[TableColumn[Notice]] = [
            TableColumn(_("Site"), lambda notice: notice.site_name),
            TableColumn(_("To"), lambda notice: one_line(notice.preparation.to)),
            TableColumn(_("By"), _way),
            TableColumn(_("Stage"), status_of),
            TableColumn(_("Cost"), cost_of),
            TableColumn(_("Since"), lambda notice: formats.day(notice.timeline[-1].at)),
        ]
        empty = EmptyState("email-outline", "")
        self.table = Table(context.worker, _("Notices"), columns, empty)
        self.table.opened.connect(lambda notice: context.go.notice(notice.id))
        opener = self.table.selection_button(_("Open"), self.table.opened.emit)
        self._budget = labels.muted()
        foot = row(StretchedLayoutItem(self._budget), opener)
        column(self._trays, self.table, foot, on=self)
        AutoReloader(self, context.worker, [ChangeTopic.NOTICES], self._load)

    def _load(self) -> None:
        laptop, worker = self._context.laptop, self._context.worker
        worker.run(partial(notices.counts, laptop), then=self._show_counts, owner=self)
        worker.run_long_call(
            partial(notice_settings.read_office, laptop),
            then=self._show_budget,
            owner=self,
            failed=lambda _why: self._budget.setText(_("The budget is shown with a live link.")),
            is_read=True,
        )

    def _show_counts(self, by_stage: dict[NoticeDisplayStatus, int]) -> None:
        counts = {k: sum(by_stage.get(s, 0) for s in tray.stages) for k, tray in _TRAYS.items()}
        for key, count in counts.items():
            name = _(_TRAYS[key].name)
            counted = _("{name} ({count})").format(name=name, count=formats.number(count))
            self._trays.buttons[key].setText(counted if count else name)
        self._trays.wrap()
        if self._trays.value():
            self.table.refresh()
        else:
            first = next((key for key in _TRAYS if counts[key]), "all")
            self._trays.set_value(first)
            self._show_tray(first)

    def _show_tray(self, key: str) -> None:
        tray = _TRAYS[key]
        self.table.empty.say(_(tray.empty), _(tray.hint))
        self.table.load(partial(notices.at_stages, self._context.laptop, tray.stages))

    def _show_budget(self, office: NoticeConfigReply) -> None:
        lines = budget_lines(office.budget, office.terms.currency)
        used = any(dict(office.budget).values())
        self._budget.setText(" · ".join(" ".join(each) for each in lines) if used else "")


def _way(notice: Notice) -> str:
    prepared = notice.preparation
    is_copy = prepared.document is NoticeDocumentKind.COPY
    return _("E-mail (report)") if is_copy else _(CHANNEL_NAMES[prepared.channel])

"""The Desk's notices: those that need a person first."""

from functools import partial
from typing import Final, NamedTuple

from PySide6.QtWidgets import QWidget

from holdfast.domain.language import N_, _
from holdfast.domain.notice_words import CHANNEL_NAMES, Stage, budget_lines, cost_of
from holdfast.domain.notices import Document, Notice, one_line
from holdfast.protocol.notices import NoticeOffice
from holdfast.services.laptop import Topic
from holdfast.services.supervising import notice_office, notices
from holdfast.ui import formats
from holdfast.ui.context import Context
from holdfast.ui.frame.watch import Watch
from holdfast.ui.notices.looks import status_of
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.choice_bar import Choice
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.table import Column, Table
from holdfast.ui.widgets.wrapping import WrappingBar


class _Tray(NamedTuple):
    name: str
    icon: str
    stages: tuple[Stage, ...]
    empty: str
    hint: str


_PREPARE: Final = N_("Open an approved inspection, and choose “Prepare a notice” under More.")
#: The first that holds anything is shown first.
_TRAYS: Final = {
    "unknown": _Tray(
        N_("Outcome unknown"),
        "help-circle-outline",
        (Stage.UNKNOWN,),
        N_("No outcome is unknown"),
        N_("A notice that may or may not have left waits here for a person."),
    ),
    "approve": _Tray(
        N_("To approve or send"),
        "file-eye-outline",
        (Stage.TO_APPROVE, Stage.TO_SEND),
        N_("No notice awaits approval"),
        _PREPARE,
    ),
    "print": _Tray(
        N_("Print queue"),
        "printer-outline",
        (Stage.TO_PRINT, Stage.TO_POST),
        N_("Nothing to print or post"),
        N_("Notices sent by post wait here until they are handed over."),
    ),
    "failed": _Tray(
        N_("Did not arrive"),
        "alert-circle-outline",
        (Stage.FAILED, Stage.BOUNCED, Stage.ENDED),
        N_("Nothing has failed"),
        N_("Notices that were refused, bounced or ended unsent wait here for a person."),
    ),
    "all": _Tray(N_("All"), "format-list-bulleted", tuple(Stage), N_("No notices yet"), _PREPARE),
}


class NoticesTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        choices = [Choice(key, _(tray.name), icon=tray.icon) for key, tray in _TRAYS.items()]
        self._trays = WrappingBar(_("Which notices"), choices, len(choices))
        self._trays.chosen.connect(self._show_tray)
        columns = [
            Column[Notice](_("Site"), lambda notice: notice.site_name),
            Column[Notice](_("To"), lambda notice: one_line(notice.preparation.to)),
            Column[Notice](_("By"), _way),
            Column[Notice](_("Stage"), status_of),
            Column[Notice](_("Cost"), cost_of),
            Column[Notice](_("Since"), lambda notice: formats.day(notice.timeline[-1].at)),
        ]
        empty = EmptyState("email-outline", "")
        self.table = Table(context.worker, _("Notices"), columns, empty, key=lambda n: n.id)
        self.table.opened.connect(lambda notice: context.go.notice(notice.id))
        self._open = button(_("Open"), lambda: context.go.notice(self.table.selected()[0].id))
        self._open.setEnabled(False)
        self.table.selection_changed.connect(
            lambda: self._open.setEnabled(bool(self.table.selected()))
        )
        self._budget = labels.muted()
        foot = row()
        foot.addWidget(self._budget, 1)
        foot.addWidget(self._open)
        column(self._trays, self.table, foot, on=self)
        Watch(self, context.worker, [Topic.NOTICES], self._load)

    def _load(self) -> None:
        laptop, worker = self._context.laptop, self._context.worker
        worker.run(partial(notices.counts, laptop), then=self._show_counts, owner=self)
        worker.run_long(
            lambda _progress: notice_office.read_office(laptop),
            then=self._show_budget,
            owner=self,
            failed=lambda _why: self._budget.setText(_("The budget is shown with a live link.")),
        )

    def _show_counts(self, by_stage: dict[Stage, int]) -> None:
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

    def _show_budget(self, office: NoticeOffice) -> None:
        lines = budget_lines(office.budget, office.terms.currency)
        used = any(dict(office.budget).values())
        self._budget.setText(" · ".join(" ".join(each) for each in lines) if used else "")


def _way(notice: Notice) -> str:
    prepared = notice.preparation
    is_copy = prepared.document is Document.COPY
    return _("E-mail (report)") if is_copy else _(CHANNEL_NAMES[prepared.channel])

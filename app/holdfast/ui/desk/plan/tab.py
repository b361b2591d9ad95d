"""The Desk's Plan: the sites that are coming due and, while there is one, the proposal."""

from PySide6.QtWidgets import QTabWidget

from holdfast.domain.planning.proposal import PlanProposal
from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.services.supervising.plan_assigning import kept_proposal
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.plan.coming_due import ComingDueList
from holdfast.ui.desk.plan.dialogs import ProposalPrompts
from holdfast.ui.desk.plan.proposal_pages import LeftOutPage, PlanCalendarPage
from holdfast.ui.desk.plan.staffing_fields import StaffingFormValues
from holdfast.ui.frame.auto_reload import keep_current

_Kept = tuple[OfficeDirectory, PlanProposal]


class PlanTab(QTabWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context, self._choices = context, StaffingFormValues()
        self._proposal = PlanProposal()
        self._directory: OfficeDirectory | None = None
        self._pages: tuple[PlanCalendarPage, LeftOutPage] | None = None
        self.setObjectName("inner")
        self.tabBar().setObjectName("inner")
        self.tabBar().setAccessibleName(_("Parts of the plan"))
        self._due = ComingDueList(context)
        self.addTab(self._due, _("Coming due"))
        self.setTabBarAutoHide(True)
        self._due.plan_wanted.connect(self._plan)
        self._due.cover_wanted.connect(self._cover)
        topics = (ChangeTopic.INSPECTIONS, ChangeTopic.OFFICE)
        keep_current(self, context, topics, _read, self._show_kept)

    def _show_kept(self, read: _Kept) -> None:
        self._directory, proposal = read
        self._show(proposal)

    def _show(self, proposal: PlanProposal) -> None:
        if proposal == self._proposal or not self._directory:
            return
        self._proposal = proposal
        if not proposal.days:
            self.setCurrentWidget(self._due)
            for page in self._pages or ():
                self.removeTab(self.indexOf(page))
            return
        if not self._pages:
            self._pages = PlanCalendarPage(self._context), LeftOutPage(self._context)
            for page in self._pages:
                page.changed.connect(self._show)
        calendar, left_out = self._pages
        if self.indexOf(calendar) < 0:
            self.addTab(calendar, _("Calendar"))
            self.addTab(left_out, "")
            self.setCurrentWidget(calendar)
        count = formats.number(len(proposal.left_out))
        self.setTabText(
            self.indexOf(left_out), _("{name} ({count})").format(name=_("Left out"), count=count)
        )
        for page in self._pages:
            page.show_proposal(proposal, self._directory.name_of(proposal.absent))

    def _show_new(self, proposal: PlanProposal) -> None:
        self._show(proposal)
        assert self._pages
        page, left_out = self._pages
        self.setCurrentWidget(page if proposal.visits else left_out)
        page.calendar.choose_first()
        page.calendar.setFocus()

    def _prompts(self, directory: OfficeDirectory) -> ProposalPrompts:
        replacing = bool(self._proposal.days)
        return ProposalPrompts(
            self._context, self, directory, self._choices, replacing, self._show_new
        )

    def _plan(self) -> None:
        if self._directory:
            due, until = self._due, self._due.due_by.value()
            ask, selected = self._prompts(self._directory).ask_for_month, due.table.selected()
            due.with_listed(lambda listed: ask(until, listed, selected))

    def _cover(self) -> None:
        if self._directory:
            self._prompts(self._directory).ask_for_cover()


def _read(laptop: Laptop) -> _Kept:
    return read_directory(laptop), kept_proposal(laptop)

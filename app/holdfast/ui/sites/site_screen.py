"""One site: its facts, what is still open there, its history, and starting an inspection."""

from functools import partial
from textwrap import shorten

from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from holdfast.domain.content import SEVERITY_NAMES
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.records import InspectionPhase, Role
from holdfast.domain.visit_attribution import identity_of
from holdfast.i18n import _
from holdfast.reports.wording import (
    citation_words,
    finding_title,
    full_address,
    joined,
    severity_is_known,
)
from holdfast.services.inspecting import drafting, site_overview
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.ui import formats
from holdfast.ui.cases.site_banner import SiteCaseBanner
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.assigning import ask_to_assign
from holdfast.ui.frame.auto_reload import keep_current
from holdfast.ui.orders.standing_orders import StandingOrdersBanner
from holdfast.ui.record.status_style import SEVERITY_TONES, purpose_words
from holdfast.ui.sites.corrections import SiteCorrectionsBanner, ask_for_correction
from holdfast.ui.sites.map_view import SitesMapView
from holdfast.ui.sites.site_facts import chief_facts, show_all_facts
from holdfast.ui.sites.timeline import SiteTimeline, inspected_as
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button, icon_button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, row
from holdfast.ui.widgets.list_row import ListRow
from holdfast.ui.widgets.narrow_layouts import PaneRow
from holdfast.ui.widgets.page import Page
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.row_list import RowList


class SiteScreen(Page):
    def __init__(self, context: ScreenContext, site_id: str) -> None:
        start = button(_("Start an inspection"), self._start, icon="play-outline", kind="primary")
        self._complain = button(
            _("Complaint…"), partial(context.go.new_complaint, site_id), icon="phone-plus-outline"
        )
        self._correct = icon_button("pencil-outline", _("Correct the site…"), self._ask_to_correct)
        self._assign = button(_("Assign…"), self._ask_to_assign, icon="clipboard-account-outline")
        actions = [self._correct, self._complain, self._assign, start]
        super().__init__("", actions=actions, back=context.go.back)
        self._assign.hide()
        self._context, self._site_id, self._start_button = context, site_id, start
        self._overview: site_overview.SiteOverview | None = None
        start.setEnabled(False)
        self._correct.hide()
        self._notice = Banner(tone=StatusTone.WARNING)
        self._licence = Banner(tone=StatusTone.WARNING)
        self._card, self._facts = Card(), QGridLayout()
        self._facts.setHorizontalSpacing(24)
        self.history = SiteTimeline(context)
        no_findings = EmptyState("clipboard-text-outline", "")
        self.findings = RowList(context.worker, _("Open findings"), no_findings)
        self._lists = QWidget()
        lists = PaneRow(gap=24, on=self._lists)
        lists.addLayout(column(labels.heading(_("History")), self.history), 3)
        lists.addLayout(column(labels.heading(_("Open findings")), self.findings), 2)
        self._age = labels.muted()
        records = layouts.panel(self._lists)
        self.map = SitesMapView(context, records, site_id)
        self.map.button.hide()
        details = icon_button("information-outline", _("All details"), self._show_details)
        self._card.add(row(StretchedLayoutItem(self._facts), details, self.map.button))
        self.add(StandingOrdersBanner(context, self, site_id))
        self.add(SiteCaseBanner(context, self, site_id))
        self.add(SiteCorrectionsBanner(context, self, site_id))
        self.add(self._licence, self._card, self._notice)
        self.add(records, self.map, stretch=100)
        self._request = button(_("Records request…"), self._answer_request, kind="quiet")
        self._request.hide()
        self.add(None, row(StretchedLayoutItem(self._age), self._request))
        self.findings.opened.connect(lambda row: context.go.record(row.data))
        self.setFocusProxy(self.history)
        topics = set(ChangeTopic) - {ChangeTopic.TYPING, ChangeTopic.FILES}
        keep_current(self, context, topics, self._read, self._show, self._show_gone)

    def _read(self, laptop: Laptop) -> site_overview.SiteOverview:
        return site_overview.read_overview(laptop, self._site_id)

    def _show_gone(self, _refusal: object) -> None:
        self._notice.say(_("This site is no longer on this laptop. Go back and search for it."))
        self._start_button.setEnabled(False)

    def _show(self, overview: site_overview.SiteOverview) -> None:
        self._overview, site = overview, overview.site
        self.set_title(site.name, full_address(identity_of(site)))
        self._start_button.setEnabled(bool(overview.checklists))
        self._start_button.setVisible(bool(overview.checklists))
        may_assign = not authority_lacking(OperationKind.ASSIGN, overview.directory.me, site.team)
        self._assign.setVisible(may_assign and bool(overview.checklists))
        self._request.setVisible(Role.SUPERVISOR in overview.directory.me.roles)
        self._complain.setVisible(overview.may_read)
        self._correct.setVisible(overview.may_read and not site.retired)
        on_the_map = bool(site.point) and not (site.retired or site.merged_into)
        self.map.button.setVisible(on_the_map or self.map.isVisible())
        layouts.clear(self._facts)
        for place, (name, value) in enumerate(chief_facts(site, overview.team)):
            fact = column(labels.captioned(name, shorten(value, 120, placeholder="…")), None)
            self._facts.addLayout(fact, *divmod(place, 5))
        self._licence.say(overview.licence_warning)
        in_conflict = any(each.in_conflict for each in overview.visits)
        self.findings.empty.say(
            _("Not known until the conflict is settled")
            if in_conflict
            else _("Nothing was left open"),
            _("What the latest visit leaves open appears here."),
        )
        notice = ""
        if site.retired or site.merged_into:
            notice = _("The office no longer uses this site, so it cannot be inspected.")
        elif not overview.may_read:
            notice = _("Only inspectors and supervisors can read a site's inspections.")
        elif overview.withheld:
            notice = _(
                "This laptop's copy is too old for its history to be trusted. Sync to see it."
            )
        elif in_conflict:
            notice = _("A signed visit is in conflict. What it found is listed once it is settled.")
        elif overview.has_unsent_visit:
            notice = _(
                "A visit that you signed here is not yet delivered. Until then it is in the outbox."
            )
        self._notice.say(notice)
        self._lists.setVisible(overview.may_read and not overview.withheld)
        age = formats.age(overview.pulled_at)
        self._age.setText(_("As the office had it {age}.").format(age=age) if age else "")
        self.history.show_site(overview)
        past = {each.inspection for each in overview.visits if not each.checklist}
        found = overview.open_findings
        self.findings.set_rows([_finding_row(each, each.inspection in past) for each in found])

    def _ask_to_assign(self) -> None:
        assert self._overview
        site = self._overview.site
        ask_to_assign(self._context, self, self._overview.directory, {site.id: site.name})

    def _show_details(self) -> None:
        if self._overview:
            show_all_facts(self, self._overview.site)

    def _answer_request(self) -> None:
        from holdfast.ui.records_requests.request_dialog import RecordsRequestDialog

        RecordsRequestDialog(self._context, self._site_id, self).open()

    def _ask_to_correct(self) -> None:
        assert self._overview
        ask_for_correction(self._context, self, self._overview.site, self._overview.may_correct)

    def _start(self) -> None:
        def submit() -> None:
            chosen = (self._site_id, checklist.currentData(), purpose.currentData())
            job = partial(drafting.start_inspection, self._context.laptop, *chosen)
            self._context.worker.run_form(dialog, job, self._context.go.inspection)

        overview = self._overview
        assert overview
        assigned = any(each.mine and each.phase is InspectionPhase.OPEN for each in overview.visits)
        text = _("You have an open inspection here. Choose its checklist to continue it.")
        text = text if assigned else ""
        dialog = FormDialog(self, _("Start an inspection"), _("Start"), text=text, on_submit=submit)
        checklist = dialog.add_field(_("Checklist"), QComboBox())
        for each in overview.checklists:
            checklist.addItem(each.title, each.form_id)
        checklist.setCurrentIndex(max(0, checklist.findData(overview.usual_form)))
        purpose = dialog.add_field(_("Purpose"), QComboBox())
        for key in overview.purposes:
            purpose.addItem(purpose_words(key), key)
        dialog.open()


def _finding_row(each: site_overview.OpenFinding, imported: bool) -> ListRow:
    finding = each.state.finding
    pills = []
    if severity_is_known(finding, imported=imported):
        pills.append(
            PillStatus(_(SEVERITY_NAMES[finding.severity]), SEVERITY_TONES[finding.severity])
        )
    if each.state.unapproved:
        pills.append(PillStatus(_("Correction awaits approval"), StatusTone.INFO))
    elif each.times > 1:
        pills.append(
            PillStatus(_("Found {n} times").format(n=each.times), StatusTone.WARNING, "repeat")
        )
    elif finding.repeat:
        pills.append(PillStatus(_("Repeat"), StatusTone.WARNING, "repeat"))
    day = formats.day(finding.correct_by)
    due = day and _("Correct by {day}").format(day=day)
    return ListRow(
        f"{each.inspection} {finding.id}",
        shorten(finding_title(finding), 300, placeholder="…"),
        joined(inspected_as(each.former_name), due, citation_words(finding.citation)),
        shorten(finding.text, 300, placeholder="…") if finding.title else "",
        pills=tuple(pills),
        wrap_title=True,
        data=each.inspection,
    )

"""The Desk and the record, as a supervisor works them."""

import threading
from datetime import date, timedelta

import pytest
from PySide6.QtWidgets import QTabBar

from holdfast.domain.content import Finding, Verdict
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import InspectionPhase, Role
from holdfast.domain.served_orders import OrderTerms
from holdfast.domain.sites import SiteDetails
from holdfast.services import sites
from holdfast.services.directory import read_directory
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.inspecting.serving_orders import serve_order
from holdfast.services.office import office_settings, people, site_admin
from holdfast.services.supervising import charts, inspection_decisions, queues
from holdfast.ui.desk.bar_chart import BarChart
from holdfast.ui.desk.list_registry import LISTS
from holdfast.ui.photos.strip import PhotoTile
from holdfast.ui.review.value_views import DiffTextView
from holdfast.ui.widgets.table import Table
from tests.support.forms import choose, publish, submit
from tests.unit.photos.test_photos import picture, saved

RAIL = """
question         | citation | severity | days to correct
The rail is firm | Code 4.2 | major    | 7
"""


def open_tab(window, name, among=None):
    bar = window.find(QTabBar, among)
    window.open_tab(bar, next(n for n in range(bar.count()) if bar.tabText(n).startswith(name)))


def at_the_desk(window, tab):
    window.go("Desk")
    (group,) = (each.group for each in LISTS if each.name == tab)
    open_tab(window, group, "Parts of the desk")
    if group != tab:
        open_tab(window, tab, group)


def lists(window, *sites):
    def shown():
        rows = window.find(Table).rows()
        return [getattr(row, "name", None) or row.site.name for row in rows] == list(sites)

    window.wait(shown, f"exactly {sites}")


def open_from(window, tab, site, button="Open"):
    at_the_desk(window, tab)
    window.select("Inspections", site)
    window.click(button)


def from_the_menu(window, action):
    window.click("More")
    window.pick(action)


def test_from_assigning_to_closing_through_the_windows(town, open_window):
    ines, sam = town.inspector, town.supervisor
    publish(town, RAIL, settings="form_title\nStairs")
    town.add_site("North Depot")
    sam.sync()
    office, field = open_window(sam, sending=False), open_window(ines, sending=False)

    def exchange():
        for person in (sam, ines, sam):
            person.sync()

    office.go("Desk")
    office.click("Assign…")
    office.press("North Depot")
    office.choose("Inspector", "Ines")
    office.choose("Checklist", "Stairs")
    office.click("Assign")
    office.sees("1 inspection assigned.")
    exchange()

    ines.link.cut()
    field.press("North Depot", "Start")
    choose(field, "The rail is firm", "Not compliant")
    submit(field, "Conditional")
    ines.sync_once()
    field.go("Waiting for connection")
    inspection = field.row("North Depot").key

    open_from(office, "Assigned", "North Depot")
    office.click("Edit")
    office.click("Finish")
    office.click("Violation")
    office.click("Save revision")
    office.sees("Your revision is saved")
    ines.link.restore()
    exchange()

    open_from(office, "Conflicts", "North Depot", "Settle")
    office.click("Verdict: Ines")
    office.click("Sign and send")
    office.click("Sign")
    office.sees("Settled")
    lists(office)

    open_from(office, "Submitted", "North Depot")
    office.sees("Findings: 1 open of 1", "Code 4.2")
    office.click("Return…")
    office.type("Reason", "This is a violation")
    office.click("Return it")
    office.sees("Sam returned it: “This is a violation”")
    exchange()

    field.go("Today")
    field.press("This is a violation")
    submit(field, "Violation")
    exchange()
    office.click("Show the newer version")
    office.sees("Conditional", "Violation")
    office.click("Approve")
    office.click("Re-inspect…")
    office.click("Assign")
    office.sees("1 inspection assigned.")
    exchange()

    field.go("Today")
    field.press("North Depot", "Start")
    field.click("Corrected")
    submit(field, "Pass")
    exchange()
    open_from(office, "Submitted", "North Depot")
    office.sees("Re-inspection", "Findings: 0 open of 1")
    again = office.screen.sheet.basis.inspection
    office.click("Approve and next")
    office.sees("approved and completed", "Nothing awaits approval")

    open_from(office, "Follow-up", "North Depot", "Complete…")
    office.click("Complete it")
    office.sees("Nothing to follow up")

    first, second = town.record(inspection), town.record(again)
    assert [step.kind for step in first.steps] == [
        *(
            OperationKind.ASSIGN,
            OperationKind.SAVE,
            OperationKind.SETTLE,
            OperationKind.RETURN,
            OperationKind.SUBMIT,
            OperationKind.APPROVE,
            OperationKind.CLOSE,
        )
    ]
    assert (first.content.verdict, first.open_conflicts) == (Verdict.VIOLATION, ())
    assert (second.follows, second.phase) == (inspection, InspectionPhase.CLOSED)
    assert second.content.findings[0].carried_from == first.content.findings[0].id


@pytest.fixture
def waiting(town):
    """Four submissions by site. The last to arrive has an imminent hazard."""
    ines, sam = town.inspector, town.supervisor
    ids = {name: town.assign(name) for name in ("Bakery", "Café", "Depot", "Gasworks")}
    leak = Finding(id=ines.clock.new_id(), title="Gas leak", severity="imminent")
    for name, inspection in ids.items():
        found = {"verdict": "violation", "findings": (leak,)} if name == "Gasworks" else {}
        ines.submit(inspection, notes="All is tidy", **found)
    ines.sync()
    sam.sync()
    return ids


def test_bulk_approval_leaves_what_changed_unseen(town, waiting, open_window):
    window = open_window(town.supervisor, sending=False)
    at_the_desk(window, "Submitted")
    lists(window, "Gasworks", "Bakery", "Café", "Depot")
    window.choose("Verdict", "Pass")
    lists(window, "Bakery", "Café", "Depot")
    window.type("Search by site, address or reference", "cafe")
    lists(window, "Café")
    window.type("Search by site, address or reference", "")
    lists(window, "Bakery", "Café", "Depot")
    window.choose("Verdict", "All verdicts")
    lists(window, "Gasworks", "Bakery", "Café", "Depot")

    window.click("Select all")
    window.sees("4 selected")
    window.click("Approve…")
    window.sees("Approve 4 inspections?", "An imminent hazard is open at: Gasworks")
    town.inspector.submit(waiting["Depot"], notes="Rats, on second thoughts")
    town.inspector.sync()
    window.click("Approve")

    window.sees("1 was left as it is", "3 inspections approved.", "Depot: ")
    window.click("Close")
    lists(window, "Depot")
    assert window.find(Table).selected() == []
    phases = [town.record(each).phase for each in waiting.values()]
    assert phases == [
        InspectionPhase.CLOSED,
        InspectionPhase.CLOSED,
        InspectionPhase.SUBMITTED,
        InspectionPhase.APPROVED,
    ]
    at_the_desk(window, "Figures")
    verdicts = window.find(BarChart, "Verdicts over time").accessibleDescription()
    assert "Pass 3, Conditional 0, Violation 1" in verdicts
    window.sees("The commonest finding was “Gas leak” (1 of 1).")
    at_the_desk(window, "Workload")
    assert window.wait(window.find(Table).rows) == [("Ines", 0, 0, 1), ("Ada", 0, 0, 0)]


def test_the_workload_is_counted_for_one_team_or_for_all(town):
    ada, today = town.admin.laptop, town.time.now.astimezone().date()
    (first,), harbour = ada.account().me.teams, people.save_team(ada, "Harbour")
    ines, omar = town.inspector, town.hire("Omar", Role.INSPECTOR, teams=["Harbour"])
    both = [read_directory(ada).teams[first].name, "Harbour"]
    sam = town.hire("Sam", Role.SUPERVISOR, teams=both)
    depot = town.add_site("Depot")
    quay = sites.add_site(sam.laptop, SiteDetails(name="Quay", address="1 Quay"), harbour)
    sam.sync()
    inspection_decisions.assign(sam.laptop, quay, "general", omar.name, today - timedelta(days=3))
    dues = (today - timedelta(days=3), today + timedelta(days=3), None, today - timedelta(days=3))
    *_open, done = [
        inspection_decisions.assign(sam.laptop, depot, "general", ines.name, due) for due in dues
    ]
    ines.sync()
    ines.submit(done)
    ines.sync()
    sam.sync()

    def workload(team):
        return charts.chart_figures(sam.laptop, team=team).workload

    assert workload("") == [("Ines", 1, 2, 1), ("Omar", 1, 0, 0), ("Ada", 0, 0, 0)]
    assert workload(first) == [("Ines", 1, 2, 1), ("Ada", 0, 0, 0)]
    assert workload(harbour) == [("Omar", 1, 0, 0)]


@pytest.fixture
def approving_all(town, waiting, open_window, monkeypatch):
    monkeypatch.setattr(inspection_decisions, "_AT_A_TIME", 1)
    window = open_window(town.supervisor, sending=False)
    at_the_desk(window, "Submitted")
    lists(window, "Gasworks", "Bakery", "Café", "Depot")
    window.click("Select all")
    window.click("Approve…")
    return window


def test_a_bulk_decision_counts_and_says_how_far_it_got_when_cancelled(
    town, waiting, approving_all
):
    window, cancelled = approving_all, threading.Event()
    second = town.supervisor.link.before_forwarding(
        lambda _request: cancelled.wait(30), path="/api/v1/push", skip=1, count=1
    )
    window.click("Approve")
    window.wait(lambda: second.hits, "the second push")
    window.sees("1 of 4")
    window.click("Cancel")
    cancelled.set()

    window.sees("2 inspections approved.", "Stopped before these: Café · Depot")
    window.click("Close")
    lists(window, "Café", "Depot")
    phases = [town.record(each).phase for each in waiting.values()]
    assert phases == [
        InspectionPhase.CLOSED,
        InspectionPhase.SUBMITTED,
        InspectionPhase.SUBMITTED,
        InspectionPhase.APPROVED,
    ]


def test_a_bulk_decision_says_what_was_done_before_the_link_failed(town, approving_all):
    town.supervisor.link.lose_next_reply(path="/api/v1/push", skip=2)
    approving_all.click("Approve")

    approving_all.sees("2 are not confirmed", "2 inspections approved.")
    approving_all.sees("Café: The link failed before the office answered", "before these: Depot")


def test_approve_and_next_keeps_to_the_desks_filters(town, waiting, open_window):
    window = open_window(town.supervisor, sending=False)
    at_the_desk(window, "Submitted")
    window.choose("Verdict", "Pass")
    lists(window, "Bakery", "Café", "Depot")
    window.select("Inspections", "Depot")
    window.click("Open")

    for site in ("Depot", "Bakery", "Café"):
        window.sees(f"1 {site} Road", "All is tidy")
        window.keys("F8")

    window.sees("Nothing here matches")
    assert town.record(waiting["Gasworks"]).phase is InspectionPhase.SUBMITTED


def test_one_key_approves_and_opens_the_next_but_only_what_was_read(town, waiting, open_window):
    ines, sam = town.inspector, town.supervisor
    window = open_window(sam, sending=False)
    open_from(window, "Submitted", "Gasworks")
    window.sees("Gas leak")
    window.keys("F8")
    window.sees("1 Bakery Road", "All is tidy")

    ines.submit(waiting["Bakery"], notes="All is filthy")
    ines.sync()
    sam.sync()
    window.sees("Ines submitted it while you were reading.", "All is tidy")
    window.keys("F8")
    window.settle()
    assert town.record(waiting["Bakery"]).phase is InspectionPhase.SUBMITTED
    window.click("Show the newer version")
    window.settle()
    assert [text.marked for text in window.all(DiffTextView)] == [["tidy"], ["filthy"]]
    window.keys("F8")
    window.sees("1 Café Road", "All is tidy")

    sam.link.cut()
    window.click("Return…")
    window.type("Reason", "Which room?")
    refusal = window.front().error
    window.click("Return it")
    window.wait(refusal.text, "a refusal")
    window.click("Go back")
    sam.link.restore()
    window.click("Return…")
    window.sees("Which room?")
    window.click("Return it")
    window.sees("Sam returned it")
    window.click("Back")
    lists(window, "Depot")
    assert town.record(waiting["Café"]).head.reason == "Which room?"


def test_a_record_shows_photos_evidence_receipts_and_any_two_revisions(town, open_window):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot", notes="One cat")
    photo = photos_and_comments.store_photo(ines.laptop, saved(picture()), "The meter")
    ines.save(inspection, notes="Two cats")
    ines.submit(inspection, notes="Three <b>cats</b>", photos=(photo,))
    photos_and_comments.add_evidence(ines.laptop, inspection, "Meant for another site")
    ines.sync()
    sam.sync()
    window = open_window(sam, sending=False)
    window.navigator.record(inspection)

    window.sees("Three <b>cats</b>", "Meant for another site", "Signed by")
    window.wait(lambda: not window.find(PhotoTile).image.isNull(), "the photo")
    window.click("Withdraw")
    window.click("Withdraw it")
    window.wait(lambda: "Meant for another site" not in window.text())
    sam.sync()
    open_tab(window, "History")
    head = town.record(inspection).head
    window.sees("Ines submitted it (revision 3)", f"Receipt no. {head.position},")
    window.click("What changed when Ines revised it (revision 2)")
    window.sees("One cat", "Two cats")
    window.click("Approve")
    window.sees("approved and completed")

    from_the_menu(window, "Amend…")
    window.click("Finish")
    window.click("Conditional")
    window.type("Reason for the amendment", "Cats are not allowed")
    window.type("Your signature", "Sam")
    window.click("Amend")
    window.sees("Amended.")
    window.click("Back")
    window.sees("Sam amended it: “Cats are not allowed”", "Approve and next")
    assert town.record(inspection).evidence[0].withdrawn

    window = open_window(ines, sending=False)
    ines.sync()
    window.navigator.record(inspection)
    window.sees("Sam amended it")
    assert "Approve" not in window.text()
    from_the_menu(window, "Acknowledge this revision")
    window.sees("you have read this revision")
    ines.sync()
    assert len(town.record(inspection).acknowledgements) == 1


def test_a_visited_site_comes_due_after_the_interval_of_its_own_risk(town):
    ada = town.admin
    office_settings.change_settings(ada.laptop, {}, intervals={"High": 10, "Low": 20})
    for name, risk in (("Archive", "low"), ("Bakery", "High"), ("Café", "High"), ("Depot", "Odd")):
        ada.submit(
            inspection_decisions.assign(
                ada.laptop, town.add_site(name, risk=risk), "general", "Ada"
            )
        )
    ada.sync()
    town.add_site("New dairy", risk="Low")

    def due(within, wanted=queues.EVERYTHING, **page):
        rows = queues.coming_due(ada.laptop, within, wanted, **page)
        return [(row.site.name, row.due and (row.due - row.last_visit).days) for row in rows]

    everything = [("Bakery", 10), ("Café", 10), ("Archive", 20), ("New dairy", None)]
    assert due(9) == everything[3:]
    assert due(10) == due(19) == everything[:2] + everything[3:]
    assert due(20) == everything
    assert due(20, offset=1, limit=2) == everything[1:3]
    assert due(20, queues.QueueFilter("arch"), limit=1) == [("Archive", 20)]
    assert office_settings.risk_categories(ada.laptop) == {"High": 2, "low": 2, "Odd": 1}


def test_what_is_coming_due_follows_assignments_merges_and_records_that_leave(town):
    ada = town.admin
    office_settings.change_settings(ada.laptop, {}, intervals={"High": 10})
    bakery, twin = (town.add_site(name, risk="High") for name in ("Bakery", "Twin"))
    ada.submit(visit := inspection_decisions.assign(ada.laptop, twin, "general", "Ada"))

    def visited():
        ada.sync()
        return {row.site.name: bool(row.last_visit) for row in queues.coming_due(ada.laptop)}

    assert visited() == {"Twin": True, "Bakery": False}
    again = inspection_decisions.assign(ada.laptop, twin, "general", "Ada")
    assert visited() == {"Bakery": False}
    inspection_decisions.cancel(ada.laptop, again, "Not yet")
    assert visited() == {"Twin": True, "Bakery": False}
    with ada.laptop.read() as work:
        keep, drop = work.sites.get(bakery), work.sites.get(twin)
    site_admin.merge_sites(ada.laptop, keep, drop)
    assert visited() == {"Bakery": True}
    with ada.laptop.write() as work:
        work.cache.drop([visit])
    assert visited() == {"Bakery": False}


def test_sites_coming_due_are_assigned_reassigned_and_cancelled(town, open_window):
    ines, sam = town.inspector, town.supervisor
    office_settings.change_settings(town.admin.laptop, {}, intervals={"High": 90})
    for name, risk in (("Bakery", "High"), ("Café", "High"), ("Depot", ""), ("Dairy", "")):
        town.add_site(name, risk=risk)
    sam.sync()
    window = open_window(sam, sending=False)
    at_the_desk(window, "Plan")
    lists(window, "Bakery", "Café")
    window.click("Select all")
    window.click("Assign these…")
    window.choose("Checklist", "General inspection")
    window.click("Assign")
    window.sees("Choose the inspector.")
    window.choose("Inspector", "Ada")
    window.click("Assign")
    window.sees("2 inspections assigned.", "Nothing is coming due")

    window.click("Assign…")
    for name in ("Depot", "Dairy"):
        window.type("Search by name, address or reference", name)
        window.wait(lambda name=name: [row.title for row in window.rows()] == [name])
        window.press(name)
    window.sees("2 sites ticked")
    window.choose("Checklist", "General inspection")
    window.choose("Inspector", "Ada")
    window.click("Assign")
    at_the_desk(window, "Assigned")
    lists(window, "Bakery", "Café", "Depot", "Dairy")
    ids = [row.inspection for row in window.find(Table).rows()]
    window.click("Select all")
    window.click("Reassign…")
    window.choose("Inspector", "Ines")
    window.click("Reassign")
    window.sees("4 inspections reassigned.")
    assert {town.record(each).assignee for each in ids} == {ines.laptop.account().me.id}

    inspection_decisions.set_due(sam.laptop, ids[1], date.today() - timedelta(days=2))
    open_from(window, "Overdue", "Café")
    from_the_menu(window, "Change the due date…")
    window.click("Due on")
    window.click("Change")
    window.sees("The due date is changed.")
    from_the_menu(window, "Cancel the inspection…")
    window.click("Cancel it")
    window.sees("Give a reason.")
    window.type("Reason", "Shut for the winter")
    window.click("Cancel it")
    window.sees("Sam cancelled it")
    assert (town.record(ids[1]).phase, town.record(ids[1]).due) == (InspectionPhase.CANCELLED, None)
    at_the_desk(window, "Plan")
    lists(window, "Café")


def test_the_desk_opens_on_what_needs_the_supervisor_most(town, waiting, open_window):
    sam, late = town.supervisor, town.time.now.astimezone().date() - timedelta(days=3)
    laundry = town.add_site("Laundry")
    sam.sync()
    visit = inspection_decisions.assign(sam.laptop, laundry, "general", "Ines", late)
    town.inspector.sync()
    serve_order(town.inspector.laptop, visit, OrderTerms(kind="closure", reason="Sewage"))
    town.inspector.sync()
    sam.sync()
    window = open_window(sam, sending=False)
    window.go("Desk")

    window.sees("Order served")
    assert [(row.title, row.actions[0].text) for row in window.rows()] == [
        *(("Laundry", "Open"), ("Gasworks", "Read"), ("Bakery", "Read"), ("Café", "Read")),
        *(("Submitted: 1 more", "See all"), ("Laundry", "Reassign…")),
    ]
    assert window.find(QTabBar).tabText(0) == "Needs you (6)"
    window.wait(lambda: window.window.workspace.sidebar.entries["desk"].count == 6, "its count")
    window.press("overdue", "Reassign…")
    window.choose("Inspector", "Sam")
    window.click("Reassign")
    window.sees("1 inspection reassigned.")
    window.press("Gasworks", "Read")
    window.sees("Gas leak")
    window.click("Back")
    window.press("1 more", "See all")
    lists(window, "Gasworks", "Bakery", "Café", "Depot")

"""A limited visit certifies only what was checked, wherever its record goes."""

import csv
from datetime import timedelta

from holdfast.domain.content import VisitScope
from holdfast.domain.drafts import signed
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import InspectionPhase, Role
from holdfast.protocol.operations import RevisionPayload
from holdfast.services.delivery import actions
from holdfast.services.devices.hand_over import hand_over
from holdfast.services.enqueue import NewOperation, enqueue
from holdfast.services.inspecting import drafting
from holdfast.services.inspecting.briefing import read_open_findings
from holdfast.services.inspecting.form_session import combined
from tests.support.commands import Terminal
from tests.support.forms import publish

KITCHEN = """
type       | name  | label       | required | default   | points | calculation
compliance | sink  | Sink works  | yes      | compliant | 5      |
compliance | pests | No pests    | yes      | compliant | 5      |
integer    | temp  | Temperature | yes      | 40        |        |
calculate  | mark  | Mark        |          |           |        | if(${temp} > 41, 50, 100)
"""


def terminal(person):
    return Terminal(person.home.path, person.name)


def test_a_complaint_visit_is_merged_handed_over_restored_and_exported(town):
    ines, joe, ada = town.inspector, town.hire("Joe", Role.INSPECTOR), terminal(town.admin)
    checklist, site = publish(town, KITCHEN), town.add_site("Cafe", site_notes="Back door")
    town.back_up()
    asked = ("--site", site, "--checklist", checklist, "--to", "Ines", "--purpose", "complaint")
    visit = ada("inspections", "assign", *asked, "--instructions", "Mice")["id"]
    ines.sync()
    joe.sync()
    run, edit = terminal(ines), ("inspections", "edit", visit)

    assert "limited" in run.refused(*edit, "--rest-compliant")["message"]
    assert "future" in run.refused(*edit, "--time-in", "2999-01-01T09:00")["message"]
    assert "before" in run.refused(*edit, "--time-out", "2001-01-01T09:00")["message"]
    run.refused(*edit, "--time-in", "teatime", status=2)
    day = (town.time.now - timedelta(days=1)).date().isoformat()
    times = ("--time-in", f"{day}T09:05", "--time-out", "9:40")
    assert not run(*edit, "--answer", "pests=compliant", "--verdict", "pass", *times)["missing"]
    run("inspections", "sign", visit, "Bo", "--representative", "signed", "--title", "Cook")

    sheet = drafting.open_sheet(ines.laptop, visit)
    blank = sheet.basis.content
    merged = combined(sheet.checklist, blank, blank.replace(notes="From the desk"), sheet.content)
    assert (merged.scope, merged.time_out_corrected) == (VisitScope.LIMITED, True)

    town.put_back()
    run("inspections", "submit", visit, "--sign", "Ines")
    ines.sync()
    actions.send_anew(ines.laptop, visit)
    ines.sync()
    town.admin.sync()
    shown = ada("inspections", "show", visit)
    assert (shown["phase"], shown["scope"], shown["score"]) == ("submitted", "limited", None)
    assert shown["answers"] == {"pests": "compliant"}
    assert (shown["instructions"], shown["site_notes"]) == ("Mice", "Back door")
    assert (shown["time_in"][:16], shown["time_out"][:16]) == (f"{day}T09:05", f"{day}T09:40")
    assert [each["title"] for each in shown["signatures"]] == ["Cook", ""]

    second = ada("inspections", "assign", *asked, "--instructions", "Rats")["id"]
    ines.sync()
    ada("inspections", "reassign", second, "--to", "Joe")
    joe.sync()
    run("inspections", "no-entry", second, "--reason", "refused")
    taken = hand_over(ines.laptop, second, joe.laptop)
    theirs = terminal(joe)("inspections", "show", taken)
    assert (theirs["no_entry"], theirs["instructions"]) == ("refused", "Rats")

    terminal(joe)("inspections", "submit", taken, "--sign", "Joe")
    joe.sync()
    town.admin.sync()
    ada("export", town.folder / "visits.csv")
    with (town.folder / "visits.csv").open(encoding="utf-8-sig") as file:
        rows = {
            r["Instructions"]: (r["Scope"], r["Score"], r["No entry"]) for r in csv.DictReader(file)
        }
    assert rows == {"Mice": ("limited", "", ""), "Rats": ("limited", "", "refused")}


def test_no_entry_by_command_plans_the_next_attempt_and_reports_a_site_that_is_gone(town):
    first, ines, ada = town.assign("Dock Kiosk"), terminal(town.inspector), terminal(town.admin)
    locked = ("inspections", "no-entry", first, "--reason", "locked", "--again")
    assert "has passed" in ines.refused(*locked, "2020-01-01")["message"]
    day = (town.time.now + timedelta(days=7)).date()
    again = ines(*locked, day)["next_attempt"]
    ines("inspections", "no-entry", again, "--reason", "out-of-business")
    town.inspector.sync()
    town.admin.sync()

    assert (town.record(again).follows, town.record(again).due) == (first, day)
    assert "Dock Kiosk" in ada.text("desk", "out-of-business")


def test_a_routine_visit_shows_imported_findings_and_cannot_be_limited(town):
    ines, register = town.inspector, town.folder / "register.csv"
    register.write_text(
        "Name,Address,Date,Result,Violation\nCafe,1 High St,2020-03-14,Fail,Mice in the store\n"
    )
    terminal(town.admin)("history", "import", register)
    checklist = publish(town, KITCHEN)
    ines.sync()
    run = terminal(ines)
    visit = drafting.start_inspection(ines.laptop, run("sites", "list")[0]["id"], checklist)
    (earlier,) = read_open_findings(ines.laptop, visit)
    assert (
        earlier.imported and "Mice in the store" in earlier.finding.headline + earlier.finding.text
    )

    assert "Only a" in run.refused("inspections", "edit", visit, "--scope", "limited")["message"]
    ines.sync()
    sheet = drafting.open_sheet(ines.laptop, visit)
    short = sheet.content.replace(scope=VisitScope.LIMITED, answers={}, verdict="pass")
    short = signed(short.from_input(**dict(short)), ines.signer, town.time.now)
    with ines.laptop.write() as work:
        act = NewOperation(OperationKind.SUBMIT, RevisionPayload(content=short), sheet.basis)
        operation = enqueue(ines.laptop, work, act).id
    ines.sync()
    assert town.record(visit).phase is InspectionPhase.OPEN
    assert "Only a re-inspection" in ines.entry(operation).answer

from datetime import date, timedelta

import pytest

from holdfast.domain.content import Finding
from holdfast.domain.records import InspectionPhase
from holdfast.services.inspecting import drafting
from holdfast.services.office import office_settings
from tests.support.commands import Terminal


@pytest.fixture
def sam(town):
    return Terminal(town.supervisor.home.path, "Sam")


def names(rows):
    return [row["name"] for row in rows]


def test_queues_bulk_decisions_and_figures(town, sam):
    ines, today = town.inspector, date.today()
    late = today - timedelta(days=3)
    for name in ("Bakery", "Café", "Depot"):
        town.add_site(name, reference=name[0])
    sam("sync")
    given = sam.run("desk", "assign", *"BCDX", "--checklist=general", "--to=Ines", "--due", late)
    assert (given.status, given.json["done"]) == (1, ["B", "C", "D"])
    assert [each["id"] for each in given.json["refused"]] == ["X"]
    bakery, cafe, depot = (row["id"] for row in sam("desk", "list", "overdue"))

    ines.sync()
    gas = Finding(id=ines.clock.new_id(), title="Gas leak", severity="imminent", correct_by=late)
    ines.submit(bakery, notes="Clean")
    ines.submit(bakery, notes="Very clean")
    ines.submit(cafe, verdict="violation", findings=(gas,))
    ines.sync()
    sam("sync")
    assert names(sam("desk", "list", "submitted")) == ["Café", "Bakery"]
    assert names(sam("desk", "list", "submitted", "--verdict", "pass")) == ["Bakery"]
    assert names(sam("desk", "list", "submitted", "--search", "cafe")) == ["Café"]
    assert sam("desk", "list", "submitted", "--inspector", "Sam") == []
    assert "Imminent hazard" in sam.text("desk", "list", "findings")
    changed = {f["field"]: f for f in sam("inspections", "diff", bakery)["fields"]}
    assert (changed["notes"]["old"], changed["notes"]["new"]) == ("Clean", "Very clean")
    assert sam.refused("inspections", "diff", bakery, "--from", 7)["code"] == "not-found"

    approved = sam.run("desk", "approve", bakery, cafe, depot).json
    assert (approved["done"], approved["refused"][0]["code"]) == ([bakery, cafe], "phase-changed")
    assert [town.record(each).phase for each in (bakery, cafe)] == [
        InspectionPhase.CLOSED,
        InspectionPhase.APPROVED,
    ]
    sam("desk", "re-inspect", cafe)
    assert sam.run("desk", "re-inspect", cafe).json["refused"][0]["code"] == "already-assigned"
    (again,) = sam("desk", "list", "assigned", "--search", "Café")
    assert (again["purpose"], again["due"]) == ("re-inspection", late.isoformat())
    sam("desk", "reassign", depot, "--to", "Ada")

    figures = sam("desk", "charts")
    assert sum(month["violation"] for month in figures["verdicts"].values()) == 1
    assert figures["findings"] == [{"title": "Gas leak", "count": 1}]
    assert {each["person"]: each["overdue"] for each in figures["workload"]} == {
        "Ada": 1,
        "Ines": 1,
    }
    assert "Gas leak" in sam.text("desk", "charts")
    sam("desk", "close", cafe, "--reason", "The gas company cut the supply.")
    assert sam("desk", "summary")["approved"] == 0
    assert Terminal(ines.home.path, "Ines").refused("desk", "summary")["code"] == "role-needed"


def test_only_a_routine_visit_that_was_carried_out_resets_the_interval(town, sam):
    ada = town.admin
    office_settings.change_settings(ada.laptop, {}, intervals={"High": 90})
    for name, purpose, content in (
        ("Visited", "routine", {}),
        ("Complained of", "complaint", {}),
        ("Locked", "routine", {"verdict": "not-inspected", "reason": "No entry"}),
    ):
        site = town.add_site(name, risk="High")
        ada.submit(drafting.start_inspection(ada.laptop, site, "general", purpose), **content)
    ada.sync()
    sam("sync")

    assert names(sam("desk", "due")) == ["Complained of", "Locked"]
    visited = sam("desk", "due", "--within", 100)[0]
    gap = date.fromisoformat(visited["due"]) - date.fromisoformat(visited["last_visit"])
    assert (visited["name"], gap.days) == ("Visited", 90)


def test_neither_command_approves_while_a_conflict_is_open(town, sam):
    ines, inspection = town.inspector, town.assign("Bakery")
    ines.submit(inspection, notes="Clean")
    ines.sync()
    ines.submit(inspection, notes="Mice, on second thoughts")
    town.admin.sync()
    town.admin.save(inspection, notes="Very clean")
    town.admin.sync()
    ines.sync()
    sam("sync")

    assert sam.refused("inspections", "approve", inspection)["code"] == "open-conflict"
    assert sam.run("desk", "approve", inspection).json["refused"][0]["code"] == "open-conflict"
    assert town.record(inspection).phase is InspectionPhase.SUBMITTED

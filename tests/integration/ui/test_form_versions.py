"""A checklist changes, or is retired, under a draft."""

import pytest

from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.services import today
from holdfast.services.inspecting import drafting
from holdfast.services.office import checklist_publishing
from tests.support.commands import Terminal
from tests.support.forms import choose, open_form, publish, submit, write

SURVEY = """
type            | name | label
select_one fuel | fuel | Fuel
compliance      | flue | The flue is sound
"""
FIRST = "list_name | name | label\nfuel | gas | Gas\nfuel | coal | Coal"
SECOND = "list_name | name | label\nfuel | gas | Gas\nfuel | oil | Oil"


@pytest.fixture
def inspection(town):
    return town.assign("North Depot", checklist=publish(town, SURVEY, choices=FIRST))


@pytest.fixture
def window(town, inspection, open_window):
    window = open_form(open_window, town.inspector, inspection)
    choose(window, "Fuel", "Coal")
    choose(window, "The flue is sound", "Not compliant")
    write(window, "Cracked")
    window.screen.flush()
    return window


def drop_coal(town):
    publish(town, SURVEY, choices=SECOND)
    town.inspector.sync()


def tasks(town):
    return [task.inspection for task in today.read_day(town.inspector.laptop).tasks]


@pytest.mark.parametrize("retired", [False, True])
def test_a_draft_opens_and_is_accepted_on_its_own_version(town, inspection, window, retired):
    window.go("Today")
    drop_coal(town)
    if retired:
        checklist_publishing.retire_checklist(town.admin.laptop, "site")
        town.inspector.sync()

    window.navigator.inspection(inspection)
    submit(window, "Conditional")
    town.inspector.sync()

    record = town.record(inspection)
    assert (record.phase, record.content.answers["fuel"]) == (InspectionPhase.SUBMITTED, "coal")


def test_moving_is_offered_lists_what_will_not_carry_and_leaves_one_task(town, inspection, window):
    drop_coal(town)
    town.inspector.link.cut()

    window.click("Move to it…")
    window.sees("Fuel: Coal", "drops a chosen option")
    assert "flue" not in window.text()
    window.click("Move")

    window.sees("Oil", "Cracked")
    (moved,) = tasks(town)
    assert moved != inspection
    choose(window, "Fuel", "Oil")
    submit(window, "Conditional")
    window.click("Done")
    assert tasks(town) == []
    town.inspector.link.restore()
    town.inspector.sync()
    content = town.record(moved).content
    assert content.answers == {"fuel": "oil", "flue": "not-compliant"}
    assert [each.text for each in content.findings] == ["Cracked"]
    assert town.record(inspection).phase is InspectionPhase.CANCELLED
    assert (tasks(town), town.inspector.views()) == ([], {OutboxView.DELIVERED: 1})


def test_what_the_office_wrote_meanwhile_is_not_cancelled_by_a_move(town, inspection):
    ines = town.inspector
    shell = Terminal(ines.home.path, ines.name)
    shell("inspections", "edit", inspection, "--answer", "fuel=coal")
    drop_coal(town)
    town.admin.save(inspection, notes="Ask for the key")
    town.admin.sync()

    listed = shell("inspections", "move", inspection)
    assert ([each["answer"] for each in listed["left_behind"]], tasks(town)) == (
        ["Coal"],
        [inspection],
    )
    moved = shell("inspections", "move", inspection, "--yes")["id"]
    ines.sync()

    assert town.record(inspection).phase is InspectionPhase.OPEN
    assert set(tasks(town)) == {inspection, moved}
    assert shell.refused("inspections", "move", inspection)["code"] == "no-move"


def test_an_inspection_begun_unassigned_moves_too_and_a_restore_replays_it(town, inspection):
    ines, site = town.inspector, town.add_site("South Depot")
    ines.sync()
    begun = drafting.start_inspection(ines.laptop, site, "site")
    drop_coal(town)
    town.back_up()
    moved = Terminal(ines.home.path, ines.name)("inspections", "move", begun, "--yes")["id"]
    ines.sync()

    town.put_back()
    ines.sync()

    assert [town.record(each).phase for each in (begun, moved)] == [
        InspectionPhase.CANCELLED,
        InspectionPhase.OPEN,
    ]
    assert ines.views() == {OutboxView.SAVED: 1}

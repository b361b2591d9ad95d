"""A checklist changes, or is retired, under a draft."""

import pytest

from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.services import today
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.devices.hand_over import hand_over
from holdfast.services.inspecting import drafting, form_session
from holdfast.services.office import checklist_publishing
from holdfast.services.supervising import inspection_decisions
from tests.support.commands import Terminal
from tests.support.forms import choose, open_form, publish, submit, write
from tests.support.traffic import forge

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
    assert tasks(town) == [inspection]
    choose(window, "Fuel", "Oil")
    submit(window, "Conditional")
    window.click("Done")
    assert tasks(town) == []
    town.inspector.link.restore()
    town.inspector.sync()
    content = town.record(inspection).content
    assert content.answers == {"fuel": "oil", "flue": "not-compliant"}
    assert [each.text for each in content.findings] == ["Cracked"]
    assert (tasks(town), town.inspector.views()) == ([], {OutboxView.DELIVERED: 1})


def test_what_the_office_wrote_meanwhile_is_merged_with_a_moved_draft(town, inspection):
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
    shell("inspections", "move", inspection, "--yes")
    ines.edit(inspection, answers={"fuel": "oil"})
    ines.sync()

    merged = merge_reviews.open_review(ines.laptop, inspection).merge.content
    assert (merged.notes, tasks(town)) == ("Ask for the key", [inspection])
    assert merged.answers == {"fuel": "oil"}
    assert shell.refused("inspections", "move", inspection)["code"] == "no-move"


def move(person, inspection):
    Terminal(person.home.path, person.name)("inspections", "move", inspection, "--yes")


def test_a_command_moves_the_draft_under_an_open_form_and_no_typing_is_lost(
    town, inspection, window
):
    drop_coal(town)
    move(town.inspector, inspection)
    form = window.screen.filling
    form.update(notes="Typed meanwhile")

    window.sees("Oil", "Cracked")
    content = town.inspector.content(inspection)
    assert (content.notes, content.answers) == ("Typed meanwhile", {"flue": "not-compliant"})


DATES = "type|name|label\ndate|served|Last serviced", "\ndate|swept|Last swept"


@pytest.fixture
def half_typed(town, open_window):
    """Two unfinished dates in an open form, of which the next version asks for one."""
    inspection = town.assign("Mill", checklist=publish(town, "".join(DATES)))
    window = open_form(open_window, town.inspector, inspection)
    window.type("Last serviced", "2026-0")
    window.type("Last swept", "2025-1")
    window.screen.flush()
    publish(town, DATES[0])
    town.inspector.sync()
    return window, inspection


def test_half_a_date_moves_with_its_question_or_is_listed_as_left_behind(town, half_typed):
    window, inspection = half_typed
    window.click("Move to it…")
    window.sees("Last swept: 2025-1", "It is unfinished")
    assert "Last serviced: " not in window.text()
    window.click("Move")

    window.wait(lambda: "Last swept" not in window.text(), "the new version")
    opened = form_session.open_writing(town.inspector.laptop, inspection)
    assert opened.unread == {"served": "2026-0"}


def test_half_a_date_outlasts_a_commands_move_under_the_open_form(town, half_typed):
    laptop, (_window, inspection) = town.inspector.laptop, half_typed
    form = form_session.open_writing(laptop, inspection)
    move(town.inspector, inspection)

    typed = {"served": "2026-03-", "swept": "2025-11-"}
    saved = form_session.keep_writing(laptop, form, form.sheet.content, typed, "")

    assert saved.unread == {"served": "2026-03-"}
    assert saved.sheet.content.office_notes.splitlines()[1:] == ["Last swept: 2025-11-"]


@pytest.mark.parametrize("how", ["moved", "begun again"])
def test_an_unsaved_answer_that_the_new_version_lacks_is_kept_in_the_office_notes(town, how):
    kept, dropped = "type|name|label\ntext|rota|Rota", "\ntext|key|Key holder\ntext|pet|Pets"
    ines, inspection = town.inspector, town.assign("Mill", checklist=publish(town, kept + dropped))
    ines.edit(inspection, answers={"pet": "A cat"})
    form = form_session.open_writing(ines.laptop, inspection)
    publish(town, kept)
    ines.sync()
    if how == "begun again":
        actions.discard(ines.laptop, inspection)
        ines.edit(inspection, notes="From the start")
    else:
        move(ines, inspection)

    typed = form.sheet.content.replace(answers={"pet": "A cat", "key": "Mr Ash", "rota": "Daily"})
    form_session.keep_writing(ines.laptop, form, typed, {}, "")

    content = ines.content(inspection)
    assert content.answers == {"rota": "Daily"}
    assert content.office_notes.splitlines()[1:] == ["Key holder: Mr Ash"]


def test_an_inspection_begun_unassigned_moves_too_and_outlasts_a_restore(town, inspection):
    drop_coal(town)
    first = town.record(inspection).checklist
    town.back_up()
    ines, site = town.inspector, town.add_site("South Depot")
    ines.sync()
    with ines.laptop.write() as work:
        old = work.directory.checklists()[first]
        begun = drafting.open_inspection(ines.laptop, work, work.sites.get(site), old).inspection
    ines.edit(begun, notes="Loose rail")
    move(ines, begun)
    ines.submit(begun, answers={"fuel": "oil", "flue": "compliant"})

    town.put_back()
    ines.sync()
    actions.send_anew(ines.laptop, begun)
    ines.sync()

    record = town.record(begun)
    assert (record.content.answers["fuel"], record.assigned_checklist) == ("oil", first)


def test_a_draft_that_was_handed_over_and_then_moved_is_one_inspection(town, inspection):
    ines, joe = town.inspector, town.hire("Joe", "inspector")
    ines.edit(inspection, answers={"fuel": "gas", "flue": "compliant"})
    drop_coal(town)
    inspection_decisions.reassign(town.admin.laptop, inspection, "Joe")
    joe.sync()
    joe.submit(hand_over(ines.laptop, inspection, joe.laptop))

    move(ines, inspection)
    ines.submit(*tasks(town))
    for person in (ines, joe, town.admin):
        person.sync()

    with town.admin.laptop.read() as work:
        (record,) = work.inspections.all()
    assert (len(record.revisions), len(record.open_conflicts)) == (1, 1)


def test_a_moved_draft_that_is_refused_is_corrected_on_the_version_it_moved_to(town, inspection):
    ines = town.inspector
    ines.edit(inspection, notes="Loose rail")
    drop_coal(town)
    move(ines, inspection)
    answers = {"fuel": "oil", "flue": "compliant"}
    forge(ines, ines.submit(inspection, answers=answers), lambda sent: sent.pop("captured_at"))
    ines.sync()

    actions.reopen_draft(ines.laptop, inspection)
    ines.submit(inspection)
    ines.sync()

    assert town.record(inspection).content.answers == answers

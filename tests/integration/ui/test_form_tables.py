"""Readings are typed into a table, and a building's units are a list."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from holdfast.checklists import readings
from holdfast.services.inspecting import drafting, reinspections
from holdfast.ui.inspection.form_scroller import FormScroller
from holdfast.ui.inspection.question_card import QuestionCard
from holdfast.ui.inspection.readings_table_row import RepeatTableRow
from holdfast.ui.inspection.row_list_card import RepeatListCard
from tests.support.forms import open_form, publish
from tests.support.readings import CHOICES, SURVEY

KEYS = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return, "\b": Qt.Key.Key_Backspace}


def typed(text):
    for character in text:
        QTest.keyClick(QApplication.focusWidget(), KEYS.get(character, character))
        QApplication.processEvents()


def in_view(window, kind):
    return [w for w in window.all(kind) if w.visibleRegion().boundingRect() == w.rect()]


def is_painted_whole(window):
    """Whether the screen, on which only what changed is painted, shows what a fresh paint would."""
    for _pass in range(4):
        QApplication.processEvents()
    # A timer or a job's answer in the last pass, such as the cursor's blink, is not painted yet.
    for kind in (*[QEvent.Type.LayoutRequest] * 8, QEvent.Type.UpdateRequest):
        QApplication.sendPostedEvents(None, kind)
    top = window.window
    shown, fresh = top.screen().grabWindow(top.winId()).toImage(), top.grab().toImage()
    return shown.convertToFormat(fresh.format()) == fresh


def opened(town, open_window, inspection, field):
    window = open_form(open_window, town.inspector, inspection)
    window.window.resize(1366, 768)
    window.screen.view.go_to(field)
    return window, window.screen.filling.form


@pytest.fixture
def inspection(town):
    return town.assign("Mill Flats", checklist=publish(town, SURVEY, choices=CHOICES))


def lines(form):
    return [
        line.cells for t in readings.tables_of(form.checklist, form.content) for line in t.lines
    ]


def test_ten_readings_by_keys_and_the_finding_of_one(town, open_window, inspection):
    window, form = opened(town, open_window, inspection, "answers.temps")
    typed("Chicken\tWalk-in\tc\t48\nSoup\nSteam table\nhot holding\n135\nRice\t\tcoo\t90\t")
    typed("".join(f"Milk {n}\tCooler\tC\t3{n}\n" for n in range(7)))
    assert is_painted_whole(window)
    for away in ("Up", "Ctrl+PgDown"):
        typed("x\b")
        window.keys(away)
        window.screen.view.go_to("answers.temps")

    assert lines(form) == [
        ("Chicken", "Walk-in", "Cold holding", "48°F"),
        ("Soup", "Steam table", "Hot holding", "135°F"),
        ("Rice", "", "Cooling", "90°F"),
        *((f"Milk {n}", "Cooler", "Cold holding", f"3{n}°F") for n in range(7)),
    ]
    assert not [each for each in form.problems() if "temps" in each.field]
    assert len(in_view(window, RepeatTableRow)) == 11
    assert window.text().count("Over 41°F") == 1

    first = window.all(RepeatTableRow)[0]
    first.cells[0].setFocus()
    window.keys("Alt+F")
    typed("Discarded\n")
    first.cells[3].setFocus(Qt.FocusReason.TabFocusReason)
    typed("47\t")
    window.screen.flush()
    saved = town.inspector.content(inspection)
    assert saved.answers["cold"] == "not-compliant"
    assert [(each.question, each.location, each.text) for each in saved.findings] == [
        (
            "cold",
            "Chicken, Walk-in",
            "Reading: 47°F. Cold holding must be 41°F or below.\nDiscarded",
        )
    ]

    window.click(first.cells[2].findChild(QToolButton))
    window.pick("Cooling")
    window.sees("Changed since")
    window.click("Delete this line")
    window.click("Delete")
    assert (len(lines(form)), form.content.findings, form.item("cold").value) == (9, (), "")


def test_what_is_no_reading_is_kept_and_named_and_a_breach_is_never_marked_compliant(
    town, open_window, inspection
):
    window, form = opened(town, open_window, inspection, "answers.temps")
    typed("Stew\t\tq\n")
    window.sees("takes only these choices")
    typed("\bh\t12o\n")
    window.sees("“12o” is not a number")
    typed("\b0\n\n")
    window.sees("There are none yet")

    window.screen.view.go_to("answers.cold")
    window.keys("Ctrl+M")
    assert [form.item(key).value for key in ("cold", "hot")] == ["compliant", ""]
    window.sees("Stew: Reading: 120°F. Hot holding must be 135°F or above.")
    window.click("Add finding")
    window.type("Water at the sink", "70")
    window.click("Add finding")
    assert [(each.question, each.text) for each in form.findings()] == [
        ("hot", "Reading: 120°F. Hot holding must be 135°F or above."),
        ("", "Water at the sink: 70°F. Limit: 85°F or above."),
    ]


def test_units_are_added_found_and_opened_and_the_next_visits_start_with_them(
    town, open_window, inspection
):
    ines = town.inspector
    window, form = opened(town, open_window, inspection, "answers.units")

    def tiles():
        shown = window.find(RepeatListCard).tiles.sections
        return [(each.title, each.answered, each.not_compliant) for each in shown]

    typed("1 to 10, 3B to 3C\n3c, Attic")
    window.click("Add to Units")
    window.sees("Already in the list: 3c.")
    labels = [*(f"Unit {n}" for n in range(1, 11)), "Unit 3B", "Unit 3C", "Attic"]
    assert tiles() == [(each, 0, 0) for each in labels]

    window.type("Find in Units", "3c")
    typed("\n2No battery\n1")
    assert tiles()[11] == ("Unit 3C", 2, 1)
    window.keys("Return")
    window.click("Remove…")
    window.click("Remove")
    window.select("Units", "Unit 1,")
    window.click("Rest not observed")
    window.keys("Return")
    window.keys("Ctrl+M")
    window.select("Units", "Unit 4,")
    window.click("Back to the list")
    window.click("Mark the rest not observed…")
    window.click("Mark")
    alarms = [form.item(f"units[{row}].alarm").value for row in form.rows("units")]
    assert "Unit 1, Not observed" in window.find(RepeatListCard).tiles.model().index(0, 0).data()
    assert alarms == ["not-observed", "compliant", *["not-observed"] * 9, "not-compliant"]
    window.screen.filling.mark_rest_compliant()
    window.screen.flush()
    ines.submit(inspection)
    ines.sync()

    site = drafting.open_sheet(ines.laptop, inspection).basis.site
    routine = drafting.start_inspection(ines.laptop, site, "site")
    again = reinspections.start_reinspection(ines.laptop, inspection)
    window.navigator.inspection(again, "answers.units")
    window.wait(lambda: tiles()[11:] == [("Unit 3C", 0, 1)])
    for visit in (again, routine):
        answers = drafting.open_sheet(ines.laptop, visit).content.answers
        del answers["units"]
        assert list(answers.values()) == [each.removeprefix("Unit ") for each in labels[:12]]


def test_six_questions_show_and_one_stays_in_view_above_its_finding(town, open_window):
    rules = "question|citation\n" + "\n".join(f"Part {n} is sound|4.{n}" for n in range(1, 13))
    inspection = town.assign("Depot", checklist=publish(town, rules))
    window, form = opened(town, open_window, inspection, "")
    window.wait(lambda: len(in_view(window, QuestionCard)) >= 6, "six questions")

    typed("111123 mice\n")
    window.click("It is right")
    window.screen.view.go_to(f"answers.{form.items()[5].key}")
    typed("25 rats")
    window.click("Make it 25")
    assert [each.text for each in form.findings()] == ["3 mice", "25 rats"]

    scroller = window.find(FormScroller)
    bar, pinned = scroller.area.verticalScrollBar(), scroller.pinned
    assert not pinned.isVisible()
    bar.setValue(window.find(QuestionCard, "Part 6 is sound").y() + 100)
    assert (pinned.isVisible(), pinned.text()) == (True, "6.  Part 6 is sound")
    bar.setValue(bar.value() + 20)
    assert pinned.mapTo(scroller, pinned.rect().topLeft()).y() == 0
    assert is_painted_whole(window)


def test_long_words_are_wrapped_when_the_screen_is_upright(town, open_window, inspection):
    window, _form = opened(town, open_window, inspection, "answers.temps")
    window.window.resize(800, 1200)
    long = "Grilled chicken breast with <b>mushroom sauce, cooked on Monday"
    typed(f"{long}\tWalk-in cooler behind the bar\tc\t38\nSoup\tPot\th\t140\n")
    window.settle()
    tall, plain = (line.cells[0] for line in window.all(RepeatTableRow)[:2])
    room = tall.rect().adjusted(0, 0, 0, 1000)
    needed = tall.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, long).height()
    assert tall.height() > needed > plain.height()
    first = window.all(RepeatTableRow)[0]
    assert {(cell.y(), cell.height()) for cell in first.cells} == {(0, first.height())}
    assert is_painted_whole(window)


def test_what_is_still_to_do_names_its_unit(town, open_window, inspection):
    window, _form = opened(town, open_window, inspection, "answers.units")
    typed("1A, 2B\n")
    window.click("Finish")
    window.sees("\nAnswer “Cold food is cold”.")
    window.click("Mark the rest compliant")
    window.sees("Unit 1A: Answer “The alarm sounds”.", "Unit 2B: Answer “The alarm sounds”.")

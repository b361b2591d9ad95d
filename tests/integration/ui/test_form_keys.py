"""Keys answer quickly, and a sentence answers nothing."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QPushButton

from holdfast.services.inspecting import drafting, reinspections
from holdfast.ui.inspection.question_card import QuestionCard
from tests.support.commands import Terminal
from tests.support.forms import open_form, publish

RULES = "question|severity\n" + "\n".join(f"Part {n} is sound|major" for n in range(1, 7))
SENTENCE = "Still loose at 2 of 3 posts, 1 m up"


def typed(window, text):
    """Each key is pressed and released on whatever has the focus by then."""
    for character in text:
        QTest.keyClicks(QApplication.focusWidget(), character)
        QApplication.processEvents()


def content_of(window):
    return window.screen.filling.form.content


@pytest.fixture
def inspection(town):
    return town.assign("North Depot", checklist=publish(town, RULES))


@pytest.fixture
def window(town, open_window, inspection):
    return open_form(open_window, town.inspector, inspection)


@pytest.fixture
def reinspection(town, inspection, window):
    for words in ("2Loose", "2Bent", "2Rusty"):
        typed(window, words)
        window.keys("Return")
    typed(window, "111")
    window.screen.flush()
    town.inspector.submit(inspection, verdict="conditional")
    window.navigator.inspection(reinspections.start_reinspection(town.inspector.laptop, inspection))
    window.sees("Mark each one")
    return window


def marks(window):
    return [(each.corrected, each.text) for each in content_of(window).findings]


def test_words_after_still_open_or_corrected_go_to_that_finding(reinspection):
    window = reinspection
    for words in (f"2{SENTENCE}", "1Put right on 2 May", "1stripped and painted"):
        typed(window, words)
        window.keys("Return")

    assert marks(window) == [
        (False, f"Loose\n{SENTENCE}"),
        (True, "Bent\nPut right on 2 May"),
        (True, "Rusty\nstripped and painted"),
    ]
    assert list(content_of(window).answers.values()) == ["not-compliant", "compliant", "compliant"]


def test_a_number_typed_after_a_tap_on_corrected_marks_no_other_finding(reinspection):
    window = reinspection
    window.click("Corrected")
    typed(window, "2 bolts were fitted")
    window.keys("Return")
    typed(window, "1st post only")

    assert marks(window) == [
        (True, "Loose\n2 bolts were fitted"),
        (None, "Bent\n1st post only"),
        (None, "Rusty"),
    ]
    assert list(content_of(window).answers.values()) == ["compliant"]


def test_sentences_on_a_question_answer_nothing_and_are_kept(town, inspection, window):
    sentences = [SENTENCE, "13 rats in 2 bins", "3/4 full at 1 pm", "2 rats", "12 flies"]
    sentences += ["3rd shelf", "2nd shelf", "2.5 kg spoiled", "41F in the cooler", "7 mice"]
    for sentence in sentences:
        typed(window, sentence)
        assert not content_of(window).answers, sentence
        window.sees("That answered nothing")
        window.keys("Return")
    typed(window, "11")
    window.screen.flush()

    cards = window.all(QuestionCard)[:3]
    assert [card.item.value for card in cards] == ["compliant", "compliant", ""]
    saved = town.inspector.content(inspection)
    assert saved.office_notes.splitlines() == sentences
    assert not saved.findings


def test_a_number_at_the_end_of_a_section_comes_back_to_its_question(window):
    typed(window, "11111")
    window.keys("Up, Down")
    typed(window, "3 rats")
    window.click("Make it the finding")

    content = content_of(window)
    assert list(content.answers.values()) == [*["compliant"] * 5, "not-compliant"]
    assert [(each.title, each.text) for each in content.findings] == [("Part 6 is sound", "3 rats")]
    assert not content.office_notes


def test_a_finding_may_begin_with_a_number_and_a_slip_can_be_discarded(window):
    typed(window, "1241 F in the cooler")
    window.keys("Return")
    typed(window, "q")
    window.click("Discard")
    typed(window, "3")

    content = content_of(window)
    assert list(content.answers.values()) == ["compliant", "not-compliant", "not-observed"]
    assert (marks(window), content.office_notes) == ([(None, "41 F in the cooler")], "")


def test_a_sentence_changes_no_severity_tick_or_verdict_and_submits_nothing(window):
    typed(window, "2Loose")
    before = content_of(window)
    for control in (window.find(QComboBox, "Severity"), window.find(QPushButton, "Correct by")):
        control.setFocus()
        typed(window, "cracked in 2 places")
    window.keys("Ctrl+Return")
    for sentence in (SENTENCE, "3 rats seen"):
        typed(window, sentence)
        window.keys("Return")

    finding = before.findings[0].replace(text="Loose\ncracked in 2 places\ncracked in 2 places")
    notes = f"{SENTENCE}\n3 rats seen"
    assert content_of(window) == before.replace(findings=(finding,), office_notes=notes)
    assert not window.screen.finish.signing.own.name()
    assert not QApplication.activePopupWidget()


def test_a_sentence_picks_nothing_from_a_list(town, open_window):
    choices = "list_name|name|label\nkinds|a|Rats\nkinds|b|Mice"
    survey = "type|name|label\nselect_multiple kinds|pests|Pests"
    inspection = town.assign("Mill", checklist=publish(town, survey, choices=choices))
    window = open_form(open_window, town.inspector, inspection)

    typed(window, "2 mice seen")
    assert not content_of(window).answers

    window.keys("End, Space")
    assert content_of(window).answers == {"pests": "b"}


def test_enter_adds_a_row_and_its_finding_is_carried_with_its_unit(town, open_window):
    survey = (
        "type|name|label\nbegin repeat|units|Unit\ntext|unit|Number\n"
        "compliance|alarm|The alarm sounds\nend repeat||"
    )
    ines = town.inspector
    inspection = town.assign("Flats", checklist=publish(town, survey))
    window = open_form(open_window, ines, inspection)

    for unit in ("2B", "3A"):
        # The first row is there from the start.
        if unit != "2B":
            window.keys("Return")
        typed(window, unit)
        window.keys("Return")
        typed(window, "2No battery")
        window.keys("Return")
    window.type("Location", "hall")
    window.screen.flush()

    places = ["Unit 2B, hall", "Unit 3A"]
    assert [each.location for each in ines.content(inspection).findings] == places
    holdfast = Terminal(ines.home.path, "Ines")
    holdfast("inspections", "finding", inspection, "1", "--location", "hall")
    ines.submit(inspection)
    window.go("Today")
    window.navigator.inspection(inspection)
    window.click("Report and addendum")
    window.sees("Add to the report", *(f"{place} · Not met: The alarm sounds" for place in places))
    again = holdfast("inspections", "re-inspect", inspection)["id"]
    assert [
        each.location for each in drafting.open_sheet(ines.laptop, again).content.findings
    ] == places
    window.navigator.inspection(again)
    window.sees("Unit 2B, hall", "Unit 3A", "Mark each one")

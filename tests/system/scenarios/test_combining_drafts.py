"""What the open form and a command both did to one draft."""

import pytest

from holdfast.checklists.assessment import finalise
from holdfast.checklists.command_line_answers import apply_answers
from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.content import InspectionContent
from holdfast.domain.errors import Refused
from holdfast.services.inspecting import drafting
from holdfast.services.inspecting.form_session import combined, keep_writing, open_writing
from tests.support.workbooks import checklist_from


@pytest.fixture
def checklist(tmp_path):
    return checklist_from(tmp_path, "type|name|label\ncompliance|rail|The rail is firm")


@pytest.fixture
def base(checklist):
    return apply_answers(checklist, InspectionContent(notes="Wet"), ["rail=not-compliant"]).content


def described(content, text):
    return content.replace(findings=(content.findings[0].replace(text=text),))


@pytest.mark.parametrize("in_the_form", [True, False])
def test_words_in_a_finding_outlive_the_other_sides_change_of_answer(checklist, base, in_the_form):
    written = described(base, "Loose")
    cleared = apply_answers(checklist, base, ["rail=compliant"]).content
    sides = (written, cleared) if in_the_form else (cleared, written)

    assert [each.text for each in combined(checklist, base, *sides).findings] == ["Loose"]


@pytest.mark.parametrize("texts", [("rat", "grate"), ("grate", "rat")])
def test_a_word_is_kept_although_its_letters_stand_in_the_other_sides(checklist, base, texts):
    typed, stored = (base.replace(notes=each) for each in texts)

    assert sorted(combined(checklist, base, typed, stored).notes.split()) == ["grate", "rat"]


def test_two_texts_are_both_kept_and_of_two_verdicts_the_forms(checklist, base):
    typed = described(base, "Loose").replace(verdict="pass", notes="Dry")
    stored = described(base, "Rusty").replace(verdict="violation", notes="Icy")

    content = combined(checklist, base, typed, stored)

    assert content.verdict == "pass"
    assert sorted(content.notes.split()) == ["Dry", "Icy"]
    assert sorted(content.findings[0].text.split()) == ["Loose", "Rusty"]


def test_a_question_that_both_failed_has_one_finding(checklist):
    typed, stored = (
        described(
            apply_answers(checklist, InspectionContent(), ["rail=not-compliant"]).content, text
        )
        for text in ("Loose", "Rusty")
    )

    (finding,) = combined(checklist, InspectionContent(), typed, stored).findings

    assert (finding.id, sorted(finding.text.split())) == (typed.findings[0].id, ["Loose", "Rusty"])


@pytest.mark.parametrize("in_the_form", [True, False])
def test_a_removed_row_stays_if_the_other_side_wrote_in_its_finding(tmp_path, in_the_form):
    survey = "type|name|label\nbegin repeat|rooms|Rooms\ncompliance|alarm|It sounds\nend repeat||"
    checklist = checklist_from(tmp_path, survey)
    base = apply_answers(checklist, InspectionContent(), ["rooms[1].alarm=not-compliant"]).content
    form = FillableChecklistForm(checklist, base)
    form.remove_row("rooms", base.answers["rooms"])
    sides = [described(base, "No battery"), form.content][:: 1 if in_the_form else -1]

    signed = finalise(checklist, combined(checklist, base, *sides))

    assert [each.text for each in signed.findings] == ["No battery"]
    assert signed.answers == base.answers
    assert combined(checklist, base, base.replace(notes="Dry"), form.content).answers == {}


def test_texts_too_long_together_are_refused_until_the_typed_one_is_shortened(town):
    laptop, inspection = town.inspector.laptop, town.assign("Diner")
    session = open_writing(laptop, inspection)
    stored, typed = "a" * 60_000, session.sheet.content.replace(notes="b" * 60_000)
    drafting.edit_draft(laptop, inspection, lambda _, content: content.replace(notes=stored))

    with pytest.raises(Refused, match="“Notes” was added to outside this window"):
        keep_writing(laptop, session, typed, {}, "")
    assert drafting.open_sheet(laptop, inspection).content.notes == stored

    saved = keep_writing(laptop, session, typed.replace(notes="b"), {}, "")
    assert saved.sheet.content.notes.split() == ["b", stored]

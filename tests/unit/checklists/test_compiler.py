import json

import pytest

from holdfast.checklists.compiler import compile_checklist
from holdfast.checklists.loading import load_checklist
from holdfast.checklists.model import QuestionKind
from holdfast.checklists.starter_checklists import general_checklist, starter_checklists
from holdfast.domain.content import Severity
from holdfast.domain.errors import Refused
from tests.support.workbooks import write_workbook

PLAIN = """section,question,citation,severity,points,days to correct,standard comments
Kitchen,"Food is cold, at 5 °C",3.10,critical,2.5,3,Too warm | Door open
Kitchen,Counter is clean,,minor,1,30,
"""


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("calculate | b | | ${c} + 1", "circular.*b → c → b|circular.*c → b → c"),
        ("text | b | B | | ${b} = 1", "circular"),
        ("calculate | b | | 1 + (", "ends too soon"),
        ("calculate | b | | ${nobody}", "no question named “nobody”"),
        ("calculate | b | | launch(1)", r"launch\(\) is not supported"),
        ("calculate | b | | count('x')", "A question is needed"),
        ("calculate | b | | ${last-saved#z}", "no question named “z”"),
        ("calculate | b | | pulldata('farms', 'a', 'b', 1)", "farms.csv is missing"),
        ("note | b | Hello ${nobody}", "no question named"),
        ("slider | b | B", "type “slider” is not supported"),
        ("select_one missing | b | B", "no list of choices named “missing”"),
        ("select_one_from_file ../up.csv | b | B", "same folder"),
        ("text | a | Again", "used twice"),
        ("text | two words | B", "cannot be a name"),
        (" | b | B", "type is missing"),
        ("begin group | b | B", "has no end"),
        ("end repeat", "matches no begin"),
    ],
)
def test_a_faulty_checklist_is_refused_naming_sheet_row_and_cause(make, row, cause):
    survey = f"type | name | label | calculation | relevant\ntext | a | A\n\n{row}\n"
    with pytest.raises(Refused, match=cause) as refusal:
        make(survey + "calculate | c | | ${b}")
    assert refusal.value.message.startswith("Sheet “survey”, row 4")


def test_an_unknown_appearance_or_column_is_only_a_warning(tmp_path):
    survey = "type | name | label | appearance | vendor::x\nstring | a | **A** | sparkle | 1"
    compiled = compile_checklist(write_workbook(tmp_path / "a.xlsx", survey=survey))
    column, appearance = compiled.warnings
    assert "vendor::x" in column
    assert "sparkle" in appearance
    assert compiled.checklist.questions[0].label == {"": "A"}


def test_choices_come_from_a_file_beside_the_workbook(tmp_path, fill):
    (tmp_path / "streets.csv").write_text("name,label,ward\n01,Mill Lane,n\n02,Quay,s\n")
    form = fill("""
        type | name | label | choice_filter | calculation
        text | ward | Ward
        select_one_from_file streets.csv | street | Street | ward = ${ward}
        calculate | found | | | pulldata('streets', 'label', 'name', ${street})
    """)
    assert "street" in form.set_answer("ward", "s").keys
    assert [option.label for option in form.item("street").options] == ["Quay"]
    form.set_answer("street", "02")
    assert form.content.answers["found"] == "Quay"
    form.set_answer("ward", "n")
    assert "no longer among" in form.problems()[0].message


def compiled_plain(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "Café visits.csv"
    path.write_bytes(text.encode(encoding))
    return compile_checklist(path).checklist


def test_a_plain_spreadsheet_makes_a_checklist(tmp_path):
    checklist = compiled_plain(tmp_path, PLAIN)
    (kitchen,) = checklist.questions
    cold = kitchen.children[0]
    assert (checklist.form_id, checklist.title) == ("cafe-visits", "Café visits")
    assert (cold.name, cold.kind) == ("food_is_cold_at_5_c", QuestionKind.COMPLIANCE)
    assert dict(cold.standard) == {
        "citation": "3.10",
        "severity": Severity.CRITICAL,
        "points": 2.5,
        "days": 3,
        "wording": "",
        "action": "",
        "comments": ("Too warm", "Door open"),
        "other_answers": ("not-observed", "not-applicable"),
        "meanings": {},
    }


def test_a_plain_spreadsheet_reads_the_same_however_it_was_saved(tmp_path):
    saved = (
        "Questions\r\n\r\n"
        "Section;QUESTION;Citation;Severity;Points;Days_to_correct;Comments\r\n"
        "Kitchen;;;;;;\r\n"
        ";Food is cold, at 5 °C;3.10;Critical;2,5;3 days;Too warm | Door open\r\n"
        ";;;;;;\r\n"
        "; Counter is clean ;;;1;30;\r\n"
    )
    clean = compiled_plain(tmp_path, PLAIN).to_json()
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        assert compiled_plain(tmp_path, saved, encoding).to_json() == clean


def test_utf_8_is_never_taken_for_another_code_page(tmp_path):
    checklist = compiled_plain(tmp_path, "question\nCrêpe plates are guarded\n核敖岗辽\n")
    assert "Crêpe" in checklist.to_json()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("critical", "awful", "row 2, column “severity”"),
        ("2.5", "1.500", "row 2, column “points”.*two ways"),
        (",30,", ",-1,", "row 3.*from 0 to"),
        ("Counter is clean", "", "row 3.*question is missing"),
        ("Counter is clean", '"Counter is clean', "Row 3 has a stray quotation mark"),
        ("Too warm", '"Too warm', "Row 2 has a stray quotation mark"),
        ("question", "thing", "no column named “question”"),
    ],
)
def test_a_plain_spreadsheet_is_refused_where_it_is_unclear(tmp_path, old, new, cause):
    with pytest.raises(Refused, match=cause):
        compiled_plain(tmp_path, PLAIN.replace(old, new))


@pytest.mark.parametrize("data", [b"", b"not a workbook", b"PK\3\4 cut off"])
def test_a_file_that_is_no_workbook_is_refused(tmp_path, data):
    (tmp_path / "a.xlsx").write_bytes(data)
    with pytest.raises(Refused, match="cannot be read"):
        compile_checklist(tmp_path / "a.xlsx")


def definition(*questions):
    return json.dumps({"form_id": "a", "version": "1", "title": "A", "questions": questions})


def texts(count, **fields):
    return [{"name": f"q{number}", "kind": "text", **fields} for number in range(count)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(b"\xff", "not a checklist", id="bytes"),
        pytest.param("[" * 100_000, "not a checklist", id="deep"),
        pytest.param(definition(*texts(1, calculation="${q0}")), "circular", id="circle"),
        pytest.param(definition(*texts(1, kind="range")), "start", id="range"),
        pytest.param(definition(*texts(5001)), "limit of 5,000", id="many"),
        pytest.param(definition(*texts(40, required=f"'{'x' * 99_000}'")), "too long", id="long"),
    ],
)
def test_an_uploaded_definition_is_not_trusted(text, cause):
    with pytest.raises(Refused, match=cause):
        load_checklist(text)


def test_the_starters_are_whole_and_survive_publishing():
    general, *others = starter_checklists()
    assert (general, general.question_count) == (general_checklist(), 0)
    assert [each.form_id for each in others] == ["food", "fire", "housing"]
    for checklist in others:
        assert 30 <= checklist.question_count <= 80
        assert load_checklist(checklist.to_json()) == checklist
        standards = [
            each.standard for each in checklist.walk() if each.kind is QuestionKind.COMPLIANCE
        ]
        assert all(each.points and each.comments and each.days is not None for each in standards)

"""Makes a checklist from an XLSForm or a plain spreadsheet.

Sheets are read here, not by pyxform, so that every refusal can name its row.
"""

import hashlib
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from holdfast.checklists import answers, columns
from holdfast.checklists.answer_state import AnswerNode, AnswerState
from holdfast.checklists.evaluation_plan import EvaluationPlan, InvalidChecklist, too_many_questions
from holdfast.checklists.input_parsing import compliance_in
from holdfast.checklists.model import CHOICES, Checklist, QuestionChoice, load_checklist
from holdfast.checklists.sheets import Grid, SheetRow, read_sheets, rows_of
from holdfast.checklists.survey_sheet import SurveySheetReader, parameters_in, slug
from holdfast.domain import limits
from holdfast.domain.content import InspectionContent
from holdfast.domain.errors import Refused
from holdfast.domain.values import clean_text, normalized
from holdfast.i18n import _

_SUPPORTING_SHEETS: Final = ("choices", "external_choices", "settings")


@dataclass(frozen=True)
class CompiledChecklist:
    checklist: Checklist
    warnings: tuple[str, ...] = ()


def compile_checklist(path: Path | str) -> CompiledChecklist:
    path = Path(path)
    grids = read_sheets(path, columns.is_survey_heading)
    sheets = {normalized(name): (name, grid) for name, grid in grids.items()}
    warnings: list[str] = []
    if "entities" in sheets and any(map(any, sheets["entities"][1][1:])):
        raise SheetRow(sheets["entities"][0], 2, {}).refusal(_("Entities are not supported."))
    rows = _survey_rows(path, sheets, warnings)
    # Even a group for each question makes only three rows of it. The plan counts exactly.
    if len(rows) > 3 * limits.CHECKLIST_QUESTIONS:
        raise too_many_questions()
    lists = _Lists(path.parent, warnings)
    for name in ("choices", "external_choices"):
        if name in sheets:
            lists.add_sheet(*sheets[name])
    survey = SurveySheetReader(rows, lists.by_name, lists.add_file)
    warnings += survey.warnings
    settings = _settings(sheets, warnings)

    stem = clean_text(path.stem)
    checklist = Checklist.from_input(
        form_id=settings["formid"] or slug(stem, "-") or "checklist",
        version="1",
        title=settings["formtitle"] or settings["formid"] or stem,
        languages=_languages(rows, settings["defaultlanguage"]),
        questions=survey.questions,
        lists=lists.by_name,
    )
    if not checklist.question_count:
        raise Refused("invalid", _("{file} has no questions.").format(file=path.name))
    try:
        warnings += _trial_run(EvaluationPlan(checklist), survey)
    except InvalidChecklist as fault:
        row, column = survey.rows[id(fault.question)], fault.field
        if column == "default_expression":
            column = "default" if row["default"] else "calculation"
        raise row.refusal(fault.cause, column) from None
    # Without a version of its own, the same questions make the same version.
    version = settings["version"] or hashlib.sha256(checklist.to_json().encode()).hexdigest()[:8]
    return CompiledChecklist(
        load_checklist(checklist.replace(version=version).to_json()), tuple(warnings)
    )


def _survey_rows(
    path: Path, sheets: dict[str, tuple[str, Grid]], warnings: list[str]
) -> list[SheetRow]:
    names = ["survey"] if "survey" in sheets else [n for n in sheets if n not in _SUPPORTING_SHEETS]
    found = [
        rows
        for name in names
        if (rows := _question_rows(*sheets[name], is_xlsform=name == "survey")) is not None
    ]
    if not found:
        message = _(
            "{file} has no column named “question”. Add one, with section, citation, severity, "
            "points and days to correct if you use them; or use an XLSForm with a “survey” sheet."
        )
        raise Refused("invalid", message.format(file=path.name))
    first, *others = list(filter(None, found)) or [[]]
    warnings += [rows[0].says(_("Only the first sheet of questions is used.")) for rows in others]
    return first


def _question_rows(sheet: str, grid: Grid, *, is_xlsform: bool) -> list[SheetRow] | None:
    needed = {"type", "label"} if is_xlsform else {"label"}
    rows = rows_of(sheet, grid, needed, columns.survey_column)
    for row in rows or ():
        if row["name"] and not row["type"] and is_xlsform and not _is_inspection(row):
            raise row.refusal(_("The type is missing."), "type")
    if rows and is_xlsform and any(row["type"] for row in rows):
        # In an XLSForm a row with only a label is a comment.
        return [row for row in rows if row["type"] or _is_inspection(row)]
    return rows


def _is_inspection(row: SheetRow) -> bool:
    return any(row[column] for column in ("section", *columns.STANDARD_COLUMNS[:-1]))


def _settings(sheets: dict[str, tuple[str, Grid]], warnings: list[str]) -> SheetRow:
    name, grid = sheets.get("settings", ("settings", []))
    needed = {"formid", "formtitle", "version", "defaultlanguage", "publickey"}
    row = (rows_of(name, grid, needed, columns.settings_column) or [SheetRow(name, 2, {})])[0]
    if row["publickey"] or row["submissionurl"]:
        cause = _("public_key and submission_url have no effect: inspections go to your office.")
        warnings.append(row.says(cause))
    for column in ("formid", "formtitle", "version"):
        if len(row[column]) > 200:
            raise row.refusal(_("Keep the id, title and version within 200 characters."))
    return row


def _languages(rows: list[SheetRow], default: str) -> tuple[str, ...]:
    named = dict.fromkeys(language for row in rows for language in row.words("label"))
    if not any(named):
        return ()
    # Labels without a language are in the default one.
    if "" in named and default not in named:
        named = {default or _("Default"): None, **named}
    return tuple(sorted(filter(None, named), key=lambda language: language != default))


def _trial_run(plan: EvaluationPlan, survey: SurveySheetReader) -> list[str]:
    """Find the faults that would meet every inspector on opening the checklist."""
    state = AnswerState(plan, InspectionContent())
    for key, cause in state.failures.items():
        if cell := state.cell(key):
            raise survey.rows[id(cell.slot.question)].refusal(cause, "calculation")
    warnings = []
    for slot in plan.slots:
        default = slot.question.default
        if default and (cause := answers.misfit(AnswerNode(state, slot, ()), default)):
            row = survey.rows[id(slot.question)]
            if slot.kind not in CHOICES:
                raise row.refusal(cause, "default")
            warnings.append(row.says(_("It is not used. {cause}").format(cause=cause), "default"))
    return warnings


class _Lists:
    def __init__(self, folder: Path, warnings: list[str]) -> None:
        self.by_name: dict[str, tuple[QuestionChoice, ...]] = {}
        self._folder = folder
        self._warnings = warnings

    def add_sheet(self, sheet: str, grid: Grid) -> None:
        lists = defaultdict(list)
        rows = rows_of(sheet, grid, {"list_name"}, columns.choices_column) or []
        for row in rows:
            if not row["list_name"]:
                continue
            if not row["name"]:
                raise row.refusal(_("The choice has no name."), "name")
            if row["compliance"] and not compliance_in(row["compliance"]):
                cause = _("Write compliant, not compliant, not observed or not applicable.")
                raise row.refusal(cause, "compliance")
            lists[row["list_name"]].append(_choice(row, row["name"], row.words("label")))
        pictured = (row for row in rows if any(map(row.words, columns.MEDIA_COLUMNS)))
        if first := next(pictured, None):
            self._warnings.append(first.says(_("Pictures and sounds in choices are not shown.")))
        self.by_name |= {name: tuple(choices) for name, choices in lists.items()}

    def add_file(self, asking: SheetRow, file_name: str) -> str:
        path = self._folder / file_name
        if path.suffix.lower() != ".csv":
            cause = _("Choices from a {suffix} file ({file}) are not supported. Use a CSV file.")
            raise asking.refusal(cause.format(suffix=path.suffix, file=file_name), "type")
        # Path.is_file raises for a name that is too long.
        if path.name != file_name or not os.path.isfile(path):  # noqa: PTH113
            cause = _("{file} is missing. Put it in the same folder as the checklist.")
            raise asking.refusal(cause.format(file=file_name))
        given = parameters_in(asking)
        value, label = given.get("value", "name"), given.get("label", "label")
        grid = read_sheets(path, lambda cell: cell.lower() in (value, label))[file_name]
        is_choices = file_name in asking["type"].split()
        needed = {value} if is_choices else set(next(filter(any, grid), [])) - {""}
        rows = rows_of(
            file_name, grid, needed, lambda name: name.lower() if name.lower() == value else name
        )
        if rows is None:
            cause = _("{file} has no column named “{name}”.")
            raise asking.refusal(cause.format(file=file_name, name=value))
        choices = tuple(
            _choice(row, row[value], row.words(label) or row.words(label.capitalize()))
            for row in rows
            if row[value] or not is_choices
        )
        # Two questions may take their values from different columns of one file.
        name = path.stem
        if self.by_name.setdefault(name, choices) != choices:
            name = f"{file_name} {value} {label}"
            self.by_name[name] = choices
        return name


def _choice(row: SheetRow, name: str, label: dict[str, str]) -> QuestionChoice:
    own = {"list_name": "", "name": name, "label": label.get("")}
    extra = {
        column: text
        for column, text in row.cells.items()
        if column != "list_name"
        and own.get(column) != text
        and "::" not in column
        and column not in columns.MEDIA_COLUMNS
    }
    try:
        return QuestionChoice.from_input(name=name, label=label, columns=extra)
    except Refused as error:
        raise row.refusal(error.message) from None

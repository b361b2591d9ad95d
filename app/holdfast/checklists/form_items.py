"""What a window shows of a form, as plain values."""

from dataclasses import dataclass

from holdfast.checklists import answers
from holdfast.checklists.answer_nodes import AnswerNode
from holdfast.checklists.answer_state import ROWS_LIMIT, AnswerState
from holdfast.checklists.evaluation_plan import EvaluationPlan
from holdfast.checklists.model import (
    CHOICES,
    CONTAINERS,
    UNSEEN,
    Compliance,
    ComplianceStandard,
    QuestionKind,
)
from holdfast.checklists.question_slots import QuestionSlot
from holdfast.checklists.validation import problem_with
from holdfast.domain.content import InspectionContent
from holdfast.i18n import _


@dataclass(frozen=True)
class FormOption:
    value: str
    label: str
    meaning: Compliance | None = None


@dataclass(frozen=True)
class FormItem:
    """A question, or the heading of a group, a repeat or one of a repeat's rows."""

    key: str
    kind: QuestionKind
    label: str
    hint: str = ""
    #: How many groups and rows it is inside.
    depth: int = 0
    appearance: str = ""
    value: str = ""
    options: tuple[FormOption, ...] = ()
    span: tuple[float, float, float] | None = None
    required: bool = False
    #: For a repeat and its rows: that rows cannot be added or removed.
    read_only: bool = False
    #: Why it cannot be submitted as it is. An unanswered required question has one too.
    problem: str = ""
    standard: ComplianceStandard | None = None
    meaning: Compliance | None = None
    #: Set on a row's heading, whose key is ``repeat[row]``.
    row: str = ""


@dataclass(frozen=True)
class FormSection:
    key: str
    title: str
    answered: int
    total: int
    #: Required and not yet answered.
    missing: int
    not_compliant: int


def section_slots(plan: EvaluationPlan) -> dict[str, list[QuestionSlot]]:
    """Each outermost group or repeat is a section, and so is each run of questions between."""
    sections: dict[str, list[QuestionSlot]] = {}
    run = None
    for slot in plan.root.children:
        if slot.kind in CONTAINERS:
            sections[slot.key], run = [slot], None
        elif slot.kind not in UNSEEN:
            run = sections.setdefault(slot.key, []) if run is None else run
            run.append(slot)
    return sections


def section_of(state: AnswerState, key: str, slots: list[QuestionSlot]) -> FormSection | None:
    cells = [cell for cell in state.shown(slots) if cell.slot.kind not in UNSEEN]
    if all(cell.slot.kind is QuestionKind.GROUP for cell in cells):
        return None
    asked = [
        cell
        for cell in cells
        if cell.slot.kind not in CONTAINERS
        and cell.slot.kind is not QuestionKind.NOTE
        and not is_read_only(cell)
    ]
    meanings = [answers.meaning_of(cell.slot, cell.value) for cell in asked]
    return FormSection(
        key,
        answers.label_of(cells[0]) if slots[0].kind in CONTAINERS else _("Questions"),
        answered=sum(bool(cell.value) for cell in asked),
        total=len(asked),
        missing=sum(not cell.value and answers.is_required(cell) for cell in asked),
        not_compliant=meanings.count(Compliance.NOT_COMPLIANT),
    )


def may_change_progress(slot: QuestionSlot) -> bool:
    """Whether its section's title or counts can follow from another question's answer."""
    may_lock = any(each.question.read_only for each in slot.lineage())
    return slot.kind in CONTAINERS or bool(slot.question.required) or may_lock


def is_read_only(cell: AnswerNode) -> bool:
    """It is if it is worked out, or if it or a group around it says so."""
    around: AnswerNode | None = cell
    while around and not (around.slot.question.read_only and cell.state.holds(around, "read_only")):
        around = around.parent()
    return cell.slot.derived or around is not None


def item_of(cell: AnswerNode, content: InspectionContent) -> FormItem:
    state, slot, question = cell.state, cell.slot, cell.slot.question
    depth = len(slot.lineage()) - 1
    hint = state.words(cell, question.hint)
    if slot.kind is QuestionKind.GROUP:
        return FormItem(cell.key, slot.kind, state.words(cell, question.label), hint, depth)
    if slot.kind is QuestionKind.REPEAT:
        rows, counted = state.rows(cell.key), bool(question.repeat_count)
        label = answers.label_of(cell)
        if len(cell.rows) == len(slot.repeats):
            fixed = counted or len(rows) >= ROWS_LIMIT
            return FormItem(cell.key, slot.kind, label, hint, depth, read_only=fixed)
        row = cell.rows[-1]
        label = f"{label} {cell.position()}"
        return FormItem(
            f"{cell.key}[{row}]", slot.kind, label, "", depth, read_only=counted, row=row
        )
    return FormItem(
        cell.key,
        slot.kind,
        state.words(cell, question.label) or ("" if hint else cell.name),
        hint,
        depth,
        appearance=question.appearance,
        value=cell.value,
        options=_options(cell),
        span=question.span,
        required=answers.is_required(cell),
        read_only=slot.kind is QuestionKind.NOTE or is_read_only(cell),
        problem=problem_with(cell, content, complete=True),
        standard=question.standard,
        meaning=answers.meaning_of(slot, cell.value),
    )


def _options(cell: AnswerNode) -> tuple[FormOption, ...]:
    state = cell.state
    if cell.slot.kind in CHOICES:
        words = {each.name: state.words(cell, each.label) for each in state.offered(cell)}
    else:
        words = answers.choice_words(state.plan.checklist, cell.slot, state.language)
    return tuple(
        FormOption(value, label or value, answers.meaning_of(cell.slot, value))
        for value, label in words.items()
    )

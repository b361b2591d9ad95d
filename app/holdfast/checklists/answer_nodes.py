"""A question in particular rows, as expressions see it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from holdfast.checklists.expressions.values import InstanceNode, Scalar, as_truth
from holdfast.checklists.model import CONTAINERS
from holdfast.checklists.question_slots import QuestionSlot

if TYPE_CHECKING:
    from holdfast.checklists.answer_state import AnswerState


def key_of(slot: QuestionSlot, rows: tuple[str, ...]) -> str:
    if not slot.repeats:
        return slot.key
    around = zip(slot.repeats, rows, strict=False)
    return "".join(f"{repeat.key}[{row}]." for repeat, row in around) + slot.key


class AnswerNode:
    """A slot in particular rows. A repeat with one row id too many is that row."""

    __slots__ = ("gate_keys", "key", "row_keys", "rows", "slot", "state")

    def __init__(self, state: "AnswerState", slot: QuestionSlot, rows: tuple[str, ...]) -> None:
        self.state = state
        self.slot = slot
        self.rows = rows
        self.key = key_of(slot, rows)
        #: The keys of what can hide it, and those of its repeats, each with its row there.
        self.gate_keys = [key_of(gate, rows) for gate in slot.gates]
        around = zip(slot.repeats, rows, strict=False)
        self.row_keys = [(key_of(repeat, rows), row) for repeat, row in around]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnswerNode) and self.slot is other.slot and self.rows == other.rows

    def __hash__(self) -> int:
        return hash((self.slot, self.rows))

    @property
    def name(self) -> str:
        return self.slot.question.name

    @property
    def value(self) -> str:
        return self.state.answers.get(self.key, "")

    def text(self) -> str:
        if self.slot.kind in CONTAINERS:
            return ""
        text = self.state.text_of(self)
        self.state.spend(len(text) // 100)
        return text

    def scalar(self) -> Scalar:
        return self.state.scalar_of(self)

    def holds_something(self) -> bool:
        return self.slot.kind in CONTAINERS or as_truth(self.scalar())

    def position(self) -> int:
        """A row's number, from 1."""
        is_row = len(self.rows) > len(self.slot.repeats)
        return self.state.rows(self.key).get(self.rows[-1], 0) if is_row else 1

    def parent(self) -> "AnswerNode | None":
        parent = self.slot.parent
        return self.state.cell_at(parent, self.rows[: len(self.slot.repeats)]) if parent else None

    def children(self, name: str | None) -> Sequence[InstanceNode]:
        slots = [slot for slot in self.slot.children if name in (None, slot.question.name)]
        return [node for slot in slots for node in self.state.nodes(slot, self.rows)]


def shared_rows(slot: QuestionSlot, cell: AnswerNode) -> tuple[str, ...]:
    """The rows around a cell that are also around a slot."""
    if slot.repeats == cell.slot.repeats:
        return cell.rows[: len(slot.repeats)]
    around = zip(slot.repeats, (*cell.slot.repeats, cell.slot), cell.rows, strict=False)
    return tuple(row for theirs, ours, row in around if theirs is ours)


def rows_affected(reader: QuestionSlot, changed: AnswerNode) -> tuple[str, ...]:
    """The rows under which a slot's rules can see this change."""
    return () if reader.reads_other_rows else shared_rows(reader, changed)

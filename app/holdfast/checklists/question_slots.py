"""A question's place in its checklist."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from holdfast.checklists.expressions.syntax import Expression
from holdfast.checklists.model import Question, QuestionChoice, QuestionKind

ALWAYS: Final = "true()"


@dataclass(eq=False)
class QuestionSlot:
    question: Question
    parent: "QuestionSlot | None" = None
    children: "list[QuestionSlot]" = field(default_factory=list)
    #: Its key within a row of the nearest repeat, or within the inspection.
    key: str = ""
    #: The repeats around it, outermost first.
    repeats: "tuple[QuestionSlot, ...]" = ()
    #: Those of itself and its groups and repeats that can be hidden.
    gates: "tuple[QuestionSlot, ...]" = ()
    #: Its expressions, by the name of the field that holds each.
    rules: dict[str, Expression] = field(default_factory=dict)
    choices: Mapping[str, QuestionChoice] = field(default_factory=dict)
    #: Whether its answer is worked out, and so cannot be given.
    derived: bool = False
    #: Whether some rule of its own can read rows other than the one that it is in.
    reads_other_rows: bool = False
    #: Whether it does so in some way that a new, blank row can change, as a sum cannot.
    counts_other_rows: bool = False
    #: Whether its calculation calls ``once()``.
    keeps_first_result: bool = False
    #: Whether its calculation reads no question, so that ODK works it out on opening alone.
    is_settled_at_start: bool = False
    #: Whether two choices of its list have one name, for a filter to tell apart.
    has_twin_choices: bool = False

    @cached_property
    def kind(self) -> QuestionKind:
        return self.question.kind

    @cached_property
    def children_by_name(self) -> "dict[str, QuestionSlot]":
        return {child.question.name: child for child in self.children}

    def lineage(self) -> "list[QuestionSlot]":
        """Itself, then each group or repeat around it."""
        return [self, *self.parent.lineage()] if self.parent else []

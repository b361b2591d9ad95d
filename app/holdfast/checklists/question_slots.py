"""A question's place in its checklist, and which other questions an expression reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Final

from holdfast.checklists.expressions.syntax import (
    Expression,
    FunctionCall,
    LiteralExpression,
    OperatorChain,
    PathExpression,
    PathRoot,
    PathStep,
    QuestionReference,
)
from holdfast.checklists.expressions.values import ExpressionError
from holdfast.checklists.model import Checklist, Question, QuestionChoice, QuestionKind
from holdfast.i18n import _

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

    @property
    def kind(self) -> QuestionKind:
        return self.question.kind

    def lineage(self) -> "list[QuestionSlot]":
        """Itself, then each group or repeat around it."""
        return [self, *self.parent.lineage()] if self.parent else []


class ReferenceFinder:
    """Follows an expression's paths through the checklist without any answers."""

    def __init__(
        self,
        checklist: Checklist,
        names: Mapping[str, list[QuestionSlot]],
        root: QuestionSlot,
        origin: QuestionSlot,
        spend: Callable[[int], None],
    ) -> None:
        self._checklist = checklist
        self._names = names
        self._root = root
        self._origin = origin
        self._spend = spend
        self.slots: set[QuestionSlot] = set()

    def read(self, tree: Expression, here: list[QuestionSlot]) -> list[QuestionSlot]:
        """Note what ``tree`` reads. ``here`` is empty inside a list of choices."""
        found = self._reach(tree, here)
        self.slots.update(found)
        return found

    def _reach(self, tree: Expression, here: list[QuestionSlot]) -> list[QuestionSlot]:
        match tree:
            case QuestionReference(name):
                return [self.named(name)]
            case PathRoot():
                return [self._root]
            case OperatorChain(first, rest):
                found = list(self.read(first, here))
                for _symbol, operand in rest:
                    found += self.read(operand, here)
                return list(dict.fromkeys(found)) if rest[0][0] == "|" else []
            case FunctionCall():
                return self._call(tree, here)
            case PathExpression(start, steps):
                found = self._reach(start, here) if start else here
                for step in steps:
                    found = self._along(step, found)
                    for predicate in step.predicates:
                        self.read(predicate, found)
                return found
        return []

    def named(self, name: str) -> QuestionSlot:
        found = self._names.get(name, [])
        if len(found) == 1:
            return found[0]
        if found:
            message = _("More than one question is named “{name}”. Rename one.")
        elif name.startswith("last-saved#"):
            message = _("Answers from the last saved form ({name}) are not supported.")
        else:
            message = _("There is no question named “{name}”.")
        raise ExpressionError(message.format(name=name))

    def _call(self, call: FunctionCall, here: list[QuestionSlot]) -> list[QuestionSlot]:
        if call.name == "current":
            return [self._origin]
        if call.name in ("instance", "pulldata"):
            first = call.arguments[0]
            name = (
                str(first.value).removesuffix(".csv")
                if isinstance(first, LiteralExpression)
                else None
            )
            if name is not None and name not in self._checklist.lists:
                message = _("There is no list named “{name}”, and no {name}.csv beside the file.")
                raise ExpressionError(message.format(name=name))
        if call.name in ("string", "number", "string-length", "normalize-space"):
            self.slots.update([] if call.arguments else here)
        found = []
        for argument in call.arguments:
            found += self.read(argument, here)
        return found if call.name in ("if", "once", "randomize", "indexed-repeat") else []

    def _along(self, step: PathStep, slots: list[QuestionSlot]) -> list[QuestionSlot]:
        found: dict[QuestionSlot, None] = {}
        for slot in slots:
            if step.axis == "child":
                near = slot.children
            elif step.axis in ("self", "filter"):
                near = [slot]
            elif slot.parent is None:
                near = []
            elif step.axis == "parent":
                near = [slot.parent]
            else:
                siblings = slot.parent.children
                at = siblings.index(slot)
                near = siblings[:at] if step.axis == "preceding-sibling" else siblings[at + 1 :]
                near = [*near, slot] if slot.kind is QuestionKind.REPEAT else near
            self._spend(1 + len(near) // (20 if step.name else 1))
            found.update((each, None) for each in near if step.name in (None, each.question.name))
        if slots and step.name and not found:
            message = _(
                "“{name}” is no question here. Write a question as ${{{name}}}, and text in quotes."
            )
            raise ExpressionError(message.format(name=step.name))
        return list(found)

"""One inspection's answers under a checklist: what is shown, and what is worked out."""

import hashlib
import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from typing import Final

from holdfast.checklists.evaluation_plan import FILLED_IN, EvaluationPlan, EvaluationTask
from holdfast.checklists.expressions import dates
from holdfast.checklists.expressions.evaluate import value_of
from holdfast.checklists.expressions.syntax import Expression, parse
from holdfast.checklists.expressions.values import (
    EvaluationContext,
    EvaluationEnvironment,
    ExpressionError,
    InstanceNode,
    Value,
    as_text,
    as_truth,
)
from holdfast.checklists.model import CONTAINERS, OTHER, QuestionChoice, QuestionKind, Words
from holdfast.checklists.question_slots import ALWAYS, QuestionSlot
from holdfast.domain.content import InspectionContent

ROWS_LIMIT: Final = 500
#: Counted repeats inside counted repeats would otherwise multiply without bound.
_MADE_CELLS_LIMIT: Final = 50_000


class _Kept(Exception):
    """``once()`` met a calculation that already has its result."""


def key_of(slot: QuestionSlot, rows: tuple[str, ...]) -> str:
    if not slot.repeats:
        return slot.key
    around = zip(slot.repeats, rows, strict=False)
    return "".join(f"{repeat.key}[{row}]." for repeat, row in around) + slot.key


class AnswerNode:
    """A slot in particular rows. A repeat with one row id too many is that row."""

    __slots__ = ("key", "rows", "slot", "state")

    def __init__(self, state: "AnswerState", slot: QuestionSlot, rows: tuple[str, ...]) -> None:
        self.state = state
        self.slot = slot
        self.rows = rows
        self.key = key_of(slot, rows)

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
        self.state.spend(len(self.value) // 100)
        return "" if self.slot.kind in CONTAINERS else self.value

    def holds_something(self) -> bool:
        return self.slot.kind in CONTAINERS or bool(self.value)

    def position(self) -> int:
        """A row's number, from 1."""
        is_row = len(self.rows) > len(self.slot.repeats)
        return self.state.rows(self.key).get(self.rows[-1], 0) if is_row else 1

    def parent(self) -> "AnswerNode | None":
        parent = self.slot.parent
        return (
            AnswerNode(self.state, parent, self.rows[: len(self.slot.repeats)]) if parent else None
        )

    def children(self, name: str | None) -> Sequence[InstanceNode]:
        slots = [slot for slot in self.slot.children if name in (None, slot.question.name)]
        return [node for slot in slots for node in self.state.nodes(slot, self.rows)]


class AnswerState(EvaluationEnvironment):
    """Holds every answer given, hidden or not. Expressions see only those that are shown."""

    def __init__(
        self, plan: EvaluationPlan, content: InspectionContent, language: str | None = None
    ) -> None:
        visit = content.time_in
        zone = dates.fixed_zone(visit) if visit else UTC
        super().__init__(visit, zone, str(visit.timestamp()) if visit else "")
        self.plan = plan
        self.language = language
        self.time_out = content.time_out
        self.answers = dict(content.answers)
        self._hidden: set[str] = set()
        self._counts: dict[str, int] = {}
        self._rows: dict[str, tuple[tuple[int, str], dict[str, int]]] = {}
        self._rows_counted = 0
        #: Why a calculation has no result, by its key.
        self.failures: dict[str, str] = {}
        self._earlier_result = ""
        for task in plan.tasks:
            self._run(task)
        self.refresh_allowance()

    def store(self, key: str, value: str) -> bool:
        if self.answers.get(key, "") == value:
            return False
        if value:
            self.answers[key] = value
        else:
            del self.answers[key]
        return True

    def recalculate(self, changed: Iterable[QuestionSlot]) -> list[EvaluationTask]:
        """Work out what depends on these slots, and give the tasks whose result changed."""
        self.refresh_allowance()
        queued = {index for slot in changed for index in self._affected(slot)}
        waiting = sorted(queued)
        done = []
        while waiting:
            task = self.plan.tasks[position := heapq.heappop(waiting)]
            if self._run(task):
                done.append(task)
                for index in self._affected(task.slot) - queued:
                    if index > position:
                        queued.add(index)
                        heapq.heappush(waiting, index)
        self.refresh_allowance()
        return done

    def _affected(self, slot: QuestionSlot) -> set[int]:
        readers = self.plan.readers.get(slot, set())
        if slot.kind is not QuestionKind.REPEAT:
            return readers
        return readers | {i for i, task in enumerate(self.plan.tasks) if slot in task.slot.repeats}

    def _run(self, task: EvaluationTask) -> bool:
        changed = False
        for cell in self.cells(task.slot):
            if task.field == "calculation":
                changed |= self.store(cell.key, self.calculate(cell, "calculation"))
            elif task.field == "repeat_count":
                changed |= self._count_rows(cell)
            elif self.holds(cell, "relevant", failing=True) == (cell.key in self._hidden):
                self._hidden ^= {cell.key}
                changed = True
        return changed

    def _count_rows(self, cell: AnswerNode) -> bool:
        number = EvaluationContext(self).number(self.calculate(cell, "repeat_count"))
        count = int(min(number, ROWS_LIMIT)) if number > 0 else 0
        before = self._counts.get(cell.key, 0)
        if cell.rows:
            room = _MADE_CELLS_LIMIT // max(1, len(cell.slot.children))
            count = min(count, max(0, room - self._rows_counted + before))
            self._rows_counted += count - before
        rows = dict.fromkeys(cell.value.split())
        number_tried = 0
        while len(rows) < count:
            # Drawn from the visit, so that the laptop and the server make the same rows.
            number_tried += 1
            drawn = hashlib.sha256(f"{self.seed} {cell.key} {number_tried}".encode())
            rows[drawn.hexdigest()[:10]] = None
        self.store(cell.key, " ".join(rows))
        self._counts[cell.key] = count
        return before != count

    def rows(self, repeat_key: str) -> dict[str, int]:
        """A repeat's row ids with their numbers, without those beyond its count."""
        stamp = self._counts.get(repeat_key, ROWS_LIMIT), self.answers.get(repeat_key, "")
        if repeat_key not in self._rows or self._rows[repeat_key][0] != stamp:
            limit, listed = stamp
            numbered = {row: number for number, row in enumerate(listed.split()[:limit], 1)}
            self._rows[repeat_key] = stamp, numbered
        return self._rows[repeat_key][1]

    def cells(self, slot: QuestionSlot, within: tuple[str, ...] = ()) -> list[AnswerNode]:
        """A slot in every row, or every row under ``within``, shown or not."""
        paths = [within[: len(slot.repeats)]]
        for repeat in slot.repeats[len(within) :]:
            paths = [(*path, row) for path in paths for row in self.rows(key_of(repeat, path))]
        return [AnswerNode(self, slot, path) for path in paths]

    def cell(self, key: str) -> AnswerNode | None:
        place = self.plan.locate(key)
        return AnswerNode(self, place.slot, place.rows) if place else None

    def is_shown(self, cell: AnswerNode) -> bool:
        slot, rows = cell.slot, cell.rows
        if self._hidden and any(key_of(gate, rows) in self._hidden for gate in slot.gates):
            return False
        return not slot.repeats or all(
            row in self.rows(key_of(repeat, rows))
            for repeat, row in zip(slot.repeats, rows, strict=False)
        )

    def shown(
        self, slots: Iterable[QuestionSlot], rows: tuple[str, ...] = ()
    ) -> Iterator[AnswerNode]:
        """What is shown of these slots and all inside them, in order, each row before its own."""
        for slot in slots:
            cell = AnswerNode(self, slot, rows)
            if cell.key in self._hidden:
                continue
            yield cell
            if slot.kind is QuestionKind.REPEAT:
                for row in self.rows(cell.key):
                    yield AnswerNode(self, slot, (*rows, row))
                    yield from self.shown(slot.children, (*rows, row))
            elif slot.children:
                yield from self.shown(slot.children, rows)

    def _value(self, cell: AnswerNode, tree: Expression, node: InstanceNode | None = None) -> Value:
        self.subject, self.draws = cell.key, 0
        return value_of(tree, EvaluationContext(self, node or cell, cell))

    def holds(self, cell: AnswerNode, field: str, *, failing: bool = False) -> bool:
        """Whether a rule is true; ``failing`` stands in where it cannot be worked out."""
        if field not in cell.slot.rules:
            return bool(getattr(cell.slot.question, field) == ALWAYS)
        try:
            return as_truth(self._value(cell, cell.slot.rules[field]))
        except ExpressionError:
            return failing

    def calculate(self, cell: AnswerNode, field: str) -> str:
        question = cell.slot.question
        if field not in cell.slot.rules:
            moment = self.time_out if question.source == "end" else self.now
            text = dates.write(moment, with_time=True) if question.source else ""
            return text[:10] if question.source == "today" else text
        self._earlier_result = cell.value if field == "calculation" else ""
        self.failures.pop(cell.key, None)
        try:
            return self._as_answer(question.kind, self._value(cell, cell.slot.rules[field]))
        except _Kept:
            return cell.value
        except ExpressionError as error:
            self.failures[cell.key] = error.message
            return ""
        finally:
            self._earlier_result = ""

    def _as_answer(self, kind: QuestionKind, value: Value) -> str:
        if isinstance(value, float) and not math.isfinite(value):
            return ""
        if kind in (QuestionKind.DATE, QuestionKind.DATETIME, QuestionKind.TIME):
            moment = dates.from_days(EvaluationContext(self).number(value), self.zone)
            if kind is QuestionKind.TIME and moment is None:
                moment = dates.read_time(as_text(value), self.zone)
            text = dates.write(moment, with_time=True)
            return {QuestionKind.DATE: text[:10], QuestionKind.TIME: text[11:19]}.get(
                kind, text[:19]
            )
        if kind is QuestionKind.INTEGER:
            number = EvaluationContext(self).number(value)
            return str(int(number)) if math.isfinite(number) else ""
        if isinstance(value, float) and not value.is_integer():
            # 0.1 + 0.2 is 0.3 on a report, and computers' last digits may differ.
            value = float(f"{value:.15g}")
        return as_text(value)

    def offered(self, cell: AnswerNode, among: Sequence[str] | None = None) -> list[QuestionChoice]:
        """The choices that pass the question's filter, or just those of ``among`` that do."""
        name = cell.slot.question.choices
        choices = self.plan.checklist.lists.get(name, ())
        rule = cell.slot.rules.get("choice_filter")
        if rule is None:
            return [choice for choice in choices if among is None or choice.name in among]
        passing = []
        items = self.plan.list_tree(name).children(None)[0].children(None)
        for choice, item in zip(choices, items, strict=True):
            if among is not None and choice.name not in among:
                continue
            try:
                is_other = choice.name == OTHER and not choice.columns
                if is_other or as_truth(self._value(cell, rule, item)):
                    passing.append(choice)
            except ExpressionError:
                passing.append(choice)
        return passing

    def words(self, cell: AnswerNode, words: Words) -> str:
        """A label or hint in the reader's language, with answers filled in."""
        text = self.plan.checklist.words(words, self.language)
        if "${" not in text and "instance(" not in text:
            return text
        return FILLED_IN.sub(lambda found: self._filled(cell, found[0]), text)

    def _filled(self, cell: AnswerNode, expression: str) -> str:
        try:
            value = self._value(cell, parse(expression))
            node = value[0] if isinstance(value, list) and value else None
            if isinstance(node, AnswerNode) and (choice := node.slot.choices.get(node.value)):
                return self.plan.checklist.words(choice.label, self.language) or choice.name
            return as_text(value)
        except ExpressionError:
            return ""

    # What expressions can reach.

    def nodes(self, slot: QuestionSlot, within: tuple[str, ...]) -> list[InstanceNode]:
        cells = self.cells(slot, within)
        self.spend(1 + len(cells))
        cells = [cell for cell in cells if self.is_shown(cell)]
        if slot.kind is QuestionKind.REPEAT:
            cells = [
                AnswerNode(self, slot, (*c.rows, row)) for c in cells for row in self.rows(c.key)
            ]
            self.spend(len(cells))
        return list(cells)

    def shared_rows(self, slot: QuestionSlot, cell: AnswerNode) -> tuple[str, ...]:
        """The rows around a cell that are also around a slot."""
        around = zip(slot.repeats, (*cell.slot.repeats, cell.slot), cell.rows, strict=False)
        return tuple(row for theirs, ours, row in around if theirs is ours)

    def named(self, name: str, origin: InstanceNode | None) -> list[InstanceNode]:
        slot = self.plan.names[name][0]
        return self.nodes(
            slot, self.shared_rows(slot, origin) if isinstance(origin, AnswerNode) else ()
        )

    def root(self) -> list[InstanceNode]:
        return [AnswerNode(self, self.plan.root, ())]

    def instance(self, name: str) -> list[InstanceNode]:
        if name not in self.plan.checklist.lists:
            return super().instance(name)
        return [self.plan.list_tree(name)]

    def choice_label(self, question: str, choice: str) -> str:
        found = self.plan.names[question][0].choices.get(choice)
        return self.plan.checklist.words(found.label) if found else ""

    def translation(self, text_id: str) -> str:
        name, _dash, index = text_id.rpartition("-")
        choices = self.plan.checklist.lists.get(name, ())
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(choices)):
            return ""
        return self.plan.checklist.words(choices[int(index)].label)

    def keep_earlier_result(self) -> None:
        if self._earlier_result:
            raise _Kept

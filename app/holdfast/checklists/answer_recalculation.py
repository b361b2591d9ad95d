"""What follows from an answer or a new row: calculations, triggers and defaults."""

import secrets
from collections.abc import Collection, Iterable
from typing import Final

from holdfast.checklists import answers
from holdfast.checklists.answer_nodes import ExpressionAnswerNode, rows_affected, shared_rows
from holdfast.checklists.answer_state import FormAnswerStore
from holdfast.checklists.model import QuestionKind
from holdfast.checklists.question_positions import QuestionTreeNode

#: Triggers that set each other may never come to rest. These stop them.
_CHAIN_LIMIT: Final = 100
_TRIGGERED_LIMIT: Final = 50_000


class AnswerChangeApplier:
    """Makes one change to a form's answers, with all that follows, and notes what it touched."""

    def __init__(self, state: FormAnswerStore, given: Collection[str] = ()) -> None:
        """No trigger replaces the answers with the ``given`` keys."""
        self._state = state
        self._given = given
        self._triggers_left = _TRIGGERED_LIMIT
        self._first_row = ""
        self._counted_rows = {(*cell.rows, row) for cell, row in self._list_counted_rows()}
        #: The answers, groups, repeats and rows that changed, came or went.
        self.changed: dict[ExpressionAnswerNode, None] = {}
        #: The answers among them that have a new value.
        self.answered: dict[ExpressionAnswerNode, None] = {}
        #: Whether something was shown or hidden, or a repeat's count changed.
        self.moves_questions = False

    def answer(self, cell: ExpressionAnswerNode, value: str, chain: int = 0) -> None:
        """Store an answer, and set off the triggers that name its question."""
        if not self.store(cell, value) or chain > _CHAIN_LIMIT:
            return
        for slot in self._state.plan.triggered.get(cell.slot, ()):
            for target in self._state.cells(slot, shared_rows(slot, cell)):
                self._triggers_left -= 1
                if self._triggers_left >= 0 and target.key not in self._given:
                    self.answer(target, self._state.calculate(target, "calculation"), chain + 1)

    def store(self, cell: ExpressionAnswerNode, value: str) -> bool:
        if is_change := self._state.store(cell, value):
            self.answered[cell] = None
            self.recalculate([cell])
        return is_change

    def recalculate(self, cells: list[ExpressionAnswerNode]) -> None:
        self.changed.update(dict.fromkeys(cells))
        for task, changed in self._state.recalculate(cells).items():
            self.changed.update(dict.fromkeys(changed))
            if task.field != "calculation":
                self.moves_questions = True
            elif answers.is_judged(task.slot):
                self.answered.update(dict.fromkeys(changed))

    def begin(self, first_row: str = "") -> None:
        """Give each question its default, and each repeat its first row, with this id if given."""
        self._first_row = first_row
        self._counted_rows.clear()
        self._fill_in(list(self._blanks(self._state.plan.root, (), with_rows=True)))

    def add_row(self, repeat: ExpressionAnswerNode, row: str = "") -> str:
        """``row`` is the id of one that is carried over, which a limited visit may never enter."""
        is_entered = not (row and self._state.is_limited)
        row = self._new_row(repeat, row)
        if is_entered:
            self._fill_in(list(self._blanks(repeat.slot, (*repeat.rows, row))))
        return row

    def remove_row(self, repeat: ExpressionAnswerNode, row: str) -> None:
        state, inside = self._state, f"{repeat.key}[{row}]."
        for key in [key for key in state.answers if key.startswith(inside)]:
            del state.answers[key]
        state.store(repeat, " ".join(each for each in repeat.value.split() if each != row))
        self.recalculate([repeat])

    def fill_counted_rows(self) -> None:
        """Give their defaults to the rows that a count has brought up."""
        while new := [
            (cell.slot, (*cell.rows, row))
            for cell, row in self._list_counted_rows()
            if (*cell.rows, row) not in self._counted_rows
        ]:
            for slot, rows in new:
                self._counted_rows.add(rows)
                row = self._state.cell_at(slot, rows)
                is_first = all(self._state.rows(key).get(each) == 1 for key, each in row.row_keys)
                with_rows = is_first and row.position() == 1
                self._fill_in(list(self._blanks(slot, rows, with_rows=with_rows)))

    def watchers(self) -> set[ExpressionAnswerNode]:
        """The questions whose words, choices or validity may differ after these changes."""
        places = {
            (slot, rows_affected(slot, cell))
            for cell in self.changed
            for slot in self._state.plan.watchers.get(cell.slot, ())
        }
        return {cell for slot, rows in places for cell in self._state.cells(slot, rows)}

    def _new_row(self, repeat: ExpressionAnswerNode, row: str = "") -> str:
        row = row or secrets.token_hex(5)
        self._state.store(repeat, f"{repeat.value} {row}".strip())
        self.recalculate([self._state.cell_at(repeat.slot, (*repeat.rows, row))])
        return row

    def _list_counted_rows(self) -> list[tuple[ExpressionAnswerNode, str]]:
        """Those beyond the count too: they have had their defaults."""
        cells = (cell for slot in self._state.plan.counted for cell in self._state.cells(slot))
        return [(cell, row) for cell in cells for row in cell.value.split()]

    def _blanks(
        self, container: QuestionTreeNode, rows: tuple[str, ...], *, with_rows: bool = False
    ) -> Iterable[ExpressionAnswerNode]:
        """The unanswered questions here that have a default. ``with_rows`` starts each repeat.

        As in ODK, a later row's own repeats start empty, unless they are inside a group.
        """
        for slot in container.children:
            question, cell = slot.question, self._state.cell_at(slot, rows)
            if slot.kind is QuestionKind.GROUP:
                yield from self._blanks(slot, rows, with_rows=True)
            elif slot.kind is QuestionKind.REPEAT:
                starts_empty = slot.columns or slot.is_list
                if with_rows and not (cell.value or question.repeat_count or starts_empty):
                    row = self._new_row(cell, self._first_row)
                    yield from self._blanks(slot, (*rows, row), with_rows=True)
            elif (question.default or question.default_expression) and not cell.value:
                certifies = self._state.is_limited and answers.is_judged(slot)
                yield from [] if slot.derived or certifies else [cell]

    def _fill_in(self, blanks: list[ExpressionAnswerNode]) -> None:
        """Plain defaults come first. Only one that is worked out sets off triggers, as in ODK."""
        for cell in sorted(blanks, key=lambda cell: not cell.slot.question.default):
            plain = cell.slot.question.default
            value = plain or self._state.calculate(cell, "default_expression")
            if value and not answers.misfit(cell, value):
                (self.store if plain else self.answer)(cell, value)

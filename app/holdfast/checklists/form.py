"""A checklist being filled in. It has no window and saves nothing: read ``content`` for that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from holdfast.checklists import answers, form_items, input_parsing, repeat_row_labels
from holdfast.checklists.answer_nodes import ExpressionAnswerNode
from holdfast.checklists.answer_recalculation import AnswerChangeApplier
from holdfast.checklists.answer_state import ROWS_LIMIT
from holdfast.checklists.evaluation_plan import LAST_SAVED
from holdfast.checklists.finding_editing import FormStateWithFindings
from holdfast.checklists.form_redraw import FormRedrawHints
from holdfast.checklists.form_state import refusal_about
from holdfast.checklists.model import CONTAINERS, FILES, ComplianceStatus, QuestionKind
from holdfast.checklists.reading_finding_updates import is_about_a_reading
from holdfast.domain import limits
from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.content import Photo
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.i18n import _


class FillableChecklistForm(FormStateWithFindings):
    """Takes answers, files and rows."""

    def begin(
        self,
        metadata: Mapping[str, str] | None = None,
        last_saved: Mapping[str, str] | None = None,
        earlier_answers: Sequence[Mapping[str, str]] = (),
        first_row: str = "",
    ) -> None:
        """Give a new inspection its first rows and defaults, and metadata such as username.

        ``last_saved`` has the answers that ``${last-saved#name}`` reads. ``earlier_answers``
        are the site's, latest first: lists start with their rows' labels, and nothing else.
        ``first_row`` is the id for each repeat's first row, which is otherwise random.
        """
        effects = self._start_change(given=set(self._content.answers))
        known = {"start-geopoint": self.site_point, **(metadata or {})}
        for slot in self._plan.slots:
            if slot.kind is QuestionKind.METADATA and (value := known.get(slot.question.source)):
                for cell in self._state.cells(slot):
                    effects.store(cell, cell.value or clean_text(value))
        for key, value in (last_saved or {}).items():
            if (copy := self._state.cell(LAST_SAVED + key)) and not copy.value:
                effects.store(copy, value)
        # A default would answer for something that nobody looked at.
        if not self._content.is_limited:
            effects.begin(first_row)
        for repeat, rows in repeat_row_labels.rows_to_carry(self._state, earlier_answers):
            for row, label in rows.items():
                self._add_labelled(effects, repeat, row, label)
        self._finish_change(effects)

    def set_answer(self, key: str, text: str) -> FormRedrawHints:
        """Refuses what cannot be this question's answer; one that breaks a constraint is kept."""
        cell = self._cell(key)
        value = self._read(cell, clean_text(text))
        if cell.slot.kind in FILES and value != cell.value:
            if value:
                raise refusal_about(cell, _("“{label}” needs an attached file."))
            self._replace_file(key, ())
        return self._answer([(cell, value)])

    def attach(self, key: str, file: Photo) -> FormRedrawHints:
        """Answer a photo, signature or file question with a file that is already stored."""
        cell = self._cell(key)
        if cell.slot.kind not in FILES:
            raise refusal_about(cell, _("“{label}” does not take a file."))
        value = self._read(cell, file.sha256)
        self._replace_file(key, (file.replace(question=key),))
        return self._answer([(cell, value)])

    def mark_rest_compliant(self, section: str | None = None) -> FormRedrawHints:
        return self.mark_rest([section], ComplianceStatus.COMPLIANT)

    def mark_rest(self, parts: Sequence[str | None], meaning: ComplianceStatus) -> FormRedrawHints:
        """Answer each shown, unanswered compliance question, and any that this brings up.

        One with a finding carried over or written in, or with a reading past its limit, is left
        for the inspector to decide. A list's row that was never begun is marked compliant only
        if it is itself one of the ``parts``.
        """
        if self.is_limited and meaning is ComplianceStatus.COMPLIANT:
            message = _(
                "This visit is limited, so what you do not answer is not observed. "
                "Widen it to the whole checklist before marking the rest compliant."
            )
            raise Refused("not-allowed", message)
        leave, total = self._left_to_the_inspector(), FormRedrawHints()
        while rest := list(self._rest(parts, meaning, leave)):
            leave.update(cell.key for cell, _value in rest)
            # One at a time where an answer can hide the next.
            for is_read, run in groupby(rest, lambda each: self._is_read(each[0])):
                for each in ([one] for one in run) if is_read else [list(run)]:
                    total |= self._answer([(c, v) for c, v in each if self._state.is_shown(c)])
        return replace(total, keys=frozenset(filter(self.is_shown, total.keys)))

    def has_rest_to_mark(self) -> bool:
        """Whether marking the rest of the whole checklist compliant would answer anything."""
        return any(self._rest([None], ComplianceStatus.COMPLIANT, self._left_to_the_inspector()))

    def _left_to_the_inspector(self) -> set[str]:
        found = {each.question for each in self._content.findings}
        return found | {each.question for each in self.outline.past_limits()}

    def _rest(
        self, parts: Sequence[str | None], meaning: ComplianceStatus, leave: set[str]
    ) -> Iterator[tuple[ExpressionAnswerNode, str]]:
        for part in parts:
            cells = list(self.outline.shown(part))
            if meaning is ComplianceStatus.COMPLIANT:
                cells = repeat_row_labels.outside_untouched_rows(cells, part or "")
            for cell in cells:
                value = not cell.value and answers.value_meaning(cell.slot, meaning)
                if value and cell.key not in leave and not form_items.is_read_only(cell):
                    yield cell, value

    def _is_read(self, cell: ExpressionAnswerNode) -> bool:
        return bool(self._plan.readers.get(cell.slot) or self._plan.triggered.get(cell.slot))

    def add_labelled_rows(self, key: str, text: str) -> list[str]:
        """Add a row to a list for each label in the text, or none. Gives those that it had."""
        repeat = self._own_rows(key)
        had = repeat_row_labels.labels_by_row(repeat, self._state.answers).values()
        known, new, twice = set(map(normalized, had)), list[str](), list[str]()
        for label in repeat_row_labels.labels_in(clean_text(text)):
            (twice if normalized(label) in known else new).append(label)
            known.add(normalized(label))
        if len(had) + len(new) > ROWS_LIMIT:
            raise refusal_about(
                repeat, _("“{label}” can have only {limit} rows."), limit=ROWS_LIMIT
            )
        naming = repeat.slot.naming_question
        if naming is None:
            raise refusal_about(repeat, _("The rows of “{label}” have no labels to type."))
        blank = ExpressionAnswerNode(self._state, naming, (*repeat.rows, ""))
        values = [self._read(blank, label) for label in new]
        effects = self._start_change()
        for value in values:
            self._add_labelled(effects, self._cell(key), "", value)
        self._finish_change(effects)
        return twice

    def _add_labelled(
        self, effects: AnswerChangeApplier, repeat: ExpressionAnswerNode, row: str, label: str
    ) -> None:
        assert repeat.slot.naming_question
        rows = (*repeat.rows, effects.add_row(repeat, row))
        cell = self._state.cell_at(repeat.slot.naming_question, rows)
        if not answers.misfit(cell, label):
            effects.answer(cell, label)

    def add_row(self, key: str) -> str:
        """Add a row to a repeat and give its id. The layout changes."""
        cell = self._own_rows(key)
        if len(self._state.rows(key)) >= ROWS_LIMIT:
            raise refusal_about(
                cell, _("“{label}” has the most rows allowed, {limit}."), limit=ROWS_LIMIT
            )
        effects = self._start_change()
        row = effects.add_row(self._cell(key))
        self._finish_change(effects)
        return row

    def remove_row(self, key: str, row: str) -> FormRedrawHints:
        """Delete a row with its answers, files and findings. ``key`` may be the row's own."""
        key = key.removesuffix(f"[{row}]")
        repeat, inside, change = self._own_rows(key), f"{key}[{row}].", FormRedrawHints()
        for each in filter(is_about_a_reading, self._content.findings):
            if each.reading.startswith(inside) and not each.is_withdrawn:
                change |= self.remove_finding(each.id)
        effects = self._start_change()
        effects.remove_row(self._cell(repeat.key), row)
        content = self._content
        self._content = content.replace(
            photos=tuple(each for each in content.photos if not each.question.startswith(inside)),
            findings=tuple(
                each
                for each in content.findings
                if each.carried_from or not each.question.startswith(inside)
            ),
        )
        return change | self._finish_change(effects) | FormRedrawHints(layout=True, findings=True)

    def _own_rows(self, key: str) -> ExpressionAnswerNode:
        cell = self._cell(key)
        if cell.slot.kind is not QuestionKind.REPEAT:
            raise refusal_about(cell, _("“{label}” has no rows."))
        if cell.slot.question.repeat_count:
            raise refusal_about(cell, _("The checklist sets how many rows “{label}” has."))
        return cell

    def _read(self, cell: ExpressionAnswerNode, text: str) -> str:
        self._state.refresh_allowance()
        slot, field = cell.slot, f"answers.{cell.key}"
        if slot.kind in CONTAINERS or slot.kind is QuestionKind.NOTE:
            raise refusal_about(cell, _("“{label}” takes no answer."))
        if slot.kind is QuestionKind.METADATA or form_items.is_read_only(cell):
            raise refusal_about(cell, _("“{label}” is filled in by the checklist, not by you."))
        if len(text) > limits.TEXT_CHARACTERS:
            message = _("“{label}” is longer than the limit of {limit:,} characters.")
            raise refusal_about(cell, message, limit=limits.TEXT_CHARACTERS)
        try:
            value = input_parsing.stored_form(slot, text, self.notation)
        except Refused as error:
            message = _("“{label}”: {message}")
            message = message.format(label=answers.label_of(cell), message=error.message)
            raise Refused(error.code, message, [ValidationProblem(field, message)]) from None
        if value and (message := answers.misfit(cell, value)):
            raise Refused.invalid([ValidationProblem(field, message)])
        return value

    def _replace_file(self, key: str, files: tuple[Photo, ...]) -> None:
        others = tuple(each for each in self._content.photos if each.question != key)
        self._content = self._content.replace(photos=others + files)

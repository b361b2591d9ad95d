"""A checklist being filled in. It has no window and saves nothing: read ``content`` for that."""

import secrets
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from holdfast.checklists import (
    answers,
    finding_locations,
    findings,
    form_items,
    input_parsing,
    validation,
)
from holdfast.checklists.answer_state import ROWS_LIMIT, AnswerNode, AnswerState
from holdfast.checklists.evaluation_plan import plan_for
from holdfast.checklists.form_items import FormItem, FormSection
from holdfast.checklists.input_parsing import LocaleNotation
from holdfast.checklists.model import CONTAINERS, FILES, UNSEEN, Checklist, Compliance, QuestionKind
from holdfast.checklists.question_slots import QuestionSlot
from holdfast.domain import limits
from holdfast.domain.content import Finding, InspectionContent, Photo
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.values import clean_text
from holdfast.i18n import _


@dataclass(frozen=True)
class FormChange:
    #: The shown items to draw again, from ``ChecklistForm.item``.
    keys: frozenset[str] = frozenset()
    #: Questions or rows came or went: ask for ``sections`` and ``items`` again.
    layout: bool = False
    findings: bool = False


class ChecklistForm:
    def __init__(
        self,
        checklist: Checklist,
        content: InspectionContent,
        language: str | None = None,
        position: tuple[float, float] | None = None,
        *,
        earlier: Iterable[Finding] = (),
        notation: LocaleNotation | None = None,
    ) -> None:
        """``position`` is the site's latitude and longitude; ``earlier``, last visit's findings."""
        self.checklist = checklist
        self.position = position
        self.earlier = tuple(earlier)
        self.notation = notation or LocaleNotation()
        self._plan = plan_for(checklist)
        self._sections = form_items.section_slots(self._plan)
        self._holding = {slot: key for key, slots in self._sections.items() for slot in slots}
        #: Each section as it was last counted, until something in it changes.
        self._progress: dict[str, FormSection | None] = {}
        self._load(content, language)

    def load(self, content: InspectionContent) -> None:
        """Take other content in place of all that is here."""
        self._load(content, self._state.language)

    def _load(self, content: InspectionContent, language: str | None) -> None:
        self._content = content
        self._state = AnswerState(self._plan, content, language)
        self._rows_met = {(*cell.rows, row) for cell, row in self._counted_rows()}
        self._progress.clear()
        #: By question, the row's label that its findings' locations begin with.
        self._row_labels = self._current_row_labels()

    @property
    def content(self) -> InspectionContent:
        """The draft, hidden answers included. ``rules.finalise`` makes it ready to sign."""
        return self._content.replace(answers=dict(self._state.answers))

    def update(self, **fields: Any) -> None:
        """Change what lies outside the checklist, such as the verdict, notes or times."""
        self._content = self.content.replace(**fields)
        if fields.keys() & {"time_in", "time_out", "answers"}:
            self._state = AnswerState(self._plan, self._content, self._state.language)
            self._progress.clear()

    def use_language(self, language: str | None) -> None:
        self._state.language = language
        self._progress.clear()

    def begin(self, metadata: Mapping[str, str] | None = None) -> None:
        """Give a new inspection its defaults, and metadata such as username and deviceid."""
        known = {"start-geopoint": self.site_point, **(metadata or {})}
        for slot in self._plan.slots:
            if slot.kind is QuestionKind.METADATA and (value := known.get(slot.question.source)):
                for cell in self._state.cells(slot):
                    self._state.store(cell.key, cell.value or clean_text(value))
                self._state.recalculate([slot])
        self._rows_met.clear()
        self._progress.clear()
        self._settle(self._fill_defaults(self._plan.root, ()))

    # What to show

    def sections(self) -> list[FormSection]:
        self._state.refresh_allowance()
        for key, slots in self._sections.items():
            if key not in self._progress:
                self._progress[key] = form_items.section_of(self._state, key, slots)
        return [section for key in self._sections if (section := self._progress[key])]

    def items(self, section: str | None = None) -> list[FormItem]:
        """What is shown, in order, of one section or of the whole checklist."""
        self._state.refresh_allowance()
        slots = self._plan.root.children if section is None else self._sections[section]
        cells = (cell for cell in self._state.shown(slots) if cell.slot.kind not in UNSEEN)
        return [form_items.item_of(cell, self._content) for cell in cells]

    def item(self, key: str) -> FormItem:
        self._state.refresh_allowance()
        return form_items.item_of(self._cell(key), self._content)

    def is_shown(self, key: str) -> bool:
        cell = self._state.cell(key)
        return cell is not None and self._state.is_shown(cell)

    def hidden_behind(self, key: str) -> list[str]:
        """The hidden questions that an answer to this one may bring up."""
        source, state = self._cell(key), self._state
        tasks = (self._plan.tasks[n] for n in sorted(self._plan.readers.get(source.slot, ())))
        slots = (t.slot for t in tasks if t.field == "relevant" and t.slot.kind not in UNSEEN)
        cells = (c for slot in slots for c in state.cells(slot, state.shared_rows(slot, source)))
        return [cell.key for cell in cells if not state.is_shown(cell)]

    def section_holding(self, key: str) -> str | None:
        place = self._plan.locate(key)
        return self._holding.get(place.slot.lineage()[-1]) if place else None

    def problems(self) -> list[ValidationProblem]:
        return validation.answer_problems(self.checklist, self.content, complete=True)

    def assessment(self) -> validation.ChecklistScore:
        return validation.assessment_of(self._state, self._content.findings)

    @property
    def site_point(self) -> str:
        """The site's position as an answer to a geopoint question, or nothing."""
        return " ".join(f"{each:.6f}" for each in self.position) if self.position else ""

    # Answering

    def set_answer(self, key: str, text: str) -> FormChange:
        """Refuses what cannot be this question's answer; one that breaks a constraint is kept."""
        cell = self._cell(key)
        value = self._read(cell, clean_text(text))
        if cell.slot.kind in FILES and value != cell.value:
            if value:
                raise _refusal(cell, _("“{label}” needs an attached file."))
            self._replace_file(key, ())
        return self._answer([(cell, value)])

    def attach(self, key: str, file: Photo) -> FormChange:
        """Answer a photo, signature or file question with a file that is already stored."""
        cell = self._cell(key)
        if cell.slot.kind not in FILES:
            raise _refusal(cell, _("“{label}” does not take a file."))
        value = self._read(cell, file.sha256)
        self._replace_file(key, (file.replace(question=key),))
        return self._answer([(cell, value)])

    def mark_rest_compliant(self, section: str | None = None) -> FormChange:
        """Answer each shown, unanswered compliance question, and any that this brings up.

        A finding carried over or written in is left for the inspector to decide.
        """
        slots = self._plan.root.children if section is None else self._sections[section]
        leave = {each.question for each in self._content.findings}
        total = FormChange()
        while rest := [
            (cell, value)
            for cell in self._state.shown(slots)
            if not cell.value
            and cell.key not in leave
            and (value := answers.value_meaning(cell.slot, Compliance.COMPLIANT))
            and not form_items.is_read_only(cell)
        ]:
            leave.update(cell.key for cell, _value in rest)
            # One at a time where an answer can hide the next.
            for each in [rest] if not self._plan.tasks else ([each] for each in rest):
                change = self._answer([(c, v) for c, v in each if self._state.is_shown(c)])
                total = FormChange(
                    total.keys | change.keys,
                    total.layout or change.layout,
                    total.findings or change.findings,
                )
        return FormChange(
            frozenset(filter(self.is_shown, total.keys)), total.layout, total.findings
        )

    def add_row(self, key: str) -> str:
        """Add a row to a repeat and give its id. The layout changes."""
        cell = self._own_rows(key)
        if len(self._state.rows(key)) >= ROWS_LIMIT:
            raise _refusal(
                cell, _("“{label}” has the most rows allowed, {limit}."), limit=ROWS_LIMIT
            )
        row = secrets.token_hex(5)
        self._state.store(key, f"{cell.value} {row}".strip())
        self._state.recalculate([cell.slot])
        self._progress.clear()
        self._settle(self._fill_defaults(cell.slot, (*cell.rows, row)))
        return row

    def remove_row(self, key: str, row: str) -> FormChange:
        """Delete a row with its answers, files and findings. ``key`` may be the row's own."""
        key = key.removesuffix(f"[{row}]")
        cell = self._own_rows(key)
        inside = f"{key}[{row}]."
        self._progress.clear()
        for each in [each for each in self._state.answers if each.startswith(inside)]:
            self._state.store(each, "")
        self._state.store(key, " ".join(each for each in cell.value.split() if each != row))
        content = self._content
        self._content = content.replace(
            photos=tuple(each for each in content.photos if not each.question.startswith(inside)),
            findings=tuple(
                each
                for each in content.findings
                if each.carried_from or not each.question.startswith(inside)
            ),
        )
        return FormChange(self._settle([cell.slot]).keys, layout=True, findings=True)

    # Findings

    def findings(self, key: str | None = None) -> list[Finding]:
        """Those that stand: all, or one question's, or with "" those outside the checklist."""
        return [
            each
            for each in self._content.findings
            if key in (None, each.question) and validation.finding_stands(self._state, each)
        ]

    def row_label(self, key: str) -> str:
        """What the locations of a question's findings begin with; nothing outside a repeat."""
        return self._row_labels.get(key) or finding_locations.RowLabels(self._state).around(key)

    def found_before(self, key: str) -> list[Finding]:
        """What the last visit found at this question and, in a repeat, in this row."""
        anywhere = finding_locations.found_before(self.earlier, key, "")
        return anywhere and finding_locations.found_before(anywhere, key, self.row_label(key))

    def foreseen_finding(self, key: str) -> Finding:
        """The one that answering “not compliant” would raise, but for its id."""
        return findings.raised_by(self._cell(key), self.earlier)

    def add_finding(self, **fields: Any) -> Finding:
        """A finding outside the checklist."""
        finding = Finding.from_input(id=str(uuid.uuid4()), **_cleaned(fields))
        self._content = self._content.replace(findings=(*self._content.findings, finding))
        return finding

    def change_finding(self, finding_id: str, **fields: Any) -> Finding:
        changed = Finding.from_input(**dict(self._finding(finding_id)) | _cleaned(fields))
        if "location" in fields and finding_locations.follows_its_row(changed):
            label = self.row_label(changed.question)
            changed = changed.replace(
                location=finding_locations.location_in(label, changed.location)
            )
        listed = (changed if each.id == finding_id else each for each in self._content.findings)
        self._content = self._content.replace(findings=tuple(listed))
        return changed

    def remove_finding(self, finding_id: str) -> FormChange:
        """Delete a finding, and the answer “not compliant” if it was that answer's only one."""
        key = self._finding(finding_id).question
        rest = tuple(each for each in self._content.findings if each.id != finding_id)
        self._content = self._content.replace(findings=rest)
        cell, change = self._state.cell(key), FormChange()
        is_breach = cell and answers.meaning_of(cell.slot, cell.value) is Compliance.NOT_COMPLIANT
        if cell and is_breach and all(each.question != key for each in rest):
            change = self._answer([(cell, "")])
        return FormChange(change.keys, change.layout, findings=True)

    def standard_comments(self, finding: Finding) -> tuple[str, ...]:
        place = self._plan.locate(finding.question)
        standard = place.slot.question.standard if place else None
        return standard.comments if standard else ()

    def add_comment(self, finding_id: str, comment: str) -> Finding:
        text = findings.with_comment(self._finding(finding_id), comment).text
        return self.change_finding(finding_id, text=text)

    def _finding(self, finding_id: str) -> Finding:
        for each in self._content.findings:
            if each.id == finding_id:
                return each
        raise Refused("not-found", _("This inspection has no such finding."))

    def _cell(self, key: str) -> AnswerNode:
        if cell := self._state.cell(key):
            return cell
        message = _("This checklist has no question “{key}”.").format(key=key)
        raise Refused.invalid([ValidationProblem(f"answers.{key}", message)])

    def _own_rows(self, key: str) -> AnswerNode:
        cell = self._cell(key)
        if cell.slot.kind is not QuestionKind.REPEAT:
            raise _refusal(cell, _("“{label}” has no rows."))
        if cell.slot.question.repeat_count:
            raise _refusal(cell, _("The checklist sets how many rows “{label}” has."))
        return cell

    def _read(self, cell: AnswerNode, text: str) -> str:
        self._state.refresh_allowance()
        slot, field = cell.slot, f"answers.{cell.key}"
        if slot.kind in CONTAINERS or slot.kind is QuestionKind.NOTE:
            raise _refusal(cell, _("“{label}” takes no answer."))
        if slot.kind is QuestionKind.METADATA or form_items.is_read_only(cell):
            raise _refusal(cell, _("“{label}” is filled in by the checklist, not by you."))
        if len(text) > limits.TEXT_CHARACTERS:
            message = _("“{label}” is longer than the limit of {limit:,} characters.")
            raise _refusal(cell, message, limit=limits.TEXT_CHARACTERS)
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

    def _answer(self, given: list[tuple[AnswerNode, str]]) -> FormChange:
        before = self._content.findings
        changed = [cell for cell, value in given if self._state.store(cell.key, value)]
        self._follow(changed)
        change = self._settle([cell.slot for cell in changed], changed)
        found = change.findings or before != self._content.findings
        return FormChange(change.keys, change.layout, found)

    def _follow(self, cells: Iterable[AnswerNode]) -> None:
        for cell in cells:
            if answers.is_judged(cell.slot):
                listed = findings.following(cell, self._content.findings, self.earlier)
                self._content = self._content.replace(findings=listed)

    def _settle(self, slots: list[QuestionSlot], given: Iterable[AnswerNode] = ()) -> FormChange:
        """Bring everything that depends on these slots up to date."""
        state, touched = self._state, set(slots)
        done = state.recalculate(slots)
        for source in given:
            for slot in self._plan.triggered.get(source.slot, ()):
                for cell in state.cells(slot, state.shared_rows(slot, source)):
                    if state.store(cell.key, state.calculate(cell, "calculation")):
                        self._follow([cell])
                touched.add(slot)
                done += state.recalculate([slot])
        while new := [
            (cell.slot, (*cell.rows, row))
            for cell, row in self._counted_rows()
            if (*cell.rows, row) not in self._rows_met
        ]:
            for slot, rows in new:
                self._rows_met.add(rows)
                self._progress.clear()
                self._fill_defaults(slot, rows)
        touched.update(task.slot for task in done)
        self._follow(
            cell for task in done if task.field == "calculation" for cell in state.cells(task.slot)
        )
        watchers = {each for slot in touched for each in self._plan.watchers.get(slot, ())}
        for slot in (*touched, *filter(form_items.may_change_progress, watchers)):
            if slot.kind not in UNSEEN:
                self._progress.pop(self._holding.get(slot.lineage()[-1], ""), None)
        touched |= watchers
        cells = (cell for slot in touched if slot.kind not in UNSEEN for cell in state.cells(slot))
        # A row's heading has no key of its own here, so its label changes with the layout.
        layout = any(task.field != "calculation" for task in done) or any(
            slot.kind is QuestionKind.REPEAT for slot in touched
        )
        keys = frozenset(cell.key for cell in cells if state.is_shown(cell))
        judged = any(answers.is_judged(task.slot) for task in done)
        return FormChange(keys, layout, self._follow_row_labels() or layout or judged)

    def _current_row_labels(self) -> dict[str, str]:
        labels = finding_locations.RowLabels(self._state)
        inside = filter(finding_locations.follows_its_row, self._content.findings)
        return {each.question: labels.around(each.question) for each in inside}

    def _follow_row_labels(self) -> bool:
        """Have each finding in a repeat name its row as it now is. True if any changed."""
        was, before = self._row_labels, self._content.findings
        now = self._row_labels = self._current_row_labels()
        listed = tuple(
            findings.in_renamed_row(each, was.get(each.question, label), label, self.earlier)
            if (label := now.get(each.question)) and not each.carried_from
            else each
            for each in before
        )
        if listed != before:
            self._content = self._content.replace(findings=listed)
        return listed != before

    def _counted_rows(self) -> list[tuple[AnswerNode, str]]:
        cells = (cell for slot in self._plan.counted for cell in self._state.cells(slot))
        return [(cell, row) for cell in cells for row in self._state.rows(cell.key)]

    def _fill_defaults(self, container: QuestionSlot, rows: tuple[str, ...]) -> list[QuestionSlot]:
        filled = []
        for slot in container.children:
            question, cell = slot.question, AnswerNode(self._state, slot, rows)
            if slot.kind is QuestionKind.GROUP:
                filled += self._fill_defaults(slot, rows)
            elif (question.default or question.default_expression) and not cell.value:
                value = question.default or self._state.calculate(cell, "default_expression")
                if value and not slot.derived and not answers.misfit(cell, value):
                    self._state.store(cell.key, value)
                    self._follow([cell])
                    self._state.recalculate([slot])
                    filled.append(slot)
        return filled


def _refusal(cell: AnswerNode, message: str, **fields: object) -> Refused:
    filled = message.format(label=answers.label_of(cell), **fields)
    return Refused.invalid([ValidationProblem(f"answers.{cell.key}", filled)])


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: clean_text(v) if isinstance(v, str) else v for name, v in fields.items()}

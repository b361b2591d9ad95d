"""A checklist being filled in. It has no window and saves nothing: read ``content`` for that."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Any

from holdfast.checklists import (
    answers,
    finding_locations,
    findings,
    form_items,
    input_parsing,
    row_lists,
    validation,
)
from holdfast.checklists.answer_effects import AnswerEffects
from holdfast.checklists.answer_nodes import AnswerNode, shared_rows
from holdfast.checklists.answer_state import ROWS_LIMIT, AnswerState
from holdfast.checklists.evaluation_plan import LAST_SAVED, plan_for
from holdfast.checklists.form_items import FormItem, FormSection
from holdfast.checklists.form_outline import FormOutline
from holdfast.checklists.input_parsing import LocaleNotation
from holdfast.checklists.model import CONTAINERS, FILES, UNSEEN, Checklist, Compliance, QuestionKind
from holdfast.checklists.reading_follower import ReadingFollower, is_about_a_reading
from holdfast.domain import limits
from holdfast.domain.content import Finding, InspectionContent, Photo
from holdfast.domain.errors import Refused, ValidationProblem
from holdfast.domain.values import clean_text, normalized
from holdfast.i18n import _


@dataclass(frozen=True)
class FormChange:
    #: The shown items to draw again, from ``ChecklistForm.item``.
    keys: frozenset[str] = frozenset()
    #: Questions or rows came or went: ask for ``sections`` and ``items`` again.
    layout: bool = False
    findings: bool = False
    #: Some reading may be past its limit, or no longer be.
    readings: bool = False
    #: Though questions came or went, those that stayed are as they were, but for ``keys``.
    names_all: bool = field(default=False, compare=False)

    def __or__(self, other: "FormChange") -> "FormChange":
        return FormChange(
            self.keys | other.keys,
            self.layout or other.layout,
            self.findings or other.findings,
            self.readings or other.readings,
            all(each.names_all for each in (self, other) if each.layout),
        )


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
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        """``position`` is the site's latitude and longitude; ``earlier``, last visit's findings.

        Without a ``clock``, time stands at the visit's end, or else at its start.
        """
        self.clock = clock
        self.checklist = checklist
        self.position = position
        self.earlier = tuple(each for each in earlier if not each.is_withdrawn)
        self.notation = notation or LocaleNotation()
        self._plan = plan_for(checklist)
        self._load(content, language)

    def load(self, content: InspectionContent) -> None:
        """Take other content in place of all that is here."""
        self._load(content, self._state.language)

    def _load(self, content: InspectionContent, language: str | None) -> None:
        self._content = content
        self._state = validation.state_of(self.checklist, content, language, self._now())
        self.outline = FormOutline(self._state)
        self._readings = ReadingFollower()
        #: Whether the latest change ended the first release's rules, and so may alter any item.
        self._rules_changed = False
        #: All findings, and those of them that stand, until an answer changes.
        self._standing: tuple[tuple[Finding, ...], list[Finding]] | None = None
        #: By question, the row's label that its findings' locations begin with.
        self._row_labels = self._current_row_labels()

    def _now(self) -> datetime | None:
        """A visit that ended on an earlier day is only being put right, and keeps its time."""
        now, ended = self.clock and self.clock(), self._content.time_out
        if ended and self._content.time_out_corrected:
            return ended
        return ended if now is None or (ended and ended.date() < now.date()) else now

    @property
    def content(self) -> InspectionContent:
        """The draft, hidden answers included. ``finalise`` makes it ready to sign."""
        return self._content.replace(answers=dict(self._state.answers))

    @property
    def is_limited(self) -> bool:
        return self._content.is_limited

    def as_if_ended(self) -> InspectionContent:
        """The draft with the time out that signing would give it, which ``now()`` will read."""
        content = self.content
        return content if self._state.is_first_release else content.replace(time_out=self._now())

    def update(self, **fields: Any) -> None:
        """Change what lies outside the checklist, such as the verdict, notes or times."""
        self._content = self.content.replace(**fields)
        if self._state.is_first_release or fields.keys() & {
            "time_in",
            "time_out",
            "answers",
            "scope",
        }:
            self._load(self._content, self._state.language)

    def use_language(self, language: str | None) -> None:
        self._state.language = language
        self.outline = FormOutline(self._state)

    def begin(
        self,
        metadata: Mapping[str, str] | None = None,
        last_saved: Mapping[str, str] | None = None,
        earlier_answers: Sequence[Mapping[str, str]] = (),
    ) -> None:
        """Give a new inspection its first rows and defaults, and metadata such as username.

        ``last_saved`` has the answers that ``${last-saved#name}`` reads. ``earlier_answers``
        are the site's, latest first: lists start with their rows' labels, and nothing else.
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
            effects.begin()
        for repeat, rows in row_lists.rows_to_carry(self._state, earlier_answers):
            for row, label in rows.items():
                self._add_labelled(effects, repeat, row, label)
        self._finish_change(effects)

    # What to show

    def sections(self) -> list[FormSection]:
        return self.outline.sections()

    def items(
        self,
        section: str | None = None,
        *,
        folded: bool = False,
        unchanged: Mapping[str, FormItem] | None = None,
    ) -> list[FormItem]:
        """What is shown, in order, of a section, a list's row or the whole checklist.

        Questions that the caller knows to be ``unchanged`` are not worked out again.
        """
        known = {k: each for k, each in (unchanged or {}).items() if each.kind not in CONTAINERS}
        cells = self.outline.shown(section, folded=folded)
        return [known.get(cell.key) or form_items.item_of(cell, self._content) for cell in cells]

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
        cells = (c for slot in slots for c in state.cells(slot, shared_rows(slot, source)))
        return [cell.key for cell in cells if not state.is_shown(cell)]

    def rows(self, key: str) -> list[str]:
        """The ids of a repeat's rows, in order."""
        return self._state.answers.get(key, "").split()

    def section_holding(self, key: str) -> str | None:
        return self.outline.section_holding(key)

    def problems(self) -> list[ValidationProblem]:
        final = validation.finalise(self.checklist, self.as_if_ended())
        return validation.answer_problems(self.checklist, final, complete=True)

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
        return self.mark_rest([section], Compliance.COMPLIANT)

    def mark_rest(self, parts: Sequence[str | None], meaning: Compliance) -> FormChange:
        """Answer each shown, unanswered compliance question, and any that this brings up.

        One with a finding carried over or written in, or with a reading past its limit, is left
        for the inspector to decide.
        """
        if self.is_limited and meaning is Compliance.COMPLIANT:
            message = _(
                "This visit is limited, so what you do not answer is not observed. "
                "Widen it to the whole checklist before marking the rest compliant."
            )
            raise Refused("not-allowed", message)
        leave = {each.question for each in self._content.findings}
        leave |= {each.question for each in self.outline.past_limits()}
        total = FormChange()
        while rest := [
            (cell, value)
            for part in parts
            for cell in self.outline.shown(part)
            if not cell.value
            and cell.key not in leave
            and (value := answers.value_meaning(cell.slot, meaning))
            and not form_items.is_read_only(cell)
        ]:
            leave.update(cell.key for cell, _value in rest)
            # One at a time where an answer can hide the next.
            for is_read, run in groupby(rest, lambda each: self._is_read(each[0])):
                for each in ([one] for one in run) if is_read else [list(run)]:
                    total |= self._answer([(c, v) for c, v in each if self._state.is_shown(c)])
        return replace(total, keys=frozenset(filter(self.is_shown, total.keys)))

    def _is_read(self, cell: AnswerNode) -> bool:
        return bool(self._plan.readers.get(cell.slot) or self._plan.triggered.get(cell.slot))

    def add_labelled_rows(self, key: str, text: str) -> list[str]:
        """Add a row to a list for each label in the text, or none. Gives those that it had."""
        repeat = self._own_rows(key)
        had = row_lists.labels_by_row(repeat, self._state.answers).values()
        known, new, twice = set(map(normalized, had)), list[str](), list[str]()
        for label in row_lists.labels_in(clean_text(text)):
            (twice if normalized(label) in known else new).append(label)
            known.add(normalized(label))
        if len(had) + len(new) > ROWS_LIMIT:
            raise _refusal(repeat, _("“{label}” can have only {limit} rows."), limit=ROWS_LIMIT)
        naming = repeat.slot.naming_question
        if naming is None:
            raise _refusal(repeat, _("The rows of “{label}” have no labels to type."))
        blank = AnswerNode(self._state, naming, (*repeat.rows, ""))
        values = [self._read(blank, label) for label in new]
        effects = self._start_change()
        for value in values:
            self._add_labelled(effects, self._cell(key), "", value)
        self._finish_change(effects)
        return twice

    def _add_labelled(
        self, effects: AnswerEffects, repeat: AnswerNode, row: str, label: str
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
            raise _refusal(
                cell, _("“{label}” has the most rows allowed, {limit}."), limit=ROWS_LIMIT
            )
        effects = self._start_change()
        row = effects.add_row(self._cell(key))
        self._finish_change(effects)
        return row

    def remove_row(self, key: str, row: str) -> FormChange:
        """Delete a row with its answers, files and findings. ``key`` may be the row's own."""
        key = key.removesuffix(f"[{row}]")
        repeat, inside, change = self._own_rows(key), f"{key}[{row}].", FormChange()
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
        return change | self._finish_change(effects) | FormChange(layout=True, findings=True)

    # Findings

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        """Those that do not stand too. ``content`` would copy every answer to give them."""
        return self._content.findings

    def findings(self, key: str | None = None) -> list[Finding]:
        """Those that stand: all, or one question's, or with "" those outside the checklist."""
        listed, stands = self._content.findings, partial(validation.finding_stands, self._state)
        if key is not None:
            return [each for each in listed if each.question == key and stands(each)]
        if self._standing is None or self._standing[0] is not listed:
            self._standing = listed, list(filter(stands, listed))
        return list(self._standing[1])

    def row_label(self, key: str) -> str:
        """What the locations of a question's findings begin with; nothing outside a repeat."""
        return self._row_labels.get(key) or self.outline.row_labels.around(key)

    def found_before(self, key: str) -> list[Finding]:
        """What the last visit found at this question and, in a repeat, in this row."""
        anywhere = finding_locations.found_before(self.earlier, key, "")
        return anywhere and finding_locations.found_before(anywhere, key, self.row_label(key))

    def foreseen_finding(self, key: str) -> Finding:
        """The one that answering “not compliant” would raise, but for its id."""
        return findings.raised_by(self._cell(key), self.earlier, self.outline.row_labels)

    def add_finding(self, question: str = "", **fields: Any) -> Finding:
        """A further finding under a question that is not compliant, or one outside them all.

        A question that has one carried over takes another too, and its answer then follows.
        """
        finding = Finding(id=str(uuid.uuid4()))
        if question:
            cell = self._cell(question)
            has_carried = any(each.carried_from for each in self.findings(question))
            if not (self.is_shown(question) and (has_carried or self._is_breach(question))):
                message = _("“{label}” takes a finding only while its answer is not compliant.")
                raise _refusal(cell, message)
            finding = self.foreseen_finding(question)
        finding = self._changed(finding, fields)
        self._content = self._content.replace(findings=(*self._content.findings, finding))
        self._row_labels = self._current_row_labels()
        self._follow_findings(finding)
        return finding

    def change_finding(self, finding_id: str, **fields: Any) -> Finding:
        changed = self._changed(self._finding(finding_id), fields)
        listed = (changed if each.id == finding_id else each for each in self._content.findings)
        self._content = self._content.replace(findings=tuple(listed))
        return changed

    def _changed(self, finding: Finding, fields: dict[str, Any]) -> Finding:
        changed = Finding.from_input(**dict(finding) | _cleaned(fields))
        if "location" in fields and finding_locations.follows_its_row(changed):
            label = self.row_label(changed.question)
            changed = changed.replace(
                location=finding_locations.location_in(label, changed.location)
            )
        return changed

    def mark_carried(self, finding_id: str, *, corrected: bool) -> FormChange:
        """Say whether a finding was put right. Its question's answer follows all its findings."""
        if not self._finding(finding_id).carried_from:
            message = _("Only a finding that was carried over is marked corrected or still open.")
            raise Refused("invalid", message)
        marks = {"corrected": corrected, "repeat": not corrected, "withdrawn": ""}
        return self._follow_findings(self.change_finding(finding_id, **marks))

    def withdraw_finding(self, finding_id: str, reason: str) -> FormChange:
        """It stays in the record with the reason, and counts for nothing."""
        if not clean_text(reason).strip():
            problem = ValidationProblem("reason", _("Say why the finding is withdrawn."))
            raise Refused.invalid([problem])
        was = self._finding(finding_id)
        marks = {"corrected": None, "repeat": False} if was.carried_from else {}
        return self._follow_findings(
            self.change_finding(finding_id, withdrawn=reason.strip(), **marks)
        )

    def reinstate_finding(self, finding_id: str) -> FormChange:
        return self._follow_findings(self.change_finding(finding_id, withdrawn=""))

    def _follow_findings(self, changed: Finding) -> FormChange:
        key, change = changed.question, FormChange()
        if self.is_shown(key) and not (item := self.item(key)).read_only:
            own = [each for each in self.findings(key) if not each.is_withdrawn]
            if changed not in own and not changed.is_withdrawn:
                own.append(changed)
            meant = findings.meaning_from(own)
            values = [each.value for each in item.options if each.meaning is meant]
            if meant and meant is not item.meaning and len(values) == 1:
                change = self._answer([(self._cell(key), values[0])])
            elif changed.carried_from and not own and self._is_breach(key):
                # It was the only ground for the answer, which nobody has now given.
                change = self._answer([(self._cell(key), "")])
        return FormChange(change.keys, change.layout, findings=True)

    def _is_breach(self, key: str) -> bool:
        cell = self._state.cell(key)
        return bool(cell and answers.meaning_of(cell.slot, cell.value) is Compliance.NOT_COMPLIANT)

    def remove_finding(self, finding_id: str) -> FormChange:
        """Delete a finding, and the answer “not compliant” if it was that answer's only one."""
        key = self._finding(finding_id).question
        rest = tuple(each for each in self._content.findings if each.id != finding_id)
        self._content = self._content.replace(findings=rest)
        left, change = [each for each in rest if each.question == key], FormChange()
        if left and all(each.carried_from for each in left):
            return self._follow_findings(left[0])
        if self._is_breach(key) and not left:
            change = self._answer([(self._cell(key), "")])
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
        effects = self._start_change()
        for cell, value in given:
            effects.answer(self._cell(cell.key), value)
        return self._finish_change(effects)

    def _start_change(self, given: Iterable[str] = ()) -> AnswerEffects:
        state, self._standing = self._state, None
        if state.is_first_release:
            # Its signatures end with this change, and so does the reason for the old rules.
            self._state = AnswerState(self._plan, self.content, state.language, self._now())
            self.outline = FormOutline(self._state)
        self._readings.note(self._state, self.outline.row_labels, self._content.findings)
        effects = AnswerEffects(self._state, set(given))
        effects.moves_questions = self._rules_changed = state.is_first_release
        effects.recalculate(self._state.set_time(self._now() or self._content.time_in))
        return effects

    def _finish_change(self, effects: AnswerEffects) -> FormChange:
        """Have the findings and the progress follow, and say what to draw again."""
        effects.fill_counted_rows()
        before = self._content.findings
        judged = [cell for cell in effects.answered if answers.is_judged(cell.slot)]
        changed = {cell for cell in effects.changed if cell.slot.kind not in UNSEEN}
        watchers = {cell for cell in effects.watchers() if cell.slot.kind not in UNSEEN}
        slots, watching = {cell.slot for cell in changed}, {cell.slot for cell in watchers}
        measured, labels = self.outline.forget(changed, watchers), self.outline.row_labels
        listed = self._readings.followed(self._state, labels, before) if measured else before
        for cell in judged:
            listed = findings.following(cell, listed, self.earlier, labels)
        self._content = self._content.replace(findings=listed)
        # A row's heading has no key of its own here, so its label changes with the layout.
        moves_rows = any(slot.kind is QuestionKind.REPEAT for slot in slots | watching)
        layout = effects.moves_questions or moves_rows
        keys = frozenset(cell.key for cell in changed | watchers if self._state.is_shown(cell))
        relabelled = self._follow_row_labels()
        found = relabelled or layout or before != self._content.findings
        found = found or any(cell.slot.derived for cell in judged)
        return FormChange(keys, layout, found, measured, not (moves_rows or self._rules_changed))

    def _current_row_labels(self) -> dict[str, str]:
        labels = self.outline.row_labels
        inside = filter(finding_locations.follows_its_row, self._content.findings)
        return {each.question: labels.around(each.question) for each in inside}

    def _follow_row_labels(self) -> bool:
        """Have each finding in a repeat name its row as it now is. True if any changed."""
        was, before = self._row_labels, self._content.findings
        now = self._row_labels = self._current_row_labels()
        listed = tuple(
            findings.in_renamed_row(each, was.get(each.question, label), label, self.earlier)
            if (label := now.get(each.question))
            and not each.carried_from
            and not (was.get(each.question) == label and each.location.startswith(label))
            else each
            for each in before
        )
        if listed != before:
            self._content = self._content.replace(findings=listed)
        return listed != before


def _refusal(cell: AnswerNode, message: str, **fields: object) -> Refused:
    filled = message.format(label=answers.label_of(cell), **fields)
    return Refused.invalid([ValidationProblem(f"answers.{cell.key}", filled)])


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: clean_text(v) if isinstance(v, str) else v for name, v in fields.items()}

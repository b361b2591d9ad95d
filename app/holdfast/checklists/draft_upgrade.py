"""Moves a draft to another version of its checklist."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from holdfast.checklists import answers
from holdfast.checklists.answer_nodes import ExpressionAnswerNode
from holdfast.checklists.answer_state import FormAnswerStore
from holdfast.checklists.assessment import finding_stands
from holdfast.checklists.evaluation_plan import plan_for
from holdfast.checklists.form import FillableChecklistForm
from holdfast.checklists.model import CHOICES, FILES, Checklist, QuestionKind
from holdfast.domain.content import InspectionContent
from holdfast.i18n import _


@dataclass(frozen=True)
class DroppedAnswer:
    key: str
    label: str
    answer: str
    reason: str


@dataclass(frozen=True)
class UpgradedContent:
    #: Unsigned, since a signature covered the answers as they were.
    content: InspectionContent
    left_behind: tuple[DroppedAnswer, ...]
    #: The half-typed answers that the new version still has a box for.
    unread: Mapping[str, str]


def move_to_version(
    old: Checklist,
    new: Checklist,
    content: InspectionContent,
    unread: Mapping[str, str] | None = None,
) -> UpgradedContent:
    """No finding or photo is lost: one whose answer does not carry stands by itself.

    ``unread`` is, by question, what was typed but is no answer yet.
    """
    before = FormAnswerStore(plan_for(old), content)
    target = FormAnswerStore(plan_for(new), content.replace(answers={}))
    carried, reasons = {}, {}
    for key, value in before.answers.items():
        was, now = before.cell(key), target.cell(key)
        if was is None or was.slot.derived:
            continue
        kept, reasons[key] = _carry(was, now)
        if kept or not value:
            carried[key] = kept

    form = FillableChecklistForm(new, content.replace(answers=carried))
    # A review moves the draft again at each step, and signs only if the result is the same.
    form.begin(first_row=content.fingerprint()[:10])
    defaults = {key: each for key, each in form.content.answers.items() if not before.cell(key)}
    after = FormAnswerStore(target.plan, content.replace(answers=defaults | carried))

    left = []
    for cell in before.shown(before.plan.root.children):
        if cell.key not in reasons or cell.slot.kind in (
            QuestionKind.REPEAT,
            QuestionKind.METADATA,
        ):
            continue
        reason = reasons[cell.key]
        if not reason and not after.shows(cell.key):
            reason = _("The new version does not ask this, given the other answers.")
        if reason:
            left.append(
                DroppedAnswer(cell.key, answers.label_of(cell), answers.in_words(cell), reason)
            )

    loose = {each.key for each in left}
    findings = []
    for finding in content.findings:
        stood, stands = finding_stands(before, finding), finding_stands(after, finding)
        if stood and (finding.question in loose or not stands):
            # Its title is the question's words, which say that all is well.
            findings.append(finding.replace(question="", wording=finding.headline))
        elif stood or not stands:
            findings.append(finding)
    photos = tuple(
        photo.replace(question="") if photo.question in loose else photo
        for photo in content.photos
        if before.shows(photo.question) or photo.question in carried or not photo.question
    )
    moved = content.replace(answers=after.answers, findings=tuple(findings), photos=photos)
    still_unread, unfinished = _carry_unread(before, after, unread or {})
    return UpgradedContent(moved.unsigned(), (*left, *unfinished), still_unread)


def _carry_unread(
    before: FormAnswerStore, after: FormAnswerStore, unread: Mapping[str, str]
) -> tuple[dict[str, str], list[DroppedAnswer]]:
    kept, left = {}, []
    for key, text in unread.items():
        was, now = before.cell(key), after.cell(key)
        if was is None or was.value or not before.is_shown(was):
            continue
        fits = now and now.slot.kind is was.slot.kind and not (now.slot.derived or now.value)
        if fits and after.shows(key):
            kept[key] = text
        else:
            reason = _("It is unfinished, and the new version does not ask for it in this way.")
            left.append(DroppedAnswer(key, answers.label_of(was), text, reason))
    return kept, left


def move_with_notes(
    old: Checklist, new: Checklist, content: InspectionContent
) -> InspectionContent:
    """For a move that nobody chose: answers that do not carry are written in the office notes."""
    return with_notes(old, move_to_version(old, new, content))


def with_notes(
    old: Checklist, moved: UpgradedContent, given_up: Collection[DroppedAnswer] = ()
) -> InspectionContent:
    """The moved content, whose office notes quote what was left behind and not given up."""
    lines = [f"{each.label}: {each.answer}" for each in moved.left_behind if each not in given_up]
    heading = _("Answers to “{title}” that this checklist has no place for:")
    kept = [moved.content.office_notes, *([heading.format(title=old.title)] if lines else [])]
    notes = "\n".join(filter(None, [*kept, *lines]))
    return InspectionContent.from_input(**dict(moved.content.replace(office_notes=notes)))


def _carry(was: ExpressionAnswerNode, now: ExpressionAnswerNode | None) -> tuple[str, str]:
    """What the answer becomes, and why if that is less than it was."""
    value = was.value
    if now is None:
        return "", _("The new version does not have this question.")
    if now.slot.derived:
        return "", _("The new version works this out by itself.")
    if was.slot.kind in CHOICES and now.slot.kind is was.slot.kind:
        chosen = answers.chosen_in(was.slot, value)
        kept = [each for each in chosen if each in now.slot.choices]
        return " ".join(kept), "" if kept == chosen else _("The new version drops a chosen option.")
    kinds = (was.slot.kind, now.slot.kind)
    is_unlike = any(
        len({kind in group for kind in kinds}) > 1 for group in (FILES, {QuestionKind.REPEAT})
    )
    if set(kinds) == {QuestionKind.COMPLIANCE} and answers.misfit(now, value):
        return "", _("The new version does not offer this answer.")
    if is_unlike or answers.misfit(now, value):
        return "", _("The new version asks for another kind of answer.")
    return value, ""

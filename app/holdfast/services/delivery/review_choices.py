"""A person's choices in a review, which are kept so that a half-done review survives a restart."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from pydantic import TypeAdapter

from holdfast.checklists.evaluation_plan import plan_for
from holdfast.checklists.input_parsing import LocaleNotation, stored_form
from holdfast.checklists.model import Checklist
from holdfast.domain.base_types import clean_text
from holdfast.domain.errors import Refused
from holdfast.domain.merge import FieldMerge, MergeChoice, MergeResult, MergeSide
from holdfast.domain.merge_fields import MergeFieldKind
from holdfast.i18n import _
from holdfast.services.delivery.actions import REVIEW_CHOICES
from holdfast.vault.vault import UnitOfWork

#: A side, a value of one's own, or None to go back to the proposal.
Pick = MergeSide | str | None
#: Among the choices, and no field's name: what a command last showed of the review.
SHOWN: Final = "(shown)"
_CHOICES: Final = TypeAdapter(dict[str, MergeChoice])


def stored_choices(work: UnitOfWork, subject: str) -> dict[str, MergeChoice]:
    return _CHOICES.validate_json(work.jottings.get(subject, REVIEW_CHOICES) or "{}")


def store_choices(work: UnitOfWork, subject: str, choices: dict[str, MergeChoice]) -> None:
    work.jottings.put(subject, REVIEW_CHOICES, _CHOICES.dump_json(choices).decode())


def find_field(merge: MergeResult, name: str) -> FieldMerge | None:
    return merge.by_name.get(name) or merge.by_name.get(f"answers.{name}")


def field_named(merge: MergeResult, name: str) -> FieldMerge:
    if field := find_field(merge, name):
        return field
    message = _("This review has no field called {name}. These changed: {names}.")
    changed = ", ".join(field.field for field in merge.fields if field.changed)
    raise Refused("unknown-field", message.format(name=name, names=changed))


def apply_pick(
    choices: dict[str, MergeChoice],
    merge: MergeResult,
    field: FieldMerge,
    pick: Pick,
    checklist: Checklist,
) -> None:
    """Add a pick to the choices. A side is also picked for the answers that the field follows."""
    if pick is not None and (pick is MergeSide.BOTH or not isinstance(pick, MergeSide)):
        own = _own_choice(field, pick, checklist)
        if field.follows and (field.waiting or not field.result):
            apply_pick(
                choices, merge, field, MergeSide.MINE if field.mine else MergeSide.THEIRS, checklist
            )
        choices[field.field] = own
        return
    leaders = field.follows if field.tied or (pick and field.side(pick)) else ()
    for leader in (merge.by_name[name] for name in leaders):
        if leader.tied:
            apply_pick(choices, merge, leader, pick, checklist)
            continue
        above = leader.follows if field.tied and pick and leader.side(pick) else ()
        for each in (leader, *(merge.by_name[name] for name in above)):
            _take(choices, each, pick)
    _take(choices, field, None if field.tied else pick)


def _take(choices: dict[str, MergeChoice], field: FieldMerge, take: MergeSide | None) -> None:
    choices.pop(field.field, None)
    if take:
        choices[field.field] = MergeChoice(situation=field.situation, take=take)


def _own_choice(field: FieldMerge, pick: MergeSide | str, checklist: Checklist) -> MergeChoice:
    is_prose = field.info.kind is MergeFieldKind.PROSE
    if field.tied:
        message = _("{label} cannot be given here. {why}")
        raise Refused("invalid", message.format(label=field.info.label, why=field.note).strip())
    if not (is_prose if pick is MergeSide.BOTH else field.takes_own_value):
        message = _("{label} is not free text, so choose one of the two versions.")
        raise Refused("invalid", message.format(label=field.info.label))
    if isinstance(pick, MergeSide):
        return MergeChoice(situation=field.situation, take=pick)
    text, key = clean_text(pick), field.field.removeprefix("answers.")
    if key != field.field and (place := plan_for(checklist).locate(key)) and not is_prose:
        # What cannot be read stays as typed, and the review then says what the question takes.
        with suppress(Refused):
            text = stored_form(place.slot, text, LocaleNotation())
    elif field.info.choices and text not in field.info.choices:
        message = _("“{label}” takes only these choices: {choices}.")
        listed = ", ".join(field.info.choices)
        raise Refused("invalid", message.format(label=field.info.label, choices=listed))
    return MergeChoice(situation=field.situation, text=text)


def require_honoured(merge: MergeResult, picks: Mapping[str, Pick]) -> None:
    """Refuse picks that undo each other, where nobody looks at the result before it is signed."""
    for name, pick in picks.items():
        field = find_field(merge, name)
        if field is None or pick is None or field.undecided:
            continue
        wanted = field.side(pick) if pick is MergeSide.MINE or pick is MergeSide.THEIRS else pick
        exact = isinstance(pick, MergeSide) and field.info.kind is MergeFieldKind.SINGLE
        # A finding's location follows its row's label, whichever side that came from.
        exact = exact and not field.field.endswith(".location")
        if (wanted != field.result) if exact else (bool(wanted) != bool(field.result)):
            why = field.note or _("Another choice, or the visit itself, decides it.")
            message = _("{label} ({field}) cannot be as you chose. {why} Nothing was sent.")
            raise Refused(
                "needs-choice", message.format(label=field.info.label, field=field.field, why=why)
            )

"""Combines one person's two sets of changes to a draft: the open form's, and a command's."""

from functools import partial

from holdfast.checklists.finding_locations import relocated
from holdfast.checklists.model import Checklist
from holdfast.checklists.validation import describe
from holdfast.domain.content import InspectionContent, Signature
from holdfast.domain.merge import FieldMerge, MergeChoice, MergeSide, merge_content
from holdfast.domain.merge_fields import FieldKind
from holdfast.domain.row_matching import paired


def combined(
    checklist: Checklist,
    base: InspectionContent,
    typed: InspectionContent,
    stored: InspectionContent,
) -> InspectionContent:
    """Both sides' changes to ``base``. Nobody is asked, since the form shows the result at once."""
    if typed in (base, stored):
        return stored
    if stored == base:
        return typed
    describing = partial(describe, checklist)
    base, stored = paired(base, typed, stored, describing)
    merging = partial(merge_content, base, typed, stored, describing)
    choices: dict[str, MergeChoice] = {}
    merge = merging(choices)
    while undecided := [each for each in merge.open_choices if each.field not in choices]:
        for each in undecided:
            choices[each.field] = MergeChoice(situation=each.situation, take=_side_for(each))
        merge = merging(choices)
    content = merge.content.replace(signatures=_signatures(base, typed, stored))
    began = [each.time_in for each in (typed, stored) if each.time_in not in (None, base.time_in)]
    content = content.replace(time_in=min(filter(None, began), default=content.time_in))
    return relocated(checklist, content, (typed, stored))


def _side_for(field: FieldMerge) -> MergeSide:
    """Words are never dropped. Of two single values, the form's is the later."""
    typed, stored = field.mine, field.theirs
    if field.info.kind is FieldKind.PROSE and isinstance(typed, str) and isinstance(stored, str):
        return (
            MergeSide.MINE
            if stored in typed
            else MergeSide.THEIRS
            if typed in stored
            else MergeSide.BOTH
        )
    return MergeSide.THEIRS if field.info.kind is FieldKind.ENTRY and not typed else MergeSide.MINE


def _signatures(
    base: InspectionContent, typed: InspectionContent, stored: InspectionContent
) -> tuple[Signature, ...]:
    """Each counts only if its fingerprint is that of the result."""
    new = {each.role: each for each in typed.signatures if each not in base.signatures}
    kept = (s for s in stored.signatures if s in typed.signatures or s not in base.signatures)
    return tuple(({each.role: each for each in kept} | new).values())

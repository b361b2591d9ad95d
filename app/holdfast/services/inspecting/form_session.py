"""What the form reads when it opens, and what it writes while a person types."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Final

from pydantic import TypeAdapter

from holdfast.checklists.assessment import describe
from holdfast.checklists.draft_upgrade import move_to_version, with_notes
from holdfast.checklists.finding_locations import follows_its_row, relocated
from holdfast.checklists.model import Checklist
from holdfast.domain import limits
from holdfast.domain.content import Finding, InspectionContent, Photo, Signature
from holdfast.domain.drafts import Draft, SignatureInput
from holdfast.domain.errors import Refused
from holdfast.domain.merge import FieldMerge, MergeChoice, MergeResult, MergeSide, merge_content
from holdfast.domain.merge_fields import MergeFieldKind
from holdfast.domain.merge_row_matching import paired
from holdfast.domain.notices import NoticeChannel
from holdfast.domain.operations import OperationKind
from holdfast.domain.records import Person
from holdfast.i18n import _
from holdfast.services.enqueue import require_allowed
from holdfast.services.inspecting.briefing import VisitBriefing, briefing_of
from holdfast.services.inspecting.drafting import DraftView, position_of, sheet_of
from holdfast.services.inspecting.last_visit import last_findings, site_of
from holdfast.services.inspecting.submitting import queue_revision
from holdfast.services.inspection_state import standing_of
from holdfast.services.laptop import Laptop
from holdfast.services.unsent import obstacle_to_merging
from holdfast.vault.drafts import AMENDED, StoredAmendment
from holdfast.vault.vault import UnitOfWork

UNREAD: Final = "unread-answers"
ASIDES: Final = "asides"
_TEXTS = TypeAdapter(dict[str, str])


@dataclass(frozen=True)
class DraftStorageSnapshot:
    """What the vault held when the form last read or wrote it. A command's change alters this."""

    #: The text of the draft or amendment, if there is one.
    draft: str | None
    #: The person's own steps; in an amendment, the office's last.
    steps: frozenset[str]


@dataclass(frozen=True)
class FormSession:
    #: Its content is what the form last had in common with the vault.
    sheet: DraftView
    me: Person
    #: What the last visit found.
    earlier: tuple[Finding, ...]
    position: tuple[float, float] | None
    may_mark_rest: bool
    #: The office has a mail server, to send the site a copy of the report.
    may_email: bool
    #: By question, what was typed but is no answer yet, such as half a date.
    unread: Mapping[str, str]
    #: By name, text that is no part of the content, such as the address for a copy.
    asides: Mapping[str, str]
    amending: bool
    #: Why it is being amended.
    reason: str
    stored: DraftStorageSnapshot
    briefing: VisitBriefing
    #: The title that the person last signed with.
    own_title: str
    #: What the office says that a representative's signature acknowledges.
    acknowledgement: str

    @property
    def is_own(self) -> bool:
        return self.sheet.basis.assignee == self.me.id

    @property
    def is_overtaken(self) -> bool:
        """True of an amendment that began from content which has since changed."""
        record = self.sheet.standing.record
        return bool(self.amending and record and record.content != self.sheet.basis.content)


def open_writing(laptop: Laptop, inspection_id: str, *, amending: bool = False) -> FormSession:
    with laptop.read() as work:
        return _read(laptop, work, inspection_id, amending=amending)


def _read(laptop: Laptop, work: UnitOfWork, inspection_id: str, *, amending: bool) -> FormSession:
    sheet, me = sheet_of(laptop, work, inspection_id), work.facts.account().me
    standing = sheet.standing
    if amending:
        sheet = _to_amend(work, sheet, me)
    begun = standing.draft or amending
    unread, asides = (texts_of(work, inspection_id, p) if begun else {} for p in (UNREAD, ASIDES))
    return FormSession(
        sheet,
        me,
        last_findings(laptop, work, standing),
        position_of(site_of(work, standing)),
        work.facts.settings().mark_rest_compliant,
        NoticeChannel.EMAIL in work.facts.account().office.channels,
        unread,
        asides,
        amending,
        work.jottings.get(inspection_id, OperationKind.AMEND) or "",
        _stored(work, inspection_id, amending=amending),
        briefing_of(work, standing, laptop.clock.now().date()),
        work.facts.own_title(),
        work.facts.settings().acknowledgement_text,
    )


def _to_amend(work: UnitOfWork, sheet: DraftView, me: Person) -> DraftView:
    basis, content = sheet.basis, sheet.content.unsigned()
    if kept := work.amendments.get(basis.inspection):
        content = kept.content
        # On its old step it is refused, where it would undo a change that its author never saw.
        basis = basis if kept.basis.content == basis.content else kept.basis
    require_allowed(OperationKind.AMEND, me, basis)
    return replace(
        sheet, standing=replace(sheet.standing, basis=basis), content=content, read_only=None
    )


def keep_writing(
    laptop: Laptop,
    writing: FormSession,
    content: InspectionContent,
    unread: Mapping[str, str],
    reason: str,
    asides: Mapping[str, str] | None = None,
) -> FormSession | None:
    """Autosave. When this returns, all of it is on disk, with whatever a command has changed.

    Returns what the next save builds on; or None, saving nothing, if the draft was discarded.
    """
    content, asides = InspectionContent.from_input(**vars(content)), asides or {}
    with laptop.write() as work:
        latest = _latest(laptop, work, writing)
        if latest is None:
            return None
        if latest is not writing:
            sheet = latest.sheet
            base = writing.sheet.content
            if sheet.basis.checklist != writing.sheet.basis.checklist:
                # Whoever moved the draft saw only what was saved, and gave up no more than that.
                versions = writing.sheet.checklist, sheet.checklist
                saved = move_to_version(*versions, base)
                moved = move_to_version(*versions, content, unread)
                content = with_notes(writing.sheet.checklist, moved, saved.left_behind)
                base, unread = saved.content, moved.unread
            content = combined(sheet.checklist, base, content, sheet.content, can_refuse=True)
            if content == sheet.content and latest.stored.draft is None:
                return latest
            reason, asides = reason or latest.reason, {**latest.asides, **asides}
        typed = replace(latest, unread=unread, reason=reason, asides=asides)
        return _put(laptop, work, typed, content)


def look_again(laptop: Laptop, writing: FormSession) -> FormSession | None:
    """The session as the vault has it: the same object if unchanged, None if discarded."""
    with laptop.read() as work:
        sheet = writing.sheet
        began, latest = sheet.content.time_in, _latest(laptop, work, writing)
        # Defaults and deadlines count from the day of the visit, not from the day of looking.
        is_another_day = began and began.date() != sheet.stamp.now().date()
        if latest is writing and sheet.planned and is_another_day:
            return _read(laptop, work, sheet.basis.inspection, amending=False)
        return latest


def restore_writing(laptop: Laptop, writing: FormSession, content: InspectionContent) -> int:
    """Bring back a draft that was discarded while the person was typing in it.

    Returns how many of its photos and files have been cleared away since, and so are left out.
    """
    with laptop.write() as work:
        if _stored(work, writing.sheet.basis.inspection, amending=writing.amending).draft:
            message = _("This inspection has been begun again since, and that draft is kept.")
            raise Refused("changed", message)
        began_with = {photo.sha256 for photo in writing.sheet.basis.content.all_photos()}
        added = {photo.sha256 for photo in content.all_photos()} - began_with
        record = work.inspections.get(writing.sheet.basis.inspection)
        at_office = record.to_json() if record else ""
        gone = {each for each in added - work.files.present(added).keys() if each not in at_office}
        _put(laptop, work, writing, _without_files(content, gone) if gone else content)
        return len(gone)


def _without_files(content: InspectionContent, hashes: set[str]) -> InspectionContent:
    def kept(photos: tuple[Photo, ...]) -> tuple[Photo, ...]:
        return tuple(each for each in photos if each.sha256 not in hashes)

    return content.unsigned().replace(
        photos=kept(content.photos),
        findings=tuple(each.replace(photos=kept(each.photos)) for each in content.findings),
        answers={key: value for key, value in content.answers.items() if value not in hashes},
    )


def _latest(laptop: Laptop, work: UnitOfWork, writing: FormSession) -> FormSession | None:
    inspection, seen = writing.sheet.basis.inspection, writing.stored
    stored = _stored(work, inspection, amending=writing.amending)
    if stored == seen:
        return writing
    if seen.draft and not stored.draft and (writing.amending or stored.steps <= seen.steps):
        return None
    try:
        latest = _read(laptop, work, inspection, amending=writing.amending)
    except Refused:
        return None
    return None if latest.sheet.read_only else latest


def _stored(work: UnitOfWork, inspection_id: str, *, amending: bool) -> DraftStorageSnapshot:
    text = _text_of(work, inspection_id, amending=amending)
    if amending:
        record = work.inspections.get(inspection_id)
        return DraftStorageSnapshot(text, frozenset([record.head.id] if record else []))
    return DraftStorageSnapshot(text, work.outbox.own_steps(inspection_id))


def _text_of(work: UnitOfWork, inspection_id: str, *, amending: bool) -> str | None:
    if amending:
        return work.jottings.get(inspection_id, AMENDED)
    return work.drafts.as_stored(inspection_id)


def _put(
    laptop: Laptop, work: UnitOfWork, writing: FormSession, content: InspectionContent
) -> FormSession:
    basis, now = writing.sheet.basis, laptop.clock.now()
    subject = basis.inspection
    if writing.amending:
        work.amendments.put(StoredAmendment(basis=basis, content=content, saved_at=now))
        work.jottings.put(subject, OperationKind.AMEND, writing.reason)
    elif not work.drafts.rewrite(subject, content, now):
        work.drafts.put(Draft(basis, content, now))
    put_texts(work, subject, UNREAD, writing.unread)
    put_texts(work, subject, ASIDES, writing.asides)
    text = _text_of(work, subject, amending=writing.amending)
    sheet = replace(writing.sheet, content=content, planned=False)
    return replace(writing, sheet=sheet, stored=DraftStorageSnapshot(text, writing.stored.steps))


def texts_of(work: UnitOfWork, inspection_id: str, purpose: str) -> dict[str, str]:
    """What is kept beside a draft, as ``UNREAD`` or ``ASIDES``."""
    return _TEXTS.validate_json(work.jottings.get(inspection_id, purpose) or "{}")


def put_texts(work: UnitOfWork, inspection_id: str, purpose: str, texts: Mapping[str, str]) -> None:
    if texts:
        work.jottings.put(inspection_id, purpose, _TEXTS.dump_json(dict(texts)).decode())
    elif work.jottings.get(inspection_id, purpose):
        work.jottings.remove(inspection_id, purpose)


def needs_merging(laptop: Laptop, inspection_id: str) -> bool:
    """The office has a newer version than the draft began from, and the two can be merged."""
    with laptop.read() as work:
        moved = standing_of(work, inspection_id).base_moved
        return moved and not obstacle_to_merging(work, inspection_id)


def save_as_shown(
    laptop: Laptop, inspection_id: str, shown: InspectionContent, signer: SignatureInput | None
) -> None:
    """Queue the draft as a revision, unless a command has changed it since it was shown."""
    with laptop.write() as work:
        standing = standing_of(work, inspection_id)
        if standing.draft is None or standing.content != shown:
            raise Refused("changed", _("The draft has just changed. Look at it again."))
        parents = standing.parents_of_a_step()
        queue_revision(laptop, work, OperationKind.SAVE, standing.basis, shown, signer, parents)


def discard_amendment(laptop: Laptop, inspection_id: str) -> None:
    with laptop.write() as work:
        remove_amendment(work, inspection_id)


def remove_amendment(work: UnitOfWork, inspection_id: str) -> None:
    work.amendments.remove(inspection_id)
    for kind in (UNREAD, ASIDES, OperationKind.AMEND):
        work.jottings.remove(inspection_id, kind)


def combined(
    checklist: Checklist,
    base: InspectionContent,
    typed: InspectionContent,
    stored: InspectionContent,
    *,
    can_refuse: bool = False,
) -> InspectionContent:
    """Both sides' changes to ``base``. Nobody is asked, since the form shows the result at once.

    Two texts that are too long together are refused. Where they cannot be, the stored one stays,
    as it does when someone types past the limit.
    """
    if typed in (base, stored):
        return stored
    if stored == base:
        return typed
    describing = partial(describe, checklist)
    base, stored = paired(base, typed, stored, describing)
    merging = partial(merge_content, base, typed, stored, describing)
    choices: dict[str, MergeChoice] = {}
    merge = merging(choices)
    while undecided := _undecided(merge, choices):
        for each in undecided:
            if each.too_long and can_refuse:
                raise _too_long(each)
            choices[each.field] = MergeChoice(situation=each.situation, take=_side_for(each))
        merge = merging(choices)
    content = merge.content.replace(signatures=_signatures(base, typed, stored))
    began = [each.time_in for each in (typed, stored) if each.time_in not in (None, base.time_in)]
    content = content.replace(time_in=min(filter(None, began), default=content.time_in))
    return relocated(checklist, content, (typed, stored))


def _undecided(merge: MergeResult, choices: Mapping[str, MergeChoice]) -> list[FieldMerge]:
    """Each field is chosen for once, and again only if keeping both texts made it too long."""
    return [
        each
        for each in (*merge.open_choices, *_rows_under_findings(merge))
        if each.field not in choices
        or (each.too_long and choices[each.field].take is MergeSide.BOTH)
    ]


def _rows_under_findings(merge: MergeResult) -> list[FieldMerge]:
    """The rows that one side removed while the other wrote in a finding, which needs its row."""
    places = [f"answers.{e.question}" for e in merge.content.findings if follows_its_row(e)]
    return [
        row
        for row in merge.fields
        if row.info.kind is MergeFieldKind.ENTRY
        and (row.mine or row.theirs)
        and not row.result
        and any(place.startswith(f"{row.field}.") for place in places)
    ]


def _too_long(field: FieldMerge) -> Refused:
    message = _(
        "“{label}” was added to outside this window, and the two texts together are over the "
        "limit of {limit:,} characters. Shorten yours."
    )
    return Refused(
        "too-large", message.format(label=field.info.label, limit=limits.TEXT_CHARACTERS)
    )


def _side_for(field: FieldMerge) -> MergeSide:
    """The side to take. Words are never dropped; of two values, the form's is the later."""
    typed, stored = field.mine, field.theirs
    if field.too_long:
        return MergeSide.THEIRS
    if (
        field.info.kind is MergeFieldKind.PROSE
        and isinstance(typed, str)
        and isinstance(stored, str)
    ):
        if _has_words(typed, stored):
            return MergeSide.MINE
        return MergeSide.THEIRS if _has_words(stored, typed) else MergeSide.BOTH
    return (
        MergeSide.THEIRS
        if field.info.kind is MergeFieldKind.ENTRY and not typed
        else MergeSide.MINE
    )


def _has_words(text: str, words: str) -> bool:
    """As whole words: "rat" is not said by "grate"."""
    return not words or bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))


def _signatures(
    base: InspectionContent, typed: InspectionContent, stored: InspectionContent
) -> tuple[Signature, ...]:
    """Each counts only if its fingerprint is that of the result."""
    new = {each.role: each for each in typed.signatures if each not in base.signatures}
    kept = (s for s in stored.signatures if s in typed.signatures or s not in base.signatures)
    return tuple(({each.role: each for each in kept} | new).values())

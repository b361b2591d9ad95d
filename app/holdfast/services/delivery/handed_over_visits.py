"""Where a visit goes when it is handed over or moved, and what the office's record shows of it."""

import uuid

from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import DROPPED, OutboxEntry
from holdfast.domain.records import Inspection, InspectionPhase
from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory
from holdfast.services.inspection_state import standing_of
from holdfast.services.orders import surviving_site_id
from holdfast.services.unsent import UnsentItem
from holdfast.sync.operation_chain import content_of
from holdfast.vault.vault import UnitOfWork


def successor_of(author: str, basis: BaseSnapshot, content: InspectionContent, site: str) -> str:
    """The id of the new inspection for a visit whose own has ended. Every laptop gets the same."""
    began = content.time_in.timestamp() if content.time_in else ""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{author} {basis.inspection} {site} {began}"))


def is_in_use(work: UnitOfWork, inspection: str) -> bool:
    """The office has it, uncancelled, or this laptop is about to open it."""
    if record := work.inspections.get(inspection):
        return record.phase is not InspectionPhase.CANCELLED
    return any(entry.state not in DROPPED for entry in openings_of(work, inspection))


def openings_of(work: UnitOfWork, inspection: str) -> list[OutboxEntry]:
    return [each for each in work.outbox.of_items([inspection]) if each.kind is OperationKind.OPEN]


def as_first_version(work: UnitOfWork, inspection: str, old: BaseSnapshot) -> BaseSnapshot:
    """The base, in the inspection that it moves to, of a version that was written on ``old``.

    It is the empty opening, so that whatever that inspection holds comes up for a merge.
    """
    record = work.inspections.get(inspection)
    opening = record.steps[0] if record else openings_of(work, inspection)[-1]
    return standing_of(work, inspection).basis.replace(
        step=opening.id,
        phase=InspectionPhase.OPEN,
        content=InspectionContent(),
        checklist=old.checklist,
        checklist_title=old.checklist_title,
        replaces=None,
        settles=None,
    )


def recorded_elsewhere(
    work: UnitOfWork, author: str, basis: BaseSnapshot, content: InspectionContent
) -> Inspection | None:
    """The new inspection that this held version was moved or handed over to, if there is one."""
    sites = dict.fromkeys((basis.site, surviving_site_id(work, basis.site)))
    found = (work.inspections.get(successor_of(author, basis, content, site)) for site in sites)
    return next((r for r in found if r and r.phase is not InspectionPhase.CANCELLED), None)


def followed_by_successor(work: UnitOfWork, basis: BaseSnapshot, site: str) -> str | None:
    """The visit that the new inspection follows up, so that its corrections still count."""
    ended = work.inspections.get(basis.inspection) or work.cache.lost_inspection(basis.inspection)
    earlier = work.inspections.get(ended.follows) if ended and ended.follows else None
    return earlier.id if earlier and earlier.site == site else None


def taken_over_by(
    work: UnitOfWork, basis: BaseSnapshot, content: InspectionContent
) -> Inspection | None:
    """The inspection under which a colleague has this person's visit, if one has."""
    me = work.facts.account().me.id
    sites = (basis.site, surviving_site_id(work, basis.site))
    for key in (*(successor_of(me, basis, content, site) for site in sites), basis.inspection):
        record = work.inspections.get(key)
        if record and record.phase is not InspectionPhase.CANCELLED and _taker(record, me):
            is_theirs_again = record.assignee == me == record.head.author
            return None if is_theirs_again and key == basis.inspection else record
    return None


def hand_over_in_words(work: UnitOfWork, directory: OfficeDirectory, unsent: UnsentItem) -> str:
    """Why this person's version is not the office's, if a hand-over is the reason."""
    draft = work.drafts.get(unsent.item)
    basis = work.outbox.basis(unsent.chain[0]) if unsent.chain else draft and draft.basis
    signed = (content_of(work, entry) for entry in reversed(unsent.chain))
    content = draft.content if draft else next(filter(None, signed), None)
    if not (basis and content):
        return ""
    me, record = directory.me.id, taken_over_by(work, basis, content)
    if record:
        text = (
            _("{name} took this visit over from your unsent work, and the office has it.")
            if record.content.time_out
            else _("{name} took this visit over from your unsent work, and has yet to send it.")
        )
        return text.format(name=directory.name_of(_taker(record, me)))
    record = work.inspections.get(basis.inspection)
    taken = (each.taken_from for each in (record.evidence if record else ()) if each.author == me)
    if record and (author := next(filter(None, taken), None)):
        if any(step.author == author for step in record.steps_after(basis.step) if step.content):
            text = _("You took this visit over, but {name}'s own laptop has sent it since.")
            return text.format(name=directory.name_of(author))
        if record.assignee == author:
            text = _(
                "You took this visit over, but the office has it as {name}'s. "
                "A supervisor can reassign it to you, or accept your signed version."
            )
            return text.format(name=directory.name_of(author))
    return ""


def _taker(record: Inspection, author: str) -> str | None:
    return next((each.author for each in record.evidence if each.taken_from == author), None)

"""What the office's record shows of a visit that one person took over from another."""

import uuid

from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.records import Inspection, InspectionPhase
from holdfast.i18n import _
from holdfast.services.directory import OfficeDirectory
from holdfast.services.orders import surviving_site_id
from holdfast.services.unsent import UnsentItem
from holdfast.sync.operation_chain import content_of
from holdfast.vault.vault import UnitOfWork


def successor_of(author: str, basis: BaseSnapshot, content: InspectionContent, site: str) -> str:
    """The id of the new inspection for a visit whose own has ended. Every laptop gets the same."""
    began = content.time_in.timestamp() if content.time_in else ""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{author} {basis.inspection} {site} {began}"))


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

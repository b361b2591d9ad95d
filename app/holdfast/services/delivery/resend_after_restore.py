"""Sending work whose inspection or site a restored office has lost.

Both are made again under their old ids. If whoever first made them repeats that later, the office
sees one record, so the visit cannot be there twice.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from holdfast.checklists.draft_upgrade import move_with_notes
from holdfast.domain.base_types import StrictModel
from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot, Draft
from holdfast.domain.operations import RULES, OperationKind, phase_after
from holdfast.domain.outbox import LIVE, OutboxEntry, OutboxEvent, OutboxState
from holdfast.domain.outbox_dependencies import with_descendants
from holdfast.domain.records import InspectionPhase
from holdfast.domain.sites import Site, SiteDetails
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.protocol.refusals import refusal
from holdfast.services import enqueue
from holdfast.services.directory import ChecklistSummary, directory_of, find_checklist
from holdfast.services.laptop import Laptop
from holdfast.services.missing_at_office import MissingRecordKind, loss_of
from holdfast.services.sites import find_duplicate, undelivered_addition
from holdfast.services.unsent import StuckReason, UnsentItem, situation_of, unsent_item
from holdfast.sync.operation_chain import (
    basis_of,
    content_of,
    line_of,
    payload_of,
    read_operation,
    set_aside_other_versions,
)
from holdfast.vault.vault import UnitOfWork

_RESENT_AS_SIGNED = (
    MissingRecordKind.TEAM,
    MissingRecordKind.SITE,
    MissingRecordKind.EARLIER_VISIT,
    MissingRecordKind.INSPECTION,
)


def can_resend(work: UnitOfWork, unsent: UnsentItem) -> bool:
    lost = bool(unsent.stuck) and situation_of(work, unsent) is StuckReason.LOST_BASE
    return lost and loss_of(work, unsent.cause) in _RESENT_AS_SIGNED


def resend(laptop: Laptop, work: UnitOfWork, unsent: UnsentItem) -> None:
    """Queue what was lost beneath it, then the work itself with its signatures."""
    if unsent.cause.kind is OperationKind.ADD_SITE:
        return _resend_site(laptop, work, unsent.cause)
    entries = _own_entries(unsent)
    aside = set_aside_other_versions(work, entries)
    in_line = [entry for entry in entries if entry.id not in aside]
    draft, steps = work.drafts.get(unsent.item), [e.id for e in in_line if e.makes_step]
    newest = line_of(work, draft.basis.step if draft else steps[-1] if steps else "")
    # A version that the newest says all of, but was not built on, must not end up on top of it.
    in_line.sort(key=lambda entry: entry.id in newest or not entry.makes_step)
    basis = _queue_on(laptop, work, _open_again(laptop, work, unsent), in_line)
    if draft:
        work.drafts.put(replace(draft, basis=_as_seen_in(draft.basis, basis)))
    return _replace(laptop, work, unsent.item, entries)


def redraft(laptop: Laptop, work: UnitOfWork, unsent: UnsentItem) -> None:
    """Make work on a lost checklist a draft on one that the office has, to be signed again."""
    entries, draft = _own_entries(unsent), work.drafts.get(unsent.item)
    written = [(e.id, content) for e in entries if (content := content_of(work, e))]
    set_aside_other_versions(work, entries)
    # The work may have moved to another version since its inspection was opened.
    newest = draft.basis if draft else basis_of(work, (entries or [unsent.cause])[-1])
    lost, directory = newest.checklist, directory_of(work)
    version = directory.current_version(lost) or find_checklist(directory, "general")
    basis = _open_again(laptop, work, unsent, version)
    _queue_on(laptop, work, basis, [entry for entry in entries if not entry.makes_step])
    _replace(laptop, work, unsent.item, entries)
    replaces, content = written[-1] if written else (None, InspectionContent())
    old, new = laptop.checklist(work, lost), laptop.checklist(work, version.id)
    content = move_with_notes(old, new, draft.content if draft else content)
    work.drafts.put(Draft(basis.replace(replaces=replaces), content, laptop.clock.now()))


def _own_entries(unsent: UnsentItem) -> list[OutboxEntry]:
    return [
        e for e in unsent.live if not e.online_only and e.state is not OutboxState.CANCEL_REQUESTED
    ]


def _as_seen_in(old: BaseSnapshot, new: BaseSnapshot) -> BaseSnapshot:
    """The site keeps the name and address that were seen, so that a difference is reviewed.

    The checklist stays the version that the work is written on.
    """
    version = {"checklist": old.checklist, "checklist_title": old.checklist_title}
    return new.replace(site_name=old.site_name, site_address=old.site_address, **version)


def _team_for(work: UnitOfWork, team: str) -> str:
    """The same team, or if the office lost that too, the person's first."""
    mine = [each for each in work.directory.teams() if each in work.facts.account().me.teams]
    if not mine:
        raise refusal("not-in-team")
    return team if team in mine else mine[0]


def _resend_site(laptop: Laptop, work: UnitOfWork, addition: OutboxEntry) -> None:
    new = payload_of(work, addition)
    assert isinstance(new, payloads.AddSitePayload) and addition.site
    site = Site(id=addition.site, team=_team_for(work, new.team), **dict(new.facts))

    def in_the_team(act: enqueue.NewOperation) -> enqueue.NewOperation:
        moved = act.replaces == addition.id
        return replace(act, payload=new.replace(team=site.team)) if moved else act

    entries = with_descendants(work.outbox.live(), [addition.id])
    enqueue.reissue(laptop, work, entries, site, adapt=in_the_team, keep_times=True)


def _site_again(
    laptop: Laptop, work: UnitOfWork, basis: BaseSnapshot
) -> tuple[Site, tuple[str, ...]]:
    """The site, or one that was added in its place, and the addition to wait for."""
    if site := work.sites.get(basis.site):
        return site, ()
    lost = next((each for each in work.cache.lost()[0] if each.id == basis.site), None)
    facts = lost.facts() if lost else SiteDetails(name=basis.site_name, address=basis.site_address)
    team = _team_for(work, basis.team)
    if (twin := find_duplicate(work, facts, team)) and not twin.retired:
        additions = work.outbox.by_ids(undelivered_addition(work, twin.id)).values()
        return twin, tuple(entry.id for entry in additions if not entry.is_turned_back)
    title = _("New site: {name}").format(name=facts.name)
    payload = payloads.AddSitePayload(team=team, facts=facts, restores=True)
    act = enqueue.NewOperation(
        OperationKind.ADD_SITE, payload, None, basis.site, None, title, facts.address
    )
    return Site(id=basis.site, team=team, **dict(facts)), (enqueue.enqueue(laptop, work, act).id,)


def _earlier_visit(laptop: Laptop, work: UnitOfWork, follows: str) -> tuple[str, ...] | None:
    """The openings to wait for; None if neither the office nor this laptop can bring it."""
    if work.inspections.get(follows):
        return ()
    if (earlier := unsent_item(work, follows)) and can_resend(work, earlier):
        resend(laptop, work, earlier)
    openings = (each for each in work.outbox.of_items([follows]) if each.kind is OperationKind.OPEN)
    return tuple(e.id for e in openings if e.state in LIVE and not e.outcome) or None


def _open_again(
    laptop: Laptop, work: UnitOfWork, unsent: UnsentItem, version: ChecklistSummary | None = None
) -> BaseSnapshot:
    old, me = basis_of(work, unsent.cause), work.facts.account().me
    lost = work.cache.lost_inspection(unsent.item)
    own = (payload_of(work, entry) for entry in unsent.live if entry.kind is OperationKind.OPEN)
    opening = next(
        (each for each in own if isinstance(each, payloads.OpenInspectionPayload)), None
    ) or payloads.OpenInspectionPayload(
        checklist=old.checklist,
        purpose=old.purpose,
        follows=lost and lost.follows,
        due=old.due,
        instructions=lost.instructions if lost else "",
    )
    earlier = _earlier_visit(laptop, work, opening.follows) if opening.follows else None
    site, addition = _site_again(laptop, work, old)
    basis = old.replace(site=site.id, team=site.team, assignee=me.id, replaces=None, settles=None)
    basis = basis.replace(
        step=laptop.clock.new_id(), phase=InspectionPhase.OPEN, content=InspectionContent()
    )
    if version:
        basis = basis.replace(checklist=version.id, checklist_title=version.title)
    enqueue.require_allowed(OperationKind.OPEN, me, basis)
    follows = None if earlier is None else opening.follows
    opening = opening.replace(checklist=basis.checklist, follows=follows, restores=True)
    act = enqueue.NewOperation(
        OperationKind.OPEN, opening, basis, depends=(*addition, *(earlier or ()))
    )
    enqueue.enqueue(laptop, work, act, new_id=basis.step)
    return basis


def _queue_on(
    laptop: Laptop, work: UnitOfWork, basis: BaseSnapshot, entries: Sequence[OutboxEntry]
) -> BaseSnapshot:
    """Queue what still has a meaning without other people's steps. Returns the basis after it."""
    evidence: set[str] = set()
    for entry in entries:
        operation, payload = read_operation(work.outbox.body(entry))
        kind, payload = _without_conflict(entry.kind, payload)
        if isinstance(payload, payloads.AddEvidencePayload):
            evidence.add(payload.id)
        pointless = (
            kind in (OperationKind.OPEN, OperationKind.ACKNOWLEDGE, OperationKind.SETTLE_OWN)
            or basis.phase not in RULES[kind].phases
            or (
                isinstance(payload, payloads.WithdrawEvidencePayload)
                and payload.evidence not in evidence
            )
        )
        if pointless:
            continue
        basis = _as_seen_in(basis_of(work, entry), basis)
        act = enqueue.NewOperation(kind, payload, basis, depends=(basis.step,), replaces=entry.id)
        act = replace(act, taken_from=operation.taken_from)
        made = enqueue.enqueue(laptop, work, act, at=datetime.fromisoformat(entry.captured_at))
        enqueue.keep_restoring(work, entry, made)
        if made.makes_step:
            content = payloads.content_in(payload) or basis.content
            phase = phase_after(kind, basis.phase, content)
            basis = basis.replace(step=made.id, phase=phase, content=content)
    return basis


def _without_conflict(
    kind: OperationKind, payload: StrictModel
) -> tuple[OperationKind, StrictModel]:
    if isinstance(payload, payloads.SettlementPayload) and payload.content:
        return OperationKind.SUBMIT, payloads.RevisionPayload(content=payload.content)
    return kind, payload


def _replace(laptop: Laptop, work: UnitOfWork, item: str, entries: Sequence[OutboxEntry]) -> None:
    """End the old operations. Other inspections that waited for them go on as new ones."""
    waiting = with_descendants(work.outbox.live(), [entry.id for entry in entries])
    replaced, everything = {entry.id for entry in entries}, work.outbox.of_items([item])
    for entry in everything:
        # Or the office would hold it again, against the very version that takes its place.
        entry.held = False
        if entry.id in replaced:
            entry.drop(OutboxEvent.REPLACED, laptop.clock.now())
    work.outbox.update(everything)
    enqueue.reissue(
        laptop, work, [entry for entry in waiting if entry.item != item], keep_times=True
    )

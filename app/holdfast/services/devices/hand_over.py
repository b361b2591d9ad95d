"""Handing someone's unsent visit to a colleague, who signs it and sends it.

The site, the inspection and each comment keep their ids and name whom they were taken from. So
the office knows them for the same when the author's own laptop sends them, before or after.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from holdfast.domain import limits
from holdfast.domain.base_types import StrictModel
from holdfast.domain.content import InspectionContent, SignerRole
from holdfast.domain.drafts import BaseSnapshot, Draft
from holdfast.domain.errors import Refused, reworded
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import LIVE, OutboxEntry
from holdfast.domain.records import Inspection, InspectionPhase, Person
from holdfast.domain.visit_attribution import site_as_seen, visitor_of
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.protocol.orders import ServeOrderPayload
from holdfast.protocol.refusals import refusal
from holdfast.services import sites
from holdfast.services.delivery.handed_over_visits import (
    as_first_version,
    followed_by_successor,
    openings_of,
    successor_of,
)
from holdfast.services.devices.hand_over_casework import (
    CaseworkToHandOver,
    take_casework,
    take_site,
    unsent_casework,
)
from holdfast.services.devices.own_work_export import note_copy
from holdfast.services.devices.unsent_visits import VisitToHandOver, unfinished_work
from holdfast.services.directory import directory_of
from holdfast.services.enqueue import NewOperation, enqueue, require_allowed
from holdfast.services.inspecting.serving_orders import queue_order
from holdfast.services.inspecting.visit_stamp import shown_site
from holdfast.services.inspection_state import instructions_of, standing_of
from holdfast.services.laptop import Laptop
from holdfast.services.orders import surviving_site_id
from holdfast.services.syncing import refresh
from holdfast.services.unsent import unsent_work
from holdfast.sync.operation_chain import payload_of
from holdfast.vault.device_log import DeviceEventKind
from holdfast.vault.set_aside_drafts import SetAsideDraft
from holdfast.vault.unsent_work import BundleDirection, version_of
from holdfast.vault.vault import UnitOfWork


def work_to_hand_over(laptop: Laptop) -> list[VisitToHandOver | CaseworkToHandOver]:
    return [*unfinished_work(laptop), *unsent_casework(laptop)]


def hand_over(theirs: Laptop, inspection: str, mine: Laptop) -> str:
    """Returns the inspection that it went to: the same one, unless the office ended it.

    Given the id of a complaint or a correction, it takes that, and returns the same id.
    """
    owner, me = theirs.account(), mine.account()
    if owner.office.id != me.office.id or owner.me.id == me.me.id:
        raise Refused("not-a-colleague", _("Only a colleague in the same office can take this."))
    if casework := next((each for each in unsent_casework(theirs) if each.id == inspection), None):
        take_casework(theirs, casework, mine)
        return inspection
    taken = next((u for u in unfinished_work(theirs) if u.basis.inspection == inspection), None)
    if taken is None:
        message = _("{user} has no unsent version of this inspection. List their drafts again.")
        raise Refused("not-found", message.format(user=owner.me.name))
    if taken.basis.team not in me.me.teams:
        raise refusal("not-in-team")
    with theirs.read() as source, mine.read() as work:
        known = _opening_in(source, inspection) or work.inspections.get(inspection)
    # Apart, since nothing that stands in the way of the visit may keep its orders back.
    with theirs.read() as source, mine.write() as work:
        orders = _Taking(mine, work, source, owner.me, taken).take_orders()
    if orders and set(orders) == set(taken.parts):
        note_copy(theirs, DeviceEventKind.HAND_OVER, orders, me.me.name)
        return inspection
    if not known:
        # Only a fresh copy tells an assignment that is new from one that the office has lost.
        refresh(mine)
    with theirs.read() as source, mine.write() as work:
        destination = _Taking(mine, work, source, owner.me, taken).carry_out()
    note_copy(theirs, DeviceEventKind.HAND_OVER, list(taken.parts), me.me.name)
    return destination


def _opening_in(work: UnitOfWork, inspection: str) -> payloads.OpenInspectionPayload | None:
    """The opening of an inspection that this vault's owner started."""
    entries = openings_of(work, inspection)
    opening = payload_of(work, entries[-1]) if entries else None
    return opening if isinstance(opening, payloads.OpenInspectionPayload) else None


@dataclass(frozen=True)
class _Taking:
    """One hand-over, from ``source`` to ``work``, in one transaction."""

    mine: Laptop
    work: UnitOfWork
    source: UnitOfWork
    owner: Person
    taken: VisitToHandOver

    def take_orders(self) -> list[str]:
        """Queue the orders not taken before. Returns the ids of their operations."""
        had = self.work.custody.copied(BundleDirection.IMPORTED, self.taken.parts)
        orders = [e for e in self.taken.beside if e.rule.is_fact and e.id not in had]
        for entry in orders:
            new, at = payload_of(self.source, entry), datetime.fromisoformat(entry.captured_at)
            assert isinstance(new, ServeOrderPayload)
            basis, server = self.taken.basis, new.served.inspector_id
            queue_order(self.mine, self.work, new, basis, at=at, taken_from=server)
        self.work.custody.note_copies(BundleDirection.IMPORTED, (each.id for each in orders))
        return [each.id for each in orders]

    def carry_out(self) -> str:
        work, inspection = self.work, self.taken.basis.inspection
        record, content = work.inspections.get(inspection), self._content()
        had = work.custody.copied(BundleDirection.IMPORTED, self.taken.parts)
        version = version_of(inspection, content) if content else None
        beside = [entry for entry in self.taken.beside if entry.id not in had]
        takings = (replace(self, taken=each) for each in self.taken.others)
        others = [(each, said) for each in takings if (said := each._new_content())]
        if content and self._new_content():
            inspection = self._take_draft(record, content)
        elif not (beside or others):
            message = _("You have already taken this over, or it has reached the office.")
            raise Refused("already-taken", message)
        elif content:
            site = surviving_site_id(work, self.taken.basis.site)
            later = successor_of(self.owner.id, self.taken.basis, content, site)
            inspection = later if work.outbox.of_items([later]) else inspection
        for entry in beside:
            self._take_beside(inspection, entry)
        for other, said in others:
            other._set_aside(inspection, said)
        work.custody.note_copies(
            BundleDirection.IMPORTED, filter(None, [version, *(e.id for e in beside)])
        )
        return inspection

    def _content(self) -> InspectionContent | None:
        """Stamped with who made the visit, where, and its end. Only their signature is left out."""
        content, basis = self.taken.content, self.taken.basis
        if content is None:
            return None
        if content.time_in:
            people = self.work.directory.people() | {self.owner.id: self.owner}
            record = self.work.inspections.get(basis.inspection)
            names = {key: person.name for key, person in people.items()}
            visitor = visitor_of(content, record, self.owner.id, lambda key: names.get(key, ""))
            ended = content.time_out or max(content.time_in, self.taken.written_at)
            shown = shown_site(self.source, standing_of(self.source, basis.inspection))
            site = content.site or site_as_seen(content, record, shown)
            content = content.replace(inspector=visitor, site=site, time_out=ended)
        others = (each for each in content.signatures if each.role is not SignerRole.INSPECTOR)
        return content.replace(signatures=tuple(others))

    def _new_content(self) -> InspectionContent | None:
        """None if it was taken before, or the author's laptop has sent this very version since."""
        taken, content = self.taken, self._content()
        record = self.work.inspections.get(taken.id)
        since = record.steps_after(taken.basis.step) if record else ()
        if content is None or any(step.content == taken.content for step in since):
            return None
        had = self.work.custody.copied(BundleDirection.IMPORTED, [version_of(taken.id, content)])
        return None if had else content

    def _set_aside(self, inspection: str, content: InspectionContent) -> None:
        """Keep it among the colleague's other versions, beside the one that they took."""
        work, theirs, at = self.work, self.taken.basis, self.taken.written_at
        record = work.inspections.get(inspection)
        if record and inspection == theirs.inspection:
            basis = self._their_base(record)
        else:
            basis = as_first_version(work, inspection, theirs)
        self._copy_files(*(photo.sha256 for photo in content.all_photos()))
        version = SetAsideDraft(subject=inspection, saved_at=at, draft=Draft(basis, content, at))
        work.other_versions.put(version)
        work.custody.note_copies(BundleDirection.IMPORTED, [version_of(theirs.inspection, content)])

    def _their_base(self, record: Inspection) -> BaseSnapshot:
        """It stays, so that whatever the office changed since comes up for a merge."""
        basis = self.taken.basis.replace(assignee=record.assignee)
        if not record.has_step(basis.step) and _opening_in(self.source, record.id):
            return basis.replace(step=record.steps[0].id)
        return basis

    def _take_draft(self, record: Inspection | None, content: InspectionContent) -> str:
        me, basis = self.work.facts.account().me, self._basis(record, content)
        self._copy_files(*(photo.sha256 for photo in content.all_photos()))
        self.work.drafts.put(Draft(basis, content, self.mine.clock.now()))
        origin = _("{me} took over the version that {user} last changed on {date}.")
        text = origin.format(me=me.name, user=self.owner.name, date=self.taken.written_at.date())
        comment = payloads.AddEvidencePayload(id=self.mine.clock.new_id(), text=text)
        self._queue(basis.inspection, OperationKind.ADD_EVIDENCE, comment)
        return basis.inspection

    def _basis(self, record: Inspection | None, content: InspectionContent) -> BaseSnapshot:
        if record is None or record.phase not in (InspectionPhase.OPEN, InspectionPhase.SUBMITTED):
            approved = record and record.phase is not InspectionPhase.CANCELLED
            if record and approved and _same_visit(record, content):
                message = _(
                    "The office has already approved this visit. A supervisor can amend it."
                )
                raise Refused("already-delivered", message)
            return self._open(record, content)
        self._require_no_own_work(record.id)
        basis = self._their_base(record)
        message = _("This inspection is not yours yet. Have a supervisor reassign it, then sync.")
        with reworded("reassigned", message):
            require_allowed(OperationKind.SAVE, self.work.facts.account().me, basis)
        return basis

    def _require_no_own_work(self, inspection: str) -> None:
        unsent = unsent_work(self.work).get(inspection)
        if unsent and (unsent.draft or any(entry.makes_step for entry in unsent.live)):
            message = _(
                "You have unsent work of your own on this inspection. Send or discard it first."
            )
            raise Refused("unsent-changes", message)

    def _open(self, ended: Inspection | None, content: InspectionContent) -> BaseSnapshot:
        """Queue the opening that the author's own laptop would send."""
        work, theirs, me = self.work, self.taken.basis, self.work.facts.account().me
        if theirs.checklist not in directory_of(work).checklists:
            message = _("This inspection's checklist is not on this laptop yet. Sync first.")
            raise Refused("no-checklist", message)
        site = take_site(self.mine, work, self.source, theirs.site)
        place = sites.find_site_in_use(work, surviving_site_id(work, site))
        inspection, opening = theirs.inspection, _opening_in(self.source, theirs.inspection)
        if ended or opening is None:
            # One that a restore lost keeps its id, as it does when its author sends it again.
            if ended:
                inspection = successor_of(self.owner.id, theirs, content, place.id)
            follows = followed_by_successor(work, theirs, place.id)
            opening = payloads.OpenInspectionPayload(
                checklist=theirs.checklist,
                purpose=theirs.purpose,
                follows=follows,
                instructions=instructions_of(self.source, theirs.inspection),
                restores=ended is None,
            )
            if work.inspections.get(inspection):
                message = _("You have already taken this over, or it has reached the office.")
                raise Refused("already-taken", message)
        self._require_no_own_work(inspection)
        earlier = work.outbox.of_items(filter(None, [opening.follows]))
        if opening.follows and not (earlier or work.inspections.get(opening.follows)):
            message = _("This follows up another visit. Take that over first, or sync.")
            raise Refused("not-found", message)
        step = self.mine.clock.new_id()
        basis = theirs.at(place).replace(
            inspection=inspection,
            step=step,
            phase=InspectionPhase.OPEN,
            content=InspectionContent(),
            assignee=me.id,
        )
        require_allowed(OperationKind.OPEN, me, basis)
        depends = sites.undelivered_addition(work, place.id) + tuple(
            entry.id
            for entry in earlier
            if entry.kind is OperationKind.OPEN and entry.state in LIVE
        )
        act = NewOperation(
            OperationKind.OPEN, opening, basis, depends=depends, taken_from=self.owner.id
        )
        enqueue(self.mine, work, act, new_id=step)
        return basis

    def _take_beside(self, inspection: str, entry: OutboxEntry) -> None:
        payload, at = payload_of(self.source, entry), datetime.fromisoformat(entry.captured_at)
        if isinstance(payload, payloads.AddEvidencePayload):
            # The office knows the sender alone, so the words say whose they are.
            signed = _("From {user}: {text}") if payload.text else _("From {user}.")
            text = signed.format(user=self.owner.name, text=payload.text)
            payload = payload.replace(text=text) if len(text) <= limits.TEXT_CHARACTERS else payload
        self._copy_files(*payloads.files_in(payload))
        self._queue(inspection, entry.kind, payload, at)

    def _queue(
        self, inspection: str, kind: OperationKind, payload: StrictModel, at: datetime | None = None
    ) -> None:
        standing = standing_of(self.work, inspection)
        require_allowed(kind, self.work.facts.account().me, standing.basis)
        depends = standing.parents()
        act = NewOperation(kind, payload, standing.basis, depends=depends, taken_from=self.owner.id)
        enqueue(self.mine, self.work, act, at=at)

    def _copy_files(self, *hashes: str) -> None:
        for sha256 in hashes:
            if (data := self.source.files.read(sha256)) is not None:
                self.work.files.put(data, self.mine.clock.now())


def _same_visit(record: Inspection, content: InspectionContent) -> bool:
    theirs = record.content
    same_person = theirs.inspector in (None, content.inspector)
    return content.time_in is not None and theirs.time_in == content.time_in and same_person

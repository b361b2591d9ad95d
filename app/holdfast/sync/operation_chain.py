"""How a person's own operations on one inspection follow from each other."""

from collections.abc import Sequence
from datetime import datetime

from holdfast.domain.base_types import StrictModel
from holdfast.domain.content import InspectionContent
from holdfast.domain.content_comparison import as_written, is_within
from holdfast.domain.drafts import BaseSnapshot, Draft
from holdfast.domain.outbox import DROPPED, LIVE, OutboxEntry
from holdfast.protocol.operations import Operation, content_in, read_payload
from holdfast.vault.set_aside_drafts import SetAsideDraft
from holdfast.vault.vault import UnitOfWork


def read_operation(body: bytes) -> tuple[Operation, StrictModel]:
    operation = Operation.model_validate_json(body)
    return operation, read_payload(operation)


def payload_of(work: UnitOfWork, entry: OutboxEntry) -> StrictModel:
    return read_operation(work.outbox.body(entry))[1]


def content_of(work: UnitOfWork, entry: OutboxEntry) -> InspectionContent | None:
    return content_in(payload_of(work, entry))


def basis_of(work: UnitOfWork, entry: OutboxEntry) -> BaseSnapshot:
    """For an entry that is about an inspection."""
    basis = work.outbox.basis(entry)
    assert basis
    return basis


def without_dropped_steps(work: UnitOfWork, basis: BaseSnapshot) -> BaseSnapshot:
    """The basis beneath any of the person's own steps that were dropped.

    Content written on top of a dropped step was written on top of that step's base too, so this
    moves nothing to a base that its author did not see.
    """
    while (entry := work.outbox.get(basis.step)) and entry.state in DROPPED:
        beneath = work.outbox.basis(entry)
        if beneath is None or beneath.step == basis.step:
            break
        basis = beneath
    return basis


def restore_as_draft(work: UnitOfWork, dropped: OutboxEntry, at: datetime) -> None:
    """Make a dropped revision a draft again, but never over the person's newer version."""
    basis, content = work.outbox.basis(dropped), content_of(work, dropped)
    if basis is None or content is None or dropped.online_only:
        return
    if work.drafts.get(basis.inspection):
        set_aside_other_versions(work, [dropped])
        return
    for other in work.outbox.of_items([dropped.item]):
        built_on_it = dropped.id in other.depends and other.state not in DROPPED
        newer = other.seq > dropped.seq and other.state in LIVE and not other.online_only
        if (built_on_it or newer) and content_of(work, other) is not None:
            set_aside_other_versions(work, [dropped, other])
            return
    work.drafts.put(Draft(without_dropped_steps(work, basis), content, at))


def line_of(work: UnitOfWork, step: str) -> set[str]:
    """This step and those beneath it, as far as they are the person's own."""
    line = set[str]()
    while step not in line and (entry := work.outbox.get(step)):
        if not (basis := work.outbox.basis(entry)):
            break
        line.add(step)
        step = basis.step
    return line


def base_beneath(
    work: UnitOfWork, steps: Sequence[OutboxEntry], basis: BaseSnapshot
) -> BaseSnapshot:
    """What the person had from the office when they began the version written on ``basis``.

    That is the base of the first of these unsent steps that lead to it. An import can bring steps
    that began elsewhere, and from their base it would seem to delete what it never had.
    """
    line = line_of(work, basis.step)
    first = next((work.outbox.basis(each) for each in steps if each.id in line), None)
    return without_dropped_steps(work, first or basis)


def other_versions(
    work: UnitOfWork, among: Sequence[OutboxEntry]
) -> tuple[list[tuple[OutboxEntry, InspectionContent]], set[str]]:
    """Those of the entries that the draft, or else the last of them, does not stand for.

    It stands only for the versions that it was built on, and an import can bring others from a
    second laptop. Also returns the ids of those others and of the steps that only they build on.
    """
    written = [(e, said) for e in among if not e.online_only and (said := content_of(work, e))]
    if not written:
        return [], set()
    last, newest = written[-1]
    draft = work.drafts.get(last.item)
    kept, others = line_of(work, draft.basis.step if draft else last.id), set[str]()
    # A later version that was dropped with it, and so is a draft again, no longer names it.
    dropped = {entry.id for entry in among if entry.state in DROPPED}
    for entry in work.outbox.of_items([last.item]) if dropped else ():
        if entry.state in DROPPED and entry.id not in dropped and content_of(work, entry):
            kept |= line_of(work, entry.id) & dropped
    found = []
    for entry, content in reversed(written):
        covered = is_within(as_written(content), as_written(draft.content if draft else newest))
        if not (covered or entry.id in kept | others):
            found.append((entry, content))
            others |= line_of(work, entry.id) - kept
    return found, others


def set_aside_other_versions(work: UnitOfWork, ending: Sequence[OutboxEntry]) -> set[str]:
    """Before the newest version takes the place of them all. Returns ``other_versions``' ids."""
    found, ids = other_versions(work, ending)
    for entry, content in found:
        if basis := work.outbox.basis(entry):
            at = datetime.fromisoformat(entry.captured_at)
            version = Draft(without_dropped_steps(work, basis), content, at)
            work.other_versions.put(SetAsideDraft(subject=entry.item, saved_at=at, draft=version))
    return ids

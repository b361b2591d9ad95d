"""How a person's own operations on one inspection follow from each other."""

from datetime import datetime

from holdfast.domain.base_types import StrictModel
from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot, Draft
from holdfast.domain.outbox import DROPPED, LIVE, OutboxEntry
from holdfast.protocol.operations import Operation, content_in, read_payload
from holdfast.vault.vault import UnitOfWork


def read_operation(body: bytes) -> tuple[Operation, StrictModel]:
    operation = Operation.model_validate_json(body)
    return operation, read_payload(operation)


def payload_of(work: UnitOfWork, entry: OutboxEntry) -> StrictModel:
    return read_operation(work.outbox.body(entry))[1]


def content_of(work: UnitOfWork, entry: OutboxEntry) -> InspectionContent | None:
    return content_in(payload_of(work, entry))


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
        return
    for other in work.outbox.of_items([dropped.item]):
        built_on_it = dropped.id in other.depends and other.state not in DROPPED
        newer = other.seq > dropped.seq and other.state in LIVE and not other.online_only
        if (built_on_it or newer) and content_of(work, other) is not None:
            return
    work.drafts.put(Draft(without_dropped_steps(work, basis), content, at))

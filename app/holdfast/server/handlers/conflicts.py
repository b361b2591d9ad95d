"""Holding signed work that cannot be applied, and closing what is held."""

from typing import Final

from holdfast.domain.operations import authority_lacking
from holdfast.domain.records import Conflict, ConflictResolution, Inspection
from holdfast.server.batch.dependencies import applied_base
from holdfast.server.batch.state import BatchState
from holdfast.server.operations.parsing import ParsedOperation

HELD_CODES: Final = frozenset(
    {"base-changed", "base-refused", "site-changed", "site-gone", "phase-changed", "reassigned"}
)


def hold(ledger: BatchState, act: ParsedOperation, code: str) -> bool:
    """Keep a refused submission as its author's one open conflict, if it is one to keep."""
    if not act.rule.held_if_refused or act.content is None or code not in HELD_CODES:
        return False
    inspection = ledger.inspections[act.inspection]
    if authority_lacking(act.kind, ledger.me, inspection.team, assignee=ledger.sender):
        return False
    for earlier in inspection.open_conflicts:
        if earlier.author == ledger.sender:
            inspection = with_closed(inspection, earlier, ConflictResolution.SUPERSEDED, act)
    conflict = Conflict(
        id=act.operation.id,
        author=ledger.sender,
        captured_at=act.operation.captured_at or ledger.now,
        code=code,
        base=applied_base(ledger, inspection, act.operation.base),
        content=act.content,
    )
    ledger.put_inspection(inspection.replace(conflicts=(*inspection.conflicts, conflict)))
    return True


def with_closed(
    inspection: Inspection, conflict: Conflict, how: ConflictResolution, act: ParsedOperation
) -> Inspection:
    closed = conflict.replace(
        settled=how, settled_by=act.operation.author, settlement=act.operation.id
    )
    conflicts = tuple(closed if each.id == conflict.id else each for each in inspection.conflicts)
    return inspection.replace(conflicts=conflicts)

"""What each kind of operation does to the office. Each module here holds a part of the table."""

from collections.abc import Mapping
from typing import Final

from holdfast.domain.operations import OperationKind
from holdfast.server.batch.handler import Handler
from holdfast.server.handlers import admin, evidence, inspections, notices, openings, sites


def _join(*parts: Mapping[OperationKind, Handler]) -> Mapping[OperationKind, Handler]:
    for kind in OperationKind:
        if (count := sum(kind in part for part in parts)) != 1:
            raise LookupError(f"{kind} needs one handler, and has {count}")
    return {kind: handler for part in parts for kind, handler in part.items()}


HANDLERS: Final = _join(
    sites.HANDLERS,
    openings.HANDLERS,
    inspections.HANDLERS,
    evidence.HANDLERS,
    notices.HANDLERS,
    admin.HANDLERS,
)

#: Run before a batch is saved, to bring records into line with others that it changed.
CONSEQUENCES: Final = (notices.follow_inspections,)

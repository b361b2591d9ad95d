"""The visits that someone has not sent, each as a colleague would take it over."""

from dataclasses import dataclass
from datetime import datetime
from typing import Final

from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.outbox import LIVE, OutboxEntry
from holdfast.i18n import N_
from holdfast.protocol import operations as payloads
from holdfast.services.laptop import Laptop
from holdfast.services.orders import own_orders
from holdfast.services.unsent import UnsentItem, unsent_work
from holdfast.sync.operation_chain import (
    base_beneath,
    content_of,
    other_versions,
    payload_of,
)
from holdfast.vault.unsent_work import version_of
from holdfast.vault.vault import UnitOfWork

OTHER_VERSIONS: Final = N_("Another unsent version of it is under Other versions, on This laptop.")


@dataclass(frozen=True)
class VisitToHandOver:
    """The newest that someone wrote of one inspection, on the last step that the office had."""

    basis: BaseSnapshot
    #: None if only comments, photos or reports are unsent.
    content: InspectionContent | None
    written_at: datetime
    #: The operations and the draft that it stands for.
    parts: tuple[str, ...]
    #: The orders, comments, photos and reports that wait beside it.
    beside: tuple[OutboxEntry, ...]
    #: Unsent versions that it was not built on, as an import brings from a second laptop.
    others: tuple["VisitToHandOver", ...] = ()

    @property
    def id(self) -> str:
        return self.basis.inspection

    @property
    def title(self) -> str:
        return self.basis.title

    @property
    def subtitle(self) -> str:
        return self.basis.site_address


def unfinished_work(laptop: Laptop) -> list[VisitToHandOver]:
    with laptop.read() as work:
        items = unsent_work(work)
        for order, entry in own_orders(work):
            if entry.state in LIVE:
                del items[entry.item]
                items.setdefault(order.inspection, UnsentItem(order.inspection)).live.append(entry)
        found = (_newest(work, unsent) for unsent in items.values())
        return sorted(filter(None, found), key=lambda each: each.written_at)


def _newest(work: UnitOfWork, unsent: UnsentItem) -> VisitToHandOver | None:
    steps = [entry for entry in unsent.live if entry.makes_step and not entry.online_only]
    beside, draft = _beside(work, unsent), work.drafts.get(unsent.item)
    parts = tuple(entry.id for entry in (*steps, *beside))
    written = [(entry, said) for entry in steps if (said := content_of(work, entry))]
    content: InspectionContent | None
    if draft:
        basis, content, at = draft.basis, draft.content, draft.saved_at
        parts += (version_of(unsent.item, content),)
    elif written or beside:
        last, content = written[-1] if written else (beside[-1], None)
        basis, at = _basis_of(work, last), datetime.fromisoformat(last.captured_at)
    else:
        return None
    others = tuple(
        VisitToHandOver(
            _beneath(work, steps, _basis_of(work, entry)),
            said,
            datetime.fromisoformat(entry.captured_at),
            (entry.id,),
            (),
        )
        for entry, said in other_versions(work, steps)[0]
    )
    return VisitToHandOver(_beneath(work, steps, basis), content, at, parts, beside, others)


def _basis_of(work: UnitOfWork, entry: OutboxEntry) -> BaseSnapshot:
    basis = work.outbox.basis(entry)
    assert basis
    return basis


def _beneath(work: UnitOfWork, steps: list[OutboxEntry], basis: BaseSnapshot) -> BaseSnapshot:
    return base_beneath(work, steps, basis).replace(replaces=None, settles=None)


def _beside(work: UnitOfWork, unsent: UnsentItem) -> tuple[OutboxEntry, ...]:
    """Without the comments and photos that their author has since withdrawn."""
    attached = [(e, payload_of(work, e)) for e in unsent.live if not e.makes_step]
    withdrawn = {
        each.evidence
        for _entry, each in attached
        if isinstance(each, payloads.WithdrawEvidencePayload)
    }
    return tuple(
        entry
        for entry, payload in attached
        if entry.rule.attachment
        and not (isinstance(payload, payloads.AddEvidencePayload) and payload.id in withdrawn)
    )

"""The visits that someone has not sent, each as a colleague would take it over."""

from dataclasses import dataclass, replace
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
    basis_of,
    content_of,
    other_versions,
    payload_of,
)
from holdfast.vault.set_aside_drafts import SetAsideDraft
from holdfast.vault.unsent_work import version_of, version_set_aside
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
        aside: dict[str, list[SetAsideDraft]] = {}
        for version in work.other_versions.everything().values():
            aside.setdefault(version.subject, []).append(version)
            items.setdefault(version.subject, UnsentItem(version.subject))
        found = (_visit(work, unsent, aside.get(key, [])) for key, unsent in items.items())
        return sorted(filter(None, found), key=lambda each: each.written_at)


def _visit(
    work: UnitOfWork, unsent: UnsentItem, aside: list[SetAsideDraft]
) -> VisitToHandOver | None:
    """Its newest version, or else the last that was set aside, with all the others."""
    steps = [entry for entry in unsent.live if entry.makes_step and not entry.online_only]
    beside, draft = _beside(work, unsent), work.drafts.get(unsent.item)

    def version(
        basis: BaseSnapshot, content: InspectionContent | None, at: datetime
    ) -> VisitToHandOver:
        basis = base_beneath(work, steps, basis).replace(replaces=None, settles=None)
        return VisitToHandOver(basis, content, at, (), ())

    def signed(entry: OutboxEntry, content: InspectionContent | None) -> VisitToHandOver:
        return version(basis_of(work, entry), content, datetime.fromisoformat(entry.captured_at))

    drafts = sorted((each.draft for each in aside if each.draft), key=lambda each: each.saved_at)
    others = [version(each.basis, each.content, each.saved_at) for each in drafts]
    others += (signed(entry, content) for entry, content in other_versions(work, steps)[0])
    written = [(entry, said) for entry in steps if (said := content_of(work, entry))]
    parts = [entry.id for entry in (*steps, *beside)]
    parts += (version_set_aside(each) for each in aside if each.draft and not each.amendment)
    if draft:
        newest = version(draft.basis, draft.content, draft.saved_at)
        parts.append(version_of(unsent.item, draft.content))
    elif written:
        newest = signed(*written[-1])
    elif others:
        newest = others.pop()
    elif beside:
        newest = signed(beside[-1], None)
    else:
        return None
    return replace(newest, parts=tuple(parts), beside=beside, others=tuple(others))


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

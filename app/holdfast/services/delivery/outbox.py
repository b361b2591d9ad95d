"""The outbox as a person sees it: one item for each piece of work, in one of six views."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from holdfast.domain.operations import RULES, OperationKind
from holdfast.domain.outbox import OutboxEntry, OutboxEntryFlag, OutboxEvent, OutboxState
from holdfast.domain.outbox_views import (
    OutboxDisposition,
    OutboxFailureCertainty,
    OutboxView,
    certainty_of,
    disposition_of,
)
from holdfast.i18n import _
from holdfast.protocol.messages import OperationDecision, Receipt
from holdfast.protocol.operations import AddEvidencePayload
from holdfast.services.delivery.explaining_delivered import delivered_phase, explain_delivered
from holdfast.services.delivery.explaining_unsent import explain_unsent
from holdfast.services.delivery.explanations import OutboxAction, OutboxExplanation
from holdfast.services.directory import OfficeDirectory, directory_of
from holdfast.services.inspecting.site_corrections import delivered_words
from holdfast.services.laptop import Laptop
from holdfast.services.orders import surviving_site_id
from holdfast.services.unsent import UnsentItem, is_about_an_action, item_of, unsent_work
from holdfast.sync.operation_chain import content_of, payload_of
from holdfast.vault.vault import UnitOfWork

DRAFT = "draft"


@dataclass(frozen=True)
class OutboxDisplayRow:
    #: The newest revision's operation, or for a draft alone the inspection.
    id: str
    inspection: str | None
    title: str
    subtitle: str
    view: OutboxView
    at: datetime
    explanation: str
    actions: tuple[OutboxAction, ...]
    #: None for a draft alone.
    kind: OperationKind | None = None
    #: A stored state of the outbox, or ``DRAFT``.
    state: str = DRAFT
    outcome: str | None = None
    disposition: OutboxDisposition | None = None
    certainty: OutboxFailureCertainty | None = None
    #: What waits for this review, a line each.
    dependants: tuple[str, ...] = ()
    #: Bytes of its photos at the office and in all, while some are on their way.
    progress: tuple[int, int] | None = None
    #: The existing site, when a new one was refused as a repeat of it.
    duplicate_of: str | None = None
    urgent: bool = False
    #: Discarding drops only an action that was not done, and nothing written beside it.
    about_an_action: bool = False

    @property
    def key(self) -> str:
        """Stays the same as the item moves between views."""
        return self.inspection or self.id


@dataclass(frozen=True)
class OperationDetails:
    id: str
    title: str
    state: OutboxState
    outcome: str | None
    code: str
    note: OutboxEntryFlag | None
    captured_at: datetime
    attempts: int
    fingerprint: str
    timeline: tuple[tuple[datetime, OutboxEvent], ...]
    receipt: Receipt | None


def count_views(laptop: Laptop) -> dict[OutboxView, int]:
    with laptop.read() as work:
        return views_in(work, unsent_work(work))


def views_in(work: UnitOfWork, unsent: dict[str, UnsentItem]) -> dict[OutboxView, int]:
    lapsed = work.facts.account().token is None
    counts = Counter(each.view(lapsed) for each in unsent.values())
    counts[OutboxView.DELIVERED] = work.outbox.count_delivered(unsent)
    return {view: counts[view] for view in OutboxView}


def list_items(
    laptop: Laptop, view: OutboxView | None = None, limit: int | None = None, offset: int = 0
) -> list[OutboxDisplayRow]:
    """The items of one view, or of all, the latest first."""
    with laptop.read() as work:
        directory = directory_of(work)
        if view is OutboxView.DELIVERED:
            keys = work.outbox.delivered_items(work.outbox.unsent_items(), limit, offset)
            return _delivered_items(work, directory, keys)
        unsent, lapsed = unsent_work(work), work.facts.account().token is None
        wanted = [each for each in unsent.values() if view in (None, each.view(lapsed))]
        page = sorted(wanted, key=_recency, reverse=True)[offset:][:limit]
        progress = work.files.progress(each.item for each in page if each.files_owed or each.live)
        items = [_unsent_item(work, directory, each, unsent, lapsed, progress) for each in page]
        if view is None:
            room = None if limit is None else limit - len(items)
            keys = work.outbox.delivered_items(unsent, room, max(0, offset - len(wanted)))
            items += _delivered_items(work, directory, keys)
        return items


def find_item(laptop: Laptop, item_or_operation: str) -> OutboxDisplayRow | None:
    with laptop.read() as work:
        directory, unsent = directory_of(work), unsent_work(work)
        key = item_of(work, item_or_operation)
        if key not in unsent:
            return next(iter(_delivered_items(work, directory, [key])), None)
        lapsed = work.facts.account().token is None
        return _unsent_item(
            work, directory, unsent[key], unsent, lapsed, work.files.progress([key])
        )


def item_details(laptop: Laptop, item_or_operation: str) -> list[OperationDetails]:
    """Every operation of the item, replaced and cancelled ones too, the oldest first."""
    with laptop.read() as work:
        entries = work.outbox.of_items([item_of(work, item_or_operation)])
    return [
        OperationDetails(
            entry.id,
            _(RULES[entry.kind].title),
            entry.state,
            entry.outcome,
            entry.code,
            entry.note,
            datetime.fromisoformat(entry.captured_at),
            entry.attempts,
            entry.fingerprint,
            tuple(
                (datetime.fromisoformat(at), OutboxEvent(event))
                for at, event in map(str.split, entry.timeline.splitlines())
            ),
            _answer(entry).receipt if entry.state is OutboxState.ACCEPTED else None,
        )
        for entry in entries
    ]


def _answer(entry: OutboxEntry) -> OperationDecision:
    return OperationDecision.model_validate_json(entry.answer or "")


def _recency(unsent: UnsentItem) -> tuple[int, str]:
    shown = unsent.shown
    return shown[-1].seq if shown else 0, unsent.draft.saved_at if unsent.draft else ""


def _lead(entries: Sequence[OutboxEntry]) -> OutboxEntry | None:
    """The newest revision speaks for an item; failing that, the newest of anything."""
    steps = (e for e in reversed(entries) if e.makes_step and e.kind is not OperationKind.OPEN)
    return next(steps, entries[-1] if entries else None)


def _confirmed(entries: Sequence[OutboxEntry]) -> list[OutboxEntry]:
    return [
        entry
        for entry in entries
        if (entry.state is OutboxState.ACCEPTED and entry.rule.is_listed_as_delivered)
        or entry.note is OutboxEntryFlag.SETTLED
    ]


def _unsent_item(
    work: UnitOfWork,
    directory: OfficeDirectory,
    unsent: UnsentItem,
    everything: dict[str, UnsentItem],
    lapsed: bool,
    progress: dict[str, tuple[int, int]],
) -> OutboxDisplayRow:
    view = unsent.view(lapsed)
    lead = _lead(unsent.stuck or unsent.shown)
    if lead is None and unsent.files_owed:
        entries = work.outbox.of_items([unsent.item])
        lead = _lead(_confirmed(entries) or entries)
    said = explain_unsent(work, directory, unsent, view, lead)
    if lead is None:
        assert unsent.draft
        draft, at = unsent.draft, datetime.fromisoformat(unsent.draft.saved_at)
        return OutboxDisplayRow(
            unsent.item, unsent.item, draft.title, draft.subtitle, view, at, said.text, said.actions
        )
    cause = unsent.cause if view is OutboxView.REVIEW else lead
    done, total = progress.get(unsent.item, (0, 0))
    twin = _answer(cause).about if cause.code == "duplicate-site" else None
    return replace(
        _item_led_by(lead, view, lead.captured_at, said),
        outcome=cause.outcome,
        disposition=disposition_of(view, cause, None),
        certainty=certainty_of(cause),
        dependants=_dependants(work, unsent, everything) if view is OutboxView.REVIEW else (),
        progress=(done, total) if done < total else None,
        duplicate_of=twin and surviving_site_id(work, twin),
        urgent=lead.urgent,
        about_an_action=is_about_an_action(work, unsent),
    )


def _item_led_by(
    lead: OutboxEntry, view: OutboxView, at: str, said: OutboxExplanation
) -> OutboxDisplayRow:
    about = lead.id, lead.inspection, lead.title, lead.subtitle
    when = datetime.fromisoformat(at)
    return OutboxDisplayRow(*about, view, when, said.text, said.actions, lead.kind, lead.state)


def _dependants(
    work: UnitOfWork, unsent: UnsentItem, everything: dict[str, UnsentItem]
) -> tuple[str, ...]:
    beside = (e for e in unsent.live if e.id in unsent.blocked and not e.makes_step)
    names = [_name_of(work, entry) for entry in beside]
    if unsent.cause.rule.foundation:
        names += [
            other.stuck[0].title
            for other in everything.values()
            if other.item != unsent.item and other.blocked and other.cause.item == unsent.item
        ]
    return tuple(_("{what} waits for this review").format(what=name) for name in names)


def _name_of(work: UnitOfWork, entry: OutboxEntry) -> str:
    payload = payload_of(work, entry)
    if not isinstance(payload, AddEvidencePayload):
        return f"“{_(RULES[entry.kind].title)}”"
    words = " ".join((payload.text or (payload.photo.caption if payload.photo else "")).split())
    short = words if len(words) <= 60 else f"{words[:59]}…"
    if payload.photo:
        return _("Photo “{caption}”").format(caption=short) if short else _("A photo")
    return _("Comment “{text}”").format(text=short)


def _delivered_items(
    work: UnitOfWork, directory: OfficeDirectory, keys: Sequence[str]
) -> list[OutboxDisplayRow]:
    by_item: dict[str, list[OutboxEntry]] = {key: [] for key in keys}
    for entry in _confirmed(work.outbox.of_items(keys)):
        by_item[entry.item].append(entry)
    records, cursor = work.inspections.by_ids(keys), work.facts.sync_state().cursor
    items = []
    for lead in filter(None, map(_lead, by_item.values())):
        record = records.get(lead.item) if lead.position <= cursor else None
        withdraws = lead.kind is OperationKind.SETTLE_OWN and content_of(work, lead) is None
        basis = work.outbox.basis(lead)
        said = explain_delivered(directory, lead, record, basis, withdraws=withdraws)
        if lead.kind is OperationKind.CORRECT_SITE:
            said = OutboxExplanation(delivered_words(work, directory, lead))
        item = _item_led_by(lead, OutboxView.DELIVERED, lead.decided_at or lead.captured_at, said)
        disposition = disposition_of(OutboxView.DELIVERED, lead, delivered_phase(lead, record))
        outcome = None if lead.note is OutboxEntryFlag.SETTLED else lead.outcome
        items.append(replace(item, outcome=outcome, disposition=disposition))
    return items

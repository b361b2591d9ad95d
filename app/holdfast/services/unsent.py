"""Unsent work gathered into items, and what exactly stands in the way of one in review."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.errors import Refused
from holdfast.domain.operation_outcomes import OperationOutcome
from holdfast.domain.operations import RULES, BaseChangePolicy, OperationKind, authority_lacking
from holdfast.domain.outbox import (
    DROPPED,
    LIVE,
    OutboxEntry,
    OutboxEntryFlag,
    OutboxState,
    outcome_unknown,
)
from holdfast.domain.outbox_dependencies import blockers, sent_despite_blocker, with_descendants
from holdfast.domain.outbox_views import OutboxView, view_of
from holdfast.domain.records import Conflict, ConflictResolution
from holdfast.i18n import _
from holdfast.protocol.operations import AddSitePayload
from holdfast.services.missing_at_office import MissingRecordKind, loss_of, needing_a_person
from holdfast.sync.operation_chain import (
    base_beneath,
    content_of,
    payload_of,
    without_dropped_steps,
)
from holdfast.sync.recording_outcomes import LOST_IN_RESTORE
from holdfast.vault.drafts import DraftSummary
from holdfast.vault.unsent_work import BundleDirection
from holdfast.vault.vault import UnitOfWork

_WORLD_MOVED = (
    OperationOutcome.BASE_CHANGED,
    OperationOutcome.PHASE_CHANGED,
    OperationOutcome.AUTHORITY_CHANGED,
)


@dataclass
class UnsentItem:
    """All that is not yet delivered of one inspection, or one other operation."""

    item: str
    live: list[OutboxEntry] = field(default_factory=list)
    #: The cause, for each of them that cannot take effect or must be reviewed with it.
    blocked: dict[str, OutboxEntry] = field(default_factory=dict)
    #: Those of the blocked that may be held or applied at the office, with no answer yet.
    travelling: list[OutboxEntry] = field(default_factory=list)
    draft: DraftSummary | None = None
    files_owed: int = 0
    #: The vault is a copy that has not synced yet, so the office may have any of this.
    in_a_copy: bool = False

    @property
    def shown(self) -> list[OutboxEntry]:
        """That its opening is on its way does not make a draft less of a draft."""
        if not self.draft:
            return self.live
        return [
            e for e in self.live if not e.rule.bookkeeping or e.state is OutboxState.NEEDS_REVIEW
        ]

    def view(self, lapsed: bool) -> OutboxView:
        view = view_of(
            self.shown,
            blocked=bool(self.blocked),
            files_owed=bool(self.files_owed),
            draft=bool(self.draft),
            lapsed=lapsed,
        )
        if view is OutboxView.SAVED and self.in_a_copy:
            return OutboxView.SIGN_IN if lapsed else OutboxView.CHECKING
        return view

    @property
    def stuck(self) -> list[OutboxEntry]:
        return [e for e in self.live if e.state is OutboxState.NEEDS_REVIEW or e.id in self.blocked]

    @property
    def cause(self) -> OutboxEntry:
        """The entry, perhaps another item's, that the review is about."""
        first = self.stuck[0]
        return first if first.state is OutboxState.NEEDS_REVIEW else self.blocked[first.id]

    @property
    def chain(self) -> list[OutboxEntry]:
        """The steps that a review replaces."""
        return [
            entry
            for entry in self.stuck
            if entry.makes_step and not entry.rule.foundation and not entry.online_only
        ]

    @property
    def is_unclear(self) -> bool:
        """Some part of it has an outcome that no sync will learn until a person acts."""
        unclear = (e for e in self.stuck if e.state is OutboxState.NEEDS_REVIEW and e.in_doubt)
        return any(entry.code != LOST_IN_RESTORE for entry in unclear)

    def require_known_outcomes(self) -> None:
        """Before replacing or abandoning: only the office's word ends what may have arrived."""
        if self.travelling or self.is_unclear:
            raise outcome_unknown()


def unsent_work(work: UnitOfWork) -> dict[str, UnsentItem]:
    return _gathered(work, work.outbox.live())


def unsent_item(work: UnitOfWork, item: str) -> UnsentItem | None:
    """One of ``unsent_work``, without reading the whole of a backlog."""
    return _gathered(work, work.outbox.live_around(item)).get(item)


def _gathered(work: UnitOfWork, entries: dict[str, OutboxEntry]) -> dict[str, UnsentItem]:
    causes = blockers(entries)
    travelling = sent_despite_blocker(entries, causes)
    items: dict[str, UnsentItem] = {}
    in_a_copy = work.witness.is_copy()

    def of(item: str) -> UnsentItem:
        return items.get(item) or items.setdefault(item, UnsentItem(item, in_a_copy=in_a_copy))

    for entry in entries.values():
        if entry.state in LIVE:
            unsent = of(entry.item)
            unsent.live.append(entry)
            if entry.id in causes:
                unsent.blocked[entry.id] = causes[entry.id]
            if entry.id in travelling and entry.is_submission and _awaits_an_answer(entry):
                unsent.travelling.append(entry)
    for unsent in items.values():
        if len(unsent.live) > 1:
            _take_in_later_steps(work, unsent)
    _block_turned_back(work, entries, items)
    for inspection, heading in work.drafts.headings().items():
        of(inspection).draft = heading
    for file in work.files.owed():
        of(file.item).files_owed += 1
    return items


def _block_turned_back(
    work: UnitOfWork, entries: dict[str, OutboxEntry], items: dict[str, UnsentItem]
) -> None:
    """Bring up for review the work whose missing part nobody is sending."""
    roots = needing_a_person(work, entries)
    in_review_already = {key for key, unsent in items.items() if unsent.stuck} if roots else ()
    for root in roots:
        for entry in with_descendants(entries, [root.id]):
            if entry.item not in in_review_already:
                items[entry.item].blocked.setdefault(entry.id, root)


def _take_in_later_steps(work: UnitOfWork, unsent: UnsentItem) -> None:
    """A restore can bring an old version up for review beneath newer ones that do not depend on it.

    Reviewed alone, its result would pass for the person's newest work, and push theirs aside.
    """
    first = next((entry for entry in unsent.chain if content_of(work, entry)), None)
    if first is None:
        return
    stuck = {entry.id for entry in unsent.stuck}
    for entry in unsent.live:
        later = entry.seq > first.seq and entry.makes_step and not entry.online_only
        if later and entry.id not in stuck:
            unsent.blocked[entry.id] = unsent.cause
            if _awaits_an_answer(entry):
                unsent.travelling.append(entry)


def _awaits_an_answer(entry: OutboxEntry) -> bool:
    """Not one that was turned back: the office could not even hold that."""
    turned_back = (
        entry.state is OutboxState.QUEUED and entry.outcome == OperationOutcome.DEPENDENCY_MISSING
    )
    return entry.in_doubt and not turned_back


class StuckReason(Enum):
    MERGE = auto()
    #: It will be a merge or something else, once the office's current state has been pulled.
    FETCHING = auto()
    #: A supervisor closed the conflict, and this work is not in the result.
    SETTLED_WITHOUT = auto()
    PHASE = auto()
    SITE_GONE = auto()
    AUTHORITY = auto()
    #: A recall or a withdrawal that came too late. There is nothing to merge.
    OVERTAKEN = auto()
    INVALID = auto()
    DUPLICATE_SITE = auto()
    #: Refused as it was sent, though nothing is wrong with what it says.
    SEND_ANEW = auto()
    #: Refused for a reason that has since been undone, such as a role that was given back.
    CLEARED = auto()
    #: The office lacks something that it builds on: ``losses.loss_of`` says what.
    LOST_BASE = auto()
    UNCLEAR = auto()
    LOST_IN_RESTORE = auto()
    WAITS_FOR_PARENT = auto()
    ORPHANED = auto()


def situation_of(work: UnitOfWork, unsent: UnsentItem) -> StuckReason:
    cause = unsent.cause
    if unsent.is_unclear:
        return StuckReason.UNCLEAR
    if cause.state in DROPPED:
        return StuckReason.ORPHANED
    if cause.item != unsent.item:
        return StuckReason.WAITS_FOR_PARENT
    if cause.is_turned_back:
        if loss_of(work, cause) is MissingRecordKind.STEP and any(
            content_of(work, e) for e in unsent.chain
        ):
            if cause.online_only:
                # Once the decision is dismissed, the work behind it has its own way forward.
                return StuckReason.OVERTAKEN
            return obstacle_to_merging(work, unsent.item) or StuckReason.MERGE
        return StuckReason.LOST_BASE
    if not cause.is_refused:
        return StuckReason.LOST_IN_RESTORE if cause.code == LOST_IN_RESTORE else StuckReason.UNCLEAR
    if cause.online_only:
        return StuckReason.OVERTAKEN
    if cause.outcome == OperationOutcome.INVALID:
        return StuckReason.DUPLICATE_SITE if cause.code == "duplicate-site" else StuckReason.INVALID
    if cause.outcome not in _WORLD_MOVED:
        return StuckReason.SEND_ANEW
    return _after_the_world_moved(work, unsent)


def is_about_an_action(work: UnitOfWork, unsent: UnsentItem) -> bool:
    """Its review is of something that was not done, and not of what the person wrote beside it."""
    not_done = (StuckReason.OVERTAKEN, StuckReason.LOST_IN_RESTORE)
    return bool(unsent.stuck) and situation_of(work, unsent) in not_done


def _after_the_world_moved(work: UnitOfWork, unsent: UnsentItem) -> StuckReason:
    cause = unsent.cause
    no_access = cause.outcome == OperationOutcome.AUTHORITY_CHANGED
    state = work.facts.sync_state()
    fetched = not state.refetching and state.cursor >= max(e.position for e in unsent.stuck)
    if fetched and _would_apply_now(work, unsent):
        return StuckReason.CLEARED
    if fetched and _was_lost_since(work, unsent):
        return StuckReason.LOST_BASE
    if cause.rule.foundation:
        return StuckReason.AUTHORITY if no_access else StuckReason.SITE_GONE
    has_content = unsent.draft or any(content_of(work, entry) for entry in unsent.chain)
    if not (cause.makes_step and has_content):
        record = work.inspections.get(unsent.item)
        too_late = record and record.phase not in RULES[cause.kind].phases
        in_vain = too_late or cause.code == "not-yours"
        return StuckReason.AUTHORITY if no_access and not in_vain else StuckReason.OVERTAKEN
    if not fetched:
        return StuckReason.FETCHING
    conflict = held_conflict(work, unsent)
    closed = conflict and conflict.settled not in (None, ConflictResolution.SUPERSEDED)
    if closed or cause.code == "already-settled":
        return StuckReason.SETTLED_WITHOUT
    return obstacle_to_merging(work, unsent.item) or StuckReason.MERGE


#: The refusals whose cause can be undone without a step in the inspection.
_REVERSIBLE = ("role-needed", "not-in-team", "reassigned", "site-gone", "site-changed")


def _would_apply_now(work: UnitOfWork, unsent: UnsentItem) -> bool:
    """The reason for the refusal is gone, and nothing that its author saw has changed."""
    cause, me = unsent.cause, work.facts.account().me
    conflict = held_conflict(work, unsent)
    if cause.code not in _REVERSIBLE or (conflict and conflict.settled):
        return False
    basis = work.outbox.basis(cause)
    if basis is None:
        new = payload_of(work, cause)
        return isinstance(new, AddSitePayload) and not authority_lacking(cause.kind, me, new.team)
    record = work.inspections.get(unsent.item)
    site = work.sites.get(record.site if record else basis.site)
    assignee = record.assignee if record else None
    if site is None or authority_lacking(cause.kind, me, site.team, assignee):
        return False
    if cause.kind is OperationKind.OPEN:
        return not site.retired
    rule = RULES[cause.kind]
    if record is None or record.phase not in rule.phases:
        return False
    as_seen = (without_dropped_steps(work, basis).step, basis.site_revision) == (
        record.head.id,
        site.revision,
    )
    return rule.on_change is BaseChangePolicy.APPLY or (as_seen and not site.retired)


def _was_lost_since(work: UnitOfWork, unsent: UnsentItem) -> bool:
    """It was refused, and then a restore lost the whole inspection."""
    # Opening it again at a retired site would be refused for ever.
    if unsent.cause.kind is OperationKind.OPEN and unsent.cause.code == "site-gone":
        return False
    gone = work.cache.lost_inspection(unsent.item) and not work.inspections.get(unsent.item)
    return bool(gone)


def obstacle_to_merging(work: UnitOfWork, inspection_id: str) -> StuckReason | None:
    """Judged by the office's state as it is now, which may have moved again since it refused."""
    record = work.inspections.get(inspection_id)
    site = record and work.sites.get(record.site)
    if not (record and site):
        return StuckReason.AUTHORITY
    # The phase comes first: once it is approved or ended, nobody can give the inspection back.
    if record.phase not in RULES[OperationKind.SUBMIT].phases:
        return StuckReason.PHASE
    if authority_lacking(
        OperationKind.SUBMIT, work.facts.account().me, record.team, record.assignee
    ):
        return StuckReason.AUTHORITY
    return StuckReason.SITE_GONE if site.retired else None


def newest_version(work: UnitOfWork, unsent: UnsentItem) -> tuple[BaseSnapshot, InspectionContent]:
    """The last state that the office and the person agreed on, and the person's newest since."""
    draft = work.drafts.get(unsent.item)
    versions = [(work.outbox.basis(entry), content_of(work, entry)) for entry in unsent.chain]
    if draft and versions:
        versions.append((draft.basis, draft.content))
    for basis, content in reversed(versions):
        if basis and content:
            return base_beneath(work, unsent.chain, basis), content
    raise Refused("no-review", _("There is no written version here to work from."))


def held_conflict(work: UnitOfWork, unsent: UnsentItem) -> Conflict | None:
    """The office's copy of a signed version in the chain: the open one, or else the newest."""
    held = [entry.id for entry in unsent.chain if entry.held]
    record = work.inspections.get(unsent.item) if held else None
    if record is None:
        return None
    still_open = next((each for each in record.open_conflicts if each.id in held), None)
    return still_open or next((each for each in record.conflicts if each.id == held[-1]), None)


def in_review(work: UnitOfWork, item_or_entry: str) -> UnsentItem:
    unsent = unsent_item(work, item_of(work, item_or_entry))
    if unsent is None or not unsent.stuck:
        raise Refused("no-review", _("Nothing here needs a review."))
    return unsent


def item_of(work: UnitOfWork, item_or_entry: str) -> str:
    entry = work.outbox.get(item_or_entry)
    return entry.item if entry else item_or_entry


def is_stranded_draft(work: UnitOfWork, unsent: UnsentItem) -> bool:
    """Only a draft is left, of an inspection that is neither in the cache nor on its way there."""
    if not unsent.draft or unsent.live or work.inspections.get(unsent.item):
        return False
    state, entries = work.facts.sync_state(), work.outbox.of_items([unsent.item])
    # After an import or a sign-out the cache may be empty, which says nothing of the office.
    if state.pulled_at is None:
        return False
    return not any(e.state is OutboxState.ACCEPTED and e.position > state.cursor for e in entries)


def is_only_copy_of_a_fact(work: UnitOfWork, entries: Iterable[OutboxEntry]) -> bool:
    """One of these is a served order that neither the office nor an export is known to hold."""
    facts = {entry.id for entry in entries if entry.rule.is_fact}
    return bool(facts and facts - work.custody.copied(BundleDirection.EXPORTED, facts))


def is_left_for_supervisor(unsent: UnsentItem) -> bool:
    return any(entry.note is OutboxEntryFlag.LEFT_FOR_SUPERVISOR for entry in unsent.live)

"""Choosing in a three-way review, and sending its result.

It is of refused work, of a draft whose base moved, or of a held conflict.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from holdfast.checklists.answer_merge import with_dormant
from holdfast.domain.base_types import clean_text
from holdfast.domain.drafts import Draft, SignatureInput
from holdfast.domain.errors import Refused, ValidationProblem, suppress_refusal
from holdfast.domain.merge import FieldMerge, MergeChoice, MergeSide
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import OutboxState
from holdfast.domain.records import ConflictResolution, Role
from holdfast.domain.visit_attribution import inspection_number
from holdfast.i18n import _
from holdfast.protocol.operations import SettlementPayload
from holdfast.services.delivery import review_choices
from holdfast.services.delivery.actions import REVIEW_CHOICES, end_chain, requeue_evidence
from holdfast.services.delivery.handed_over_visits import recorded_elsewhere
from holdfast.services.delivery.review_building import build_review, visitor_in
from holdfast.services.delivery.review_choices import SHOWN, Pick, store_choices, stored_choices
from holdfast.services.delivery.three_way_review import MergeReview, MergeReviewSource
from holdfast.services.directory import directory_of
from holdfast.services.enqueue import NewOperation
from holdfast.services.inspecting.submitting import finished, queue_revision
from holdfast.services.inspecting.visit_stamp import stamp_for
from holdfast.services.inspection_state import standing_of
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import perform
from holdfast.services.unsent import unsent_work
from holdfast.vault.vault import UnitOfWork


@dataclass(frozen=True)
class ReviewListItem:
    inspection: str
    author: str
    title: str
    #: Set for another person's.
    conflict: str | None = None


def list_reviews(laptop: Laptop) -> list[ReviewListItem]:
    """The person's own, then for a supervisor the teams' other open conflicts."""
    with laptop.read() as work:
        directory = directory_of(work)
        me = directory.me
        headings = [
            ReviewListItem(unsent.item, me.name, unsent.stuck[0].title)
            for unsent in unsent_work(work).values()
            if unsent.stuck and unsent.stuck[0].inspection
        ]
        for record in work.inspections.in_conflict() if Role.SUPERVISOR in me.roles else ():
            site = work.sites.get(record.site)
            own = {
                e.id
                for e in work.outbox.of_items([record.id])
                if e.state is not OutboxState.ABANDONED
            }
            headings += [
                ReviewListItem(
                    record.id, directory.name_of(c.author), site.name if site else "", c.id
                )
                for c in record.open_conflicts
                if c.id not in own
            ]
        return headings


def open_review(laptop: Laptop, inspection_id: str, conflict: str | None = None) -> MergeReview:
    with laptop.read() as work:
        return build_review(laptop, work, inspection_id, conflict)


def show_review(laptop: Laptop, inspection_id: str, conflict: str | None = None) -> MergeReview:
    """Open a review and note what was shown, for a reader who signs with a later command."""
    review = open_review(laptop, inspection_id, conflict)
    with suppress_refusal("disk-full"), laptop.write() as work:
        choices = stored_choices(work, _subject(review))
        shown = {SHOWN: MergeChoice(situation=review.seen)}
        store_choices(work, _subject(review), choices | shown)
    return review


def choose(laptop: Laptop, review: MergeReview, picks: Mapping[str, Pick]) -> MergeReview:
    """Store a pick for each field: a side, one's own value, or None for the proposal."""
    with laptop.write() as work:
        subject, checklist = _subject(review), laptop.checklist(work, review.now.checklist)
        choices, current = stored_choices(work, subject), review

        def stored() -> MergeReview:
            store_choices(work, subject, choices)
            return build_review(laptop, work, review.now.inspection, _others(review))

        # A reason is for the verdict and findings that the other picks make.
        for name, pick in sorted(picks.items(), key=lambda each: each[0] == "verdict_reason"):
            field = review_choices.find_field(current.merge, name)
            is_own = not (pick is None or isinstance(pick, MergeSide))
            depends = name == "verdict_reason" and len(picks) > 1
            if field is None or depends or (is_own and not field.takes_own_value):
                current = latest if (latest := stored()).seen == review.seen else current
                field = review_choices.field_named(current.merge, name)
            review_choices.apply_pick(choices, current.merge, field, pick, checklist)
        return stored()


def choose_side(laptop: Laptop, review: MergeReview, take: MergeSide) -> MergeReview:
    """Take the whole of one version, with no earlier choice left over."""
    with laptop.write() as work:
        store_choices(work, _subject(review), {})
        fresh = build_review(laptop, work, review.now.inspection, _others(review))
    review = fresh if fresh.seen == review.seen else review
    return choose(laptop, review, {f.field: take for f in review.merge.fields if f.changed})


def choose_unseen(
    laptop: Laptop, inspection_id: str, conflict: str | None, picks: Mapping[str, Pick]
) -> MergeReview:
    """Choose for a command that signs at once. Refused if the result holds a surprise."""
    with laptop.read() as work:
        before = build_review(laptop, work, inspection_id, conflict)
        shown = stored_choices(work, _subject(before)).get(SHOWN)
    if shown and shown.situation != before.seen:
        message = _("It changed again since it was shown. Run review show to see what is new.")
        raise Refused("base-changed", message)
    review = choose(laptop, before, picks)
    review_choices.require_honoured(review.merge, picks)
    foreseen = before.merge.at_stake + before.merge.left_out
    if lost := [each for each in review.merge.left_out if each not in foreseen]:
        message = _("These choices leave out {parts}. They are kept; run review show to check.")
        raise Refused("needs-choice", message.format(parts=", ".join(lost)))
    return review


def resolve(
    laptop: Laptop, review: MergeReview, signer: SignatureInput | None, reason: str = ""
) -> str | None:
    """Send the result: queued if it is one's own, and then the operation's id is returned.

    A draft's review with no ``signer`` only moves the draft onto the office's version.
    """
    with laptop.write() as work:
        current = _as_seen(laptop, work, review)
        if current.whose is not MergeReviewSource.ANOTHERS:
            return _resolve_own(laptop, work, current, signer)
        settlement = _settlement(laptop, work, current, signer, reason)
    perform(laptop, NewOperation(OperationKind.SETTLE, settlement, current.now))
    with laptop.write() as work:
        work.jottings.remove(_subject(current), REVIEW_CHOICES)
    return None


def carry_on_as_draft(laptop: Laptop, review: MergeReview) -> None:
    """Make the result of one's own review a draft on the office's version. Nothing is sent."""
    with laptop.write() as work:
        current = _as_seen(laptop, work, review)
        assert current.whose is not MergeReviewSource.ANOTHERS
        _resolve_own(laptop, work, current, None, as_draft=True)


def _as_seen(laptop: Laptop, work: UnitOfWork, review: MergeReview) -> MergeReview:
    current = build_review(laptop, work, review.now.inspection, _others(review))
    if current.seen != review.seen:
        message = _("It changed again meanwhile. Your choices are kept; look at what is new.")
        raise Refused("base-changed", message)
    _require_all_chosen(current)
    if current.merge.content != review.merge.content:
        message = _("Its choices were changed elsewhere meanwhile. Look at the result again.")
        raise Refused("base-changed", message)
    return current


def _require_all_chosen(review: MergeReview) -> None:
    if open_choices := review.merge.open_choices:
        problems = [ValidationProblem(each.field, _request_for(each)) for each in open_choices]
        raise Refused("needs-choice", " ".join(p.message for p in problems), problems)


def _request_for(field: FieldMerge) -> str:
    message = _("Choose between the two versions of {label} ({field}).")
    return f"{message.format(label=field.info.label, field=field.field)} {field.remark}".strip()


def _resolve_own(
    laptop: Laptop,
    work: UnitOfWork,
    review: MergeReview,
    signer: SignatureInput | None,
    *,
    as_draft: bool = False,
) -> str | None:
    basis, content, waiting = review.now.replace(settles=review.conflict), review.merge.content, []
    standing = standing_of(work, basis.inspection)
    stamp = stamp_for(laptop, work, replace(standing, basis=basis))
    if visitor := content.time_in and visitor_in(standing, review.directory, content):
        stamp = replace(stamp, visitor=visitor)
    if review.whose is MergeReviewSource.OWN:
        unsent = unsent_work(work)[basis.inspection]
        basis = basis.replace(
            replaces=unsent.cause.id if review.conflict is None else review.conflict
        )
        waiting = end_chain(laptop, work, unsent)
    work.jottings.remove(basis.inspection, REVIEW_CHOICES)
    if as_draft or (review.whose is MergeReviewSource.DRAFT and signer is None):
        if standing.draft:
            checklist = laptop.checklist(work, basis.checklist)
            content = with_dormant(checklist, content, standing.draft.content)
        work.drafts.put(Draft(basis, content, laptop.clock.now()))
        requeue_evidence(laptop, work, waiting)
        return None
    if review.sends is OperationKind.SUBMIT and content.time_out is None:
        content = stamp.ended(content)
    # Always signed anew: an earlier signature of one's own was given without this review.
    others = tuple(each for each in content.signatures if each is not content.signature())
    entry = queue_revision(
        laptop, work, review.sends, basis, content.replace(signatures=others), signer
    )
    requeue_evidence(laptop, work, waiting)
    return entry.id


def _settlement(
    laptop: Laptop,
    work: UnitOfWork,
    review: MergeReview,
    signer: SignatureInput | None,
    reason: str,
) -> SettlementPayload:
    assert review.conflict
    if review.keeps_office_version:
        return SettlementPayload(conflict=review.conflict, kept=ConflictResolution.OFFICE)
    assert review.held
    if other := recorded_elsewhere(work, review.author, review.now, review.held.content):
        message = _(
            "This visit has since been moved to inspection {number}, so accepting it here would "
            "record it twice. Keep the office's version."
        )
        raise Refused("already-taken", message.format(number=inspection_number(other.id)))
    if review.needs_reason and not reason.strip():
        message = _("This inspection is no longer open to changes. Give a reason for amending it.")
        raise Refused.invalid([ValidationProblem("reason", message)])
    as_held = all(field.result == field.mine for field in review.merge.fields)
    checklist = laptop.checklist(work, review.now.checklist)
    now, terms = laptop.true_time(work), work.facts.settings().report_terms
    signed = finished(checklist, review.merge.content, signer, now, terms, complete=True)
    kept = ConflictResolution.HELD if as_held else ConflictResolution.MERGED
    return SettlementPayload.from_input(
        conflict=review.conflict, kept=kept, content=signed, reason=clean_text(reason)
    )


def _others(review: MergeReview) -> str | None:
    return review.conflict if review.whose is MergeReviewSource.ANOTHERS else None


def _subject(review: MergeReview) -> str:
    return _others(review) or review.now.inspection

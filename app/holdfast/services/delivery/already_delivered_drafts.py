"""Drafts whose inspection reached the office without this vault's knowing.

That happens when a laptop's folder is put back from an older copy, or with a second laptop.
"""

from collections.abc import Iterator

from holdfast.domain.content_comparison import as_written, is_within
from holdfast.domain.drafts import Draft
from holdfast.domain.outbox import LIVE
from holdfast.domain.records import InspectionStep
from holdfast.services.laptop import Laptop
from holdfast.sync.operation_chain import without_dropped_steps
from holdfast.vault.set_aside_drafts import SetAsideDraft
from holdfast.vault.vault import UnitOfWork


def catch_up(laptop: Laptop, *, sent: bool = False) -> None:
    """Once the cache is complete: end the drafts that are delivered, and trust the vault again."""
    with laptop.read() as work:
        renew = sent or work.witness.is_copy() or not work.witness.is_set()
        if not (renew or any(_ended_drafts(work))):
            return
    with laptop.write() as work:
        for draft, says_more in list(_ended_drafts(work)):
            subject = draft.basis.inspection
            work.drafts.remove(subject)
            if says_more:
                work.other_versions.put(
                    SetAsideDraft(subject=subject, saved_at=draft.saved_at, draft=draft)
                )
        work.witness.renew()
    with laptop.write() as work:
        work.witness.remove_earlier()


def own_steps_since(work: UnitOfWork, draft: Draft) -> list[InspectionStep]:
    """The person's own revisions at the office that this draft does not build on."""
    record, me = work.inspections.get(draft.basis.inspection), work.facts.account().me.id
    base = without_dropped_steps(work, draft.basis).step
    if record is None or not record.has_step(base):
        return []
    return [step for step in record.steps_after(base) if step.author == me and step.content]


def _ended_drafts(work: UnitOfWork) -> Iterator[tuple[Draft, bool]]:
    """The drafts that are delivered, each with whether it says more than the office's version."""
    is_copy = work.witness.is_copy()
    for draft in filter(None, map(work.drafts.get, work.drafts.headings())):
        steps = own_steps_since(work, draft)
        entries = work.outbox.of_items([draft.basis.inspection]) if steps else ()
        if not steps or any(each.makes_step and each.state in LIVE for each in entries):
            continue
        # Until the receipt comes, a restored office would be told to cancel that step for good.
        if {step.id for step in steps} & {each.id for each in entries if each.retract}:
            continue
        mine, delivered = as_written(draft.content), [as_written(step.content) for step in steps]
        if mine in delivered:
            yield draft, False
        elif is_copy and draft.saved_at <= steps[-1].captured_at:
            yield draft, not is_within(mine, delivered[-1])

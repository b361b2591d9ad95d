"""Letting go of old receipts and cached files, and bringing old drafts up for a decision."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Final

from holdfast.domain.errors import Refused, suppress_refusal
from holdfast.domain.job_progress import JobCancelled, JobPartlyDone, show_progress, stoppable
from holdfast.domain.record_types import PEOPLE, TEAMS
from holdfast.i18n import _
from holdfast.services.laptop import Laptop
from holdfast.vault.database import give_space_back
from holdfast.vault.metadata import StoredSyncProgress
from holdfast.vault.unsent_work import KEPT
from holdfast.vault.vault import UnitOfWork

#: Long enough to send everything again to an office that was restored from a backup.
RECEIPTS_KEPT: Final = timedelta(days=30)


@dataclass(frozen=True)
class OldDraft:
    inspection: str
    title: str
    address: str
    saved_at: datetime


def old_drafts(laptop: Laptop) -> list[OldDraft]:
    """The drafts neither changed nor kept within the policy's days, the oldest first."""
    found = []
    with laptop.read() as work:
        days = work.facts.account().office.policy.old_draft_days
        bound = laptop.clock.now() - timedelta(days=days)
        for each in work.drafts.headings().values():
            saved_at = datetime.fromisoformat(each.saved_at)
            kept = work.jottings.get(each.inspection, KEPT) or each.saved_at
            if max(saved_at, datetime.fromisoformat(kept)) < bound:
                found.append(OldDraft(each.inspection, each.title, each.subtitle, saved_at))
    return sorted(found, key=lambda draft: draft.saved_at)


def keep_draft(laptop: Laptop, inspection: str) -> None:
    """Put off deciding on an old draft, until the policy's days have passed once more."""
    with laptop.write() as work:
        if inspection not in work.drafts.headings():
            raise Refused("no-draft", _("There is no draft with this id. List the drafts again."))
        work.custody.note_kept(inspection, KEPT, laptop.clock.now())


def tidy_if_due(laptop: Laptop) -> None:
    """Drop old receipts and cached files, once a day by the office's time."""
    with laptop.read() as work:
        state = work.facts.sync_state()
    now = _office_time_at_last_pull(state)
    if now and not (state.tidied_at and abs(now - state.tidied_at) < timedelta(days=1)):
        _tidy(laptop, files_before=now - RECEIPTS_KEPT)


def free_space(laptop: Laptop, spare: Collection[str] = ()) -> int:
    """Tidy up, and drop every downloaded photo too, but no file in ``spare``. Returns the bytes."""
    vault = laptop.vault

    def drop_files() -> None:
        give_space_back(vault.engine)
        show_progress(0, 0, _("Removing downloaded photos…"))
        with laptop.write() as work, work.interruptible():
            work.custody.forget_files(None, spare)
        give_space_back(vault.engine)

    before = vault.folder.size()
    try:
        with stoppable(_("Cancel keeps the space that is freed so far.")):
            # Files go first and by themselves, which needs the least room and makes the most.
            vault.reserve.backing(drop_files)
            with suppress_refusal("disk-full"):
                _tidy(laptop, files_before=None, spare=spare)
    except JobCancelled:
        message = _("Cancelled. Your work is untouched. Free space again to get the rest back.")
        raise JobPartlyDone(message) from None
    return max(0, before - vault.folder.size())


def drop_cache(laptop: Laptop) -> None:
    """Leave only the person's own work and its checklists. The next pull starts from the top.

    Cancel leaves it all. Follow it with ``shrink_vault``.
    """
    show_progress(0, 0, _("Removing the office's records…"))
    with laptop.write() as work, work.interruptible():
        work.cache.keep_only(teams=(), types=(TEAMS, PEOPLE))
        work.custody.forget_files(None)
        work.facts.set_sync_state(work.facts.sync_state().replace(cursor=0, pulled_at=None))


def shrink_vault(laptop: Laptop) -> None:
    give_space_back(laptop.vault.engine)


def _tidy(laptop: Laptop, files_before: datetime | None, spare: Collection[str] = ()) -> None:
    with laptop.write() as work:
        removed = _forget_receipts(work) + work.custody.forget_files(files_before, spare)
    if removed or files_before is None:
        give_space_back(laptop.vault.engine)
        laptop.vault.reserve.trim()


def _forget_receipts(work: UnitOfWork) -> int:
    state = work.facts.sync_state()
    now = _office_time_at_last_pull(state)
    if now is None or state.refetching:
        return 0
    work.facts.set_sync_state(state.replace(tidied_at=now))
    return work.custody.forget_decided(now - RECEIPTS_KEPT, state.cursor)


def _office_time_at_last_pull(state: StoredSyncProgress) -> datetime | None:
    """The office's time then. A clock that has since jumped ahead would expire everything."""
    return state.pulled_at and state.pulled_at + timedelta(seconds=state.skew_seconds)

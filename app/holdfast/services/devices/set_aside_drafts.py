"""Reading, using and deleting the versions of one's own work that were set aside."""

from dataclasses import dataclass
from datetime import datetime

from holdfast.bundles.readable import other_version_in_words, title_of
from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.services.laptop import Laptop
from holdfast.vault.drafts import AMENDED
from holdfast.vault.set_aside_drafts import SetAsideDraft
from holdfast.vault.unsent_work import KEPT
from holdfast.vault.vault import UnitOfWork


@dataclass(frozen=True)
class SetAsideDraftRow:
    id: str
    subject: str
    title: str
    saved_at: datetime
    text: str
    #: What the laptop has in its place; empty if it has nothing.
    text_in_use: str


def list_versions(laptop: Laptop) -> list[SetAsideDraftRow]:
    """The versions that are set aside, the latest first."""
    with laptop.read() as work:
        found = [
            SetAsideDraftRow(
                key,
                each.subject,
                title_of(work, each),
                each.saved_at,
                other_version_in_words(work, each),
                other_version_in_words(work, _in_use(laptop, work, each)),
            )
            for key, each in work.other_versions.everything().items()
        ]
    return sorted(found, key=lambda each: each.saved_at, reverse=True)


def use_version(laptop: Laptop, key: str) -> None:
    """Swap a version that was set aside with the one in use, so that neither is lost."""
    with laptop.write() as work:
        chosen = _find(work, key)
        displaced = _in_use(laptop, work, chosen)
        work.other_versions.remove(key)
        if displaced.written or displaced.texts:
            work.other_versions.put(displaced)
        if chosen.draft:
            work.drafts.put(chosen.draft)
        if chosen.amendment:
            work.amendments.put(chosen.amendment)
        for purpose in displaced.texts:
            work.jottings.remove(chosen.subject, purpose)
        for purpose, text in chosen.texts.items():
            work.jottings.put(chosen.subject, purpose, text)


def delete_version(laptop: Laptop, key: str) -> None:
    with laptop.write() as work:
        _find(work, key)
        work.other_versions.remove(key)


def _find(work: UnitOfWork, key: str) -> SetAsideDraft:
    if found := work.other_versions.everything().get(key):
        return found
    raise Refused("not-found", _("No version with this id is set aside. List them again."))


def _in_use(laptop: Laptop, work: UnitOfWork, other: SetAsideDraft) -> SetAsideDraft:
    """The parts of the laptop's own work that ``other`` would take the place of."""
    draft = work.drafts.get(other.subject) if other.draft else None
    amendment = work.amendments.get(other.subject) if other.amendment else None
    texts = {
        purpose: text
        for subject, purpose, text in work.custody.jottings()
        if subject == other.subject and purpose not in (KEPT, AMENDED)
        if other.written or purpose in other.texts
    }
    times = [each.saved_at for each in (draft, amendment) if each]
    return SetAsideDraft(
        subject=other.subject,
        saved_at=max(times, default=laptop.clock.now()),
        draft=draft,
        amendment=amendment,
        texts=texts,
    )

"""Bringing a bundle's drafts, amendments and typed text in beside the laptop's own."""

from dataclasses import dataclass, field
from datetime import datetime

from holdfast.domain.drafts import Draft
from holdfast.vault.amendments import StoredAmendment
from holdfast.vault.other_versions import OtherVersion, SetAsideDraft
from holdfast.vault.unsent_work import KEPT, CopyKind, version_of
from holdfast.vault.vault import UnitOfWork


@dataclass
class BundledDrafts:
    """What a bundle holds about one subject, apart from operations."""

    subject: str
    draft: Draft | None = None
    amendment: StoredAmendment | None = None
    texts: dict[str, str] = field(default_factory=dict)


def take_in(
    work: UnitOfWork, theirs: BundledDrafts, now: datetime, *, signed_here: bool
) -> tuple[int, OtherVersion | None]:
    """Returns how many drafts and amendments were added, and what clashed and was set aside.

    ``signed_here`` means that this laptop has signed a version which the bundle does not know.
    """
    subject, draft, amendment, added = theirs.subject, theirs.draft, theirs.amendment, 0
    if draft:
        mine, version = work.drafts.get(subject), [version_of(subject, draft.content)]
        was_here = any(work.custody.copied(how, version) for how in CopyKind)
        if not (mine or signed_here):
            work.drafts.put(draft)
            work.custody.note_copies(CopyKind.IMPORTED, version)
            added, draft = added + 1, None
        elif was_here or (mine and mine.content == draft.content):
            draft = None
    if amendment:
        if (own := work.amendments.get(subject)) is None:
            work.amendments.put(amendment)
            added, amendment = added + 1, None
        elif own.content == amendment.content:
            amendment = None
    texts = {}
    for purpose, text in theirs.texts.items():
        here = work.jottings.get(subject, purpose)
        # A reason or half an answer belongs with the version that it was typed beside.
        if purpose != KEPT and (draft or amendment or here not in (None, text)):
            texts[purpose] = text
        elif here is None:
            work.jottings.put(subject, purpose, text)
    if not (draft or amendment or texts):
        return added, None
    aside = OtherVersion(
        subject=subject,
        saved_at=max((each.saved_at for each in (draft, amendment) if each), default=now),
        draft=SetAsideDraft.of(draft) if draft else None,
        amendment=amendment,
        texts=texts,
    )
    work.other_versions.put(aside)
    return added, aside

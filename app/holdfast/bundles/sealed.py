"""A sealed bundle's inside: a person's own work, with every id and byte as it was.

The cache is left out, apart from the checklists that the work is written on.
"""

import secrets
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO, Final, Literal

from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError

from holdfast.bundles import envelope
from holdfast.bundles.envelope import BundleHeader
from holdfast.bundles.readable import title_of
from holdfast.bundles.verified_write import Progress, verified_file
from holdfast.domain.base_types import FrozenModel
from holdfast.domain.content import InspectionContent
from holdfast.domain.drafts import BaseSnapshot, Draft
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import DROPPED, OutboxEntry, OutboxEvent, OutboxState
from holdfast.i18n import _
from holdfast.protocol.messages import Mark, PublishedChecklist
from holdfast.vault.drafts import AMENDED, StoredAmendment
from holdfast.vault.keyfile import KeyFile, key_id
from holdfast.vault.metadata import SignedInAccount
from holdfast.vault.set_aside_drafts import SET_ASIDE, SetAsideDraft
from holdfast.vault.unsent_work import KEPT, BundleDirection, version_of
from holdfast.vault.vault import UnitOfWork, Vault

#: More than SQLite can count.
_TOO_MANY: Final = 2**63


@dataclass
class BundledDrafts:
    """What a bundle holds about one subject, apart from operations."""

    subject: str
    draft: Draft | None = None
    amendment: StoredAmendment | None = None
    texts: dict[str, str] = field(default_factory=dict)


class _Owner(FrozenModel):
    part: Literal["owner"] = "owner"
    account: SignedInAccount
    marks: tuple[Mark, ...]


class _Checklist(FrozenModel):
    part: Literal["checklist"] = "checklist"
    checklist: PublishedChecklist


class _Operation(FrozenModel):
    """The next frame is its bytes."""

    part: Literal["operation"] = "operation"
    entry: OutboxEntry
    basis: BaseSnapshot | None
    files: list[str]


class _Draft(FrozenModel):
    part: Literal["draft"] = "draft"
    basis: BaseSnapshot
    content: InspectionContent
    saved_at: AwareDatetime


class _Jotting(FrozenModel):
    part: Literal["jotting"] = "jotting"
    row: tuple[str, str, str]


class _File(FrozenModel):
    """The next frames are its pieces."""

    part: Literal["file"] = "file"
    sha256: str
    size: int = Field(ge=0, lt=_TOO_MANY)
    delivered: bool


_Part = _Owner | _Checklist | _Operation | _Draft | _Jotting | _File
_PART: Final[TypeAdapter[_Part]] = TypeAdapter(Annotated[_Part, Field(discriminator="part")])


@dataclass
class BundleImportResult:
    user: str
    operations: int = 0
    drafts: int = 0
    files: int = 0
    #: The titles of the versions that were set aside, because this laptop has its own.
    clashes: list[str] = field(default_factory=list)

    def in_words(self) -> str:
        if self.operations or self.drafts or self.files:
            text = _("{user}'s work is on this laptop. What is unsent goes when they sync here.")
        elif self.clashes:
            text = ""
        else:
            text = _("The bundle adds nothing to {user}'s vault.")
        kept = _("This laptop has its own version of “{title}”, which stays in use.")
        clashes = [kept.format(title=title) for title in self.clashes]
        where = _(
            "The bundle's is kept too: see This laptop → Other versions, "
            "or “holdfast device versions”."
        )
        return " ".join([text.format(user=self.user), *clashes, where if clashes else ""]).strip()


def write(vault: Vault, work: UnitOfWork, path: Path, now: datetime, progress: Progress) -> None:
    keys = KeyFile.read(vault.folder.keys)
    slots = {name: slot for name, slot in keys.slots.items() if name in ("password", "recovery")}
    write_items(work, None, vault.key, KeyFile(key_id(vault.key), slots), path, now, progress)


def write_items(
    work: UnitOfWork,
    items: set[str] | None,
    key: bytes,
    keys: KeyFile,
    path: Path,
    now: datetime,
    progress: Progress,
) -> None:
    """Seal these outbox items alone, or with None everything, under a key that ``keys`` wraps."""
    account = work.facts.account()
    heading = BundleHeader(
        version=envelope.VERSION,
        office=account.office.id,
        office_name=account.office.name,
        person=account.me.id,
        user=account.me.name,
        made_at=now,
        salt=secrets.token_hex(16),
        key_id=keys.key_id,
        slots=keys.slots,
    )
    with verified_file(path, partial(_reads_back, key, progress)) as file:
        envelope.seal(file, heading, key, _frames(work, items, progress))


def verify(file: BinaryIO, key: bytes, progress: Progress) -> SignedInAccount:
    """Read it to the end. Returns whose it is, without their sign-in."""
    size = file.seek(0, 2)
    frames = envelope.unseal(file, key)
    owner = _part_in(_following(frames))
    if not isinstance(owner, _Owner):
        raise envelope.altered()
    for _frame in frames:
        progress(file.tell(), size)
    return owner.account


def _part_in(frame: bytes) -> _Part:
    try:
        return _PART.validate_json(frame)
    except ValidationError:
        raise envelope.altered() from None


def _following(frames: Iterator[bytes]) -> bytes:
    if (frame := next(frames, None)) is None:
        raise envelope.altered()
    return frame


def _reads_back(key: bytes, progress: Progress, file: BinaryIO) -> bool:
    try:
        verify(file, key, progress)
    except Refused:
        return False
    return True


def _frames(work: UnitOfWork, items: set[str] | None, progress: Progress) -> Iterator[bytes]:
    def frame(part: _Part) -> bytes:
        # The vault gives an entry's flags as 0 and 1, which read back as they should.
        return part.model_dump_json(warnings=False).encode()

    account = work.facts.account().replace(token=None, enrolled=False)
    state = work.facts.sync_state()
    marks = (state.mark, *state.imported_marks)
    yield frame(_Owner(account=account, marks=tuple(filter(None, marks))))
    written_on, named = set(), set()
    entries = work.outbox.everything().values()
    for entry in (each for each in entries if items is None or each.item in items):
        basis, hashes = work.outbox.basis(entry), work.custody.files_of(entry.seq)
        named.update(hashes)
        written_on |= {basis.checklist} if basis else set()
        yield frame(_Operation(entry=entry, basis=basis, files=hashes))
        yield work.outbox.body(entry)
    drafted = (each for each in work.drafts.headings() if items is None or each in items)
    for draft in filter(None, map(work.drafts.get, drafted)):
        named.update(photo.sha256 for photo in draft.content.all_photos())
        written_on.add(draft.basis.checklist)
        yield frame(_Draft(basis=draft.basis, content=draft.content, saved_at=draft.saved_at))
    for key, version in work.other_versions.everything().items():
        if (other := version.draft) and (items is None or version.subject in items):
            named.update(photo.sha256 for photo in other.content.all_photos())
            written_on.add(other.basis.checklist)
            if items is not None:
                alone = version.replace(amendment=None, texts={})
                yield frame(_Jotting(row=(key, SET_ASIDE, alone.to_json())))
    for checklist in filter(None, map(work.directory.published, sorted(written_on))):
        yield frame(_Checklist(checklist=checklist))
    if items is None:
        yield from (frame(_Jotting(row=row)) for row in work.custody.jottings())
    files = [each for each in work.custody.own_files() if items is None or each[0] in named]
    done, total = 0, sum(size for _sha256, size, _delivered in files)
    for sha256, size, delivered in files:
        yield frame(_File(sha256=sha256, size=size, delivered=delivered))
        yield from work.custody.pieces(sha256)
        progress(done := done + size, total)


def absorb(
    work: UnitOfWork, file: BinaryIO, key: bytes, now: datetime, progress: Progress
) -> BundleImportResult:
    """Add what this vault lacks. What it has already is never overwritten."""
    size = file.seek(0, 2)
    frames = envelope.unseal(file, key)
    result, only_here = BundleImportResult(work.facts.account().me.name), work.outbox.everything()
    writings: dict[str, BundledDrafts] = {}
    for frame in frames:
        progress(file.tell(), size)
        match part := _part_in(frame):
            case _Owner(marks=marks):
                # With them, the next check notices if the office has lost what it had accepted.
                state = work.facts.sync_state()
                both = tuple(dict.fromkeys((*state.imported_marks, *marks)))
                work.facts.set_sync_state(state.replace(imported_marks=both))
            case _Operation():
                body = _following(frames)
                if only_here.pop(part.entry.id, None) is None:
                    _add_operation(work, part, body, now)
                    result.operations += 1
            case _Draft():
                subject, draft = (
                    part.basis.inspection,
                    Draft(part.basis, part.content, part.saved_at),
                )
                writings.setdefault(subject, BundledDrafts(subject)).draft = draft
            case _Checklist(checklist=checklist):
                if work.directory.definition(checklist.id) is None:
                    work.directory.put_checklists([checklist])
            case _Jotting(row=row):
                _add_jotting(work, writings, row)
            case _File():
                result.files += _add_file(work, part, frames, now)
    steps = (each for each in only_here.values() if each.makes_step and each.state not in DROPPED)
    signed = {
        entry.item for entry in steps if entry.is_submission or entry.kind is OperationKind.SAVE
    }
    for theirs in writings.values():
        added, aside = take_in(work, theirs, now, signed_here=theirs.subject in signed)
        result.drafts += added
        result.clashes += [title_of(work, aside)] if aside else []
    return result


def _add_operation(work: UnitOfWork, part: _Operation, body: bytes, now: datetime) -> None:
    counts = (value for value in astuple(part.entry) if isinstance(value, int))
    if work.outbox.get(part.entry.id) or not all(0 <= count < _TOO_MANY for count in counts):
        raise envelope.altered()
    entry = replace(part.entry, attempted=part.entry.attempted or part.entry.state not in DROPPED)
    if entry.state is OutboxState.ATTEMPTING:
        entry.move(OutboxEvent.NO_ANSWER, now)
    work.outbox.add(entry, body, part.basis, set(part.files))


def _add_jotting(
    work: UnitOfWork, writings: dict[str, BundledDrafts], row: tuple[str, str, str]
) -> None:
    subject, purpose, value = row
    theirs = writings.setdefault(subject, BundledDrafts(subject))
    try:
        if purpose == SET_ASIDE:
            work.other_versions.put(SetAsideDraft.model_validate_json(value))
        elif purpose == AMENDED:
            theirs.amendment = StoredAmendment.model_validate_json(value)
        else:
            theirs.texts[purpose] = value
    except ValidationError:
        raise envelope.altered() from None


def _add_file(work: UnitOfWork, part: _File, frames: Iterator[bytes], now: datetime) -> bool:
    new, start = work.files.begin(part.sha256, part.size, part.delivered, now), 0
    while start < part.size:
        piece = _following(frames)
        if new:
            work.files.add_piece(part.sha256, start, piece)
        start += len(piece)
    return new


def take_in(
    work: UnitOfWork, theirs: BundledDrafts, now: datetime, *, signed_here: bool
) -> tuple[int, SetAsideDraft | None]:
    """Returns how many drafts and amendments were added, and what clashed and was set aside.

    ``signed_here`` means that this laptop has signed a version which the bundle does not know.
    """
    subject, draft, amendment, added = theirs.subject, theirs.draft, theirs.amendment, 0
    if draft:
        mine, version = work.drafts.get(subject), [version_of(subject, draft.content)]
        was_here = any(work.custody.copied(how, version) for how in BundleDirection)
        if not (mine or signed_here):
            work.drafts.put(draft)
            work.custody.note_copies(BundleDirection.IMPORTED, version)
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
    aside = SetAsideDraft(
        subject=subject,
        saved_at=max((each.saved_at for each in (draft, amendment) if each), default=now),
        draft=draft,
        amendment=amendment,
        texts=texts,
    )
    work.other_versions.put(aside)
    return added, aside

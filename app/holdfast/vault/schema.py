"""The vault's tables: the person's own work and, apart from it, the cache."""

from typing import Any

from sqlalchemy import (
    DDL,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    text,
)

metadata = MetaData()


def _key(name: str = "id") -> Column[str]:
    return Column(name, Text, primary_key=True)


def _required(*names: str, kind: Any = Text) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(*names: str) -> list[Column[str]]:
    return [Column(name, Text) for name in names]


def _of_entry() -> Column[int]:
    return Column("seq", ForeignKey("outbox.seq", ondelete="CASCADE"), primary_key=True)


def _table(name: str, *parts: Column[Any] | Index, **options: Any) -> None:
    Table(name, metadata, *parts, **options)


_table("facts", _key("name"), *_required("value"))

_table(
    "drafts",
    _key("inspection"),
    *_required("title", "subtitle", "saved_at", "content", "basis"),
)
_table(
    "outbox",
    Column("seq", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    *_required("item", "kind", "fingerprint", "captured_at", "title", "subtitle", "depends"),
    *_required("state", "code", "timeline"),
    *_required("size", "urgent", "attempted", "attempts", "faults", kind=Integer),
    *_required("held", "position", "retract", kind=Integer),
    *_optional("inspection", "site", "outcome", "answer", "decided_at", "note"),
    Index("outbox_by_item", "item"),
    Index("outbox_by_state", "state", "kind", "item"),
    Index("outbox_to_retract", "retract", sqlite_where=Column("retract") == 1),
    sqlite_autoincrement=True,
)
_table("operations", _of_entry(), *_required("body", kind=LargeBinary), *_optional("basis"))
_table("entry_files", _of_entry(), _key("sha256"), Index("entries_by_file", "sha256"))
_table(
    "files",
    _key("sha256"),
    *_required("size", "uploaded", "delivered", kind=Integer),
    *_required("stored_at"),
    Index("files_to_send", "delivered"),
)
_table(
    "file_chunks",
    Column("sha256", ForeignKey("files.sha256", ondelete="CASCADE"), primary_key=True),
    Column("start", Integer, primary_key=True),
    *_required("data", kind=LargeBinary),
)
#: Half-done reviews, and reasons typed for an online-only action that could not be made.
_table("jottings", _key("subject"), _key("purpose"), *_required("value"))
#: Cached records that a restored office no longer has, kept for export.
_table("lost", _key(), *_required("kind", "record"))

_table(
    "sites",
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    *_required("team", "reference", "sort_name", "risk", "record"),
    *_required("retired", "stale", kind=Integer),
    Index("sites_by_name", "retired", "sort_name", "risk"),
    Index("sites_by_reference", "reference"),
    Index("sites_by_risk", "risk", "id", sqlite_where=text("risk != '' AND retired = 0")),
)
_table(
    "inspections",
    _key(),
    *_required("site", "team", "checklist", "purpose", "phase", "head", "changed_at"),
    # Its inspector is the assignee while it is open, and then whoever made the visit.
    *_optional("inspector", "due", "follows", "verdict", "visited", "correct_by", "follow_up"),
    *_required("conflicts", "open_findings", "imminent", "imported", "stale", kind=Integer),
    *_required("finding_titles", "record"),
    # While it is on the desk: the words of its site as the visit saw it.
    *_optional("seen_words"),
    Index("inspections_by_site", "site"),
    # The desk's indexes hold all that its queries read, so that no large record is decrypted.
    Index(
        "inspections_in_hand",
        *("phase", text("imminent DESC"), "changed_at", "due", "correct_by", "follow_up"),
        *("open_findings", "team", "inspector", "verdict", "site", "id"),
        sqlite_where=text("phase != 'closed'"),
    ),
    Index(
        "inspections_following",
        *("follows", "phase", "verdict"),
        sqlite_where=text("follows IS NOT NULL"),
    ),
    Index(
        "routine_inspections",
        *("site", "phase", "verdict", "visited"),
        sqlite_where=text("purpose = 'routine'"),
    ),
    Index(
        "inspections_visited",
        *("visited", "team", "phase", "verdict", "finding_titles"),
        sqlite_where=text("visited IS NOT NULL"),
    ),
    Index("inspections_by_phase", "phase", "inspector", "due", "id"),
    Index("inspections_seen", "seen_words", "id", sqlite_where=text("seen_words IS NOT NULL")),
    Index("inspections_in_conflict", "conflicts", sqlite_where=Column("conflicts") > 0),
)
#: Each site's latest routine visit, unless another is assigned. Derived from ``inspections``.
_table(
    "last_visits",
    _key("site"),
    *_required("day"),
    Index("last_visits_by_day", "day", "site"),
    sqlite_with_rowid=False,
)
_table(
    "checklists",
    _key(),
    *_required("form_id", "version", "title"),
    *_required("published", "retired", kind=Integer),
    *_required("definition"),
)
_table(
    "notices",
    _key(),
    *_required("inspection", "site", "team", "stage", "changed_at", "record"),
    Index("notices_by_stage", "stage", "changed_at"),
    Index("notices_by_site", "site"),
    Index("notices_by_inspection", "inspection"),
)
_table("people", _key(), *_required("record"))
_table("teams", _key(), *_required("record"))
_table("codes", _key(), *_required("record"))
#: The findings and sections whose words are in ``citation_words``. A section has no day.
_table(
    "citation_examples",
    Column("number", Integer, primary_key=True),
    *_required("source", "citation", "key", "title"),
    *_optional("day"),
    Index("examples_by_source", "source"),
    Index("examples_by_citation", "key", text("day DESC")),
)
#: The inspections and codes that have changed since their words were taken.
_table("unindexed", _key())

_BEYOND_TABLES = (
    """CREATE VIRTUAL TABLE citation_words USING fts5(
        words, content='', contentless_delete=1, tokenize='porter unicode61')""",
    """CREATE VIRTUAL TABLE site_words USING fts5(
        words, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2')""",
    """CREATE TRIGGER forget_site_words AFTER DELETE ON sites
        BEGIN DELETE FROM site_words WHERE rowid = old.number; END""",
    """CREATE TRIGGER operations_never_change BEFORE UPDATE OF body ON operations
        BEGIN SELECT RAISE(ABORT, 'an operation is never rewritten'); END""",
)
for _statement in _BEYOND_TABLES:
    event.listen(metadata, "after_create", DDL(_statement))  # type: ignore[no-untyped-call]

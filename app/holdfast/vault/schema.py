"""The vault's tables: the person's own work and, apart from it, the cache."""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()


def _key(name: str = "id") -> sa.Column[str]:
    return sa.Column(name, sa.Text, primary_key=True)


def _required(*names: str, kind: Any = sa.Text) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text) for name in names]


def _of_entry() -> sa.Column[int]:
    return sa.Column("seq", sa.ForeignKey("outbox.seq", ondelete="CASCADE"), primary_key=True)


def _table(name: str, *parts: sa.Column[Any] | sa.Index, **options: Any) -> None:
    sa.Table(name, metadata, *parts, **options)


_table("facts", _key("name"), *_required("value"))

_table(
    "drafts",
    _key("inspection"),
    *_required("title", "subtitle", "saved_at", "content", "basis"),
)
_table(
    "outbox",
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    *_required("item", "kind", "fingerprint", "captured_at", "title", "subtitle", "depends"),
    *_required("state", "code", "timeline"),
    *_required("size", "urgent", "attempted", "attempts", "faults", kind=sa.Integer),
    *_required("held", "position", "retract", kind=sa.Integer),
    *_optional("inspection", "site", "outcome", "answer", "decided_at", "note"),
    sa.Index("outbox_by_item", "item"),
    sa.Index("outbox_by_state", "state", "kind", "item"),
    sa.Index("outbox_to_retract", "retract", sqlite_where=sa.Column("retract") == 1),
    sqlite_autoincrement=True,
)
_table("operations", _of_entry(), *_required("body", kind=sa.LargeBinary), *_optional("basis"))
_table("entry_files", _of_entry(), _key("sha256"), sa.Index("entries_by_file", "sha256"))
_table(
    "files",
    _key("sha256"),
    *_required("size", "uploaded", "delivered", kind=sa.Integer),
    *_required("stored_at"),
    sa.Index("files_to_send", "delivered"),
)
_table(
    "file_chunks",
    sa.Column("sha256", sa.ForeignKey("files.sha256", ondelete="CASCADE"), primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True),
    *_required("data", kind=sa.LargeBinary),
)
#: Half-done reviews, and reasons typed for an online-only action that could not be made.
_table("jottings", _key("subject"), _key("purpose"), *_required("value"))
#: Cached records that a restored office no longer has, kept for export.
_table("lost", _key(), *_required("kind", "record"))

_table(
    "sites",
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    *_required("team", "reference", "sort_name", "risk", "record"),
    *_required("retired", "stale", kind=sa.Integer),
    *_optional("district"),
    sa.Index("sites_by_district", "district", "retired", sqlite_where=sa.text("district != ''")),
    sa.Index("sites_by_name", "retired", "sort_name", "risk"),
    sa.Index("sites_by_reference", "reference"),
    sa.Index("sites_by_risk", "risk", "id", sqlite_where=sa.text("risk != '' AND retired = 0")),
)
_table(
    "inspections",
    _key(),
    *_required("site", "team", "checklist", "purpose", "phase", "head", "changed_at"),
    # Its inspector is the assignee while it is open, and then whoever made the visit.
    *_optional("inspector", "due", "follows", "verdict", "visited", "correct_by", "follow_up"),
    *_required("conflicts", "open_findings", "imminent", "imported", "stale", kind=sa.Integer),
    *_required("finding_titles", "record"),
    # While it is on the desk: the words of its site as the visit saw it.
    *_optional("seen_words"),
    # What flags are found by: when the visit began, and the rules that it found broken.
    *_optional("began", "rules"),
    sa.Index(
        "inspections_with_rules",
        *("began", "site", "checklist", "id", "rules"),
        sqlite_where=sa.text("rules IS NOT NULL"),
    ),
    sa.Index(
        "inspections_by_verdict",
        *("verdict", "site", "began", "phase", "id"),
        sqlite_where=sa.text("phase NOT IN ('open', 'cancelled') AND verdict != 'not-inspected'"),
    ),
    sa.Index("inspections_by_site", "site"),
    # The desk's indexes hold all that its queries read, so that no large record is decrypted.
    sa.Index(
        "inspections_in_hand",
        *("phase", sa.text("imminent DESC"), "changed_at", "due", "correct_by", "follow_up"),
        *("open_findings", "team", "inspector", "verdict", "site", "id"),
        sqlite_where=sa.text("phase != 'closed'"),
    ),
    sa.Index(
        "inspections_following",
        *("follows", "phase", "verdict"),
        sqlite_where=sa.text("follows IS NOT NULL"),
    ),
    sa.Index(
        "routine_inspections",
        *("site", "phase", "verdict", "visited"),
        sqlite_where=sa.text("purpose = 'routine'"),
    ),
    sa.Index(
        "inspections_visited",
        *("visited", "team", "phase", "verdict", "finding_titles"),
        sqlite_where=sa.text("visited IS NOT NULL"),
    ),
    sa.Index(
        "inspections_left_open",
        *(sa.text("imminent DESC"), sa.text("visited DESC"), "site", "team", "verdict", "id"),
        sqlite_where=sa.text("imported = 1 AND phase = 'closed' AND open_findings > 0"),
    ),
    sa.Index(
        "inspections_completed_with_findings",
        *("site", "visited", "checklist"),
        sqlite_where=sa.text("imported = 0 AND phase = 'closed' AND open_findings > 0"),
    ),
    sa.Index(
        "inspections_made",
        *("site", "visited"),
        sqlite_where=sa.text(
            "phase NOT IN ('open', 'cancelled') AND verdict IS NOT 'not-inspected'"
        ),
    ),
    sa.Index("inspections_by_phase", "phase", "inspector", "due", "id"),
    sa.Index(
        "inspections_seen", "seen_words", "id", sqlite_where=sa.text("seen_words IS NOT NULL")
    ),
    sa.Index("inspections_in_conflict", "conflicts", sqlite_where=sa.Column("conflicts") > 0),
)
#: Each site's latest routine visit, unless another is assigned. Derived from ``inspections``.
_table(
    "last_visits",
    _key("site"),
    *_required("day"),
    sa.Index("last_visits_by_day", "day", "site"),
    sqlite_with_rowid=False,
)
_table(
    "checklists",
    _key(),
    *_required("form_id", "version", "title"),
    *_required("published", "retired", kind=sa.Integer),
    *_required("definition"),
)
_table(
    "notices",
    _key(),
    *_required("inspection", "site", "team", "stage", "changed_at", "record"),
    sa.Index("notices_by_stage", "stage", "changed_at"),
    sa.Index("notices_by_site", "site"),
    sa.Index("notices_by_inspection", "inspection"),
)
_table(
    "complaints",
    _key(),
    *_required("team", "number"),
    *_optional("site", "joined_to", "outcome"),
    *_required("record"),
    *(sa.Index(f"complaints_by_{name}", name) for name in ("site", "joined_to", "outcome")),
)
_table(
    "orders",
    _key(),
    *_required("site", "team", "inspection"),
    *_required("stands", kind=sa.Integer),
    *_required("record"),
    sa.Index("orders_by_site", "site"),
    sa.Index("orders_by_inspection", "inspection"),
    sa.Index("orders_standing", "stands"),
)
_table(
    "cases",
    _key(),
    *_required("team", "site", "number"),
    *_required("is_open", kind=sa.Integer),
    *_required("record"),
    sa.Index("cases_by_site", "site"),
)
_table(
    "flag_dismissals",
    _key(),
    *_required("team", "site", "record"),
    sa.Index("flag_dismissals_by_site", "site"),
)
_table("callers", _key(), *_required("team", "record"))
_table(
    "site_corrections",
    _key(),
    *_required("team", "site", "status", "record"),
    *(sa.Index(f"site_corrections_by_{name}", name) for name in ("site", "status")),
)
_table(
    "visit_requests",
    _key(),
    *_required("team", "status", "record"),
    sa.Index("visit_requests_by_status", "status"),
)
_table("people", _key(), *_required("record"))
_table("teams", _key(), *_required("record"))
_table("days_off", _key(), *_required("record"))
_table("codes", _key(), *_required("record"))
#: The findings and sections whose words are in ``citation_words``. A section has no day.
_table(
    "citation_examples",
    sa.Column("number", sa.Integer, primary_key=True),
    *_required("source", "citation", "key", "title"),
    *_optional("day"),
    sa.Index("examples_by_source", "source"),
    sa.Index("examples_by_citation", "key", sa.text("day DESC")),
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
    sa.event.listen(metadata, "after_create", sa.DDL(_statement))  # type: ignore[no-untyped-call]

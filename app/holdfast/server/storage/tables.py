"""The office's tables, the same on SQLite and PostgreSQL.

A ``record`` column holds the JSON that the feed sends, and ``position`` says when it last changed.
Columns ending in ``_key`` hold ``match_key`` of what people typed.
"""

import hashlib
from typing import Any, Final

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

from holdfast.domain.values import normalized

metadata: Final = MetaData()


def match_key(*texts: str) -> str:
    """Equal for texts that differ only in case and spacing, and short enough for any index."""
    joined = "\x00".join(map(normalized, texts))
    return hashlib.blake2b(joined.encode(), digest_size=16).hexdigest()


def _text(name: str, *, key: bool = False, optional: bool = False) -> Column[Any]:
    return Column(name, Text, primary_key=key, nullable=optional)


def _number(name: str, *, key: bool = False) -> Column[Any]:
    return Column(name, BigInteger, primary_key=key, autoincrement=False, nullable=False)


def _flag(name: str) -> Column[Any]:
    return Column(name, Boolean, nullable=False)


def _table(name: str, *parts: Column[Any] | Index) -> Table:
    return Table(name, metadata, *parts)


#: One row. Whoever takes a position locks it first, so positions commit in order.
counter: Final = _table("counter", _number("position"), _text("token"))

#: One row.
office: Final = _table(
    "office",
    _text("id", key=True),
    _number("schema_version"),
    _text("recovery_public_key"),
    _text("device_policy", optional=True),
    # When the backup was made, from its restore until an admin confirms the list of people.
    _text("people_as_of", optional=True),
    _text("logo", optional=True),
    _number("settings_position"),
    _text("settings"),
    _text("notice_terms", optional=True),
)

marks: Final = _table("marks", _number("position", key=True), _text("token"))

decisions: Final = _table(
    "decisions",
    _text("id", key=True),
    _text("author"),
    _text("fingerprint"),
    _number("position"),
    _text("received_at"),
    _text("device"),
    _text("code"),
    _text("kind"),
    _text("subject", optional=True),
    _text("captured_at", optional=True),
    _text("base", optional=True),
    _flag("made_step"),
    _flag("held"),
    _text("about", optional=True),
    _text("problems"),
    Index("decisions_by_position", "position"),
)

#: What is audited but is no operation.
events: Final = _table(
    "events",
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _text("at"),
    _text("kind"),
    _text("person", optional=True),
    _text("subject", optional=True),
    _text("device"),
    # Of an export: how many records, its format, and when it was made by the laptop's clock.
    Column("count", BigInteger),
    _text("detail", optional=True),
    _text("captured_at", optional=True),
)

teams: Final = _table(
    "teams",
    _text("id", key=True),
    _number("position"),
    _number("size"),
    _text("record"),
    Index("teams_by_position", "position"),
)

codes: Final = _table(
    "codes",
    _text("id", key=True),
    _number("position"),
    _number("size"),
    _text("record"),
    Index("codes_by_position", "position"),
)

people: Final = _table(
    "people",
    _text("id", key=True),
    _text("name_key"),
    _number("position"),
    _number("size"),
    _text("record"),
    Index("people_by_name", "name_key", unique=True),
    Index("people_by_position", "position"),
)

passwords: Final = _table(
    "passwords",
    _text("person", key=True),
    _text("hash"),
    # Someone else chose it.
    Column("given", Boolean, nullable=False, server_default=false()),
)

#: Who each person is to the single sign-on provider, and their latest ticket. Both are hashes.
sign_ons: Final = _table(
    "sign_ons",
    _text("person", key=True),
    _text("subject"),
    _text("ticket"),
    _number("expires"),
    # The provider said that they signed in for this ticket, and not at some time before.
    Column("fresh", Boolean, nullable=False, server_default=false()),
)

tokens: Final = _table(
    "tokens",
    _text("person", key=True),
    _text("device", key=True),
    _text("hash"),
    _number("expires"),
    Index("tokens_by_hash", "hash", unique=True),
)

#: One person's vault on one laptop.
devices: Final = _table(
    "devices",
    _text("id", key=True),
    _text("person"),
    # The hash of the laptop's own credential.
    _text("laptop"),
    _text("laptop_name"),
    _text("vault"),
    _text("vault_secret"),
    _text("recovery_public_key"),
    _number("seen"),
    # Tells apart laptops that were imaged with one credential. None until the laptop has said.
    _text("place", optional=True),
    # The device whose vault this one is a copy of, for as long as it uses that one's sign-in.
    _text("copy_of", optional=True),
    Index("devices_by_laptop", "laptop"),
)

wipes: Final = _table(
    "wipes",
    _text("device", key=True),
    _text("state"),
    _text("ordered_by"),
    _text("manifest", optional=True),
    Column("stored_bytes", BigInteger),
)

#: The pieces of vaults that are handed in. Their bytes are in the file store.
wipe_pieces: Final = _table(
    "wipe_pieces", _text("device", key=True), _text("sha256", key=True), _flag("arrived")
)

#: Exports and wipes, as laptops report them.
device_log: Final = _table(
    "device_log",
    _text("laptop", key=True),
    _text("id", key=True),
    _number("at"),
    _text("record"),
    Index("device_log_by_id", "id"),
)

program_tokens: Final = _table(
    "program_tokens", _text("id", key=True), _text("hash"), _text("record")
)

#: The last minute's password guesses.
attempts: Final = _table("attempts", _text("name_key"), _text("address"), _number("at"))

checklists: Final = _table(
    "checklists",
    _text("id", key=True),
    _text("form_id"),
    _text("version"),
    _text("title"),
    _number("sequence"),
    _flag("retired"),
    _number("position"),
    _number("size"),
    _text("definition"),
)

#: The file that a version of a checklist was published from.
workbooks: Final = _table("workbooks", _text("checklist", key=True), _text("name"), _text("sha256"))

sites: Final = _table(
    "sites",
    _text("id", key=True),
    _text("team"),
    _text("reference_key", optional=True),
    _text("place_key", optional=True),
    # A digest of who made it and from what, to recognise the same record made twice.
    _text("origin"),
    _number("position"),
    _number("size"),
    _text("record"),
    Index("sites_in_feed", "team", "position", "size"),
    Index("sites_by_reference", "reference_key"),
    Index("sites_by_place", "place_key"),
)

inspections: Final = _table(
    "inspections",
    _text("id", key=True),
    _text("team"),
    _text("site"),
    _text("origin"),
    _number("position"),
    _number("size"),
    # Where each revision's content lies in the record: see inspection_json.
    _text("spans"),
    _text("record"),
    Index("inspections_in_feed", "team", "position", "size"),
    Index("inspections_by_site", "site"),
)

#: A site or inspection left this team.
departures: Final = _table(
    "departures",
    _text("team", key=True),
    _text("kind", key=True),
    _text("id", key=True),
    _number("position"),
    Index("departures_in_feed", "team", "position"),
)

import_runs: Final = _table(
    "import_runs",
    _text("id", key=True),
    _text("source"),
    _text("file_hash"),
    _text("author"),
    _text("at"),
)

#: What each run did to each record, until it is undone: see ``ImportChangeRow``.
import_changes: Final = _table(
    "import_changes",
    _text("run", key=True),
    _text("kind", key=True),
    _text("id", key=True),
    _text("team"),
    _text("before"),
    _text("after"),
    Index("import_changes_by_record", "id"),
)

#: Imported sites and inspections that were removed, kept for work that is still on a laptop.
removed_records: Final = _table(
    "removed_records",
    _text("id", key=True),
    _text("kind", key=True),
    _text("site"),
    _number("position"),
    _text("record"),
    Index("removed_records_by_site", "site"),
    Index("removed_records_by_position", "position"),
)

#: What tokens of the scope ``public`` read, in an order of its own. An empty record was removed.
public_feed: Final = _table(
    "public_feed",
    _text("id", key=True),
    _text("kind", key=True),
    _text("team", key=True),
    _number("serial"),
    _text("record"),
    Index("public_feed_in_order", "kind", "serial"),
)

#: As ``marks``, for that feed. The last says how far, and by what rules, it has been made.
public_marks: Final = _table(
    "public_marks", _number("serial", key=True), _text("token"), _number("position"), _text("rules")
)

withdrawn_evidence: Final = _table(
    "withdrawn_evidence", _text("inspection", key=True), _text("id", key=True), _text("record")
)

#: Who has shown that they hold a file's bytes.
uploads: Final = _table("uploads", _text("sha256", key=True), _text("person", key=True))

#: Accepted or held work names a file.
mentions: Final = _table(
    "mentions",
    _text("sha256", key=True),
    _text("inspection", key=True),
    _text("author", key=True),
    # The evidence that names it; empty for content and reports.
    _text("evidence", key=True),
    # Its author uploaded the bytes, or could already read them.
    _flag("counts"),
    _flag("withdrawn"),
    Index("mentions_by_author", "author", "counts"),
)

chunks: Final = _table(
    "chunks",
    _text("person", key=True),
    _text("sha256", key=True),
    _number("start", key=True),
    _number("stop"),
    _number("at"),
    Column("bytes", LargeBinary, nullable=False),
)

notices: Final = _table(
    "notices",
    _text("id", key=True),
    _text("team"),
    _text("inspection"),
    _text("state"),
    _text("attempt", optional=True),
    # A copy of a report that has yet to be offered to the standing mandate.
    _flag("waiting"),
    # When it was queued or its attempt began, and while it is unsent, when its quote lapses.
    _number("since"),
    Column("lapses", BigInteger),
    _number("reserved"),
    _number("spent"),
    _number("released"),
    _number("position"),
    _number("size"),
    _text("record"),
    Index("notices_in_feed", "team", "position", "size"),
    Index("notices_by_inspection", "inspection"),
    Index("notices_by_state", "state", "position"),
    Index("notices_by_attempt", "attempt"),
    Index("notices_waiting", "waiting"),
    Index("notices_by_lapse", "lapses"),
)

approvals: Final = _table(
    "approvals",
    _text("id", key=True),
    _text("notice"),
    _text("record"),
    Index("approvals_by_notice", "notice"),
)

mandates: Final = _table("mandates", _text("id", key=True), _text("record"))

#: What gateways have said, whether or not it changed anything.
callbacks: Final = _table(
    "callbacks",
    _text("id", key=True),
    _text("attempt"),
    _text("at"),
    _text("record"),
    Index("callbacks_by_attempt", "attempt"),
)


def create_tables(connection: Connection) -> None:
    metadata.create_all(connection, checkfirst=False)
    run = connection.exec_driver_sql
    complaint = "'the audit trail is append-only'"
    if connection.dialect.name == "sqlite":
        for table in (decisions, events, approvals):
            for change in ("UPDATE", "DELETE"):
                run(
                    f"CREATE TRIGGER {table.name}_no_{change.lower()} BEFORE {change}"
                    f" ON {table.name} BEGIN SELECT RAISE(ABORT, {complaint}); END"
                )
        return
    run(
        "CREATE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN RAISE EXCEPTION {complaint}; END $$"
    )
    for table in (decisions, events, approvals):
        run(
            f"CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table.name}"
            " EXECUTE FUNCTION append_only()"
        )

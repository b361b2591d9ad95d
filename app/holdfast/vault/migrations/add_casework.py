"""From release 0.1.0's tables: adds codes, casework, and what the lists and flags are found by."""

from itertools import islice
from typing import TYPE_CHECKING, Final

from sqlalchemy import Connection

from holdfast.domain.job_progress import show_progress, stop_if_cancelled
from holdfast.domain.records import Inspection
from holdfast.i18n import _
from holdfast.vault.inspections import InspectionCache, seen_words
from holdfast.vault.last_visits import LastVisitIndex
from holdfast.vault.sites import SiteCache, SiteCacheRow

if TYPE_CHECKING:
    from alembic.operations import Operations

#: Each new table of records, with its columns between ``id`` and ``record``.
_RECORDS: Final = {
    "codes": "",
    "days_off": "",
    "complaints": """team TEXT NOT NULL, number TEXT NOT NULL, site TEXT, joined_to TEXT,
        outcome TEXT,""",
    "callers": "team TEXT NOT NULL,",
    "orders": """site TEXT NOT NULL, team TEXT NOT NULL, inspection TEXT NOT NULL,
        stands INTEGER NOT NULL,""",
    "site_corrections": "team TEXT NOT NULL, site TEXT NOT NULL, status TEXT NOT NULL,",
    "cases": """team TEXT NOT NULL, site TEXT NOT NULL, number TEXT NOT NULL,
        is_open INTEGER NOT NULL,""",
    "flag_dismissals": "team TEXT NOT NULL, site TEXT NOT NULL,",
    "visit_requests": "team TEXT NOT NULL, status TEXT NOT NULL,",
}
_INDEXED: Final = {
    "complaints": ("site", "joined_to", "outcome"),
    "orders": ("site", "inspection"),
    "site_corrections": ("site", "status"),
    "cases": ("site",),
    "flag_dismissals": ("site",),
    "visit_requests": ("status",),
}
_STATEMENTS: Final = (
    "CREATE INDEX orders_standing ON orders (stands)",
    "CREATE TABLE unindexed (id TEXT NOT NULL, PRIMARY KEY (id))",
    "INSERT INTO unindexed SELECT id FROM inspections",
    """CREATE TABLE citation_examples (
        number INTEGER NOT NULL, source TEXT NOT NULL, citation TEXT NOT NULL,
        "key" TEXT NOT NULL, title TEXT NOT NULL, day TEXT, PRIMARY KEY (number))""",
    "CREATE INDEX examples_by_source ON citation_examples (source)",
    'CREATE INDEX examples_by_citation ON citation_examples ("key", day DESC)',
    """CREATE VIRTUAL TABLE citation_words USING fts5(
        words, content='', contentless_delete=1, tokenize='porter unicode61')""",
    "ALTER TABLE sites ADD COLUMN district TEXT",
    "CREATE INDEX sites_by_district ON sites (district, retired) WHERE district != ''",
    "ALTER TABLE inspections RENAME COLUMN assignee TO inspector",
    "ALTER TABLE inspections ADD COLUMN seen_words TEXT",
    "ALTER TABLE inspections ADD COLUMN began TEXT",
    "ALTER TABLE inspections ADD COLUMN rules TEXT",
    "CREATE INDEX inspections_seen ON inspections (seen_words, id) WHERE seen_words IS NOT NULL",
    """CREATE INDEX inspections_with_rules ON inspections (began, site, checklist, id, rules)
        WHERE rules IS NOT NULL""",
    """CREATE INDEX inspections_by_verdict ON inspections (verdict, site, began, phase, id)
        WHERE phase NOT IN ('open', 'cancelled') AND verdict != 'not-inspected'""",
    """CREATE INDEX inspections_left_open
        ON inspections (imminent DESC, visited DESC, site, team, verdict, id)
        WHERE imported = 1 AND phase = 'closed' AND open_findings > 0""",
    """CREATE INDEX inspections_made ON inspections (site, visited)
        WHERE phase NOT IN ('open', 'cancelled') AND verdict IS NOT 'not-inspected'""",
    """CREATE INDEX inspections_completed_with_findings ON inspections (site, visited, checklist)
        WHERE imported = 0 AND phase = 'closed' AND open_findings > 0""",
)


def upgrade(op: "Operations") -> None:
    for table, columns in _RECORDS.items():
        op.execute(
            f"""CREATE TABLE {table} (
                id TEXT NOT NULL, {columns} record TEXT NOT NULL, PRIMARY KEY (id))"""
        )
        for column in _INDEXED.get(table, ()):
            op.execute(f"CREATE INDEX {table}_by_{column} ON {table} ({column})")
    for statement in _STATEMENTS:
        op.execute(statement)
    _fill_sites(op.get_bind())
    fill_inspections(op.get_bind())


def _fill_sites(connection: Connection) -> None:
    """Stores sites with the fields that their kept columns fill, and indexes those."""
    sites = SiteCache(connection.connection, set())
    stored = sites.all()
    while batch := list(map(SiteCacheRow.of, islice(stored, 5_000))):
        stop_if_cancelled()
        records = [(row.record, row.district, row.id) for row in batch]
        sql = "UPDATE sites SET record = ?, district = ? WHERE id = ?"
        connection.exec_driver_sql(sql, records)
        sites.index(batch)


def fill_inspections(connection: Connection) -> None:
    """Works out every column that follows from an inspection's record and its chain."""
    run = connection.exec_driver_sql
    on_the_desk = "phase IN ('submitted', 'approved') OR conflicts > 0"
    records = run(f"SELECT record FROM inspections WHERE {on_the_desk}").scalars()
    rows = [(seen_words(each), each.id) for each in map(Inspection.model_validate_json, records)]
    for row in rows:
        run("UPDATE inspections SET seen_words = ? WHERE id = ?", row)
    ids = run("SELECT id FROM inspections ORDER BY site").scalars().all()
    for start in range(0, len(ids), 500):
        show_progress(start, len(ids), _("Bringing the vault up to date"))
        InspectionCache(connection.connection, set()).derive(ids[start : start + 500])
    LastVisitIndex(connection.connection, set()).derive_all()

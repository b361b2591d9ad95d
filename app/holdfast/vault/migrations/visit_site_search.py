"""The desk's search gains each inspection's site as its visit saw it."""

from typing import TYPE_CHECKING

from holdfast.domain.records import Inspection
from holdfast.vault.inspections import seen_words

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(op: "Operations") -> None:
    op.execute("ALTER TABLE inspections ADD COLUMN seen_words TEXT")
    run = op.get_bind().exec_driver_sql
    on_the_desk = "phase IN ('submitted', 'approved') OR conflicts > 0"
    records = run(f"SELECT record FROM inspections WHERE {on_the_desk}").scalars()
    rows = [(seen_words(each), each.id) for each in map(Inspection.model_validate_json, records)]
    for row in rows:
        run("UPDATE inspections SET seen_words = ? WHERE id = ?", row)
    op.execute(
        "CREATE INDEX inspections_seen ON inspections (seen_words, id) WHERE seen_words IS NOT NULL"
    )

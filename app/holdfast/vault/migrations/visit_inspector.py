"""Lists name whoever made a visit, and count the findings that re-inspections left open."""

from typing import TYPE_CHECKING

from holdfast.vault.inspections import InspectionCache

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(op: "Operations") -> None:
    op.execute("ALTER TABLE inspections RENAME COLUMN assignee TO inspector")
    connection = op.get_bind()
    ids = connection.exec_driver_sql("SELECT id FROM inspections WHERE NOT imported").scalars()
    made_here = list(ids)
    for start in range(0, len(made_here), 500):
        InspectionCache(connection, set()).derive(made_here[start : start + 500])

"""The search index gains each site's city, state and postcode."""

from itertools import islice
from typing import TYPE_CHECKING

from holdfast.vault.sites import SiteCache

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(op: "Operations") -> None:
    sites = SiteCache(op.get_bind(), set())
    stored = sites.all()
    while batch := list(islice(stored, 5_000)):
        sites.index(batch)

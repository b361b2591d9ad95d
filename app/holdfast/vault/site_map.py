"""What the map of sites reads: a few columns of every site, without parsing its record."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from holdfast.vault.base_store import BaseStore
from holdfast.vault.sites import search_query


class SiteMapQueries(BaseStore):
    def positions(self, search: str) -> Iterator[Any]:
        """Each matching site's id, latitude, longitude, name and address, as they are read."""
        fields = ("latitude", "longitude", "name", "address")
        columns = ", ".join(f"coalesce(record ->> '{name}', '')" for name in fields)
        # The table's own order, in which each of its pages is decrypted once.
        sql = f"SELECT id, {columns} FROM sites NOT INDEXED WHERE retired = 0"
        if search.strip():
            sql += " AND number IN (SELECT rowid FROM site_words(?))"
        parameters = (search_query(search) or '""',) if search.strip() else ()
        return self._stream(sql, *parameters)

    def work_in_hand(self, today: date) -> Sequence[Any]:
        """Sites, and whether each has a hazard, an overdue visit, open findings, and a visit."""
        sql = """SELECT site, max(phase != 'open' AND imminent), max(phase = 'open' AND due < ?),
                     max(phase != 'open' AND open_findings > 0), max(phase = 'open')
                 FROM inspections INDEXED BY inspections_in_hand
                 WHERE phase != 'closed' AND phase IN ('open', 'submitted', 'approved')
                 GROUP BY site"""
        return self._rows(sql, today.isoformat())

    def left_open(self) -> set[str]:
        """Sites with findings on a completed or imported visit that no later one has answered.

        Any later visit answers an imported one. Otherwise it must have the same checklist.
        """
        later = """SELECT 1 FROM inspections AS later INDEXED BY inspections_made
                   WHERE phase NOT IN ('open', 'cancelled') AND verdict IS NOT 'not-inspected'
                     AND site = i.site AND visited > i.visited"""
        form = "(SELECT form_id FROM checklists WHERE id = {}.checklist)"
        sql = f"""SELECT site FROM inspections AS i INDEXED BY inspections_left_open
                  WHERE imported = 1 AND phase = 'closed' AND open_findings > 0
                    AND NOT EXISTS ({later})
                  UNION ALL
                  SELECT site FROM inspections AS i INDEXED BY inspections_completed_with_findings
                  WHERE imported = 0 AND phase = 'closed' AND open_findings > 0
                    AND NOT EXISTS ({later} AND {form.format("later")} = {form.format("i")})"""
        return {site for (site,) in self._rows(sql)}

"""The counts behind the desk's charts."""

from datetime import date
from typing import Final

from holdfast.domain.content import Verdict
from holdfast.vault.store import VaultStore

#: Visits made since ``?1``, in the team ``?2`` or in all.
_VISITS: Final = "phase NOT IN ('open', 'cancelled') AND visited >= ?1 AND ?2 IN ('', team)"


class DeskStatistics(VaultStore):
    def verdicts(self, since: date, team: str) -> list[tuple[str, Verdict, int]]:
        """Day, verdict and number of visits. By the day, the index needs no sorting."""
        counts = ", ".join(f"count(*) FILTER (WHERE verdict = '{each}')" for each in Verdict)
        sql = f"SELECT visited, {counts} FROM inspections WHERE {_VISITS} GROUP BY visited"
        return [
            (day, verdict, visits)
            for day, *numbers in self._rows(sql, since.isoformat(), team)
            for verdict, visits in zip(Verdict, numbers, strict=True)
        ]

    def findings(self, since: date, team: str, limit: int) -> list[tuple[str, int]]:
        """Wordings, the commonest first. A finding carried into a re-inspection counts once."""
        sql = f"""SELECT title.value, count(*) FROM inspections, json_each(finding_titles) AS title
                  WHERE {_VISITS} GROUP BY title.value COLLATE NOCASE ORDER BY 2 DESC, 1 LIMIT ?3"""
        return [tuple(row) for row in self._rows(sql, since.isoformat(), team, limit)]

    def workload(self, today: date, team: str) -> list[tuple[str, int, int, int]]:
        """Each inspector's inspections: overdue, otherwise open, and submitted."""
        # The narrower index has no team.
        index, whose = ("in_hand", "team = ?2") if team else ("by_phase", "?2 = ''")
        sql = f"""SELECT inspector, sum(late), sum(iif(phase = 'open', total - late, 0)),
                      sum(iif(phase = 'open', 0, total))
                  FROM (SELECT phase, inspector, count(*) AS total,
                            count(*) FILTER (WHERE phase = 'open' AND due < ?1) AS late
                        FROM inspections INDEXED BY inspections_{index}
                        WHERE phase != 'closed' AND phase IN ('open', 'submitted') AND {whose}
                        GROUP BY phase, inspector)
                  GROUP BY inspector ORDER BY sum(total) DESC, inspector"""
        return [tuple(row) for row in self._rows(sql, today.isoformat(), team)]

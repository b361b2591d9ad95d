"""The desk's queues and the sites coming due, read from indexes a page at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from operator import attrgetter
from typing import Final, Literal, NamedTuple

from holdfast.domain.content import Verdict
from holdfast.domain.inspection_numbers import read_number, with_number
from holdfast.vault.base_store import AMONG, BaseStore, among
from holdfast.vault.last_visits import CARRIED_OUT, ROUTINE
from holdfast.vault.sites import IN_DISTRICT, plain_words, search_query

#: Visits made since ``?1``, in the team ``?2`` or in all.
_VISITS: Final = "phase NOT IN ('open', 'cancelled') AND visited >= ?1 AND ?2 IN ('', team)"


class DeskQueue(StrEnum):
    CONFLICTS = "conflicts"
    SUBMITTED = "submitted"
    OVERDUE = "overdue"
    FINDINGS = "findings"
    APPROVED = "approved"
    ASSIGNED = "assigned"
    #: Imported visits that left findings open, at sites in use that nobody has visited since.
    PAST = "past"


@dataclass(frozen=True)
class QueueFilter:
    """Whatever is empty lets everything through."""

    #: Words of the site, as it is or as the visit saw it, or an inspection's number.
    search: str = ""
    team: str = ""
    inspector: str = ""
    verdict: str = ""


class DeskQueueEntry(NamedTuple):
    id: str
    site: str
    checklist: str
    purpose: str
    head: str
    changed_at: str
    inspector: str | None
    verdict: str | None
    due: str | None
    deadline: str | None
    open_findings: int
    imminent: int
    conflicts: int
    #: How far its re-inspection has got.
    followed: Literal["open", "done"] | None


class DueSite(NamedTuple):
    site: str
    last_visit: str | None
    due: str | None


_FOLLOWING: Final = (
    "SELECT 1 FROM inspections INDEXED BY inspections_following WHERE follows = i.id"
)
_DEADLINE: Final = "coalesce(correct_by, follow_up)"
_IN_HAND: Final = "inspections_in_hand WHERE phase != 'closed' AND"
#: Each queue's index and condition, and its order after imminent hazards. ``?1`` is today.
_QUEUES: Final = {
    DeskQueue.CONFLICTS: ("inspections_in_conflict WHERE conflicts > 0", "changed_at"),
    DeskQueue.SUBMITTED: (f"{_IN_HAND} phase = 'submitted'", "changed_at"),
    DeskQueue.OVERDUE: (f"{_IN_HAND} phase = 'open' AND due < ?1", "due"),
    DeskQueue.FINDINGS: (
        f"""{_IN_HAND} phase IN ('submitted', 'approved') AND open_findings > 0
            AND {_DEADLINE} < ?1 AND NOT EXISTS ({_FOLLOWING} AND {CARRIED_OUT})""",
        _DEADLINE,
    ),
    DeskQueue.APPROVED: (f"{_IN_HAND} phase = 'approved'", f"{_DEADLINE} NULLS LAST"),
    DeskQueue.ASSIGNED: (f"{_IN_HAND} phase = 'open'", "due NULLS LAST"),
    DeskQueue.PAST: (
        f"""inspections_left_open WHERE imported = 1 AND phase = 'closed' AND open_findings > 0
            AND NOT EXISTS (SELECT 1 FROM inspections INDEXED BY inspections_made
                WHERE {CARRIED_OUT} AND site = i.site AND visited > i.visited)
            AND EXISTS (SELECT 1 FROM sites WHERE id = i.site AND retired = 0)""",
        "visited DESC",
    ),
}
_MATCHING: Final = "IN (SELECT rowid FROM site_words(?))"
#: The narrow index passes over other risks, so few whole sites are read.
_VISITED_BY: Final = """FROM last_visits INDEXED BY last_visits_by_day
    CROSS JOIN sites INDEXED BY sites_by_risk ON risk = ? AND id = site WHERE day <= date(?, ?)"""
_NEVER_VISITED: Final = f"""NOT EXISTS (SELECT 1 FROM {ROUTINE} AND site = sites.id
    AND (phase = 'open' OR ({CARRIED_OUT} AND visited IS NOT NULL)))"""


def _selection(
    queue: DeskQueue, today: date, wanted: QueueFilter, also: Sequence[str] = ()
) -> tuple[str, list[object]]:
    # Every queue names ``?1``, so that each ``?`` after it takes the next number.
    sql = f"FROM inspections AS i INDEXED BY {_QUEUES[queue][0]} AND ?1 IS NOT NULL"
    parameters: list[object] = [today.isoformat()]
    for column in ("team", "inspector", "verdict"):
        if value := getattr(wanted, column):
            sql += f" AND {column} = ?"
            parameters.append(value)
    if wanted.search.strip():
        sql += f" AND ((SELECT number FROM sites WHERE id = i.site) {_MATCHING} OR id IN {AMONG})"
        parameters += [search_query(wanted.search) or '""', among(also)]
    return sql, parameters


def _order(queue: DeskQueue) -> str:
    return f"ORDER BY imminent DESC, {_QUEUES[queue][1]}, i.rowid"


class DeskQueueQueries(BaseStore):
    def page(
        self, queue: DeskQueue, today: date, wanted: QueueFilter, offset: int, limit: int | None
    ) -> list[DeskQueueEntry]:
        selection, parameters = self._selection(queue, today, wanted)
        order = _order(queue)
        rows = self._rows(
            f"""SELECT id, site, checklist, purpose, head, changed_at, inspector, verdict, due,
                    {_DEADLINE}, open_findings, imminent, conflicts,
                    CASE WHEN EXISTS ({_FOLLOWING} AND {CARRIED_OUT}) THEN 'done'
                         WHEN EXISTS ({_FOLLOWING} AND phase = 'open') THEN 'open' END
                FROM inspections AS i
                WHERE rowid IN (SELECT i.rowid {selection} {order} LIMIT ? OFFSET ?) {order}""",
            *parameters,
            -1 if limit is None else limit,
            offset,
        )
        return [DeskQueueEntry(*row) for row in rows]

    def ids(self, queue: DeskQueue, today: date, wanted: QueueFilter) -> list[str]:
        selection, parameters = self._selection(queue, today, wanted)
        return self._column(f"SELECT id {selection} {_order(queue)}", *parameters)

    def _selection(
        self, queue: DeskQueue, today: date, wanted: QueueFilter
    ) -> tuple[str, list[object]]:
        also = self._numbered(queue, today, wanted.search) + self._seen_as(wanted.search)
        return _selection(queue, today, wanted, also)

    def _seen_as(self, typed: str) -> list[str]:
        terms = list(filter(None, map(plain_words, typed.split())))
        sql = """SELECT id FROM inspections INDEXED BY inspections_seen
                 WHERE seen_words IS NOT NULL
                   AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(seen_words, value))"""
        return self._column(sql, among(terms)) if terms else []

    def _numbered(self, queue: DeskQueue, today: date, typed: str) -> list[str]:
        return (
            with_number(typed, self.ids(queue, today, QueueFilter())) if read_number(typed) else []
        )

    def count(self, queue: DeskQueue, today: date) -> int:
        selection, parameters = _selection(queue, today, QueueFilter())
        return int(self._value(f"SELECT count(*) {selection}", *parameters))

    def coming_due(
        self,
        intervals: Mapping[str, int],
        teams: Sequence[str],
        search: str,
        until: date,
        offset: int,
        limit: int | None,
        district: str = "",
    ) -> list[DueSite]:
        """The longest overdue first, then those never visited. Risks and district are folded."""
        wanted, parameters = _sites_among(teams, search, district)
        end = -1 if limit is None else offset + limit
        found = self._visited_and_due(intervals, until, wanted, parameters, end)
        found = sorted(found, key=attrgetter("due", "site"))[: None if limit is None else end]
        for risk in sorted(intervals, key=intervals.__getitem__):
            never = self._column(
                f"""SELECT id FROM sites INDEXED BY sites_by_name
                    WHERE risk = ? AND {wanted} AND {_NEVER_VISITED}
                    ORDER BY sort_name, id LIMIT ?""",
                risk,
                *parameters,
                -1 if limit is None else end - len(found),
            )
            found += [DueSite(site, None, None) for site in never]
        return found[offset:]

    def count_coming_due(
        self,
        intervals: Mapping[str, int],
        teams: Sequence[str],
        search: str,
        until: date,
        district: str,
        today: date,
    ) -> tuple[int, int, int]:
        """How many were visited before, how many of those are late, and how many never were."""
        wanted, parameters = _sites_among(teams, search, district)
        # The table's own order, in which each of its pages is decrypted once.
        sql = f"""SELECT count(*) FROM sites NOT INDEXED
                  WHERE risk IN {AMONG} AND {wanted} AND {_NEVER_VISITED}"""
        never = self._value(sql, among(intervals), *parameters)
        visited = late = 0
        for risk, days in intervals.items():
            back = f"{-days} days"
            ((due, overdue),) = self._rows(
                f"""SELECT count(*), count(*) FILTER (WHERE day < date(?, ?))
                    {_VISITED_BY} AND {wanted}""",
                *(today.isoformat(), back, risk, until.isoformat(), back, *parameters),
            )
            visited, late = visited + due, late + overdue
        return visited, late, never

    def _visited_and_due(
        self,
        intervals: Mapping[str, int],
        until: date,
        wanted: str,
        parameters: Sequence[str],
        most: int,
    ) -> list[DueSite]:
        found: list[DueSite] = []
        for risk, days in intervals.items():
            rows = self._rows(
                f"""SELECT site, day, date(day, ?) {_VISITED_BY} AND {wanted}
                    ORDER BY day, site LIMIT ?""",
                f"{days} days",
                risk,
                until.isoformat(),
                f"{-days} days",
                *parameters,
                most,
            )
            found += [DueSite(*row) for row in rows]
        return found


def _sites_among(teams: Sequence[str], search: str, district: str) -> tuple[str, list[str]]:
    conditions = {f"risk != '' AND retired = 0 AND team IN {AMONG}": among(teams)}
    if search.strip():
        conditions[f"+number {_MATCHING}"] = search_query(search) or '""'
    if district:
        conditions[IN_DISTRICT] = district
    return " AND ".join(conditions), list(conditions.values())


class DeskStatisticsQueries(BaseStore):
    def site_count(self) -> int:
        return int(self._value("SELECT count(*) FROM sites"))

    def inspections_to_count(
        self, sites: Iterable[str], since: date, routine_since: date
    ) -> list[str]:
        """Those since these days, and of older routine visits the last with each checklist."""
        at_sites = """inspections INDEXED BY inspections_by_site
                      WHERE site IN (SELECT value FROM json_each(?1))"""
        return self._column(
            f"""SELECT id FROM {at_sites} AND phase != 'cancelled' AND (visited IS NULL
                    OR due >= ?2 OR visited >= iif(purpose = 'routine', ?3, ?2))
                UNION SELECT id FROM (SELECT id, max(visited) FROM {at_sites} AND visited < ?3
                    AND purpose = 'routine' AND {CARRIED_OUT} GROUP BY site, checklist)""",
            among(sites),
            since.isoformat(),
            routine_since.isoformat(),
        )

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

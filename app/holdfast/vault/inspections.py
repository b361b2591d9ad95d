"""The cache of inspections: each record whole, beside the columns that lists are made from."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final

from holdfast.domain.records import Inspection, Phase
from holdfast.vault.last_visits import LastVisits
from holdfast.vault.store import AMONG, Store, Topic, among

_COLUMNS: Final = """id, site, team, checklist, purpose, phase, head, changed_at, assignee, due,
    follows, verdict, visited, correct_by, follow_up, conflicts, open_findings, imminent,
    imported, stale, finding_titles, record"""


def _row(inspection: Inspection) -> tuple[Any, ...]:
    head, content, conflicts = inspection.head, inspection.content, inspection.open_conflicts
    open_findings = [finding for finding in content.findings if finding.is_open]
    deadline = min((f.correct_by for f in open_findings if f.correct_by), default=None)
    return (
        inspection.id,
        inspection.site,
        inspection.team,
        inspection.checklist,
        inspection.purpose,
        head.phase,
        head.id,
        head.received_at.isoformat(),
        inspection.assignee,
        inspection.due and inspection.due.isoformat(),
        inspection.follows,
        content.verdict,
        content.time_in and content.time_in.date().isoformat(),
        deadline and deadline.isoformat(),
        content.follow_up and content.follow_up.isoformat(),
        len(conflicts),
        len(open_findings),
        content.has_imminent_hazard or any(c.content.has_imminent_hazard for c in conflicts),
        inspection.imported,
        False,
        among((f.title or f.text)[:200] for f in content.findings if not f.carried_from),
        inspection.to_json(),
    )


class Inspections(Store):
    def put(self, inspections: Sequence[Inspection]) -> None:
        if not inspections:
            return
        ids = among(each.id for each in inspections)
        former_sites = self._column(f"SELECT site FROM inspections WHERE id IN {AMONG}", ids)
        places = ", ".join("?" for _column in _COLUMNS.split(","))
        sql = f"INSERT OR REPLACE INTO inspections ({_COLUMNS}) VALUES ({places})"
        self._write_many(Topic.INSPECTIONS, sql, [_row(each) for each in inspections])
        sites = {*former_sites, *(each.site for each in inspections)}
        LastVisits(self._connection, self._touched).derive(sites)

    def _where(self, condition: str, *parameters: object) -> list[Inspection]:
        records = self._column(f"SELECT record FROM inspections WHERE {condition}", *parameters)
        return [Inspection.model_validate_json(record) for record in records]

    def get(self, inspection_id: str) -> Inspection | None:
        return next(iter(self._where("id = ?", inspection_id)), None)

    def by_ids(self, ids: Iterable[str]) -> dict[str, Inspection]:
        return {each.id: each for each in self._where(f"id IN {AMONG}", among(ids))}

    def of_site(self, site_id: str) -> list[Inspection]:
        """The latest visit first, after those still to be made."""
        return self._where("site = ? ORDER BY visited DESC NULLS FIRST, changed_at DESC", site_id)

    def assigned_to(self, person_id: str, but: Iterable[str] = ()) -> list[Inspection]:
        """Their open ones, the soonest due first."""
        order = "ORDER BY due NULLS LAST, changed_at"
        condition = f"phase = ? AND assignee = ? AND id NOT IN {AMONG} {order}"
        return self._where(condition, Phase.OPEN, person_id, among(but))

    def following(self, inspection_id: str) -> list[Inspection]:
        return self._where("follows = ? ORDER BY changed_at", inspection_id)

    def in_conflict(self) -> list[Inspection]:
        return self._where("conflicts > 0 ORDER BY imminent DESC, changed_at")

    def all(self) -> Iterator[Inspection]:
        sql = "SELECT record FROM inspections ORDER BY rowid"
        for (record,) in self._connection.exec_driver_sql(sql):
            yield Inspection.model_validate_json(record)

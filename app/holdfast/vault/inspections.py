"""The cache of inspections: each record whole, beside the columns that lists are made from."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, Final, NamedTuple, Self

from holdfast.domain.finding_history import FindingHistory, FindingWithFollowUp
from holdfast.domain.inspection_numbers import with_number
from holdfast.domain.record_types import INSPECTIONS
from holdfast.domain.records import Inspection, InspectionPhase
from holdfast.domain.site_flags import rules_broken, violations_in, visit_began
from holdfast.domain.visit_attribution import named_site, visitor_of
from holdfast.vault.base_store import AMONG, BaseStore, ChangeTopic, among
from holdfast.vault.citation_index import CitationIndex
from holdfast.vault.last_visits import LastVisitIndex
from holdfast.vault.record_store import CachedRecordStore
from holdfast.vault.sites import plain_words

_OWN: Final = (
    *("id", "site", "team", "checklist", "purpose", "phase", "head", "changed_at", "due"),
    *("follows", "verdict", "visited", "follow_up", "conflicts", "imported", "stale"),
    "seen_words",
)
#: These take a rule of ``domain``, and most of them the inspection's whole chain.
_DERIVED: Final = (
    *("inspector", "correct_by", "open_findings", "imminent", "finding_titles"),
    *("began", "rules"),
)
_COLUMNS: Final = ("record", *_OWN, *_DERIVED)
_STORE: Final = f"INSERT OR REPLACE INTO inspections ({', '.join(_COLUMNS)}) VALUES {{rows}}"
#: As many as a full page of the feed has.
_ROWS_A_STATEMENT: Final = 250


def _own(inspection: Inspection) -> tuple[Any, ...]:
    head, content = inspection.head, inspection.content
    return (
        inspection.id,
        inspection.site,
        inspection.team,
        inspection.checklist,
        inspection.purpose,
        head.phase,
        head.id,
        head.received_at.isoformat(),
        inspection.due and inspection.due.isoformat(),
        inspection.follows,
        content.verdict,
        content.time_in and content.time_in.date().isoformat(),
        content.follow_up and content.follow_up.isoformat(),
        len(inspection.open_conflicts),
        inspection.imported,
        False,
        seen_words(inspection),
    )


def seen_words(inspection: Inspection) -> str | None:
    """For the desk's search, which must find the name that it shows."""
    contents = [each.content for each in inspection.open_conflicts]
    if inspection.phase in (InspectionPhase.SUBMITTED, InspectionPhase.APPROVED):
        contents.append(inspection.content)
    sites = filter(None, (named_site(each, inspection) for each in contents))
    texts = (f"{s.name} {s.address} {s.reference} {s.city} {s.state} {s.postcode}" for s in sites)
    return "".join(map(plain_words, texts)) or None


def _derived(inspection: Inspection, history: FindingHistory) -> tuple[Any, ...]:
    states, person = history.states(inspection.id), inspection.assignee
    if inspection.phase is not InspectionPhase.OPEN:
        visitor = visitor_of(inspection.content, inspection, person, lambda _id: "")
        person = visitor.id if visitor else None
    owed = [each.finding for each in states if each.is_open]
    counted = [each.finding for each in violations_in(states)]
    deadline = min((each.correct_by for each in owed if each.correct_by), default=None)
    held_hazard = any(each.content.has_imminent_hazard for each in inspection.open_conflicts)
    return (
        person,
        deadline and deadline.isoformat(),
        len(owed),
        held_hazard or any(each.is_open_hazard for each in states),
        among((each.headline or each.text)[:200] for each in counted),
        *_flag_columns(inspection, states),
    )


def _flag_columns(
    inspection: Inspection, states: Iterable[FindingWithFollowUp]
) -> tuple[str, str | None]:
    """Only a signed visit counts towards a flag."""
    unsigned = inspection.phase in (InspectionPhase.OPEN, InspectionPhase.CANCELLED)
    broken = {} if unsigned else rules_broken(states)
    rules = json.dumps(broken, ensure_ascii=False, separators=(",", ":")) if broken else None
    return visit_began(inspection).isoformat(), rules


class InspectionCacheRow(NamedTuple):
    """An inspection as the cache stores it. Storing it then brings in the rest of its chain."""

    id: str
    site: str
    follows: str | None
    values: tuple[Any, ...]

    @classmethod
    def of_each(cls, inspections: Sequence[Inspection], records: Sequence[str] = ()) -> list[Self]:
        """Given their ``records``, they give only the columns, and may lack their answers."""
        # A pass for each part keeps its code in the processor's cache, and saves a quarter.
        parts = (
            records or [each.to_json() for each in inspections],
            [_own(each) for each in inspections],
            [_derived(each, FindingHistory([each])) for each in inspections],
        )
        return [
            cls(each.id, each.site, each.follows, (record, *own, *derived))
            for each, record, own, derived in zip(inspections, *parts, strict=True)
        ]

    def read(self) -> Inspection:
        return Inspection.model_validate_json(self.values[0])


class InspectionCache(CachedRecordStore[Inspection]):
    record_type, topic = INSPECTIONS, ChangeTopic.INSPECTIONS

    def put(self, inspections: Sequence[Inspection]) -> None:
        self.put_rows(InspectionCacheRow.of_each(inspections))

    def put_rows(self, inspections: Sequence[InspectionCacheRow]) -> None:
        if not inspections:
            return
        ids = among(each.id for each in inspections)
        former_sites = self._column(f"SELECT site FROM inspections WHERE id IN {AMONG}", ids)
        rows = [each.values for each in inspections]
        self._insert(ChangeTopic.INSPECTIONS, _STORE, rows, _ROWS_A_STATEMENT)
        followed = self._column(f"SELECT follows FROM inspections WHERE follows IN {AMONG}", ids)
        self.derive({*followed, *(each.follows for each in inspections if each.follows)})
        sites = {*former_sites, *(each.site for each in inspections)}
        LastVisitIndex(self._connection, self._touched).derive(sites)
        CitationIndex(self._connection, self._touched).note_changed(e.id for e in inspections)

    def delete(self, condition: str, *parameters: object) -> int:
        sql = f"SELECT follows FROM inspections WHERE follows IS NOT NULL AND {condition}"
        followed = self._column(sql, *parameters)
        if gone := super().delete(condition, *parameters):
            self.derive(followed)
            LastVisitIndex(self._connection, self._touched).derive_all()
            CitationIndex(self._connection, self._touched).forget_dropped()
        return gone

    def derive(self, ids: Iterable[str]) -> None:
        """Work out the derived columns again, for these and the rest of their chains."""
        chains = self.chains(ids)
        history, changes = FindingHistory(chains), ", ".join(f"{name} = ?" for name in _DERIVED)
        rows = [(*_derived(each, history), each.id) for each in chains]
        self._write_many(
            ChangeTopic.INSPECTIONS, f"UPDATE inspections SET {changes} WHERE id = ?", rows
        )

    def chains(self, ids: Iterable[str]) -> list[Inspection]:
        """These, with all that they follow up and all that follow them up, however remotely."""
        found: dict[str, Inspection] = {}
        sought, wanted = set[str](), set(ids)
        while wanted:
            condition = f"(id IN {AMONG} OR follows IN {AMONG}) AND +id NOT IN {AMONG}"
            new = self._where(condition, among(wanted), among(wanted), among(found))
            found |= {each.id: each for each in new}
            sought |= wanted
            wanted = {key for each in new for key in (each.id, each.follows) if key} - sought
        return list(found.values())

    def numbered(self, typed: str) -> list[str]:
        """The ids of those with this number, the person's undelivered ones too."""
        return with_number(typed, self._ids())

    def _ids(self) -> Iterator[str]:
        yield from self._column("SELECT id FROM inspections UNION SELECT item FROM outbox")

    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM inspections"))

    def of_site(self, site_id: str) -> list[Inspection]:
        """The latest visit first, after those still to be made."""
        return self._where("site = ? ORDER BY visited DESC NULLS FIRST, changed_at DESC", site_id)

    def latest_at(self, site_id: str, most: int) -> list[Inspection]:
        """The site's open ones, then so many of the others, the latest first."""
        rows = "SELECT rowid FROM inspections INDEXED BY inspections_by_site WHERE site = ?1"
        made = f"{rows} AND phase != 'open' ORDER BY began DESC, id LIMIT ?2"
        condition = f"rowid IN ({rows} AND phase = 'open' UNION ALL SELECT * FROM ({made}))"
        return self._where(f"{condition} ORDER BY phase != 'open', began DESC, id", site_id, most)

    def with_closures(self, site_id: str) -> list[Inspection]:
        """The site's that had findings closed with no visit."""
        return self._where("site = ? AND json_array_length(record, '$.closures')", site_id)

    def current_at(self, sites: Iterable[str]) -> list[Inspection]:
        """Of these sites' visits, in the order of ``of_site``, those that say how things stand.

        They are the latest with each checklist, those still in hand, and their chains. The rest
        of a long history is not read.
        """
        order = "ORDER BY visited DESC NULLS FIRST, changed_at DESC, rowid"
        rows = self._rows(
            f"""SELECT id, phase NOT IN ('open', 'cancelled') AND (phase != 'closed' OR 1 =
                    row_number() OVER (PARTITION BY site, checklist, imported, verdict IS NULL,
                        phase IN ('open', 'cancelled') OR verdict IS 'not-inspected' {order}))
                FROM inspections INDEXED BY inspections_by_site WHERE site IN {AMONG} {order}""",
            among(sites),
        )
        found = {each.id: each for each in self.chains(key for key, current in rows if current)}
        return [found[key] for key, _current in rows if key in found]

    def latest_with_findings(self, most: int) -> list[Inspection]:
        """The latest visits that recorded any. The index alone says which they are."""
        latest = """SELECT rowid FROM inspections WHERE visited IS NOT NULL
                    AND finding_titles != '[]' ORDER BY visited DESC LIMIT ?"""
        return self._where(f"rowid IN ({latest})", most)

    def assigned_to(self, person_id: str, but: Iterable[str] = ()) -> list[Inspection]:
        """Their open ones, the soonest due first."""
        order = "ORDER BY due NULLS LAST, changed_at"
        condition = f"phase = ? AND inspector = ? AND id NOT IN {AMONG} {order}"
        return self._where(condition, InspectionPhase.OPEN, person_id, among(but))

    def following(self, inspection_id: str) -> list[Inspection]:
        return self._where("follows = ? ORDER BY changed_at", inspection_id)

    def last_not_inspected(self) -> list[Inspection]:
        """Visits in hand that did not take place, at sites where none has taken place since."""
        return self._where(
            """rowid IN (SELECT rowid FROM inspections INDEXED BY inspections_in_hand
                   WHERE phase != 'closed' AND phase IN ('submitted', 'approved')
                     AND verdict = 'not-inspected')
               AND NOT EXISTS (SELECT 1 FROM inspections AS later INDEXED BY inspections_by_site
                   WHERE later.site = inspections.site AND later.verdict != 'not-inspected'
                     AND later.phase NOT IN ('open', 'cancelled')
                     AND later.visited > inspections.visited)
               ORDER BY changed_at"""
        )

    def in_conflict(self) -> list[Inspection]:
        return self._where("conflicts > 0 ORDER BY imminent DESC, changed_at")


class FollowUpQueries(BaseStore):
    def delivered(self, inspector: str, today: date) -> dict[str, date]:
        """This person's inspections that no visit follows up, and that no proof has settled."""
        rows = self._rows(
            """SELECT id, follow_up FROM inspections AS i INDEXED BY inspections_in_hand
               WHERE phase != 'closed' AND phase IN ('submitted', 'approved')
                 AND inspector = ? AND follow_up <= ? AND NOT EXISTS (
                    SELECT 1 FROM inspections INDEXED BY inspections_following
                    WHERE follows = i.id AND phase != 'cancelled' AND (
                        phase = 'open' OR verdict != 'not-inspected' OR follow_up IS NOT NULL))
                 AND (open_findings > 0 OR record ->> '$.closures[0]' IS NULL)""",
            inspector,
            today.isoformat(),
        )
        return {inspection: date.fromisoformat(day) for inspection, day in rows}

    def queued(self, seqs: Iterable[int], today: date) -> dict[int, date]:
        """Those of these submissions in the outbox whose follow-up date has come."""
        day = "json_extract(CAST(body AS TEXT), '$.payload.content.follow_up')"
        sql = f"SELECT seq, {day} AS day FROM operations WHERE seq IN {AMONG} AND day <= ?"
        rows = self._rows(sql, among(seqs), today.isoformat())
        return {seq: date.fromisoformat(day) for seq, day in rows}

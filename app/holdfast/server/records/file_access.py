"""Who may read a file, and whose files are still to come.

A hash is no secret, so naming one grants nothing: a mention counts only once its author has
uploaded the bytes or could read them anyway.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, Final

from sqlalchemy import ColumnElement, Connection, Select, exists, false, select, update

from holdfast.domain.records import Person
from holdfast.server.storage.database import rows_among, write_rows
from holdfast.server.storage.tables import inspections, mentions, office, people, uploads

MOST_MISSING: Final = 200

_other: Final = mentions.alias("other")


def inspection_teams(person: Person) -> tuple[str, ...]:
    """The teams whose inspections this person may read."""
    return person.teams if person.reads_inspections else ()


def _named_in(teams: tuple[str, ...]) -> Select[Any]:
    return (
        select(_other.c.sha256)
        .join(inspections, inspections.c.id == _other.c.inspection)
        .where(~_other.c.withdrawn)
        # The concatenation stops the planner from walking a whole team's inspections.
        .where(inspections.c.team.concat("").in_(teams))
    )


def _shown_to(teams: tuple[str, ...]) -> Select[Any]:
    return _named_in(teams).where(_other.c.counts)


def readable_by(connection: Connection, person: Person, hashes: Collection[str]) -> set[str]:
    query = _shown_to(inspection_teams(person)).distinct()
    shown = rows_among(connection, query, _other.c.sha256, hashes)
    logo = rows_among(connection, select(office.c.logo), office.c.logo, hashes)
    return {row[0] for row in shown + logo}


def uploaded_by(connection: Connection, person: str, hashes: Collection[str]) -> set[str]:
    query = select(uploads.c.sha256).where(uploads.c.person == person)
    return {row.sha256 for row in rows_among(connection, query, uploads.c.sha256, hashes)}


def available_files(connection: Connection, person: Person, hashes: Collection[str]) -> set[str]:
    """Those of the files that this person need not upload."""
    return uploaded_by(connection, person.id, hashes) | readable_by(connection, person, hashes)


def is_mentioned_by(
    connection: Connection, person: str, sha256: str, *, owed: bool = False
) -> bool:
    query = select(mentions.c.sha256).where(
        mentions.c.sha256 == sha256, mentions.c.author == person
    )
    return connection.scalar((query.where(_owed()) if owed else query).limit(1)) is not None


def share_mentions(connection: Connection, person: Person, sha256: str, inspection: str) -> bool:
    """Have this person name the file wherever the inspection does. False if it names it nowhere."""
    named = _named_in(inspection_teams(person)).with_only_columns(_other.c.evidence).distinct()
    places = connection.scalars(
        named.where(_other.c.sha256 == sha256, inspections.c.id == inspection)
    )
    rows = [(sha256, inspection, person.id, evidence, False, False) for evidence in places]
    write_rows(connection, mentions, rows, "keep")
    return bool(rows)


def count_mentions(connection: Connection, person: str, sha256: str) -> None:
    """Show the file wherever this person named it, now that they have proved to hold it."""
    # The concatenation keeps the planner on the file's few mentions, not the author's many.
    theirs = select(_other.c.inspection).where(
        _other.c.sha256 == sha256, _other.c.author.concat("") == person, ~_other.c.withdrawn
    )
    connection.execute(
        update(mentions)
        .where(mentions.c.sha256 == sha256)
        .where((mentions.c.author == person) | mentions.c.inspection.in_(theirs))
        .values(counts=True)
    )


def missing_files(
    connection: Connection, person: Person, among: Collection[str] | None = None
) -> tuple[str, ...]:
    """What this person's work names and the office cannot show: of these files, or of any."""
    if among is not None and not among:
        return ()
    most = MOST_MISSING if among is None else None
    query = _missing_query(person.id, inspection_teams(person), most)
    if among is None:
        return tuple(connection.scalars(query))
    return tuple(sorted(row[0] for row in rows_among(connection, query, mentions.c.sha256, among)))


def awaited_files(connection: Connection, person: Person) -> list[str]:
    """What anyone's work in this person's teams names, and the office cannot show them."""
    return sorted(set(connection.scalars(_awaited_query(inspection_teams(person)))))


# Every sync runs these two, and building them costs more than that.
@lru_cache(maxsize=1024)
def _missing_query(person: str, teams: tuple[str, ...], most: int | None) -> Select[Any]:
    shown = exists(_shown_to(teams).where(_other.c.sha256 == mentions.c.sha256))
    query = select(mentions.c.sha256).where(mentions.c.author == person, _owed(), ~shown)
    return query.distinct().order_by(mentions.c.sha256).limit(most)


@lru_cache(maxsize=1024)
def _awaited_query(teams: tuple[str, ...]) -> Select[Any]:
    shown = exists(_shown_to(teams).where(_other.c.sha256 == mentions.c.sha256))
    in_team = select(inspections.c.id).where(
        inspections.c.id == mentions.c.inspection, inspections.c.team.concat("").in_(teams)
    )
    # Naming every author lets the planner use their index, and pass over all that has arrived.
    query = select(mentions.c.sha256).where(
        mentions.c.author.in_(select(people.c.id)), _owed(), ~mentions.c.withdrawn
    )
    return query.where(exists(in_team), ~shown)


def _owed() -> ColumnElement[bool]:
    return mentions.c.counts == false()

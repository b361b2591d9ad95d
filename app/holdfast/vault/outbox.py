"""The outbox: every operation made here, with its bytes and what has become of it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, Final

from holdfast.domain.drafts import BaseSnapshot
from holdfast.domain.operations import RULES, DeliveryPolicy, OperationKind
from holdfast.domain.outbox import DROPPED, LIVE, OutboxEntry, OutboxEntryFlag, OutboxState
from holdfast.vault.base_store import AMONG, BaseStore, ChangeTopic, among
from holdfast.vault.drafts import AMENDED, CHECKLIST_EDIT
from holdfast.vault.files import OWED
from holdfast.vault.set_aside_drafts import SET_ASIDE

_COLUMNS: Final = tuple(field.name for field in fields(OutboxEntry))
_FIXED: Final = _COLUMNS[: _COLUMNS.index("state")]
_CHANGING: Final = tuple(name for name in _COLUMNS if name not in (*_FIXED, "seq"))
_SELECT: Final = f"SELECT {', '.join(_COLUMNS)} FROM outbox"
_DEPENDS: Final = _COLUMNS.index("depends")
_LIVE: Final = f"({', '.join(repr(state.value) for state in sorted(LIVE))})"

_LISTED: Final = sorted(kind.value for kind, rule in RULES.items() if rule.is_listed_as_delivered)
_ACCEPTED: Final = f"state = 'accepted' AND kind IN ({', '.join(map(repr, _LISTED))})"
_SETTLED: Final = f"state = 'replaced' AND note = '{OutboxEntryFlag.SETTLED}'"
_QUEUED_STEPS: Final = frozenset(
    kind
    for kind, rule in RULES.items()
    if rule.makes_step and rule.policy is not DeliveryPolicy.ONLINE_ONLY
)
#: Several times quicker than calling the enumerations, over thousands of entries.
_KINDS: Final[dict[str, OperationKind]] = {kind.value: kind for kind in OperationKind}
_STATES: Final[dict[str, OutboxState]] = {state.value: state for state in OutboxState}


def _entry(row: Sequence[Any]) -> OutboxEntry:
    entry = OutboxEntry(*row)
    entry.kind = _KINDS[entry.kind]
    entry.state = _STATES[entry.state]
    entry.note = entry.note and OutboxEntryFlag(entry.note)
    entry.depends = tuple(row[_DEPENDS].split())
    return entry


class Outbox(BaseStore):
    """Entries always come in order of capture."""

    def add(
        self,
        entry: OutboxEntry,
        body: bytes,
        basis: BaseSnapshot | None = None,
        files: Iterable[str] = (),
    ) -> None:
        names = (*_FIXED, *_CHANGING)
        values = [getattr(entry, name) for name in names]
        values[_DEPENDS] = " ".join(entry.depends)
        entry.seq = self._value(
            f"INSERT INTO outbox (item, {', '.join(names)}) "
            f"VALUES (?{', ?' * len(names)}) RETURNING seq",
            entry.item,
            *values,
        )
        sql = "INSERT INTO operations VALUES (?, ?, ?)"
        self._write(ChangeTopic.OUTBOX, sql, entry.seq, body, basis and basis.to_json())
        rows = [(entry.seq, sha256) for sha256 in sorted(files)]
        self._write_many(None, "INSERT INTO entry_files VALUES (?, ?)", rows)

    def update(self, entries: Iterable[OutboxEntry]) -> None:
        values = attrgetter(*_CHANGING, "seq")
        sql = f"UPDATE outbox SET {' = ?, '.join(_CHANGING)} = ? WHERE seq = ?"
        self._write_many(ChangeTopic.OUTBOX, sql, [values(entry) for entry in entries])

    def _where(self, condition: str, *parameters: object) -> dict[str, OutboxEntry]:
        rows = self._rows(f"{_SELECT} WHERE {condition} ORDER BY seq", *parameters)
        return {row[0]: _entry(row) for row in rows}

    def get(self, entry_id: str) -> OutboxEntry | None:
        return self._where("id = ?", entry_id).get(entry_id)

    def by_ids(self, ids: Iterable[str]) -> dict[str, OutboxEntry]:
        return self._where(f"id IN {AMONG}", among(ids))

    def everything(self) -> dict[str, OutboxEntry]:
        return self._where("true")

    def in_state(self, state: OutboxState) -> list[OutboxEntry]:
        return list(self._where("state = ?", state).values())

    def in_doubt(self) -> list[OutboxEntry]:
        attempted = self._where(f"state IN {_LIVE} AND attempted")
        return [entry for entry in attempted.values() if entry.in_doubt]

    def to_retract(self) -> list[OutboxEntry]:
        return list(self._where("retract = 1").values())

    def of_items(self, items: Iterable[str]) -> list[OutboxEntry]:
        return list(self._where(f"item IN {AMONG}", among(items)).values())

    def own_steps(self, inspection: str) -> frozenset[str]:
        """The ids of its steps that were queued here, and not dropped. Every autosave asks."""
        sql = "SELECT id, kind, state FROM outbox WHERE item = ?"
        rows = self._rows(sql, inspection)
        return frozenset(
            key for key, kind, state in rows if kind in _QUEUED_STEPS and state not in DROPPED
        )

    def live(self) -> dict[str, OutboxEntry]:
        """The entries that have not ended, together with their parents."""
        return self._with_parents(self._where(f"state IN {_LIVE}"))

    def live_around(self, item: str) -> dict[str, OutboxEntry]:
        """As ``live``, less other items' entries that are neither a parent nor a child."""
        condition = f"state IN {_LIVE} AND (item = ? OR depends != '')"
        return self._with_parents(self._where(condition, item))

    def _with_parents(self, entries: dict[str, OutboxEntry]) -> dict[str, OutboxEntry]:
        absent = {parent for entry in entries.values() for parent in entry.depends} - entries.keys()
        if not absent:
            return entries
        both = sorted([*entries.values(), *self.by_ids(absent).values()], key=attrgetter("seq"))
        return {entry.id: entry for entry in both}

    def new_sites(self, cursor: int) -> list[OutboxEntry]:
        """Sites added here that the cache does not have yet."""
        return self.unpulled([OperationKind.ADD_SITE], cursor)

    def unpulled(
        self, kinds: Iterable[OperationKind], cursor: int, sites: Iterable[str] | None = None
    ) -> list[OutboxEntry]:
        """The entries of these kinds, at any site or these, that the cache does not show yet."""
        pending = f"(state IN {_LIVE} OR (state = 'accepted' AND position > ?))"
        condition = f"state IN {AMONG} AND kind IN {AMONG} AND {pending}"
        given = [among((*LIVE, OutboxState.ACCEPTED)), among(kinds), cursor]
        if sites is not None:
            condition, given = f"{condition} AND site IN {AMONG}", [*given, among(sites)]
        return list(self._where(condition, *given).values())

    def has_live(self, kinds: Iterable[OperationKind], site: str) -> bool:
        sql = (
            f"SELECT 1 FROM outbox WHERE state IN {_LIVE} AND kind IN {AMONG} AND site = ? LIMIT 1"
        )
        return bool(self._rows(sql, among(kinds), site))

    def bodies(self, ids: Iterable[str]) -> dict[str, bytes]:
        sql = f"SELECT id, body FROM outbox JOIN operations USING (seq) WHERE id IN {AMONG}"
        return {entry_id: body for entry_id, body in self._rows(sql, among(ids))}  # noqa: C416

    def contents(self, ids: Iterable[str]) -> Sequence[tuple[str, str, str]]:
        """Of these revisions: the id, the content's JSON, and the same without its answers."""
        body, content = "CAST(body AS TEXT)", "$.payload.content"
        sql = f"""SELECT id, {body} -> '{content}',
                      jsonb_remove({body}, '{content}.answers') -> '{content}'
                  FROM outbox JOIN operations USING (seq) WHERE id IN {AMONG}"""
        return self._rows(sql, among(ids))

    def body(self, entry: OutboxEntry) -> bytes:
        body: bytes = self._value("SELECT body FROM operations WHERE seq = ?", entry.seq)
        return body

    def basis(self, entry: OutboxEntry) -> BaseSnapshot | None:
        stored = self._value("SELECT basis FROM operations WHERE seq = ?", entry.seq)
        return BaseSnapshot.model_validate_json(stored) if stored else None

    def delivered_items(self, but: Collection[str], limit: int | None, offset: int) -> list[str]:
        """Items with confirmed work, the latest first. It reads no further back than it must."""
        sql = f"""SELECT item FROM outbox NOT INDEXED
                  WHERE ({_ACCEPTED} OR {_SETTLED}) AND item NOT IN {AMONG} ORDER BY seq DESC"""
        found: dict[str, None] = {}
        for (item,) in self._stream(sql, among(but)):
            found[item] = None
            if limit is not None and len(found) >= offset + limit:
                break
        return list(found)[offset:][:limit]

    def count_delivered(self, but: Collection[str]) -> int:
        sql = f"""SELECT count(DISTINCT item) FROM (
                      SELECT item FROM outbox WHERE {_ACCEPTED}
                      UNION ALL SELECT item FROM outbox WHERE {_SETTLED}
                  ) WHERE item NOT IN {AMONG}"""
        return int(self._value(sql, among(but)))

    def unsent_items(self) -> list[str]:
        """Those with a draft, a live entry or a file that is owed. No entry is read for it."""
        return self._column(
            f"""SELECT inspection FROM drafts
                UNION SELECT item FROM outbox WHERE state IN {_LIVE}
                UNION SELECT item FROM {OWED}"""
        )

    def unsent(self) -> tuple[int, str | None]:
        """How many items are not in Delivered, and when the oldest part of them was written."""
        sql = f"""
            SELECT count(DISTINCT item), min(at) FROM (
                SELECT inspection AS item, saved_at AS at FROM drafts
                UNION ALL SELECT subject, value ->> 'saved_at' FROM jottings WHERE purpose IN (?, ?)
                UNION ALL SELECT value ->> 'subject', value ->> 'saved_at' FROM jottings
                    WHERE purpose = ?
                UNION ALL SELECT item, captured_at FROM outbox WHERE state IN {_LIVE}
                UNION ALL SELECT item, captured_at FROM {OWED})"""
        count, oldest = self._rows(sql, AMENDED, CHECKLIST_EDIT, SET_ASIDE)[0]
        return count, oldest

"""The words that go with each citation: in the office's past findings, and in its codes.

A pull only notes which records changed. Their words are indexed when a suggestion is asked for.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from holdfast.domain.legal_codes import LegalCode, citation_key, words_in
from holdfast.domain.records import Inspection, InspectionPhase
from holdfast.vault.base_store import AMONG, BaseStore, among

#: A search's time follows this. The latest few findings of every citation have a place, so that
#: a rare one is still known; the other places go to the latest of any.
MOST_FINDINGS: Final = 8_000
_FEW: Final = 10
_MOST_TERMS: Final = 30
_MOST_WORDS: Final = 150
_FILLERS: Final = frozenset(
    words_in("an and are as at be by for from has have in is it of on or the that this to was were")
) | {"with"}


class CitationMatch(NamedTuple):
    citation: str
    title: str
    #: By BM25; higher is nearer.
    score: float
    is_section: bool


class _Example(NamedTuple):
    source: str
    citation: str
    key: str
    title: str
    #: Of the visit. A section of a code has none.
    day: str | None
    text: str


class CitationIndex(BaseStore):
    def note_changed(self, ids: Iterable[str]) -> None:
        """Of inspections or codes."""
        self._write(None, f"INSERT OR IGNORE INTO unindexed SELECT * FROM {AMONG}", among(ids))

    def forget_dropped(self) -> None:
        """Starts afresh if it holds words of a record that has left the cache.

        FTS5 only hides the words of a deleted row; and findings that had no room may now have.
        """
        if self._value(
            """SELECT 1 FROM (SELECT DISTINCT source FROM citation_examples)
               WHERE source NOT IN (SELECT id FROM codes)
                 AND NOT EXISTS (SELECT 1 FROM inspections WHERE id = source)"""
        ):
            self._write(None, "DELETE FROM citation_examples")
            self._write(None, "INSERT INTO citation_words (citation_words) VALUES ('delete-all')")
            for table in ("inspections", "codes"):
                self._write(None, f"INSERT OR IGNORE INTO unindexed SELECT id FROM {table}")

    def is_behind(self) -> bool:
        return bool(self._value("SELECT 1 FROM unindexed"))

    def index_some(self, count: int) -> None:
        """Indexes every code that has changed, and up to ``count`` inspections."""
        ids = among(
            self._column("SELECT id FROM unindexed WHERE id IN (SELECT id FROM codes)")
            + self._column("SELECT id FROM unindexed ORDER BY rowid DESC LIMIT ?", count)
        )
        self._delete(f"source IN {AMONG}", ids)
        self._write(None, f"DELETE FROM unindexed WHERE id IN {AMONG}", ids)
        examples: list[_Example] = []
        for record in self._column(f"SELECT record FROM codes WHERE id IN {AMONG}", ids):
            examples += _sections_of(LegalCode.model_validate_json(record))
        for record in self._column(f"SELECT record FROM inspections WHERE id IN {AMONG}", ids):
            examples += _findings_of(Inspection.model_validate_json(record))
        first = self._value("SELECT coalesce(max(number), 0) + 1 FROM citation_examples")
        rows = [(number, *each[:-1]) for number, each in enumerate(examples, first)]
        self._write_many(None, "INSERT INTO citation_examples VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._delete(
            f"""number IN (SELECT number FROM (
                   SELECT number, day,
                          row_number() OVER (PARTITION BY key ORDER BY day DESC) AS place
                   FROM citation_examples WHERE day IS NOT NULL)
               ORDER BY min(place, {_FEW} + 1), day DESC LIMIT -1 OFFSET ?)""",
            MOST_FINDINGS,
        )
        kept = self._column("SELECT number FROM citation_examples WHERE number >= ?", first)
        words = [(n, " ".join(_terms(examples[n - first].text)[:_MOST_WORDS])) for n in kept]
        self._write_many(None, "INSERT INTO citation_words (rowid, words) VALUES (?, ?)", words)

    def nearest(self, text: str, count: int) -> list[CitationMatch]:
        """The findings and sections whose words are most like these, the nearest first."""
        if not (terms := list(dict.fromkeys(_terms(text)))[:_MOST_TERMS]):
            return []
        rows = self._rows(
            """SELECT citation, title, score, day IS NULL FROM citation_examples JOIN (
                   SELECT rowid AS number, -bm25(citation_words) AS score FROM citation_words(?)
                   ORDER BY score DESC LIMIT ?) USING (number)
               ORDER BY score DESC""",
            " OR ".join(f'"{term}"' for term in terms),
            count,
        )
        return [CitationMatch(*row) for row in rows]

    def _delete(self, condition: str, parameter: object) -> None:
        sql = f"DELETE FROM citation_examples WHERE {condition} RETURNING number"
        gone = [(number,) for number in sorted(self._column(sql, parameter))]
        self._write_many(None, "DELETE FROM citation_words WHERE rowid = ?", gone)


def _terms(text: str) -> Sequence[str]:
    """Without numbers, which say nothing of the kind of violation."""
    words = words_in(text[:4000])
    return [w for w in words if len(w) > 1 and w not in _FILLERS and not w.isdigit()]


def _sections_of(code: LegalCode) -> Iterator[_Example]:
    for each in code.sections:
        text = f"{each.title} {each.text}"
        yield _Example(code.id, f"{code.name} {each.number}", "", each.title, None, text)


def _findings_of(inspection: Inspection) -> Iterator[_Example]:
    if inspection.phase is InspectionPhase.CANCELLED:
        return
    content = inspection.content
    day = (content.time_in or inspection.head.received_at).date().isoformat()
    for each in content.findings:
        if (key := citation_key(each.citation)) and not (each.carried_from or each.is_withdrawn):
            title = "" if each.title == each.citation else (each.wording or each.title)[:500]
            text = f"{title} {each.text}"
            yield _Example(inspection.id, each.citation.strip(), key, title, day, text)

"""The cache of sites, and its search index."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import Any, Final, Literal, NamedTuple, Self

from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.record_types import SITES
from holdfast.domain.sites import SEARCHED_FIELDS, Site
from holdfast.vault.base_store import ChangeTopic, among
from holdfast.vault.record_store import CachedRecordStore

#: Scripts written without spaces. Each character is indexed as a word, and sought as a phrase.
_UNSPACED: Final = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]")
_WORD: Final = re.compile(r"[^\W_]+")
_APOSTROPHES: Final = str.maketrans("", "", "'’")
_ROWS_A_STATEMENT: Final = 1000
_UPSERT: Final = """
    INSERT INTO sites (id, team, reference, sort_name, record, retired, risk, district, stale)
    VALUES {rows} ON CONFLICT (id) DO UPDATE SET risk = excluded.risk, district = excluded.district,
    team = excluded.team, reference = excluded.reference, record = excluded.record,
    sort_name = excluded.sort_name, retired = excluded.retired, stale = 0"""
_category: Final = lru_cache(maxsize=1024)(normalized)
_WITH_DISTRICT: Final = "SELECT number FROM sites INDEXED BY sites_by_district WHERE district != ''"
#: A condition on ``sites`` that reads no record. Its parameter is a folded district.
IN_DISTRICT: Final = f"+number IN ({_WITH_DISTRICT} AND district = ?)"


def _words(text: str) -> str:
    """With apostrophes left out, "harolds" finds "Harold's"."""
    if text.isascii():
        return text.replace("'", "")
    return _UNSPACED.sub(r" \g<0> ", text.translate(_APOSTROPHES))


def plain_words(text: str) -> str:
    """The words as the search index has them, each after a space, for matching without it."""
    letters = unicodedata.normalize("NFD", _words(clean_text(text)).casefold())
    if not letters.isascii():
        letters = "".join(filterfalse(unicodedata.combining, letters))
    return " ".join(["", *_WORD.findall(letters)])


def search_query(typed: str) -> str:
    """What a person typed, quoted so that none of it is read as search syntax."""
    terms = (term for term in clean_text(typed).split() if any(c.isalnum() for c in term))
    return " ".join('"{}"*'.format(_words(term).replace('"', '""')) for term in terms)


class SiteCacheRow(NamedTuple):
    """A site as the cache stores it: its columns, and last its words for the search index."""

    id: str
    team: str
    reference: str
    sort_name: str
    record: str
    #: A number, since the driver binds those far quicker than truths.
    retired: int
    risk: str
    district: str
    stale: int
    words: str

    @classmethod
    def of(cls, site: Site) -> Self:
        return cls.of_fields(vars(site), site.to_json())

    @classmethod
    def of_fields(cls, fields: Mapping[str, Any], record: str) -> Self:
        """``fields`` may leave out those that have their defaults."""
        get = fields.get
        return cls(
            fields["id"],
            fields["team"],
            normalized(get("reference", "")),
            normalized(fields["name"]),
            record,
            int(get("retired") or get("merged_into") is not None),
            _category(get("risk", "")),
            _category(get("district", "")),
            0,
            _words(" ".join(filter(None, map(get, SEARCHED_FIELDS)))),
        )


class SiteCache(CachedRecordStore[Site]):
    record_type, topic = SITES, ChangeTopic.SITES

    def put(self, sites: Sequence[Site]) -> None:
        self.put_rows(list(map(SiteCacheRow.of, sites)))

    def put_rows(self, rows: Sequence[SiteCacheRow]) -> None:
        if not rows:
            return
        last = self._last_number()
        self._insert(ChangeTopic.SITES, _UPSERT, [row[:-1] for row in rows], _ROWS_A_STATEMENT)
        if self._last_number() < last + len(rows):
            self.index(rows)
        else:
            # All were new, so their numbers need no looking up. That is half the index's time.
            sql = "INSERT INTO site_words (rowid, words) SELECT ? + key, value FROM json_each(?)"
            self._write(None, sql, last + 1, among(row.words for row in rows))

    def _last_number(self) -> int:
        return self._value("SELECT max(number) FROM sites") or 0

    def index(self, rows: Sequence[SiteCacheRow]) -> None:
        """Enter stored sites in the search index."""
        # In rising order, or the index would write out what it holds at each step back.
        sql = """INSERT OR REPLACE INTO site_words (rowid, words)
                 SELECT number, value FROM json_each(?) CROSS JOIN sites ON sites.id = key
                 ORDER BY number"""
        self._write(None, sql, json.dumps({row.id: row.words for row in rows}))

    def by_reference(self, reference: str) -> list[Site]:
        return self._where("reference = ? AND +retired = 0", normalized(reference))

    def named(self, name: str) -> list[Site]:
        return self._where("retired = 0 AND sort_name = ?", normalized(name))

    def search(
        self,
        text: str,
        limit: int | None,
        offset: int = 0,
        *,
        retired: bool = False,
        district: str | None = None,
        risk: str | None = None,
    ) -> list[Site]:
        """By name. Each typed word must begin a word of its ``searchable_text``.

        An empty ``district`` or ``risk`` finds the sites that have none.
        """
        query = search_query(text)
        if text.strip() and not query:
            return []
        conditions: dict[str, object] = {"retired = ?": retired}
        if query:
            conditions["number IN (SELECT rowid FROM site_words(?))"] = query
        if risk is not None:
            conditions["risk = ?"] = normalized(risk)
        if district is not None:
            folded, in_none = normalized(district), f"number NOT IN ({_WITH_DISTRICT} AND ? = '')"
            conditions[IN_DISTRICT if folded else in_none] = folded
        return self._where(
            f"{' AND '.join(conditions)} ORDER BY sort_name, number LIMIT ? OFFSET ?",
            *conditions.values(),
            -1 if limit is None else limit,
            offset,
        )

    def values_of(self, fields: Sequence[str]) -> list[dict[str, int]]:
        """For each field its values, as most sites spell each, with their numbers of sites."""
        columns = ", ".join("record ->> ?" for _field in fields)
        places = ", ".join(str(place + 2) for place in range(len(fields)))
        sql = f"SELECT count(*), {columns} FROM sites WHERE retired = 0 GROUP BY {places}"
        counts = [Counter[str]() for _field in fields]
        for total, *values in self._rows(sql, *fields):
            for count, value in zip(counts, values, strict=True):
                count[value or ""] += total
        return list(map(_by_commonest_spelling, counts))

    def categories(self, field: Literal["district", "risk"]) -> list[str]:
        """Those in use, as a site spells each. It steps through the index from one to the next."""
        sql = f"""WITH RECURSIVE used (folded, spelled) AS (
                      SELECT '', '' UNION ALL SELECT {field}, record ->> '{field}'
                      FROM used CROSS JOIN sites ON number = (
                          SELECT number FROM sites INDEXED BY sites_by_{field}
                          WHERE {field} > folded AND {field} != '' AND retired = 0
                          ORDER BY {field} LIMIT 1)
                  ) SELECT spelled FROM used WHERE folded != ''"""
        return self._column(sql)

    def risks(self) -> dict[str, int]:
        """The risk categories in use, as a site spells each, with their numbers of sites."""
        sql = """SELECT record ->> 'risk', total FROM (
                     SELECT min(number) AS first, count(*) AS total FROM sites
                     INDEXED BY sites_by_risk WHERE risk != '' AND retired = 0 GROUP BY risk
                 ) CROSS JOIN sites ON number = first"""
        return dict(map(tuple, self._rows(sql)))

    def has_any(self) -> bool:
        return bool(self._rows("SELECT 1 FROM sites WHERE retired = 0 LIMIT 1"))

    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM sites WHERE retired = 0"))


def _by_commonest_spelling(counts: Counter[str]) -> dict[str, int]:
    spelling = {normalized(text): text for text, _total in reversed(counts.most_common())}
    merged = Counter[str]()
    for text, total in counts.items():
        merged[spelling[normalized(text)]] += total
    return {text: total for text, total in merged.items() if text.strip()}

"""Folds the rows that speak of one place into one site."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Final, NamedTuple

from holdfast.domain.sites import EXTRA_NAMES, SITE_FIELDS, SiteDetails
from holdfast.i18n import _, ngettext
from holdfast.spreadsheets import column_names
from holdfast.spreadsheets.cells import (
    identifier,
    plain,
    position,
    position_in,
    stable_key,
    without_point,
)
from holdfast.spreadsheets.columns import VISIT_FIELDS, Cells, MappedColumns
from holdfast.spreadsheets.table import TableRow

NAME_CHARACTERS: Final = 500
#: Those taken as they are written. The two halves of a position are read together.
_TEXT_FIELDS: Final = (
    *(each.name for each in SITE_FIELDS if each.name not in ("latitude", "longitude")),
    "team",
)

_SHORT = {
    "street": "st", "avenue": "ave", "av": "ave", "road": "rd", "boulevard": "blvd", "bd": "blvd",
    "drive": "dr", "north": "n", "south": "s", "east": "e", "west": "w",
}  # fmt: skip


class SiteIdentity(NamedTuple):
    """What makes a site that site. With a reference, its name and town are free to change."""

    reference: str
    address: str
    name: str = ""
    town: str = ""


def plain_address(address: str) -> str:
    return " ".join([_SHORT.get(word, word) for word in plain(address).split()])


def identity(reference: str, name: str, address: str, extra: Mapping[str, str]) -> SiteIdentity:
    if reference:
        return SiteIdentity(reference.casefold(), plain_address(address))
    town = extra.get(EXTRA_NAMES["postcode"]) or extra.get(EXTRA_NAMES["city"], "")
    return SiteIdentity(
        "", plain_address(address), plain_address(name or address) or name, plain(town)
    )


@dataclass(frozen=True, slots=True)
class ImportedSite:
    key: str
    facts: SiteDetails
    team: str
    rows: tuple[int, ...]
    #: False where the file gave no name, and the address or the reference stands in for one.
    named: bool = True


class SiteRow(NamedTuple):
    """What one row says about a site."""

    #: By field, the team included.
    texts: dict[str, str]
    position: tuple[str, str] | None
    extra: dict[str, str]

    @property
    def place(self) -> tuple[str, str]:
        return self.texts["name"], self.texts["address"]


class SiteReader:
    def __init__(self, columns: MappedColumns) -> None:
        self._plain = {field: columns.reader(field) for field in _TEXT_FIELDS}
        self._place = [columns.reader(field) for field in ("latitude", "longitude", "position")]
        self._extra = [(name, columns.reader(f)) for f, name in EXTRA_NAMES.items() if f in columns]
        self._further = [(columns.table.columns[p], p) for p in _further_columns(columns)]
        self.bad_positions: list[int] = []

    def read(self, row: TableRow) -> SiteRow | str:
        """What the row says, or why it names no site."""
        cells = row.cells
        texts = {field: " ".join(read(cells).split()) for field, read in self._plain.items()}
        texts["reference"] = identifier(texts["reference"])
        if not (texts["reference"] or texts["name"] or texts["address"]):
            return _("It has no name, address or reference.")
        if max(map(len, texts.values())) > NAME_CHARACTERS:
            message = _("Its {field} is longer than the limit of {limit} characters.")
            field = max(texts, key=lambda each: len(texts[each]))
            return message.format(field=field, limit=NAME_CHARACTERS)
        extra = {title: cells[place] for title, place in self._further if cells[place]}
        extra |= {
            title: without_point(value) for title, read in self._extra if (value := read(cells))
        }
        return SiteRow(texts, self._position(row.number, cells), extra)

    def _position(self, number: int, cells: Cells) -> tuple[str, str] | None:
        latitude, longitude, both = (read(cells) for read in self._place)
        found = position(latitude, longitude) or position_in(both)
        if not found and (latitude + longitude).strip("0.,"):
            self.bad_positions.append(number)
        return found


def _further_columns(columns: MappedColumns) -> Iterator[int]:
    """The other columns that describe the site, rather than one visit to it."""
    lists_visits = "date" in columns and columns.has_any("result", "score", "violation", "purpose")
    places = columns.unused()
    if not lists_visits:
        places += [place for field in VISIT_FIELDS for place in columns.places.get(field, ())]
    for place in sorted(set(places)):
        if lists_visits and column_names.ABOUT_A_VISIT.search(columns.heading(place)):
            continue
        if not columns.varies(
            place, "reference", "name", "address", allowed=0 if lists_visits else 5
        ):
            yield place


class _Mention(NamedTuple):
    when: datetime
    file: str
    row: int
    said: SiteRow


class SiteCollector:
    """Collects rows, then gives the distinct sites and what was doubtful about them."""

    def __init__(self) -> None:
        self._mentions: dict[SiteIdentity, list[_Mention]] = defaultdict(list)
        self._files_without_reference: set[str] = set()
        self.keys: dict[SiteIdentity, str] = {}
        self.warnings: list[str] = []

    def note(self, columns: MappedColumns, reader: SiteReader) -> None:
        """Record what applies to a whole table, once its rows are read."""
        file = columns.table.name
        if "reference" not in columns:
            self._files_without_reference.add(file)
            message = _("{file} has no reference column: sites are told apart by name and address.")
            self.warnings.append(message.format(file=file))
        if reader.bad_positions:
            message = _("{file}, {rows}: the position is not in degrees and was left out.")
            self.warnings.append(message.format(file=file, rows=row_list(reader.bad_positions)))

    def add(self, file: str, row: int, said: SiteRow, when: datetime | None) -> SiteIdentity:
        who = identity(said.texts["reference"], *said.place, said.extra)
        moment = when.replace(tzinfo=None) if when else datetime.min
        self._mentions[who].append(_Mention(moment, file, row, said))
        return who

    def sites(self) -> list[ImportedSite]:
        addresses = defaultdict(list)
        for who in self._mentions:
            if who.reference and who.address:
                addresses[who.reference].append(who)
        groups: dict[SiteIdentity, list[_Mention]] = defaultdict(list)
        for who, mentions in self._mentions.items():
            known = addresses.get(who.reference, [])
            home = known[0] if len(known) == 1 else who
            groups[home] += mentions
            self.keys[who] = stable_key("site", *home)
        shared = Counter(who.reference for who in groups if who.reference)
        sites = []
        for who, mentions in groups.items():
            sites.append(site := _site(self.keys[who], mentions))
            if doubt := self._doubt(site.facts, mentions, shared[who.reference]):
                file = mentions[0].file
                rows = row_list(sorted(each.row for each in mentions if each.file == file))
                self.warnings.append(f"{file}, {rows}: {doubt}")
        return sites

    def _doubt(self, facts: SiteDetails, mentions: list[_Mention], sharing: int) -> str:
        names = {each.said.texts["name"] for each in mentions}
        if sharing > 1:
            message = _(
                "reference {reference} is at {count} addresses. "
                "“{name}” at “{address}” is kept as a site of its own."
            )
        elif not facts.reference:
            if mentions[0].file in self._files_without_reference:
                return ""
            message = _(
                "the reference is blank, zero or unusable. “{name}” at “{address}” is kept as "
                "one site, known by its name and address."
            )
        elif len(names) > 1 and len({*map(plain, names)} - {""}) > 1:
            message = _("reference {reference} has several names at one address. “{name}” is used.")
        else:
            return ""
        return message.format(
            reference=facts.reference, name=facts.name, address=facts.address, count=sharing
        )


def row_list(rows: list[int]) -> str:
    numbers = ", ".join(map(str, rows[:20]))
    if len(rows) > 20:
        return _("rows {numbers} and {count:,} more").format(numbers=numbers, count=len(rows) - 20)
    return ngettext("row {numbers}", "rows {numbers}", len(rows)).format(numbers=numbers)


def _site(key: str, mentions: list[_Mention]) -> ImportedSite:
    said = mentions[0].said
    if any(each.said != said for each in mentions):
        said = _combined(mentions)
    latitude, longitude = said.position or ("", "")
    texts = dict(said.texts)
    team, named = texts.pop("team"), bool(texts["name"])
    texts["name"] = texts["name"] or texts["address"] or texts["reference"]
    facts = SiteDetails(**texts, latitude=latitude, longitude=longitude, extra=said.extra)
    rows = tuple(sorted(each.row for each in mentions))
    return ImportedSite(key, facts, team, rows, named)


def _combined(mentions: list[_Mention]) -> SiteRow:
    """Each fact from the latest row that gives it; of equals the commonest, whatever the order."""
    counts = Counter(repr(each.said) for each in mentions)
    ordered = sorted(mentions, key=lambda m: (m.when, counts[text := repr(m.said)], text))
    said = ordered[0].said
    for later in (each.said for each in ordered[1:]):
        given = {field: text for field, text in later.texts.items() if text}
        said = SiteRow(
            said.texts | given, later.position or said.position, said.extra | later.extra
        )
    return said

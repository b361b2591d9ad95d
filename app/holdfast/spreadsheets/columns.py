"""Finds which column holds which field, from headings and values."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Final

from holdfast.domain.errors import Refused
from holdfast.domain.sites import EXTRA_NAMES, SITE_FIELDS
from holdfast.i18n import _
from holdfast.spreadsheets import column_names
from holdfast.spreadsheets.cells import plain, position_in
from holdfast.spreadsheets.column_names import squashed
from holdfast.spreadsheets.dates import is_date
from holdfast.spreadsheets.table import IsHeading, TextTable
from holdfast.spreadsheets.vocabulary import purpose_of, verdict_of

#: A person's own choice of columns for each field. An empty choice leaves the field out.
ColumnMapping = Mapping[str, Sequence[str]]
Cells = tuple[str, ...]

#: What a file's columns may say of a site. The rest of an address follows the address.
SITE_COLUMNS: Final = (
    *(key for f in SITE_FIELDS for key in (f.name, *(EXTRA_NAMES if f.name == "address" else ()))),
    "position",
    "team",
)
VISIT_FIELDS: Final = (
    "inspection", "date", "purpose", "result", "score", "notes",
    "violation", "citation", "severity", "comment", "corrected",
)  # fmt: skip

_STREET = re.compile(
    r"^\d+\w? (\w+ )*[^\W\d]{2}|(strasse|str|weg|platz|straat|laan|gatan|gade|vej|katu|tie) \d"
    r"|\b(street|road|avenue|ave|lane|rue|calle|avenida|via|rua|ul|ulica) .*\d"
)


class MappedColumns:
    """The columns of one table that hold each field."""

    def __init__(self, table: TextTable, mapping: ColumnMapping) -> None:
        self.table = table
        self.places: dict[str, list[int]] = {}
        for field, names in mapping.items():
            places = _mapped(names, table)
            if places is not None:
                self.places[field] = places

    def __contains__(self, field: str) -> bool:
        return bool(self.places.get(field))

    def has_any(self, *fields: str) -> bool:
        return any(field in self for field in fields)

    def named(self, fields: Iterable[str]) -> dict[str, str]:
        return {
            field: "+".join(self.table.columns[place] for place in self.places[field])
            for field in fields
            if field in self
        }

    def unused(self) -> list[int]:
        used = {place for places in self.places.values() for place in places}
        return [
            place
            for place, heading in enumerate(self.table.columns)
            if place not in used and not column_names.numbers_rows(heading)
        ]

    def reader(self, field: str) -> Callable[[Cells], str]:
        places = self.places.get(field, [])
        if len(places) == 1:
            return itemgetter(places[0])
        if not places:
            return lambda cells: ""
        lines = any(column_names.ADDRESS_LINE.fullmatch(self.heading(place)) for place in places)
        gap = ", " if lines else " "
        return lambda cells: gap.join(cells[place] for place in places if cells[place])

    def heading(self, place: int) -> str:
        return squashed(self.table.columns[place])

    def sample(self, place: int) -> list[str]:
        values = [row.cells[place] for row in self.table.rows if row.cells[place]]
        return values[:: len(values) // 200 + 1]

    def mostly(self, place: int, test: Callable[[str], object]) -> bool:
        values = self.sample(place)
        return sum(bool(test(value)) for value in values) > 0.6 * len(values)

    def varies(self, place: int, *within: str, allowed: int = 0) -> bool:
        """Whether rows that agree in these fields often differ in this column."""
        readers = [self.reader(field) for field in within]
        groups = defaultdict(list)
        for row in self.table.rows[:20_000]:
            groups[tuple(read(row.cells) for read in readers)].append(row.cells[place])
        repeated = [values for values in groups.values() if len(values) > 1]
        differing = sum(len({*values} - {""}) > 1 for values in repeated)
        return differing > max(allowed, 0.2 * len(repeated))

    def claim(self, field: str, test: Callable[[int], object]) -> None:
        """Give a field that is still open the first unused column that passes."""
        if field not in self.places:
            place = next(filter(test, self.unused()), None)
            if place is not None:
                self.places[field] = [place]


def heading_test(
    mapping: ColumnMapping, familiar: IsHeading = column_names.is_familiar
) -> IsHeading:
    chosen = {
        squashed(part)
        for names in mapping.values()
        for name in _listed(names)
        for part in (name, *re.split("[+,]", name))
    }
    return lambda cell: squashed(cell) in chosen or familiar(cell)


def check_mapping(mapping: ColumnMapping, fields: Collection[str], tables: list[TextTable]) -> None:
    for field, names in mapping.items():
        if field not in fields:
            message = _("“{field}” is not a field. The fields are: {fields}.")
            raise Refused("unknown-field", message.format(field=field, fields=", ".join(fields)))
        if all(_mapped(names, table) is None for table in tables):
            message = _("There is no column “{name}”. The columns are: {columns}.")
            name, columns = "+".join(_listed(names)), column_list(tables)
            raise Refused("unknown-column", message.format(name=name, columns=columns))


def column_list(tables: Iterable[TextTable]) -> str:
    names = dict.fromkeys(name for table in tables for name in table.columns)
    return ", ".join("".join(filter(str.isprintable, name))[:60] for name in list(names)[:60])


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _mapped(names: Sequence[str], table: TextTable) -> list[int] | None:
    def find(name: str) -> int | None:
        if name in table.columns:
            return table.columns.index(name)
        return next((n for n, c in enumerate(table.columns) if squashed(c) == squashed(name)), None)

    places = []
    for name in filter(None, _listed(names)):
        for part in [name] if find(name) is not None else re.split("[+,]", name):
            if (place := find(part)) is None:
                return None
            places.append(place)
    return places


def find_columns(table: TextTable, mapping: ColumnMapping) -> MappedColumns:
    """Every site and visit field that the table holds; the mapping goes first."""
    columns = MappedColumns(table, mapping)
    for field in column_names.PATTERNS:
        _by_heading(columns, field)
    if "address" in columns and "address" not in mapping:
        _complete_address(columns)
    _by_values(columns)
    if "date" in columns or "inspection" in columns:
        _settle_visit_columns(columns)
    _find_reference(columns)
    return columns


def _is_code(text: str) -> bool:
    return len(text) <= 40 and text.count(" ") < 2 and any(map(str.isdigit, text))


def _is_words(text: str) -> bool:
    return sum(map(str.isalpha, text)) > len(text) / 2


_VALUE_TESTS: Mapping[str, Callable[[str], object]] = {
    "position": position_in,
    "name": lambda text: any(map(str.isalpha, text)),
}


def _by_heading(columns: MappedColumns, field: str) -> None:
    if field in columns.places:
        return
    candidates = []
    for place in columns.unused():
        rank = column_names.rank(field, columns.table.columns[place])
        if rank is None:
            continue
        filled = sum(bool(row.cells[place]) for row in columns.table.rows)
        if filled and not columns.mostly(place, _VALUE_TESTS.get(field, bool)):
            continue
        sparse = field in SITE_COLUMNS and filled < len(columns.table.rows) / 2
        candidates.append((not filled, sparse, rank, place))
    if candidates:
        columns.places[field] = [min(candidates)[-1]]


def _complete_address(columns: MappedColumns) -> None:
    def matching(pattern: re.Pattern[str]) -> list[int]:
        return [place for place in columns.unused() if pattern.fullmatch(columns.heading(place))]

    places = columns.places["address"]
    if not columns.mostly(places[0], re.compile(r"\d+\w? ").match):
        numbers = matching(column_names.HOUSE_NUMBER)
        places += [place for place in numbers if columns.mostly(place, _is_code)][:1]
        if len(places) > 1:
            places += matching(column_names.STREET_PART)
    places.sort()
    places += sorted(matching(column_names.ADDRESS_LINE), key=columns.heading)


def _by_values(columns: MappedColumns) -> None:
    def unfamiliar(place: int) -> bool:
        return not column_names.ABOUT_A_VISIT.search(columns.heading(place))

    def is_street(place: int) -> bool:
        return unfamiliar(place) and columns.mostly(
            place,
            lambda text: len(text) < 120 and _STREET.search(plain(text)) and not is_date(text),
        )

    def is_name(place: int) -> bool:
        values = columns.sample(place)
        known = column_names.is_familiar(columns.table.columns[place])
        other = re.search("owner|manager|contact|note|comment|desc", columns.heading(place))
        return (
            unfamiliar(place)
            and not (known or other)
            and columns.mostly(place, lambda text: len(text) < 80 and _is_words(text))
            and len(set(values)) > len(values) / 2
        )

    columns.claim("position", lambda place: columns.mostly(place, position_in))
    if "name" in columns or not columns.has_any("reference", "inspection"):
        columns.claim("address", is_street)
    if "address" in columns:
        columns.claim("name", is_name)
    if columns.has_any("result", "score", "violation"):
        dated = [
            place
            for place in columns.unused()
            if columns.mostly(place, lambda text: not text.isdigit() and is_date(text))
        ]
        if len(dated) == 1:
            columns.claim("date", dated.__contains__)


def _settle_visit_columns(columns: MappedColumns) -> None:
    """Decide the headings whose meaning depends on what else the table holds."""
    places, names_site = columns.places, columns.has_any("name", "address")

    def move(source: str, target: str) -> None:
        if target not in places:
            places[target] = places.pop(source)

    def is_vague_text(place: int) -> bool:
        return not names_site and bool(column_names.VAGUE_TEXT.fullmatch(columns.heading(place)))

    if "kind" in columns and columns.heading(kind := places["kind"][0]) in ("type", "tipo", "typ"):  # noqa: SIM102
        if not names_site or columns.mostly(kind, purpose_of):
            move("kind", "purpose")
    columns.claim(
        "result",
        lambda place: (
            re.fullmatch("statu[st]|estado", columns.heading(place))
            and columns.mostly(place, verdict_of)
        ),
    )
    is_visit = columns.has_any("result", "score", "purpose")
    columns.claim("notes" if is_visit else "violation", is_vague_text)
    if "violation" not in columns:
        return
    columns.claim("citation", lambda place: columns.heading(place) == "code")
    visit = ("reference", "name", "address", "inspection", "date")
    for source, target in (("risk", "severity"), ("notes", "comment")):
        if source in columns and columns.varies(places[source][0], *visit):
            move(source, target)


def _find_reference(columns: MappedColumns) -> None:
    """A bare "ID" may number sites, inspections or rows."""

    def is_vague(place: int) -> bool:
        heading, rows = columns.heading(place), columns.table.rows
        if heading in ("no", "nr", "n"):
            return any(row.cells[place] != str(n) for n, row in enumerate(rows, 1))
        return bool(column_names.VAGUE_NUMBER.fullmatch(heading))

    def is_unnamed_code(place: int) -> bool:
        values = columns.sample(place)
        return (
            place == 0
            and not column_names.ABOUT_A_VISIT.search(columns.heading(place))
            and len(set(values)) > 0.8 * len(values)
            and all(_is_code(v) and len(v) > 3 for v in values)
            and not columns.mostly(place, lambda text: not text.isdigit() and is_date(text))
            and not columns.varies(place, "name", "address")
        )

    def follows_site(place: int) -> bool:
        if "date" not in columns or not columns.has_any("name", "address"):
            return True
        return not columns.varies(place, "name", "address")

    columns.claim("reference", lambda place: is_vague(place) and follows_site(place))
    if "name" in columns and "address" in columns:
        columns.claim("reference", is_unnamed_code)

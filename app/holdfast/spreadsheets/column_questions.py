"""Asks about each column that could hold a field which nothing else was found for."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Final

from holdfast.i18n import N_, _
from holdfast.spreadsheets import column_names, column_runs, column_values
from holdfast.spreadsheets.cells import position_in
from holdfast.spreadsheets.column_finder import could_be_address, could_be_name, holds_bare_numbers
from holdfast.spreadsheets.column_values import is_code, is_count, is_day, is_number, is_words
from holdfast.spreadsheets.columns import (
    COLUMN_RUNS,
    ONE_SITE,
    ONE_VISIT,
    VIOLATION_FIELDS,
    MappedColumns,
)
from holdfast.spreadsheets.dates import is_date
from holdfast.spreadsheets.mapping import ImportMapping
from holdfast.spreadsheets.questions import ImportAnswer, ImportQuestion, ImportTopic, quotation
from holdfast.spreadsheets.violation_text import is_list_of_violations
from holdfast.spreadsheets.violations import lists_in_one_row
from holdfast.spreadsheets.vocabulary import (
    is_in_order,
    purpose_of,
    says_nothing_found,
    severity_of,
    sounds_like_result,
    yes_or_no,
)

_MOST_ANSWERS: Final = 8
_WHICH: Final = {
    "reference": N_("Which column of {file} holds the site's reference?"),
    "name": N_("Which column of {file} holds the name?"),
    "address": N_("Which column of {file} holds the address?"),
    "risk": N_("Which column of {file} holds the site's risk category?"),
    "latitude": N_("Which column of {file} holds the latitude?"),
    "longitude": N_("Which column of {file} holds the longitude?"),
    "inspection": N_("Which column of {file} holds the inspection's number?"),
    "date": N_("Which column of {file} holds the date of inspection?"),
    "purpose": N_("Which column of {file} holds the inspection's purpose?"),
    "result": N_("Which column of {file} holds the inspection's result?"),
    "score": N_("Which column of {file} holds the inspection's score?"),
    "violation": N_("Which column of {file} holds the violations?"),
    "citation": N_("Which column of {file} holds the rule that each violation cites?"),
    "severity": N_("Which column of {file} holds each violation's severity?"),
    "corrected": N_("Which column of {file} says whether a violation was corrected?"),
    "compliance": N_("Which column of {file} says whether a row is a violation at all?"),
    "roles": N_("Which column of {file} holds the roles?"),
}
_READINGS: Final = {
    "items": N_("A count, a tick or a yes is a violation"),
    "checks": N_("A no or a 0 is a violation"),
    "slots": N_("Each cell names a violation"),
    "violation": N_("Each number names a violation"),
    "comment": N_("Comments on each violation"),
    "notes": N_("Notes on the inspection"),
    "compliance": N_("It says whether its row is a violation"),
}


class ColumnAsker:
    """The questions about one table's columns."""

    def __init__(self, columns: MappedColumns, *, is_alone: bool = True) -> None:
        self.columns = columns
        #: Leaving a field out would leave it out of the other tables too.
        self._is_alone = is_alone
        self._offered: set[int] = set()

    @property
    def has_asked(self) -> bool:
        return bool(self._offered)

    def about_sites(self) -> Iterator[ImportQuestion]:
        columns = self.columns
        yield from self.which("name", lambda place: could_be_name(columns, place))
        yield from self.which("address", self._could_be_address)
        yield from self._house_number()
        yield from self.which("reference", self._could_be_reference)
        if not columns.has_any("reference", "name", "address"):
            if not self.has_asked:
                yield self.required("name", lambda place: columns.mostly(place, is_words))
            return
        yield from self.which("risk", self._could_be_risk)
        if "position" not in columns:
            for field in ("latitude", "longitude"):
                yield from self.which(field, lambda p: columns.mostly(p, column_values.is_degrees))

    def about_visits(self, *, listed_elsewhere: bool) -> Iterator[ImportQuestion]:
        """``listed_elsewhere`` says that another table holds violations, which these may count."""
        columns = self.columns
        run = list(self._run())
        yield from run
        self._unknown = [place for place in self._unknown if not run or place not in self._marked]
        yield from self.which("result", self._could_be_result)
        yield from self.which("purpose", self._could_be_purpose)
        yield from self.which("score", self._could_be_score)
        yield from self.which("inspection", self._could_be_inspection)
        if run:
            return
        if "violation" in columns or not listed_elsewhere:
            yield from self._counted_or_named()
        if not columns.has_any("violation", *COLUMN_RUNS):
            yield from self.which("violation", self._could_be_violations)
        if columns.has_any("violation", "citation") and not lists_in_one_row(columns):
            yield from self._about_each_violation()
        if columns.has_any("violation", *COLUMN_RUNS):
            yield from self._other_text()

    def about_roles(self, are_roles: Callable[[str], bool]) -> Iterator[ImportQuestion]:
        self._unknown = self.columns.unused()
        return self.which("roles", lambda place: self.columns.share(place, are_roles) == 1)

    def about_violations_alone(self) -> Iterator[ImportQuestion]:
        """For a table in which nothing was recognised, beside others that were."""
        return self.which(
            "violation", lambda p: self._is_text(p) and self._reads_like_violations(p)
        )

    def which(self, field: str, test: Callable[[int], object]) -> Iterator[ImportQuestion]:
        """Ask for a field that is still open, if any unknown column could hold it."""
        if self.columns.is_open(field) and (found := list(filter(test, self._unknown))):
            if within := {"reference": ONE_SITE, "inspection": ONE_VISIT}.get(field):
                wanted = len(set(self.columns.groups(within)))
                found.sort(key=lambda place: abs(len(self.columns.counts(place)) - wanted))
            found = found[:_MOST_ANSWERS]
            self._offered.update(found)
            none = ImportAnswer(_("None of these"), self._leaving_out(field, found))
            yield self._field_question(field, (*self._choices(field, found), none))

    def required(self, field: str, test: Callable[[int], object]) -> ImportQuestion:
        """Ask for a field that the import cannot do without."""
        unused = [place for place in self.columns.unused() if self.columns.counts(place)]
        found = list(filter(test, unused)) or unused or range(len(self.columns.table.columns))
        return self._field_question(field, self._choices(field, found[: 5 * _MOST_ANSWERS]))

    def _field_question(self, field: str, answers: Sequence[ImportAnswer]) -> ImportQuestion:
        text = _(_WHICH[field]).format(file=self.columns.table.name)
        return ImportQuestion(ImportTopic.COLUMN, field, text, (), tuple(answers))

    def _choices(self, field: str, places: Sequence[int]) -> list[ImportAnswer]:
        return [ImportAnswer(self._label([p]), self._mapping(field, [p])) for p in places]

    def _label(self, places: Sequence[int]) -> str:
        examples = [self.columns.examples(place) for place in places]
        values = [" ".join(parts) for parts in zip(*examples, strict=False)]
        return f"{self.columns.spelled(places)}: {quotation(values)}"

    def _mapping(self, field: str, places: Sequence[int]) -> ImportMapping:
        """Another table's column for the same field stays mapped."""
        others = () if self._is_alone else self.columns.mapping.columns.get(field, ())
        return ImportMapping(columns={field: (*others, self.columns.spelled(places))})

    def _leaving_out(self, field: str, places: Sequence[int]) -> ImportMapping:
        return ImportMapping(columns={field: ()}) if self._is_alone else self._ignoring(places)

    def _ignoring(self, places: Sequence[int]) -> ImportMapping:
        return ImportMapping(ignored=(self.columns.spelled(places),))

    def _column_question(
        self, text: str, places: Sequence[int], answers: Sequence[ImportAnswer]
    ) -> ImportQuestion:
        columns = self.columns
        self._offered.update(places)
        name = columns.spelled(places)
        examples = dict.fromkeys(value for place in places for value in columns.examples(place))
        text = text.format(column=name, file=columns.table.name)
        neither = ImportAnswer(_("Leave it out"), self._ignoring(places))
        return ImportQuestion(ImportTopic.COLUMN, name, text, (*examples,)[:4], (*answers, neither))

    def _readings(self, fields: Mapping[str, Sequence[int]]) -> list[ImportAnswer]:
        return [ImportAnswer(_(_READINGS[f]), self._mapping(f, p)) for f, p in fields.items()]

    @cached_property
    def _unknown(self) -> list[int]:
        """The filled columns that nothing has used, and whose headings do not explain them."""
        columns = self.columns
        return [
            place
            for place in columns.unused()
            if columns.counts(place) and not column_names.is_explained(columns.table.columns[place])
        ]

    def _by_visit(self, place: int) -> bool:
        return self.columns.varies(place, ONE_SITE, 0.05)

    def _by_row(self, place: int) -> bool:
        return self.columns.varies_by_row(place)

    def _is_few_words(self, place: int) -> bool:
        columns = self.columns
        if column_names.ABOUT_VIOLATIONS.search(columns.heading(place)):
            return False
        return len(columns.counts(place)) <= 15 and columns.mostly(
            place, lambda text: is_words(text) and not column_values.is_persons_name(text)
        )

    def _is_identifier(self, place: int) -> bool:
        columns = self.columns
        return (
            columns.mostly(place, lambda text: is_code(text) and " " not in text)
            and (len(columns.counts(place)) > 20 or not columns.mostly(place, is_count))
            and not columns.mostly(place, is_day)
            and not columns.mostly(place, lambda t: column_values.is_degrees(t) or position_in(t))
        )

    def _could_be_address(self, place: int) -> bool:
        columns = self.columns
        return could_be_address(columns, place) or (
            columns.mostly(place, column_values.is_street_name) and not self._by_visit(place)
        )

    def _house_number(self) -> Iterator[ImportQuestion]:
        columns = self.columns
        if "address" not in columns or "address" in columns.chosen:
            return
        street = columns.places["address"]
        if any(columns.share(p, lambda text: not re.search(r"\d", text)) < 0.7 for p in street):
            return
        is_house = re.compile(r"\d{1,5} ?[a-z]?", re.I).fullmatch
        ways = [
            [place, *street]
            for place in self._unknown
            if columns.mostly(place, is_house)
            and not (
                self._by_visit(place) or column_names.ABOUT_A_VISIT.search(columns.heading(place))
            )
        ]
        if ways:
            answers = [
                ImportAnswer(self._label(way), self._mapping("address", way))
                for way in (*ways[:_MOST_ANSWERS], street)
            ]
            yield self._field_question("address", answers)

    def _could_be_reference(self, place: int) -> bool:
        columns = self.columns
        if not self._is_identifier(place) or column_names.ABOUT_A_VISIT.search(
            columns.heading(place)
        ):
            return False
        if not columns.has_any("name", "address"):
            return True
        sites = len(set(columns.groups(("name", "address"))))
        return (
            len(columns.counts(place)) > 0.8 * sites
            and not columns.varies(place, ("name", "address"), 0.5)
            and not column_names.MEASURE.search(columns.heading(place))
        )

    def _could_be_risk(self, place: int) -> bool:
        level = re.compile(r"(risk\W*\d?\W*)?(very )?(low|medium|moderate|high)(\W*risk)?\W*", re.I)
        return self.columns.mostly(place, level.fullmatch) and not self._by_visit(place)

    def _could_be_result(self, place: int) -> bool:
        columns = self.columns
        if self._by_row(place) and columns.has_any(*VIOLATION_FIELDS):
            return False
        if columns.mostly(place, sounds_like_result):
            return True
        named = column_names.ABOUT_A_RESULT.search(columns.heading(place))
        unproven = columns.variation(place, ONE_SITE) is None
        few = self._is_few_words(place) or (named and len(columns.counts(place)) <= 15)
        return bool(few and (self._by_visit(place) or (named and unproven)))

    def _could_be_purpose(self, place: int) -> bool:
        columns = self.columns
        if columns.mostly(place, sounds_like_result) or self._by_row(place):
            return False
        named = re.search("purpose|reason|(inspection|visit).*(type|kind)", columns.heading(place))
        if named or (self._by_visit(place) and self._is_few_words(place)):
            return not columns.mostly(place, lambda text: yes_or_no(text) is not None)
        is_purpose = columns.mostly(place, lambda text: len(text) < 60 and purpose_of(text))
        return is_purpose and columns.variation(place, ONE_SITE) != 0

    def _could_be_score(self, place: int) -> bool:
        columns = self.columns
        return (
            columns.mostly(place, is_number)
            and not column_names.ABOUT_VIOLATIONS.search(columns.heading(place))
            and (self._by_visit(place) or "score" in columns.heading(place))
            and not (self._by_row(place) and columns.has_any(*VIOLATION_FIELDS))
        )

    def _could_be_inspection(self, place: int) -> bool:
        columns = self.columns
        visits = len(set(columns.groups(ONE_VISIT)))
        return (
            self._is_identifier(place)
            and len(columns.counts(place)) > 0.6 * visits
            and (self._by_visit(place) or not columns.has_any(*ONE_SITE))
            and not (self._by_row(place) and columns.varies(place, ONE_VISIT, 0.5))
        )

    def _is_text(self, place: int) -> bool:
        """Whether a column holds words or codes of its own, rather than marks, days or people."""

        def says_something(text: str) -> bool:
            other = (
                is_number(text)
                or text.isdigit()
                or yes_or_no(text)
                or is_date(text)
                or position_in(text)
            )
            return not (other or says_nothing_found(text) or column_values.is_persons_name(text))

        columns = self.columns
        nothing = columns.share(place, says_nothing_found)
        return columns.share(place, says_something) > (1 - nothing) / 2

    def _reads_like_violations(self, place: int) -> bool:
        columns = self.columns
        if column_names.ABOUT_VIOLATIONS.search(columns.heading(place)):
            return True
        if columns.variation(place, ONE_SITE) == 0 and len(columns.table.rows) > 20:
            return False
        found = [text for text in columns.sample(place) if not says_nothing_found(text)]
        faults = sum(column_values.tells_of_fault(t) or is_list_of_violations(t) for t in found)
        return faults > len(found) / 5 and not columns.mostly(place, is_day)

    def _could_be_violations(self, place: int) -> bool:
        columns = self.columns
        if holds_bare_numbers(columns, place) or columns.mostly(place, is_number):
            return self._by_row(place)
        if not self._is_text(place):
            return False
        if self._reads_like_violations(place):
            return True
        is_only_hope = not columns.has_any("result", "score") and place not in self._offered
        unproven = columns.variation(place, ONE_SITE) is None
        return self._by_visit(place) or (is_only_hope and unproven)

    @cached_property
    def _marked(self) -> list[int]:
        return column_runs.likely_run(self.columns)[0]

    def _run(self) -> Iterator[ImportQuestion]:
        columns = self.columns
        if not all(map(columns.is_open, COLUMN_RUNS)):
            return
        places, marks = column_runs.likely_run(columns)
        if not places or (columns.has_any(*VIOLATION_FIELDS) and len(places) < 5):
            return
        fields = ["items"] if marks == column_runs.JUDGEMENTS else ["items", "checks"]
        if marks == column_runs.COUNTS:
            highest = max(
                (v for p in places for v in columns.counts(p) if is_count(v)),
                key=float,
                default="1",
            )
            fields = fields if float(highest) < 2 else ["items"]
            fields += ["slots"] * column_runs.fills_from_the_left(columns, places)
        text = _("Does each of the columns {column} of {file} stand for a violation?")
        yield self._column_question(text, places, self._readings(dict.fromkeys(fields, places)))

    def _counted_or_named(self) -> Iterator[ImportQuestion]:
        """A column about violations that holds only 2, 5 or "Yes"."""
        columns = self.columns
        if columns.has_any(*VIOLATION_FIELDS):
            alone = (
                not columns.has_any("citation", *COLUMN_RUNS) and "violation" not in columns.chosen
            )
            places = columns.places["violation"] if alone else []
        elif columns.is_open("violation") and all(map(columns.is_open, COLUMN_RUNS)):
            about = column_names.ABOUT_VIOLATIONS.search
            places = [place for place in self._unknown if about(columns.heading(place))]
        else:
            return
        places = [p for p in places if holds_bare_numbers(columns, p) and not self._by_row(p)]
        parts = [place for place in places if "total" not in columns.heading(place)]
        if places:
            ways = {"items": parts if len(parts) > 1 else places[:1], "violation": places[:1]}
            text = _("What do the values under {column} in {file} say of violations?")
            yield self._column_question(text, places, self._readings(ways))

    def _about_each_violation(self) -> Iterator[ImportQuestion]:
        columns = self.columns

        def is_severity(place: int) -> bool:
            known = columns.share(place, severity_of) > 0.3 and not self._could_be_risk(place)
            return known or (self._by_row(place) and len(columns.counts(place)) <= 6)

        def is_mark(test: Callable[[str], bool | None]) -> Callable[[int], bool]:
            return lambda p: self._by_visit(p) and columns.mostly(p, lambda t: test(t) is not None)

        yield from self.which("compliance", lambda p: self._by_row(p) and is_mark(is_in_order)(p))
        yield from self.which("severity", is_severity)
        yield from self.which("corrected", is_mark(yes_or_no))
        yield from self.which("citation", lambda p: self._by_row(p) and columns.mostly(p, is_code))
        for field in ("result", "score"):
            if field in columns and field not in columns.chosen and self._is_of_each_row(field):
                places = columns.places[field]
                same = _("It is the inspection's: rows that differ are separate inspections")
                answers = [ImportAnswer(same, self._mapping(field, places))]
                answers += self._readings({"compliance": places} if field == "result" else {})
                text = _("{column} in {file} differs between the violations of one day. Why?")
                yield self._column_question(text, places, answers)

    def _is_of_each_row(self, field: str) -> bool:
        columns = self.columns
        found, value = columns.reader("violation"), columns.reader(field)
        days: dict[int, list[str]] = {}
        groups = columns.groups(each for each in ONE_VISIT if each != field)
        for group, row in zip(groups, columns.table.rows, strict=True):
            if value(row.cells) and not says_nothing_found(found(row.cells)):
                days.setdefault(group, []).append(value(row.cells).casefold())
        several = [len(set(values)) > 1 for values in days.values() if len(values) > 1]
        return sum(several) > len(several) / 2

    def _other_text(self) -> Iterator[ImportQuestion]:
        """Text beside the violations, which may be more of them."""
        columns = self.columns
        first = [*columns.places.get("violation", ()), *columns.places.get("slots", ())]
        for place in self._unknown:
            if place in self._offered or not self._is_text(place):
                continue
            free = not self._is_few_words(place) and not self._is_identifier(place)
            if (
                self._reads_like_violations(place)
                or self._by_row(place)
                or (self._by_visit(place) and (free or columns.is_open("notes")))
            ):
                ways = {field: [place] for field in ("comment", "notes") if columns.is_open(field)}
                more = ImportAnswer(_("More violations"), self._mapping("slots", [*first, place]))
                text = _("What does the column {column} of {file} hold?")
                yield self._column_question(text, [place], [more, *self._readings(ways)])

"""Violations as registers write them in a cell, read as findings and written back."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Final, NamedTuple

from holdfast.domain.content import Finding, Severity
from holdfast.domain.findings import FindingState
from holdfast.spreadsheets.cells import is_blank, plain, stable_key
from holdfast.spreadsheets.columns import Cells, MappedColumns
from holdfast.spreadsheets.site_rows import NAME_CHARACTERS
from holdfast.spreadsheets.vocabulary import severity_of

BETWEEN_VIOLATIONS: Final = " | "

_BETWEEN = re.compile(r"\s\|\s|\|(?=\s*\d+\.)")
_NUMBERED = re.compile(r"(\d[\w.-]{0,30})\.\s+(.*)", re.S)
_COMMENTS = re.compile(r"\s[-–—]\sComments:")
_ANY_COMMENTS = re.compile(r"\W*\bcomments?\s*:", re.I)
_CORRECTED = re.compile(r"\[[^\[\]]{0,40}violation corrected[^\[\]]{0,40}\]$", re.I)
_BARE_NOTE = re.compile(r"\[ (date )?violation corrected( on site|: [\d/:-]{8,10}( [AP]M)?)? \]")
_YES = ("y", "yes", "true", "1", "x", "oui", "si", "ja")


class Violation(NamedTuple):
    title: str
    citation: str
    text: str
    severity: Severity
    corrected: bool


class ViolationReader:
    def __init__(self, columns: MappedColumns) -> None:
        fields = ("violation", "citation", "comment", "severity", "corrected")
        self._readers = [columns.reader(field) for field in fields]

    def read(self, cells: Cells) -> list[Violation]:
        packed, citation, comment, grade, corrected = (read(cells) for read in self._readers)
        if is_blank(packed) and is_blank(citation):
            return []
        if len(citation) > NAME_CHARACTERS:
            packed, citation = packed or citation, ""
        parts = [packed] if citation else [p for p in _BETWEEN.split(packed) if p.strip()]
        done = bool(corrected) and plain(corrected) in _YES
        return [_violation(p.strip(), citation, comment, severity_of(grade), done) for p in parts]


def _violation(title: str, citation: str, text: str, severity: Severity, done: bool) -> Violation:
    if citation:
        title = title.removeprefix(f"{citation} ").lstrip(" -") or citation
    elif numbered := _NUMBERED.fullmatch(title):
        citation, title = numbered.groups()
    if not text and _COMMENTS.search(title):
        title, text = _COMMENTS.split(title, maxsplit=1)
        done = done or bool(_CORRECTED.search(text))
    elif not text and (note := _CORRECTED.search(title)):
        title, text, done = title[: note.start()], note[0], True
    return Violation(title.strip(), citation, text.strip(), severity, done)


def as_findings(inspection_key: str, violations: Iterable[Violation]) -> tuple[Finding, ...]:
    """Ids come from the words, so they do not depend on the order of the rows."""
    seen: Counter[tuple[str, ...]] = Counter()
    findings = []
    for each in violations:
        words = (each.title, each.citation, each.text)
        seen[words] += 1
        findings.append(
            Finding(
                id=stable_key(inspection_key, *words, str(seen[words])),
                title=each.title,
                citation=each.citation,
                text=each.text,
                severity=each.severity,
                corrected=each.corrected or None,
            )
        )
    return tuple(findings)


def register_wording(finding: Finding, before: Finding | None) -> str:
    """An imported finding's title without any comment. Empty if it may all be one."""
    # A comment that held the bar between violations was split there.
    if before and before.citation and before.text and not finding.citation:
        return ""
    return _ANY_COMMENTS.split(finding.title, maxsplit=1)[0].strip()


def correction_note(text: str) -> str:
    """The text of an imported finding, if it says only that it was corrected and when."""
    return text if _BARE_NOTE.fullmatch(text) else ""


def description(state: FindingState) -> str:
    """A finding's words, place and correction in one cell, in a form that an import reads."""
    finding, later = state.finding, state.correction
    title, text = finding.headline, finding.text
    if finding.location:
        text = f"{finding.location}: {text}" if text else finding.location
    gap = "  " if _CORRECTED.fullmatch(text) else " - Comments: "
    words = gap.join(filter(None, (title, text)))
    if state.is_open or _CORRECTED.search(words):
        return words
    # As San Francisco's feed says it: LIVES has no column for this.
    if later:
        return f"{words}  [ date violation corrected: {later.day} ]"
    return f"{words}  [ violation corrected{' on site' if finding.corrected_on_site else ''} ]"

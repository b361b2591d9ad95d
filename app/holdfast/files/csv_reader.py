"""Reads CSV for checklists and for imports: bytes to text, and text to rows."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import median_low

from holdfast.domain import limits
from holdfast.domain.errors import Refused
from holdfast.i18n import _

#: Whether a cell's text names a column that the caller knows.
IsHeading = Callable[[str], bool]

#: Best first. A few accents in a long file are too little to choose among more code pages.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ROWS_TO_TRY = 200


def text_in(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    return None if best is None else str(best).replace("\0", "").lstrip("\ufeff")


def csv_rows(name: str, text: str, is_heading: IsHeading) -> Iterator[list[str]]:
    """Every row, blank ones too, split at the separator that best brings out a header.

    Strict, because a stray quotation mark would swallow the rows after it unnoticed.
    """
    separator = max(",;\t|", key=lambda mark: _fit(text[:200_000], mark, is_heading))
    if text.count("\n") > limits.IMPORT_ROWS:
        # Counting is many times quicker than keeping. Blank rows and a cell's lines are no rows.
        filled = islice(_rough_rows(text, separator), 1, limits.IMPORT_ROWS + 2)
        require_few_rows(name, sum(1 for _row in filled))
    done = 0
    try:
        for row in _reader(text, separator, strict=True):
            yield row
            done += 1
    except csv.Error:
        cause = _("Row {row} has a stray quotation mark, or the file is cut short. Mend that row.")
        raise unreadable(name, cause.format(row=done + 1)) from None


def count_headings(cells: Sequence[str], is_heading: IsHeading) -> int:
    """How many cells are familiar headings. One alone may be chance, and counts as none."""
    count = sum(is_heading(cell) for cell in set(cells) if 0 < len(cell) < 100)
    return count if count > 1 else 0


def require_few_rows(name: str, count: int) -> None:
    if count > limits.IMPORT_ROWS:
        message = _("{file} has more than the limit of {limit:,} rows. Split it.")
        raise Refused("too-large", message.format(file=name, limit=limits.IMPORT_ROWS))


def unreadable(name: str, cause: str) -> Refused:
    return Refused(
        "unreadable-file", _("{file} cannot be read. {cause}").format(file=name, cause=cause)
    )


def _fit(text: str, separator: str, is_heading: IsHeading) -> tuple[int, int, bool]:
    """The most headings in a row, the usual width, and whether any heading is split off."""
    top = list(islice(_rough_rows(text, separator), _ROWS_TO_TRY)) or [[]]
    split = [row for row in top if len(row) > 1]
    return (
        max((count_headings(row, is_heading) for row in split), default=0),
        median_low(map(len, top)),
        any(is_heading(cell) for row in split for cell in row if 0 < len(cell) < 100),
    )


def _rough_rows(text: str, separator: str) -> Iterator[list[str]]:
    """The filled rows, good only for counting them and for trying a separator."""
    return filter(any, _reader(text, separator, strict=False))


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

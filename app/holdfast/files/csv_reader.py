"""Splits CSV text into rows, for checklists and for imports."""

import csv
import io
from collections.abc import Iterator

from holdfast.domain.errors import Refused
from holdfast.i18n import _

#: Best first. A few accents in a long file are too little to choose among more code pages.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def text_in(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    return None if best is None else str(best).replace("\0", "").lstrip("\ufeff")


def csv_rows(name: str, text: str, separator: str) -> Iterator[list[str]]:
    """Strict, because a stray quotation mark would swallow the rows after it unnoticed."""
    done = 0
    try:
        for row in _reader(text, separator, strict=True):
            yield row
            done += 1
    except csv.Error:
        cause = _("Row {row} has a stray quotation mark, or the file is cut short. Mend that row.")
        raise unreadable(name, cause.format(row=done + 1)) from None


def rough_rows(text: str, separator: str) -> Iterator[list[str]]:
    """The filled rows, good only for counting them and for trying a separator."""
    return filter(any, _reader(text, separator, strict=False))


def unreadable(name: str, cause: str) -> Refused:
    return Refused(
        "unreadable-file", _("{file} cannot be read. {cause}").format(file=name, cause=cause)
    )


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

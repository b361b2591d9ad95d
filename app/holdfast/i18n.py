"""The language that people read: the mark for their text, its translation, numbers and dates."""

import gettext
import os
from collections.abc import Callable, Sequence
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import Formatter
from typing import Final

DOMAIN: Final = "holdfast"
#: Names one language, in place of the system's.
OVERRIDE: Final = "HOLDFAST_LANGUAGE"

_catalogue = gettext.NullTranslations()
_separators: dict[int, str] = {}
_write_date: Callable[[date], str] = date.isoformat


def translations_folder() -> Path:
    return Path(str(files("holdfast_resources"))) / "translations"


def use_language(preferred: Sequence[str], folder: Path | None = None) -> str:
    """Speak the first of these, such as ``de_AT``, that has a translation. Returns which."""
    global _catalogue
    for language in [os.environ[OVERRIDE]] if os.environ.get(OVERRIDE) else preferred:
        found = gettext.find(DOMAIN, folder or translations_folder(), [language])
        if found:
            with Path(found).open("rb") as compiled:
                _catalogue = gettext.GNUTranslations(compiled)
            return language
        if language.partition("_")[0] == "en":
            break
    _catalogue = gettext.NullTranslations()
    return "en"


def use_separators(thousands: str, decimal: str) -> None:
    global _separators
    _separators = str.maketrans({",": thousands, ".": decimal})


def number(value: float, places: int = 0) -> str:
    """``12,500``, as the person's region writes it."""
    return f"{value:,.{places}f}".translate(_separators)


def use_dates(write: Callable[[date], str]) -> None:
    global _write_date
    _write_date = write


def local_date(value: date) -> str:
    """As the person's region writes it. Not for text that is stored or sent."""
    return _write_date(value)


def _(message: str) -> str:
    # A catalogue keeps its own header under the empty message.
    return _with_local_numbers(message and _catalogue.gettext(message))


def ngettext(singular: str, plural: str, count: int) -> str:
    return _with_local_numbers(_catalogue.ngettext(singular, plural, count))


def N_(message: str) -> str:
    """Mark a message in a table; whoever shows it passes it through ``_``."""
    return message


def _with_local_numbers(message: str) -> str:
    return _Counting(message) if ":,}" in message else message


class _Counting(str):
    """A message whose ``{count:,}`` is filled in with the region's separator, not Python's."""

    def format(self, *values: object, **named: object) -> str:
        return _LocalNumbers().format(self, *values, **named)


class _LocalNumbers(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        text = format(value, format_spec)
        return text.translate(_separators) if format_spec == "," else text

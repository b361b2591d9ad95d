"""The language that people read: the mark for their text, its translation, numbers and dates.

Spelling and the office's own names are applied to a message before anything is filled into it.
People's text, JSON keys and the headings of exports are not messages, so they are never touched.
"""

import gettext
import locale
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Formatter
from typing import Final, Literal, TypeVar

DOMAIN: Final = "holdfast"
#: Names one language, in place of the system's.
OVERRIDE: Final = "HOLDFAST_LANGUAGE"

_Key = TypeVar("_Key", bound=str)
#: Each is empty where nothing says which.
ClockStyle = Literal["", "12", "24"]
DateOrder = Literal["", "day-first", "month-first", "year-first"]
Spelling = Literal["", "american", "british"]

#: Messages are written in British English.
_AMERICAN: Final = {
    "authorised": "authorized",
    "authorises": "authorizes",
    "cancelled": "canceled",
    "cancelling": "canceling",
    "colour": "color",
    "grey": "gray",
    "labelled": "labeled",
    "licence": "license",
    "licences": "licenses",
    "neighbours": "neighbors",
    "postcode": "ZIP code",
    "recognised": "recognized",
    "sanitiser": "sanitizer",
    "tick": "check",
    "ticked": "checked",
}
#: A placeholder, an option, or else a word.
_TOKEN: Final = re.compile(r"\{[^{}]*\}|--[\w-]+|\w+")


@dataclass(frozen=True)
class LocaleSettings:
    """How times and words are written: by a computer's region, or by an office's choice."""

    clock: ClockStyle = ""
    date_order: DateOrder = ""
    spelling: Spelling = ""
    #: The office's name for each ``RenamableTerm``, by its key.
    names: Mapping[str, str] = field(default_factory=dict)


class RenamableTerm(str):
    """A message, such as the name of a severity, for which ``_`` gives the office's own word."""

    key: str

    @classmethod
    def table(cls, messages: Mapping[_Key, str]) -> "dict[_Key, RenamableTerm]":
        terms = {key: cls(message) for key, message in messages.items()}
        for key, term in terms.items():
            term.key = key
        return terms

    def usual(self) -> str:
        """Holdfast's own word, translated."""
        return _(str(self))


_region = ""
_office = LocaleSettings()
_borrowed: ContextVar[LocaleSettings | None] = ContextVar("conventions", default=None)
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


def system_locale() -> str:
    """Such as ``en_US.UTF-8``, or on Windows ``English_United States``. The window asks Qt."""
    return os.environ.get("LC_ALL") or os.environ.get("LANG") or locale.getlocale()[0] or "en"


def use_region(locale_name: str) -> None:
    global _region
    region = locale_name.partition(".")[0].rpartition("_")[2]
    _region = {"United States": "US", "Canada": "CA"}.get(region, region)


def use_office(chosen: LocaleSettings) -> None:
    """Follow the choices of the office whose vault is open."""
    global _office
    _office = chosen


@contextmanager
def using_office(chosen: LocaleSettings) -> Iterator[None]:
    """Follow these choices on this thread alone, as while one report or letter is worded."""
    token = _borrowed.set(chosen)
    try:
        yield
    finally:
        _borrowed.reset(token)


def office_conventions() -> LocaleSettings:
    return _borrowed.get() or _office


def conventions() -> LocaleSettings:
    """The office's choices, and American ways for the rest where the computer is American."""
    own = office_conventions()
    if _region != "US":
        return own
    return LocaleSettings(
        own.clock or "12", own.date_order or "month-first", own.spelling or "american", own.names
    )


def local_paper() -> Literal["a4", "letter"]:
    return "letter" if _region in ("US", "CA") else "a4"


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
    if isinstance(message, RenamableTerm):
        return office_conventions().names.get(message.key) or message.usual()
    # A catalogue keeps its own header under the empty message.
    return _localized(message and _catalogue.gettext(message), message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _localized(_catalogue.ngettext(singular, plural, count), singular, plural)


def N_(message: str) -> str:
    """Mark a message in a table; whoever shows it passes it through ``_``."""
    return message


def _localized(message: str, *english: str) -> str:
    if message in english and conventions().spelling == "american":
        message = _in_american(message)
    return _Counting(message) if ":,}" in message else message


@cache
def _in_american(message: str) -> str:
    def respell(found: re.Match[str]) -> str:
        word = found[0]
        if (new := _AMERICAN.get(word.lower())) is None:
            return word
        return new if word.islower() else new[0].upper() + new[1:]

    return _TOKEN.sub(respell, message)


class _Counting(str):
    """A message whose ``{count:,}`` is filled in with the region's separator, not Python's."""

    def format(self, *values: object, **named: object) -> str:
        return _LocalNumbers().format(self, *values, **named)


class _LocalNumbers(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        text = format(value, format_spec)
        return text.translate(_separators) if format_spec == "," else text

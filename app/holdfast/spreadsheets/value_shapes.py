"""What a single value looks like, by which a column with an unfamiliar heading is judged."""

import re

from holdfast.spreadsheets.cell_parsing import plain
from holdfast.spreadsheets.dates import is_date

_STREET = re.compile(
    r"^\d+\w? (\w+ )*[^\W\d]{2}|(strasse|str|weg|platz|straat|laan|gatan|gade|vej|katu|tie) \d"
    r"|\b(street|road|avenue|ave|lane|rue|calle|avenida|via|rua|ul|ulica) .*\d"
)
_STREET_WORD = re.compile(
    r"\b(st|street|rd|road|ave|avenue|ln|lane|way|drive|dr|blvd|boulevard|hwy|highway|square)$"
    r"|^(rue|calle|avenida|avenue|via|rua) |(strasse|weg|straat|laan)$"
)
_FAULT_WORD = re.compile(
    r"\b(no|not|missing|dirty|unclean|soiled|improper\w*|inadequate|insufficient|un\w{3,}ed|broken"
    r"|damaged|cracked|blocked|obstructed|leak\w*|expired|fail\w*|lack\w*|violat\w*|observed|must"
    r"|mice|rodents?|pests?|flies|vermin|pas|absence|sale|nicht|keine?|sin|falta)\b"
)


def is_code(text: str) -> bool:
    return len(text) <= 40 and text.count(" ") < 2 and any(map(str.isdigit, text))


def is_words(text: str) -> bool:
    return sum(map(str.isalpha, text)) > len(text) / 2


def is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?\d{1,4}([.,]\d\d?)? ?%?", text) is not None


def is_count(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,2}(\.0)?", text) is not None


def is_degrees(text: str) -> bool:
    return re.fullmatch(r"-?1?\d?\d[.,]\d{3,}", text) is not None


def is_day(text: str) -> bool:
    """A date that could not as well be a number."""
    if text.replace(".", "", 1).isdigit() and not re.fullmatch(r"(19|20)\d{6}", text):
        return False
    return is_date(text)


def is_street(text: str) -> bool:
    if len(text) > 160 or re.match(r"\d+\. ", text):
        return False
    return bool(_STREET.search(plain(text))) and not is_date(text)


def is_street_name(text: str) -> bool:
    return len(text) < 80 and bool(_STREET_WORD.search(plain(text)))


def is_persons_name(text: str) -> bool:
    return text.istitle() and 1 <= text.count(" ") <= 2 and not tells_of_fault(text)


def tells_of_fault(text: str) -> bool:
    return bool(_FAULT_WORD.search(plain(text[:300]))) and plain(text[:20]) != "no"

"""Writes a number as a spreadsheet's number format shows it: 4.10, 25%, 000417."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Final, NamedTuple

#: The formats that a workbook may use by number alone, less those of dates and times.
BUILT_IN: Final = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    37: "#,##0 ;(#,##0)",
    38: "#,##0 ;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
}
_TOKEN: Final = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|.', re.I | re.S)
_CONDITION: Final = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS: Final[dict[str, Callable[[float, float], bool]]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
#: What each digit placeholder shows where the number has no digit for it.
_PADDING: Final = {"0": "0", "#": "", "?": ""}
#: Dates, times, exponents and fractions, which are left to the caller as bare values.
_NOT_PLAIN: Final = frozenset("dmyhseDMYHSE/@")
_ROUNDING: Final = Context(prec=700, rounding=ROUND_HALF_UP)


class FormattedNumber(NamedTuple):
    """A cell's number, and the different text that its sheet shows for it."""

    value: float
    shown: str

    def __str__(self) -> str:
        """As shown, unless that rounds it: a narrow column must not move a site on the map."""
        bare = f"{self.value:.15g}"
        if bare in self.shown:
            return self.shown
        digits = re.sub(r"\D", "", bare.partition("e")[0]).strip("0") or "0"
        if digits in re.sub(r"\D", "", self.shown):
            return self.shown
        if self.shown.endswith("%"):
            return f"{bare_number(self.value * 100)}%"
        return bare_number(self.value)


def bare_number(value: float) -> str:
    """To the 15 digits that a spreadsheet keeps, with no exponent."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text else text


@lru_cache(maxsize=1024)
def sections_of(code: str) -> tuple[tuple[str, ...], ...]:
    """The tokens of a format's parts for numbers. Empty if it is not one that is followed."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code if len(code) < 256 else ""):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append("general" if token.lower() == "general" else token)
    sections = [section for section in sections[:3] if section != ["@"]]
    if sections in ([[]], [["general"]]) or any(map(_NOT_PLAIN.intersection, sections)):
        return ()
    return tuple(map(tuple, sections))


def format_number(value: float, code: str) -> str:
    # The usual format of a register's licence numbers and postcodes, many times quicker so.
    if 0 < len(code) < 16 and not code.strip("0") and 0 <= value < 1e15 and value == int(value):
        return str(int(value)).zfill(len(code))
    sections = sections_of(code)
    if not sections or not abs(value) < 1e15:
        return bare_number(value)
    tokens, has_sign = _section_for(value, sections)
    text = _fill(abs(value), tokens).strip()
    return f"-{text}" if has_sign and value < 0 and re.search("[1-9]", text) else text


def _section_for(
    value: float, sections: tuple[tuple[str, ...], ...]
) -> tuple[tuple[str, ...], bool]:
    """The part that applies, and whether a minus must be put before it."""
    is_conditional = False
    for section in sections:
        if test := next(filter(None, map(_CONDITION.fullmatch, section)), None):
            is_conditional = True
            if _COMPARISONS[test[1]](value, float(test[2])):
                return section, "-" not in section
        elif is_conditional:
            return section, True
    if is_conditional:
        return ("general",), True
    place = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[place], False) if place < len(sections) else (sections[0], True)


def _fill(value: float, tokens: tuple[str, ...]) -> str:
    places = [place for place, token in enumerate(tokens) if token in _PADDING]
    texts = [bare_number(value) if token == "general" else _literal(token) for token in tokens]
    if not places:
        return "".join(texts)
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = [p for p in places if p < point], [p for p in places if p > point]
    # A comma among the digits groups them, and each one right after them divides by a thousand.
    thousands = 0
    while tokens[places[-1] + 1 + thousands :][:1] == (",",):
        thousands += 1
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%") - 3 * thousands)
    number = number.quantize(Decimal(1).scaleb(-len(after)), context=_ROUNDING)
    whole, _point, fraction = f"{number:f}".partition(".")
    whole, fraction = whole.lstrip("0"), fraction.rstrip("0")
    for index, place in enumerate(after):
        texts[place] = fraction[index : index + 1] or _PADDING[tokens[place]]
    for place in reversed(before):
        texts[place], whole = whole[-1:] or _PADDING[tokens[place]], whole[:-1]
    first = before[0] if before else point
    texts[first] = whole + texts[first]
    if before and "," in tokens[first : before[-1]]:
        digits = "".join(texts[place] for place in before)
        for place in before:
            texts[place] = ""
        texts[first] = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", digits)
    return "".join(texts)


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token[1:-1]
        case "\\":
            return token[1:]
        case "[":
            # A currency is shown; a colour or a condition is not.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*" | ",":
            return ""
    return token

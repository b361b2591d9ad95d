"""The functions that an expression may call. Nothing else can be reached from one."""

import base64
import hashlib
import math
import random
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from typing import Any, Final

import regex

from holdfast.checklists.expressions import dates, geometry
from holdfast.checklists.expressions.values import (
    WORK_LIMIT,
    EvaluationContext,
    ExpressionError,
    FormDataNode,
    UtcEpochDays,
    Value,
    as_nodes,
    as_scalar,
    as_text,
    as_truth,
    spread,
    spread_text,
)
from holdfast.domain import limits
from holdfast.i18n import _

_PATTERN_SECONDS: Final = 0.25
#: The time-out does not cover preparing a search, whose time grows with the cube of a literal.
_PATTERN_CHARACTERS: Final = 1000
_PATTERN_SIZE: Final = 200_000
_DIGESTS: Final = {"MD5", "SHA1", "SHA256", "SHA384", "SHA512"}


@dataclass(frozen=True)
class ExpressionFunction:
    """``takes`` has a letter for each argument, and ends in * if the last may repeat.

    s text, n number, b truth, d date, q questions, v any value. A leading c passes the context.
    Arguments after ? may be left out.
    """

    takes: str
    run: Callable[..., Value]

    def accepts(self, count: int) -> bool:
        needed, _mark, optional = self.takes.removeprefix("c").rstrip("*").partition("?")
        return count >= len(needed) and (self.takes[-1:] == "*" or count <= len(needed + optional))

    @cached_property
    def _conversions(self) -> list[Callable[[EvaluationContext, Value], object]]:
        return [_CONVERSIONS[letter] for letter in self.takes.strip("c*").replace("?", "")]

    def call(self, context: EvaluationContext, values: list[Value]) -> Value:
        conversions = self._conversions
        arguments: list[Any] = [context] if self.takes[:1] == "c" else []
        for index, value in enumerate(values):
            argument = conversions[index if index < len(conversions) else -1](context, value)
            if isinstance(argument, str):
                context.world.spend(len(argument) // 20)
            arguments.append(argument)
        try:
            result = self.run(*arguments)
        except (ValueError, ArithmeticError):
            return math.nan
        if isinstance(result, str):
            _check_length(context, len(result))
        return result


_CONVERSIONS: Final[dict[str, Callable[[EvaluationContext, Value], object]]] = {
    "s": lambda context, value: as_text(value),
    "n": EvaluationContext.number,
    "b": lambda context, value: as_truth(value),
    "d": EvaluationContext.moment,
    "q": lambda context, value: as_nodes(value),
    "v": lambda context, value: value,
}


def _check_length(context: EvaluationContext, length: int) -> None:
    context.world.spend(min(length, limits.TEXT_CHARACTERS) // 20)
    if length > limits.TEXT_CHARACTERS:
        message = _("The result is longer than the limit of {limit:,} characters.")
        raise ExpressionError(message.format(limit=limits.TEXT_CHARACTERS))


def _join(context: EvaluationContext, separator: str, *values: Value) -> str:
    parts = spread_text(values)
    _check_length(context, sum(map(len, parts)) + len(separator) * max(0, len(parts) - 1))
    return separator.join(parts)


def _own_text(context: EvaluationContext, text: str | None = None) -> str:
    if text is None:
        return context.node.text() if context.node else ""
    return text


def _normalize_space(context: EvaluationContext, text: str | None = None) -> str:
    return re.sub(r"[ \t\r\n]+", " ", _own_text(context, text)).strip(" ")


def _coalesce(context: EvaluationContext, *values: Value) -> Value:
    found = next((each for each in values if each == each and as_scalar(each) != ""), "")
    return as_text(found) if context.world.is_first_release else found


def _substring(text: str, start: float, length: float = math.inf) -> str:
    first = _whole(math.floor, start + 0.5)
    end = first + _whole(math.floor, length + 0.5)
    return "".join(letter for at, letter in enumerate(text, 1) if first <= at < end)


def _substr(text: str, start: float, end: float = math.inf) -> str:
    if math.isnan(start) or math.isnan(end):
        return ""
    first, last = (int(max(-len(text), min(len(text), each))) for each in (start, end))
    return text[first:last]


def _translate(text: str, old: str, new: str) -> str:
    table = {ord(letter): new[at : at + 1] for at, letter in reversed(list(enumerate(old)))}
    return text.translate(table)


def _whole(rounding: Callable[[float], int], number: float) -> float:
    return float(rounding(number)) if math.isfinite(number) else number


def _round(number: float, digits: float = 0) -> float:
    if not math.isfinite(number) or digits > 300:
        return number
    shift = max(-300, int(digits))
    scaled = abs(number) * 10.0**shift
    # Only near a half does it matter that the number is read as it is written.
    if scaled < 1e9 and abs(scaled % 1 - 0.5) > 1e-4:
        return round(number, shift)
    return float(Decimal(repr(number)).scaleb(shift).to_integral(ROUND_HALF_UP).scaleb(-shift))


def _numbers(context: EvaluationContext, values: tuple[Value, ...]) -> list[float]:
    """What is no number is passed over."""
    numbers = [context.number(each) for each in spread(values) if each != ""]
    return numbers if context.world.is_first_release else [n for n in numbers if n == n]


def _extreme(pick: Callable[[list[float]], float]) -> ExpressionFunction:
    def run(context: EvaluationContext, *values: Value) -> float:
        numbers = _numbers(context, values)
        return math.nan if any(map(math.isnan, numbers)) else pick(numbers)

    return ExpressionFunction("cv*", run)


def _logarithm(log: Callable[[float], float]) -> ExpressionFunction:
    return ExpressionFunction("n", lambda number: log(number) if number else -math.inf)


def _selected_at(text: str, index: float) -> str:
    chosen = text.split()
    return chosen[int(index)] if 0 <= index < len(chosen) else ""


def _within(low: float, high: float, total: float) -> bool:
    return (low < 0 or total >= low) and (high < 0 or total <= high)


def _weighted_checklist(
    context: EvaluationContext, low: float, high: float, *values: Value
) -> bool:
    pairs = zip(spread(values[::2]), spread(values[1::2]), strict=False)
    return _within(low, high, sum(context.number(weight) for on, weight in pairs if as_truth(on)))


def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    if len(pattern) > _PATTERN_CHARACTERS:
        message = _("The pattern in regex() is longer than the limit of {limit:,} characters.")
        raise ExpressionError(message.format(limit=_PATTERN_CHARACTERS))
    # Compiling has no time-out, and writes out each counted repetition.
    size, longest = len(pattern), 1
    for group, count in re.findall(r"(\)?)\s*\{\s*([0-9]+)", pattern):
        if group:
            size = min(size * max(1, int(count[:9])), _PATTERN_SIZE + 1)
        else:
            longest = max(longest, int(count[:9]))
    verbose = re.search(r"\(\?[\w-]{0,20}x|\(\?#", pattern)
    if size * longest > _PATTERN_SIZE or pattern.count("(") > 100:
        raise ExpressionError(_("The pattern in regex() is too large."))
    # A comment could hide a repetition from that count, and recursion has no bound.
    if verbose or re.search(r"\(\?(?:[R&+0-9]|-[0-9]|P[>&])", pattern):
        raise ExpressionError(_("Comments and recursion in a regex() pattern are not supported."))
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError, OverflowError, KeyError) as error:
        message = _("The pattern in regex() cannot be read: {cause}.")
        raise ExpressionError(message.format(cause=error)) from None


def _matches(context: EvaluationContext, text: str, pattern: str) -> bool:
    context.world.spend(50 + len(pattern))
    try:
        compiled = compile_pattern(pattern)
        find = compiled.search if context.world.is_first_release else compiled.fullmatch
        return bool(find(text, timeout=_PATTERN_SECONDS))
    except (TimeoutError, MemoryError):
        context.world.spend(WORK_LIMIT // 4)
        raise ExpressionError(_("The pattern in regex() takes too long on this text.")) from None


def _digest(text: str, algorithm: str, encoding: str = "base64") -> str:
    name = algorithm.upper().replace("-", "")
    if name not in _DIGESTS or encoding not in ("base64", "hex"):
        raise ExpressionError(_("digest() takes MD5 or an SHA, then “base64” or “hex”."))
    digest = hashlib.new(name.lower(), text.encode(), usedforsecurity=False).digest()
    return digest.hex() if encoding == "hex" else base64.b64encode(digest).decode()


def _base64_decode(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode(errors="replace").replace("\0", "")
    except ValueError:
        return ""


def _uuid(context: EvaluationContext, length: float | None = None) -> str:
    seed = context.world.random_bytes()
    if length is None:
        return str(uuid.UUID(bytes=seed[:16], version=4))
    characters = max(0, int(length))
    _check_length(context, characters)
    return hashlib.shake_128(seed).hexdigest(characters)[:characters]


def _randomize(
    context: EvaluationContext, nodes: list[FormDataNode], seed: float | None = None
) -> list[FormDataNode]:
    source = random.Random(context.world.random_bytes() if seed is None else repr(seed))
    return sorted(nodes, key=lambda node: source.random())


def _position(context: EvaluationContext, nodes: list[FormDataNode] | None = None) -> float:
    if nodes is None:
        return float(context.position)
    return float(nodes[0].position()) if nodes else math.nan


def _pulldata(context: EvaluationContext, name: str, wanted: str, column: str, value: str) -> str:
    items = context.world.instance(name.removesuffix(".csv"))[0].children("root")[0].children(None)
    for item in items:
        context.world.spend(1)
        if as_text(list(item.children(column))) == value:
            return as_text(list(item.children(wanted)))
    return ""


def _points(*values: Value) -> list[geometry.Point]:
    return geometry.read_points(";".join(spread_text(values)))


def _date(context: EvaluationContext, value: Value) -> Value:
    if not context.world.counts_whole_days:
        return dates.write(context.moment(value))
    return value if value != value else dates.write(context.day(value))


def _decimal_date_time(context: EvaluationContext, value: Value) -> float:
    moment = dates.read(as_text(value), context.world.zone)
    return UtcEpochDays(dates.to_days(moment) if moment else context.number(value))


def _current(context: EvaluationContext) -> list[FormDataNode]:
    context.world.own_row_reads += 1
    return [context.origin] if context.origin else []


def _decimal_time(context: EvaluationContext, text: str) -> float:
    return dates.part_of_day(dates.read_time(text, context.world.zone))


_AREA: Final = ExpressionFunction("v", lambda value: geometry.area(_points(value)))
_FORMAT_DATE: Final = ExpressionFunction(
    "ds", lambda at, form: dates.formatted(at, form) if at else ""
)

FUNCTIONS: Final[dict[str, ExpressionFunction]] = {
    # Truth
    "true": ExpressionFunction("", lambda: True),
    "false": ExpressionFunction("", lambda: False),
    "boolean": ExpressionFunction("b", bool),
    "not": ExpressionFunction("b", lambda truth: not truth),
    "boolean-from-string": ExpressionFunction("s", lambda text: text in ("1", "true")),
    "checklist": ExpressionFunction(
        "nn?v*", lambda low, high, *values: _within(low, high, sum(map(as_truth, spread(values))))
    ),
    "weighted-checklist": ExpressionFunction("cnn?v*", _weighted_checklist),
    # Text
    "string": ExpressionFunction("c?s", _own_text),
    "concat": ExpressionFunction("c?v*", lambda context, *values: _join(context, "", *values)),
    "join": ExpressionFunction("cs?v*", _join),
    "coalesce": ExpressionFunction("cvv*", _coalesce),
    "contains": ExpressionFunction("ss", lambda text, part: part in text),
    "starts-with": ExpressionFunction("ss", str.startswith),
    "ends-with": ExpressionFunction("ss", str.endswith),
    "substring": ExpressionFunction("sn?n", _substring),
    "substr": ExpressionFunction("sn?n", _substr),
    "substring-before": ExpressionFunction(
        "ss", lambda text, part: text[: max(0, text.find(part))]
    ),
    "substring-after": ExpressionFunction(
        "ss", lambda text, part: text.partition(part)[2] if part else text
    ),
    "string-length": ExpressionFunction("c?s", lambda *given: float(len(_own_text(*given)))),
    "normalize-space": ExpressionFunction("c?s", _normalize_space),
    "translate": ExpressionFunction("sss", _translate),
    "regex": ExpressionFunction("css", _matches),
    "digest": ExpressionFunction("ss?s", _digest),
    "base64-decode": ExpressionFunction("s", _base64_decode),
    "uuid": ExpressionFunction("c?n", _uuid),
    # Numbers
    "number": ExpressionFunction(
        "c?v", lambda context, *given: context.number(_first(context, given))
    ),
    "int": ExpressionFunction("n", lambda number: _whole(math.trunc, number)),
    "floor": ExpressionFunction("n", lambda number: _whole(math.floor, number)),
    "ceiling": ExpressionFunction("n", lambda number: _whole(math.ceil, number)),
    "round": ExpressionFunction("n?n", _round),
    "sum": ExpressionFunction("cv*", lambda context, *values: math.fsum(_numbers(context, values))),
    "min": _extreme(min),
    "max": _extreme(max),
    "abs": ExpressionFunction("n", math.fabs),
    "pow": ExpressionFunction("nn", math.pow),
    "exp10": ExpressionFunction("n", lambda number: math.pow(10, number)),
    "log": _logarithm(math.log),
    "log10": _logarithm(math.log10),
    "atan2": ExpressionFunction("nn", math.atan2),
    "pi": ExpressionFunction("", lambda: math.pi),
    "random": ExpressionFunction(
        "c", lambda context: random.Random(context.world.random_bytes()).random()
    ),
    **{
        name: ExpressionFunction("n", getattr(math, name))
        for name in ("sqrt", "exp", "sin", "cos", "tan", "asin", "acos", "atan")
    },
    # Choices
    "selected": ExpressionFunction("ss", lambda text, choice: f" {choice.strip()} " in f" {text} "),
    "selected-at": ExpressionFunction("sn", _selected_at),
    "count-selected": ExpressionFunction("s", lambda text: float(len(text.split()))),
    "jr:itext": ExpressionFunction(
        "cs", lambda context, text_id: context.world.translation(text_id)
    ),
    "instance": ExpressionFunction("cs", lambda context, name: context.world.instance(name)),
    "pulldata": ExpressionFunction("cssss", _pulldata),
    # Questions and rows
    "count": ExpressionFunction("q", lambda nodes: float(len(nodes))),
    "count-non-empty": ExpressionFunction(
        "q", lambda nodes: float(sum(bool(n.text()) for n in nodes))
    ),
    "position": ExpressionFunction("c?q", _position),
    "last": ExpressionFunction("c", lambda context: float(context.size)),
    "current": ExpressionFunction("c", _current),
    "randomize": ExpressionFunction("cq?n", _randomize),
    # Dates
    "today": ExpressionFunction("c", lambda context: dates.write(context.world.now)[:10]),
    "now": ExpressionFunction("c", lambda context: dates.write(context.world.now, with_time=True)),
    "date": ExpressionFunction("cv", _date),
    "date-time": ExpressionFunction("d", dates.write),
    "decimal-date-time": ExpressionFunction("cv", _decimal_date_time),
    "decimal-time": ExpressionFunction("cs", _decimal_time),
    "format-date": _FORMAT_DATE,
    "format-date-time": _FORMAT_DATE,
    # Places
    "area": _AREA,
    "enclosed-area": _AREA,
    "distance": ExpressionFunction("v*", lambda *values: geometry.distance(_points(*values))),
    "geofence": ExpressionFunction(
        "vv", lambda at, shape: geometry.is_inside(_points(at), _points(shape))
    ),
}


def _first(context: EvaluationContext, given: tuple[Value, ...]) -> Value:
    return given[0] if given else _own_text(context)

"""Arithmetic and comparison."""

import math
import operator
from collections.abc import Callable
from typing import Final

from holdfast.checklists.expressions import dates
from holdfast.checklists.expressions.values import (
    EvaluationContext,
    Scalar,
    UtcEpochDays,
    Value,
    as_scalar,
    as_truth,
    spread,
)


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


ARITHMETIC: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": _divide,
    "mod": _remainder,
}


def calculate(symbol: str, left: Value, right: Value, context: EvaluationContext) -> float:
    left, right = as_scalar(left), as_scalar(right)
    if type(left) is float and type(right) is float:
        return ARITHMETIC[symbol](left, right)
    if symbol == "-" and isinstance(left, str) and isinstance(right, str):
        one, other = _as_times(left, right, context) or map(context.number, (left, right))
        # A moment is no exact float: two at the same hour must still be whole days apart.
        return round(one - other, 10) if left[4:5] == right[4:5] == "-" else one - other
    result = ARITHMETIC[symbol](context.number(left), context.number(right))
    is_moved = isinstance(left, UtcEpochDays) != isinstance(right, UtcEpochDays) and symbol in "+-"
    return UtcEpochDays(result) if is_moved else result


def compare(symbol: str, left: Value, right: Value, context: EvaluationContext) -> bool:
    if symbol in ("=", "!=") and (isinstance(left, bool) or isinstance(right, bool)):
        return (as_truth(left) == as_truth(right)) == (symbol == "=")
    # A hidden question compares as an unanswered one, as it does in ODK Collect.
    lefts, rights = spread([left]) or [""], spread([right]) or [""]
    context.world.spend(len(lefts) * len(rights))
    return any(_holds(symbol, one, other, context) for one in lefts for other in rights)


def _holds(symbol: str, left: Scalar, right: Scalar, context: EvaluationContext) -> bool:
    is_equality = symbol in ("=", "!=")
    if is_equality and (isinstance(left, bool) or isinstance(right, bool)):
        one_holds, other_holds = (each != "false" and as_truth(each) for each in (left, right))
        return (one_holds == other_holds) == (symbol == "=")
    if isinstance(left, str) and isinstance(right, str):
        if times := _as_times(left, right, context):
            left, right = times
        elif is_equality:
            return (left == right) == (symbol == "=")
    one, other = context.number(left), context.number(right)
    if math.isclose(one, other, rel_tol=1e-15, abs_tol=1e-12):
        return symbol in ("=", "<=", ">=")
    return (
        symbol == "!=" or (symbol[0] == "<" and one < other) or (symbol[0] == ">" and one > other)
    )


def _as_times(left: str, right: str, context: EvaluationContext) -> tuple[float, float] | None:
    if context.world.counts_whole_days and (":" in left or ":" in right):
        return dates.on_one_scale(left, right, context.world.zone)
    return None

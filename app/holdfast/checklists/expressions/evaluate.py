"""Works out an expression's value."""

import math
import operator
import secrets
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, Final

from holdfast.checklists.expressions.functions import FUNCTIONS, compile_pattern
from holdfast.checklists.expressions.syntax import (
    Expression,
    FunctionCall,
    LiteralExpression,
    OperatorChain,
    PathExpression,
    PathRoot,
    PathStep,
    QuestionReference,
    parse,
)
from holdfast.checklists.expressions.values import (
    EvaluationContext,
    EvaluationEnvironment,
    ExpressionError,
    InstanceNode,
    Value,
    as_nodes,
    as_text,
    as_truth,
    spread,
)
from holdfast.domain.values import clean_text
from holdfast.i18n import _


def evaluate(expression: str) -> str | float | bool:
    """The value of an expression that names no question, by this computer's clock and zone."""
    tree = read(clean_text(expression))
    if any(isinstance(part, PathExpression | QuestionReference) for part in parts(tree)):
        raise ExpressionError(_("The expression names a question, and there is no checklist."))
    world = EvaluationEnvironment(datetime.now().astimezone(), None, secrets.token_hex())
    value = value_of(tree, EvaluationContext(world))
    return as_text(value) if isinstance(value, list) else value


def read(text: str) -> Expression:
    """Parse, and refuse a call that could never work."""
    tree = parse(text)
    for part in parts(tree):
        if isinstance(part, FunctionCall):
            _check_call(part)
    return tree


def parts(tree: Expression) -> Iterator[Expression]:
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        yield part
        if isinstance(part, FunctionCall):
            waiting += part.arguments
        elif isinstance(part, OperatorChain):
            waiting += [part.first, *(operand for _operator, operand in part.rest)]
        elif isinstance(part, PathExpression):
            waiting += [part.start] if part.start else []
            waiting += [each for step in part.steps for each in step.predicates]


def _check_call(call: FunctionCall) -> None:
    count = len(call.arguments)
    if call.name in _SPECIAL:
        fits = count in _SPECIAL[call.name][0]
    elif call.name in FUNCTIONS:
        fits = FUNCTIONS[call.name].accepts(count)
    else:
        raise ExpressionError(_("The function {name}() is not supported.").format(name=call.name))
    if not fits:
        message = _("The function {name}() cannot take {count} arguments.")
        raise ExpressionError(message.format(name=call.name, count=count))
    if call.name == "regex" and isinstance(call.arguments[1], LiteralExpression):
        compile_pattern(as_text(call.arguments[1].value))
    if call.name == "jr:choice-name" and not isinstance(call.arguments[1], QuestionReference):
        raise ExpressionError(_("jr:choice-name() needs a question, written '${name}'."))


def value_of(tree: Expression, context: EvaluationContext) -> Value:
    context.world.spend(1)
    return _RULES[type(tree)](tree, context)


def _call(call: FunctionCall, context: EvaluationContext) -> Value:
    if call.name in _SPECIAL:
        return _SPECIAL[call.name][1](context, *call.arguments)
    values = []
    for argument in call.arguments:
        values.append(value_of(argument, context))
    return FUNCTIONS[call.name].call(context, values)


def _if(
    context: EvaluationContext, test: Expression, then: Expression, otherwise: Expression
) -> Value:
    return value_of(then if as_truth(value_of(test, context)) else otherwise, context)


def _once(context: EvaluationContext, first_time: Expression) -> Value:
    context.world.keep_earlier_result()
    return value_of(first_time, context)


def _choice_name(
    context: EvaluationContext, choice: Expression, question: QuestionReference
) -> Value:
    return context.world.choice_label(question.name, as_text(value_of(choice, context)))


def _indexed_repeat(context: EvaluationContext, target: Expression, *levels: Expression) -> Value:
    # Seen from outside every row, so that ${name} means its answers in all of them.
    outside = EvaluationContext(context.world, context.node)
    found = as_nodes(value_of(target, outside))
    row = None
    for repeat, index in zip(levels[::2], levels[1::2], strict=True):
        rows = _inside(as_nodes(value_of(repeat, outside)), row)
        number = context.number(value_of(index, context))
        if not 1 <= number <= len(rows):
            return []
        row = rows[int(number) - 1]
    return _inside(found, row)


def _inside(nodes: list[InstanceNode], row: InstanceNode | None) -> list[InstanceNode]:
    def is_inside(node: InstanceNode | None) -> bool:
        while node is not None and node != row:
            node = node.parent()
        return node is not None

    return nodes if row is None else list(filter(is_inside, nodes))


def _chain(chain: OperatorChain, context: EvaluationContext) -> Value:
    left = value_of(chain.first, context)
    for symbol, operand in chain.rest:
        if symbol in ("and", "or"):
            if as_truth(left) == (symbol == "or"):
                return symbol == "or"
            left = as_truth(value_of(operand, context))
            continue
        right = value_of(operand, context)
        if symbol == "|":
            left = list(dict.fromkeys(as_nodes(left) + as_nodes(right)))
            context.world.spend(len(left))
        elif symbol in _ARITHMETIC:
            result = _ARITHMETIC[symbol](context.number(left), context.number(right))
            # Midnight in most zones is no exact float: two dates must still be whole days apart.
            is_dates = symbol == "-" and _is_date(left) and _is_date(right)
            left = round(result, 10) if is_dates else result
        else:
            left = _compare(symbol, left, right, context)
    return left


def _is_date(value: Value) -> bool:
    return not isinstance(value, float) and as_text(value)[4:5] == "-"


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _remainder(left: float, right: float) -> float:
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


def _compare(symbol: str, left: Value, right: Value, context: EvaluationContext) -> bool:
    if symbol in ("=", "!=") and (isinstance(left, bool) or isinstance(right, bool)):
        return (as_truth(left) == as_truth(right)) == (symbol == "=")
    # A hidden question compares as an unanswered one, as it does in ODK Collect.
    lefts, rights = spread([left]) or [""], spread([right]) or [""]
    context.world.spend(len(lefts) * len(rights))
    return any(_holds(symbol, one, other, context) for one in lefts for other in rights)


def _holds(symbol: str, left: Value, right: Value, context: EvaluationContext) -> bool:
    if symbol in ("=", "!=") and isinstance(left, str) and isinstance(right, str):
        return (left == right) == (symbol == "=")
    one, other = context.number(left), context.number(right)
    if math.isclose(one, other, rel_tol=1e-15, abs_tol=1e-12):
        return symbol in ("=", "<=", ">=")
    return (
        symbol == "!=" or (symbol[0] == "<" and one < other) or (symbol[0] == ">" and one > other)
    )


def _path(path: PathExpression, context: EvaluationContext) -> Value:
    if path.start:
        nodes = as_nodes(value_of(path.start, context))
    else:
        nodes = [context.node] if context.node else []
    for step in path.steps:
        groups = [nodes] if step.axis == "filter" else [_along(step, node) for node in nodes]
        found: list[InstanceNode] = []
        for group in groups:
            context.world.spend(1 + len(group))
            for predicate in step.predicates:
                group = _passing(predicate, group, context)
            found += group
        nodes = list(dict.fromkeys(found)) if len(groups) > 1 else found
    return nodes


def _along(step: PathStep, node: InstanceNode) -> Sequence[InstanceNode]:
    if step.axis == "child":
        return node.children(step.name)
    parent = node.parent()
    found: Sequence[InstanceNode] = [node]
    if step.axis == "parent":
        found = [parent] if parent else []
    elif step.axis != "self":
        siblings = parent.children(None) if parent else []
        at = siblings.index(node) if node in siblings else len(siblings)
        found = siblings[:at][::-1] if step.axis == "preceding-sibling" else siblings[at + 1 :]
    return [each for each in found if step.name in (None, each.name)]


def _passing(
    predicate: Expression, nodes: Sequence[InstanceNode], context: EvaluationContext
) -> list[InstanceNode]:
    kept = []
    for position, node in enumerate(nodes, 1):
        inner = EvaluationContext(context.world, node, context.origin, position, len(nodes))
        value = value_of(predicate, inner)
        if value == position if isinstance(value, float) else as_truth(value):
            kept.append(node)
    return kept


_ARITHMETIC: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": _divide,
    "mod": _remainder,
}
#: Functions that choose which arguments to work out, with how many they take.
_SPECIAL: Final[dict[str, tuple[tuple[int, ...], Callable[..., Value]]]] = {
    "if": ((3,), _if),
    "once": ((1,), _once),
    "jr:choice-name": ((2,), _choice_name),
    "indexed-repeat": ((3, 5, 7), _indexed_repeat),
}
_RULES: Final[dict[type, Callable[[Any, EvaluationContext], Value]]] = {
    LiteralExpression: lambda literal, context: literal.value,
    QuestionReference: lambda reference, context: context.world.named(
        reference.name, context.origin
    ),
    PathRoot: lambda root, context: context.world.root(),
    FunctionCall: _call,
    OperatorChain: _chain,
    PathExpression: _path,
}

"""What an expression works on, and how one kind of value becomes another."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Final, Protocol

from holdfast.checklists.expressions import dates
from holdfast.domain.errors import Refused
from holdfast.i18n import _

#: Work is counted, not timed, so that a laptop and the server stop at the same point.
WORK_LIMIT: Final = 2_000_000
_NUMERAL: Final = re.compile(r"\s*-?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)\s*")


class ExpressionError(Refused):
    def __init__(self, message: str) -> None:
        super().__init__("invalid", message)


class InstanceNode(Protocol):
    """A question, group or row of the inspection, or a part of a list of choices."""

    @property
    def name(self) -> str: ...
    def text(self) -> str: ...
    def holds_something(self) -> bool: ...
    def position(self) -> int: ...
    def parent(self) -> "InstanceNode | None": ...
    def children(self, name: str | None) -> "Sequence[InstanceNode]": ...


Value = str | float | bool | list[InstanceNode]


class EvaluationEnvironment:
    """All that an expression can reach. This one has no questions and no lists."""

    def __init__(self, now: datetime | None, zone: tzinfo | None, seed: str) -> None:
        self.now = now
        #: None is this computer's zone.
        self.zone = zone
        self.seed = seed
        self.work_left = WORK_LIMIT
        #: What is being worked out, and how many random numbers it has drawn.
        self.subject = ""
        self.draws = 0

    def refresh_allowance(self) -> None:
        self.work_left = WORK_LIMIT

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise ExpressionError(_("The expression takes too much work."))

    def random_bytes(self) -> bytes:
        self.draws += 1
        return hashlib.sha256(f"{self.seed} {self.subject} {self.draws}".encode()).digest()

    def named(self, name: str, origin: InstanceNode | None) -> list[InstanceNode]:
        raise ExpressionError(_("There is no question named “{name}”.").format(name=name))

    def root(self) -> list[InstanceNode]:
        return []

    def instance(self, name: str) -> list[InstanceNode]:
        raise ExpressionError(_("There is no list named “{name}”.").format(name=name))

    def choice_label(self, question: str, choice: str) -> str:
        return ""

    def translation(self, text_id: str) -> str:
        return ""

    def keep_earlier_result(self) -> None:
        """Called by ``once()``: ends a calculation that already has a result."""


@dataclass(slots=True)
class EvaluationContext:
    world: EvaluationEnvironment
    node: InstanceNode | None = None
    #: The question whose rule this is, which ``current()`` gives.
    origin: InstanceNode | None = None
    position: int = 1
    size: int = 1

    def number(self, value: Value) -> float:
        if isinstance(value, float):
            return value
        if isinstance(value, bool):
            return float(value)
        text = as_text(value)
        if _NUMERAL.fullmatch(text):
            return float(text.strip())
        moment = dates.read(text, self.world.zone)
        return dates.to_days(moment) if moment else math.nan


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return value[0].text() if value else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return format(Decimal(repr(value)), "f").removesuffix(".0") if value else "0"


def as_truth(value: Value) -> bool:
    if isinstance(value, list):
        return any(node.holds_something() for node in value)
    return bool(value) and value == value


def as_nodes(value: Value) -> list[InstanceNode]:
    if not isinstance(value, list):
        raise ExpressionError(_("A question is needed where the expression gives a plain value."))
    return value


def spread(values: Sequence[Value]) -> list[Value]:
    """Each value, with a set of answers taken one by one."""
    return [
        each
        for value in values
        for each in ([node.text() for node in value] if isinstance(value, list) else [value])
    ]

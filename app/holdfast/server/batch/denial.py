"""How a rule says no."""

from collections.abc import Iterable, Mapping
from typing import Final, TypeVar

from holdfast.domain.errors import ValidationProblem
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.records import Person

_MOST_PROBLEMS: Final = 50
_Record = TypeVar("_Record")


class OperationDenied(Exception):
    """An operation is not applied. A rule raises it before changing anything."""

    def __init__(
        self, code: str, problems: Iterable[ValidationProblem] = (), about: str | None = None
    ) -> None:
        super().__init__(code)
        self.code = code
        self.problems = tuple(problems)[:_MOST_PROBLEMS]
        self.about = about


def invalid(field: str, message: str) -> OperationDenied:
    return OperationDenied("invalid", [ValidationProblem(field, message)])


def missing(about: str) -> OperationDenied:
    return OperationDenied("dependency-missing", about=about)


def known(records: Mapping[str, _Record], key: str) -> _Record:
    if key not in records:
        raise missing(key)
    return records[key]


def require_authority(
    kind: OperationKind, person: Person, team: str | None = None, assignee: str | None = None
) -> None:
    if code := authority_lacking(kind, person, team, assignee):
        raise OperationDenied(code)

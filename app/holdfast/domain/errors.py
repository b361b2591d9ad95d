"""The errors that a person is meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from holdfast.i18n import _


@dataclass(frozen=True)
class ValidationProblem:
    """One broken rule. ``field`` is a content field, ``answers.KEY`` or ``findings.ID.FIELD``."""

    field: str
    message: str


class Refused(Exception):
    """Nothing was changed. Code branches on ``code``; ``message`` gives cause and next step."""

    def __init__(self, code: str, message: str, problems: Iterable[ValidationProblem] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.problems = tuple(problems)

    @classmethod
    def invalid(cls, problems: Iterable[ValidationProblem]) -> "Refused":
        listed = tuple(problems)
        return cls("invalid", " ".join(problem.message for problem in listed), listed)


class OfficeUnreachable(Refused):
    """The office was needed and could not be reached."""


@contextmanager
def suppress_refusal(*codes: str) -> Iterator[None]:
    """Go on after the block if it is refused with one of these codes."""
    try:
        yield
    except Refused as refused:
        if refused.code not in codes:
            raise


@contextmanager
def reworded(code: str, message: str) -> Iterator[None]:
    """Give other words to a refusal with this code. ``{cause}`` in them stands for its own."""
    try:
        yield
    except Refused as refused:
        if refused.code != code:
            raise
        words = message.replace("{cause}", refused.message)
        raise Refused(refused.code, words, refused.problems) from None


def unreadable_file(path: Path, error: OSError) -> Refused:
    message = _("{path} cannot be read: {cause}. Nothing was changed.")
    return Refused("unreadable-file", message.format(path=path, cause=error.strerror))


class WrongUsage(Refused):
    """A command was given wrongly."""

    def __init__(self, message: str) -> None:
        super().__init__("usage", message)

"""Lets every command take an inspection's number wherever it takes its id."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Final

from holdfast.cli.output import CommandResult
from holdfast.domain.inspection_numbers import read_number

#: The names that commands give to a parameter that takes an inspection's id, or several.
_PARAMETERS: Final = frozenset({"inspection", "ids", "item", "follows"})


def taking_numbers(command: Callable[..., CommandResult]) -> Callable[..., CommandResult]:
    @wraps(command)
    def run(**given: Any) -> CommandResult:
        named = {name: given[name] for name in _PARAMETERS if given.get(name)}
        words = [word for value in named.values() for word in _listed(value)]
        if not (numbers := set(filter(read_number, words))):
            return command(**given)
        # Not every command needs a vault, and these are slow to load.
        from holdfast.cli.unlocking import unlocked_early
        from holdfast.services.inspecting.listing import inspection_id_for

        with unlocked_early() as laptop:
            ids = {number: inspection_id_for(laptop, number) for number in numbers}
            for name, value in named.items():
                found = [ids.get(word, word) for word in _listed(value)]
                given[name] = found[0] if isinstance(value, str) else found
            return command(**given)

    return run


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value

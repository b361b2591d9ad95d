"""Text that was typed and not confirmed when the window locked, kept for its author."""

from collections.abc import Sequence
from typing import Final

from pydantic import TypeAdapter

from holdfast.domain.base_types import clean_text
from holdfast.services.laptop import Laptop
from holdfast.vault.vault import UnitOfWork

#: The title of the dialog or page, the field's label, and the text.
Typed = tuple[str, str, str]

_JOTTING: Final = ("window", "left-typing")
_LIST = TypeAdapter(list[Typed])


def read_unsaved_text(laptop: Laptop) -> list[Typed]:
    with laptop.read() as work:
        return _stored(work)


def keep_unsaved_text(laptop: Laptop, typed: Sequence[Typed]) -> None:
    with laptop.write() as work:
        _store(work, list(dict.fromkeys([*_stored(work), *_cleaned(typed)])))


def forget_unsaved_text(laptop: Laptop, typed: Sequence[Typed]) -> None:
    with laptop.write() as work:
        gone = _cleaned(typed)
        _store(work, [each for each in _stored(work) if each not in gone])


def _cleaned(typed: Sequence[Typed]) -> list[Typed]:
    return [(title, label, clean_text(text)) for title, label, text in typed]


def _stored(work: UnitOfWork) -> list[Typed]:
    return _LIST.validate_json(work.jottings.get(*_JOTTING) or "[]")


def _store(work: UnitOfWork, typed: list[Typed]) -> None:
    if typed:
        work.jottings.put(*_JOTTING, _LIST.dump_json(typed).decode())
    else:
        work.jottings.remove(*_JOTTING)

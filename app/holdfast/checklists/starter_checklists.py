"""The checklists that a new office starts with."""

from functools import cache
from importlib import resources
from typing import Final

from holdfast.checklists.model import Checklist

#: Form id, version and title. Raise the version when its file changes.
_STARTERS: Final = (
    ("food", "1", "Food safety"),
    ("fire", "1", "Fire safety"),
    ("housing", "1", "Housing"),
)
#: Those whose approved results a new office makes public.
PUBLIC_STARTERS: Final = ("food",)


@cache
def general_checklist() -> Checklist:
    """Asks for nothing but the verdict and notes."""
    return Checklist(form_id="general", version="1", title="General inspection")


def starter_checklists() -> list[Checklist]:
    return [general_checklist(), *(_starter(*each) for each in _STARTERS)]


@cache
def _starter(form_id: str, version: str, title: str) -> Checklist:
    from holdfast.checklists.compiler import compile_checklist

    source = resources.files("holdfast_resources") / "checklists" / f"{form_id}.csv"
    with resources.as_file(source) as path:
        return compile_checklist(path).checklist.replace(version=version, title=title)

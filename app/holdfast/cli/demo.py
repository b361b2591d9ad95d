"""The demonstration: in the window, or played through as a story."""

from pathlib import Path
from typing import Annotated

from typer import Option

from holdfast.cli.output import CommandResult, progress
from holdfast.i18n import _


def demo(
    story: Annotated[
        Path | None,
        Option(metavar="DIR", help=_("Play a day through, and keep its pictures in this folder.")),
    ] = None,
) -> CommandResult:
    if story is None:
        from holdfast.demo.launch import run_demo

        return CommandResult({"story": None}, status=run_demo() or 0)

    from holdfast.demo.story import play

    play(story, progress)
    return CommandResult({"story": story.resolve()})

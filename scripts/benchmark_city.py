#!/usr/bin/env python3
"""Time the window on a city-sized laptop, and how sync grows with the data."""

import argparse
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarking import growth, screens, town

from holdfast.__main__ import collect_seldom


def _apart(job: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, so that a peak of memory is that job's alone."""
    with ProcessPoolExecutor(1, get_context("spawn"), collect_seldom) as process:
        return process.submit(job, *arguments).result()


def _window(folder: Path) -> None:
    if not folder.exists():
        _apart(screens.prepare, folder)
    with town.copy_of(folder) as copy, town.serving(copy) as address:
        # Or the disk would still be writing the copy while the first screens are timed.
        os.sync()
        for use in (screens.browse_then_push, screens.pull_afresh):
            for name, figure in _apart(use, copy, address).items():
                print(f"{figure:8.1f}  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("window", "growth"))
    parser.add_argument("--keep", type=Path, help="make the city here, and reuse it next time")
    options = parser.parse_args()
    collect_seldom()
    with tempfile.TemporaryDirectory(prefix="holdfast-city-") as scratch:
        if options.only != "growth":
            _window(options.keep or Path(scratch) / "city")
        if options.only != "window":
            small, large = (growth.measure(Path(scratch) / str(n), n) for n in (10_000, 100_000))
            for name in small:
                line = f"{name}: {small[name]:.4g}, and {large[name]:.4g} with ten times the data"
                print(f"{line} ({large[name] / small[name]:.1f}x)")


if __name__ == "__main__":
    main()

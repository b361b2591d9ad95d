#!/usr/bin/env python3
"""Run the linters, the type checker and the unit tests: python3 scripts/check.py [PYTEST ARGS]."""

import subprocess
import sys

from bootstrap import ROOT, program, set_up

if __name__ == "__main__":
    set_up(for_tests=True)
    for command in (
        [program("ruff"), "check", "."],
        [program("ruff"), "format", "--check", "."],
        [program("mypy")],
        [program("lint-imports")],
        [sys.executable, "scripts/test.py", *(sys.argv[1:] or ["tests/unit"])],
    ):
        if status := subprocess.call(command, cwd=ROOT):
            sys.exit(status)

#!/usr/bin/env python3
"""Race Holdfast against PouchDB and RxDB on loopback: python3 scripts/benchmark.py [--json]."""

import sys
from importlib.util import find_spec

from bootstrap import become, program, set_up

if __name__ == "__main__":
    if find_spec("holdfast") is None:
        set_up(for_tests=False)
        become([program("python"), __file__, *sys.argv[1:]])
    from benchmarking.race import main

    main()

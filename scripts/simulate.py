"""Run the delivery simulation on as many seeds as asked. docs/testing.md says what it checks."""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.system.simulation.catching import seed_that_notices
from tests.system.simulation.removals import REMOVALS, without
from tests.system.simulation.stage import Stage, staged
from tests.system.simulation.story import EXPECTED, Result, run_seed

#: A run of this many seeds fails unless it meets every fault, outcome and transition.
LONG_RUN = 2000
#: Each worker process has a stage of its own, for as long as it lives.
_kept, _stages = ExitStack(), list[Stage]()


def _set_up(folder: str, removal: str | None) -> None:
    _stages.append(_kept.enter_context(staged(Path(tempfile.mkdtemp(dir=folder)))))
    _kept.enter_context(without(removal))


def _run(seed: int) -> Result:
    return run_seed(_stages[0], seed)


def _notice(safeguard: str) -> int | None:
    return seed_that_notices(_stages[0], safeguard)


def _take_out_each(pool: ProcessPoolExecutor) -> int:
    missed = 0
    for safeguard, seed in zip(REMOVALS, pool.map(_notice, REMOVALS), strict=True):
        print(f'"{safeguard}": {seed},', flush=True)
        missed += seed is None
    return 1 if missed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=LONG_RUN, help="how many to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    parser.add_argument("--without", choices=REMOVALS, help="take this safeguard out")
    parser.add_argument("--removals", action="store_true", help="find a seed that notices each")
    parser.add_argument("--folder", type=Path, help="where to work; one in memory is faster")
    parser.add_argument("--trace", action="store_true", help="print all that happens")
    options = parser.parse_args()
    counts, failures = Counter(dict.fromkeys(EXPECTED, 0)), Counter()
    seeds = range(options.first, options.first + options.seeds)
    with (
        tempfile.TemporaryDirectory(dir=options.folder) as folder,
        ProcessPoolExecutor(options.jobs, None, _set_up, (folder, options.without)) as pool,
    ):
        if options.removals:
            return _take_out_each(pool)
        for done, result in enumerate(pool.map(_run, seeds), 1):
            counts.update(result.counts)
            if options.trace:
                print("\n".join(result.trace))
            if result.broken:
                failures[result.broken] += 1
                print(result, flush=True)
            if done % 100 == 0:
                print(f"{done} seeds, {failures.total()} failed", file=sys.stderr)
    for (group, name), count in sorted(counts.items()):
        print(f"{count:9,}  {group}: {name}")
    never = [name for (_group, name), count in counts.items() if not count]
    print(f"{options.seeds:,} seeds; {failures.total():,} failed")
    for promise, count in failures.most_common():
        print(f"{count:9,}  {promise}")
    if never:
        print(f"Never met: {', '.join(never)}")
    return 1 if failures or (never and options.seeds >= LONG_RUN) else 0


if __name__ == "__main__":
    sys.exit(main())

"""Fills in generated XLSForms in Holdfast and in JavaRosa, and reports where they differ."""

import argparse
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.javarosa.comparison import compare_generated
from tests.support.javarosa.process import JavaRosa, is_installed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forms", type=int, nargs="?", default=2000, help="how many")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first")
    arguments = parser.parse_args()
    if not is_installed():
        parser.error("this needs a JDK, such as Debian's default-jdk-headless")
    seeds = range(arguments.first, arguments.first + arguments.forms)
    steps, failed = 0, []
    with JavaRosa() as javarosa, tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            try:
                steps += compare_generated(javarosa, seed, Path(folder))
            except Exception as error:
                print(f"Seed {seed}:", *traceback.format_exception_only(error), flush=True)
                failed.append(seed)
            if (seed + 1) % 100 == 0:
                print(f"Done up to seed {seed}.", file=sys.stderr, flush=True)
    print(f"{len(seeds) - len(failed):,} of {len(seeds):,} forms agree, over {steps:,} steps.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())

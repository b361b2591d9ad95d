"""Kill real laptop and server processes with SIGKILL, and check that no work is lost or doubled."""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


def main() -> int:
    # Each process that is started reads this file again, and needs none of this.
    from tests.system.crashes.kills import Ordeal

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="half of them hit the server")
    parser.add_argument("--seed", type=int, default=0, help="for the victims and the waits")
    parser.add_argument("--folder", type=Path, help="where to keep the office and the vaults")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        ordeal = Ordeal(Path(folder), options.seed)
        ordeal.run(options.kills)
    for name, count in sorted(ordeal.counts.items()):
        print(f"{count:7,}  {name}")
    never = [f"Never met: {name}" for name, count in ordeal.counts.items() if not count]
    print("\n".join(ordeal.problems + never) or "Nothing was lost and nothing doubled.")
    return 1 if ordeal.problems or never else 0


if __name__ == "__main__":
    sys.exit(main())

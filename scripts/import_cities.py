"""Import each city's published files into an office of its own, and reconcile what it holds."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.integration.office.cities import (
    CITIES,
    LIVES_PARTS,
    assert_feed_kept,
    import_and_reconcile,
)
from tests.support.commands import CommandOffice
from tests.support.shared_data import SHARED


def check(name: str, folder: Path) -> str:
    city = CITIES[name]
    with CommandOffice(folder) as office:
        done = import_and_reconcile(office.admin, city, folder)
        if len(city.files) > 1:
            office.admin("export", folder / "feed.zip", "--format", "lives")
            given = dict(
                zip(LIVES_PARTS, (p.read_text("latin-1") for p in city.paths), strict=False)
            )
            assert_feed_kept(given, folder / "feed.zip", done["skipped"])
    done["skipped"] = len(done["skipped"])
    counts = ("rows", "imported", "folded", "skipped", "sites", "inspections", "findings")
    return ", ".join(f"{done[key]:,} {key}" for key in counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--city", choices=CITIES, action="append", help="all of them, if none")
    names, published = parser.parse_args().city or CITIES, SHARED / "inspections"
    files = (file for name in names for file in CITIES[name].files)
    if missing := [file for file in files if not (published / file).exists()]:
        sys.exit(f"Put the cities' own files in {published} first: {', '.join(missing)}.")
    for name in names:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            figures = check(name, Path(folder))
        print(f"{name}: {figures} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()

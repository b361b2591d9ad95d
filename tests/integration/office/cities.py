"""Cities' published files, imported by command into a real office and counted there."""

import csv
import io
import zipfile
from collections import Counter
from typing import NamedTuple

from tests.support.shared_data import shared_file


class City(NamedTuple):
    files: tuple[str, ...]
    #: From the table that comes with the files, except where a comment says otherwise.
    rows: int
    inspections: int
    findings: int
    skipped: int = 0
    #: For ``--map``, where the import asks.
    answers: tuple[str, ...] = ()
    #: Likewise for ``--result``.
    results: tuple[str, ...] = ()

    @property
    def paths(self):
        return [shared_file(f"inspections/{name}") for name in self.files]


LIVES_PARTS = ("businesses", "inspections", "violations")
CITIES = {
    # Chicago's findings are the pieces between " | " in its Violations cells.
    "chicago-portal": City(("chicago_portal.csv",), 561, 561, 825),
    "chicago-api": City(("chicago_api.csv",), 1000, 1000, 3116),
    "chicago-json": City(("chicago_api.json",), 1000, 1000, 3677),
    # 15,439 numbers, some of which are used again at other sites.
    "france": City(("france_alimconfiance.csv",), 15_463, 15_463, 0),
    "toronto": City(("toronto_highrise_fire.csv",), 23_914, 9648, 23_914 - 6114),
    # One inspection repeats exactly. Of the 12 repeated violations, one also matches nothing.
    "san-francisco": City(
        tuple(f"sf_{part}.csv" for part in (*LIVES_PARTS, "legend")),
        rows=6399 + 14_233 + 39_006 + 4,
        inspections=14_233 - 1,
        findings=39_006 - 932 - 11,
        skipped=932,
    ),
    # 88 rows repeat another exactly, and hold 31 of the file's 12,143 code sections.
    "delaware": City(("delaware.csv",), 11_919, 11_919 - 88, 12_143 - 31),
    # Likewise 29 rows, with 43 item numbers. A second sheet has 29 rows of macros.
    "lexington": City(("lexington.xls",), 3437 + 29, 3408, 5867 - 43, skipped=29),
    # The findings are the sum of its 58 columns of counts.
    "florida": City(
        ("florida_district5.csv",),
        rows=1682,
        inspections=1682,
        findings=10_494,
        answers=(
            *("reference=Column 5", "inspection=Column 82", "result=Column 14", "score="),
            "items=Column 23..Column 80",
        ),
        results=(
            "Call Back - Extension given, pending=conditional",
            "Emergency Order Callback Time Extension=conditional",
            "Call Back - Admin. complaint recommended=violation",
            "Administrative complaint recommended=violation",
            "Emergency order recommended=violation",
        ),
    ),
}


def import_and_reconcile(admin, city, folder):
    """Into an office with no records yet. Returns the first run's JSON."""
    arguments = (*city.paths, *(f"--map={answer}" for answer in city.answers))
    arguments += tuple(f"--result={result}" for result in city.results)
    done = admin("history", "import", *arguments)
    counted = (done["rows"], done["inspections"], done["findings"], len(done["skipped"]))
    assert counted == city[1:5], counted
    assert done["imported"] + done["folded"] + len(done["skipped"]) == city.rows
    assert all(each["reason"] and each["row"] for each in done["skipped"])

    held = admin("export", folder / "held.csv")
    assert (held["inspections"], held["findings"]) == (city.inspections, city.findings), held
    assert held["sites"] == done["sites"] == len(admin("sites", "list"))
    assert "\N{REPLACEMENT CHARACTER}" not in (folder / "held.csv").read_text("utf-8")

    again = admin("history", "import", *arguments)
    assert (again["created"], again["sites_created"]) == (0, 0), again
    return done


def assert_feed_kept(given, exported, skipped=()):
    """``given`` has each part's text, and ``skipped`` the file and number of rows left out.

    A feed has no phone numbers, and no business without an inspection.
    """
    visited = {row["business_id"] for row in csv.DictReader(io.StringIO(given["inspections"]))}
    with zipfile.ZipFile(exported) as feed:
        for part in LIVES_PARTS:
            rows = list(csv.DictReader(io.StringIO(given[part])))
            left_out = {each["row"] for each in skipped if part in each["file"]}
            kept = [row for number, row in enumerate(rows, 2) if number not in left_out]
            kept = [row | {"phone_number": ""} for row in kept if row["business_id"] in visited]
            written = csv.DictReader(io.StringIO(feed.read(f"{part}.csv").decode("utf-8-sig")))
            assert Counter(_values(written, rows[0])) == Counter(set(_values(kept, rows[0]))), part


def _values(rows, columns):
    return [tuple(" ".join(row[name].lstrip("'").split()) for name in columns) for row in rows]

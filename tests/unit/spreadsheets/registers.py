"""An invented register, and the many shapes in which a city might publish it."""

import csv
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import xlsxwriter

ZONE = ZoneInfo("America/Chicago")
SHAPES = ("rows", "merged", "files", "cell", "numbers", "counts", "marks", "answers", "slots")

_FIRST = ("Ash", "Birch", "Cedar", "Elm", "Fir", "Holly", "Larch", "Maple", "Oak", "Pine", "Yew")
_SECOND = ("Cafe", "Grill", "Deli", "Bakery", "Diner", "Noodles")
_STREETS = ("Mill Lane", "Quay Road", "Canal Street", "Station Avenue")
_FAULTS = {
    "11": ("No soap at the basin", "major"),
    "14": ("Chicken held warm", "critical"),
    "23": ("Mice in the store", "critical"),
    "27": ("Floor tile cracked", "minor"),
    "35": ("Bin lid open", "minor"),
}
_SEVERITY_WORDS = (("Critical", "Major", "Minor"), ("P", "Pf", "C"), ("High", "Medium", "Low"))
_PURPOSES = {"Routine": "routine", "Follow-up": "re-inspection", "Complaint": "complaint"}
_RESULTS = {"Pass": "pass", "Not Complied": "violation", "Pass w/ Conditions": "conditional"}
_HEADINGS = {
    "reference": "Licence", "name": "Name", "address": "Address", "house": "House number",
    "latitude": "Latitude", "longitude": "Longitude", "inspection": "Inspection ID",
    "date": "Inspection date", "purpose": "Inspection type", "result": "Result", "score": "Score",
    "violation": "Violation", "severity": "Severity",
}  # fmt: skip


class Published(NamedTuple):
    paths: list
    #: For each field, the headings that truly hold it: a list for each file.
    columns: dict
    #: What a true reading gives, as ``as_read`` describes it.
    expected: Counter


def invent(rng, sites):
    """A dict for each visit, with its site's values."""
    visits, names = [], [f"{first} {second}" for first in _FIRST for second in _SECOND]
    rng.shuffle(names)
    for n in range(sites):
        site = {
            "reference": f"L{4100 + 7 * n}",
            "name": names[n % len(names)],
            "address": f"{3 * n + 1} {rng.choice(_STREETS)}",
            "latitude": f"{rng.uniform(41, 42):.5f}",
            "longitude": f"{rng.uniform(-88, -87):.5f}",
        }
        for day in rng.sample(range(300), 3 if n == 0 else rng.randint(1, 3)):
            visits.append(
                site
                | {
                    "inspection": str(700_000 + 3 * len(visits)),
                    "date": datetime(2024, 1, 1, 20, 30, tzinfo=ZONE) + timedelta(days=day),
                    "purpose": rng.choice(list(_PURPOSES)),
                    "result": rng.choice(list(_RESULTS)),
                    "score": str(rng.randint(60, 100)),
                    "faults": sorted(rng.sample(list(_FAULTS), rng.choice((0, 1, 2, 3)))),
                }
            )
    return visits


def as_read(history):
    sites = {site.key: site.facts for site in history.sites}
    return Counter(
        (
            *(site.reference, site.name, site.address, site.latitude, site.longitude),
            *(past.number, past.date, past.purpose, past.verdict, past.score),
            tuple(sorted((each.title, each.severity) for each in past.findings)),
        )
        for past in history.inspections
        if (site := sites[past.site])
    )


def publish(rng, visits, folder, shape, *, disguise=0.0):
    """Write the visits in a shape. ``disguise`` is the share of headings that become nonsense."""
    omitted = {f for f in ("reference", "inspection", "score", "purpose") if rng.random() < 0.3}
    omitted -= {"reference"} if shape == "files" else set()
    rewrite = _place_and_date(rng, shape)
    words = dict(zip(("critical", "major", "minor"), rng.choice(_SEVERITY_WORDS), strict=True))
    style = rng.randrange(3)
    rows = [
        rewrite({key: v for key, v in visit.items() if key not in (*omitted, "faults")}) | cells
        for visit in visits
        for cells in _violation_cells(shape, visit["faults"], words, style)
    ]
    if shape != "merged":
        rng.shuffle(rows)
    tables = _in_three_files(rows) if shape == "files" else [rows]
    has_header = shape in ("files", "counts", "marks", "answers") or rng.random() >= disguise / 4
    nonsense = (f"{a}{b}q" for a in rng.sample("bcdfgjkmvwxz", 12) for b in "hjwxz")
    # The heading of a column for one violation is all that says which it is.
    titles = {
        key: next(nonsense) if rng.random() < disguise and key[:4] != "item" else _heading(key)
        for key in rows[0]
    }
    paths, columns = [], {}
    for number, table in enumerate(tables):
        keys = rng.sample(list(table[0]), len(table[0]))
        if not has_header:
            titles = {key: f"Column {place}" for place, key in enumerate(keys, 1)}
        lines = [[titles[key] for key in keys]] * has_header + [[r[k] for k in keys] for r in table]
        write = _write_merged if shape == "merged" else _write_csv
        paths.append(write(folder / f"part{number}", lines, table, keys))
        for field, found in _fields(table[0], shape).items():
            columns.setdefault(field, []).append([titles[key] for key in found])
    return Published(paths, columns, Counter(_expected(v, omitted, shape) for v in visits))


def _place_and_date(rng, shape):
    place, stamp = rng.randrange(3), rng.choice(("%Y-%m-%d", "%d %b %Y", "utc", "epoch"))

    def rewrite(row):
        if place == 1:
            row["address"] += f"\n({row.pop('latitude')}, {row.pop('longitude')})"
        elif place == 2:
            row["house"], row["address"] = row["address"].split(" ", 1)
        at = row["date"]
        stamps = {"utc": at.astimezone(UTC).isoformat(), "epoch": f"{at.timestamp():.0f}000"}
        return row | {"date": stamps.get(stamp) or at.strftime(stamp)}

    return rewrite


def _violation_cells(shape, faults, words, style):
    titles = [_FAULTS[code][0] for code in faults]
    if shape in ("rows", "merged", "files"):
        rows = [{"violation": _FAULTS[c][0], "severity": words[_FAULTS[c][1]]} for c in faults]
        return rows or [{"violation": "", "severity": ""}]
    if shape == "cell":
        return [
            {"violation": (" | ", "|", " | ")[style].join(titles) or ("", "None", "Nil")[style]}
        ]
    if shape == "numbers":
        return [{"violation": ("  ", ", ", ";")[style].join(faults) or ("", "0", "None")[style]}]
    if shape == "slots":
        return [{f"slot{n}": [*titles, "", "", ""][n - 1] for n in (1, 2, 3)}]
    marks = {"counts": ("0", "1"), "marks": ("IN", "OUT"), "answers": ("Yes", "No")}[shape]
    return [{f"item{code}": marks[code in faults] for code in _FAULTS}]


def _heading(key):
    return _HEADINGS.get(key) or (f"Violation {key[4:]}" if key[:4] == "slot" else f"FC{key[4:]}")


def _fields(row, shape):
    fields = {}
    for key in sorted(row, key=lambda key: key != "house"):
        items = "checks" if shape == "answers" else "items"
        field = {"hous": "address", "slot": "slots", "item": items}.get(key[:4], key)
        fields.setdefault(field, []).append(key)
    return fields


def _in_three_files(rows):
    def part(keys, rows):
        distinct = {tuple((k, row[k]) for k in row if k in keys) for row in rows}
        return [dict(row) for row in sorted(distinct)]

    visit = ("reference", "inspection", "date")
    return [
        part(("reference", "name", "house", "address", "latitude", "longitude"), rows),
        part((*visit, "purpose", "result", "score"), rows),
        part((*visit, "violation", "severity"), [row for row in rows if row["violation"]]),
    ]


def _expected(visit, omitted, shape):
    def finding(code):
        title, severity = _FAULTS[code]
        title = {"numbers": code, **dict.fromkeys(("counts", "marks", "answers"), f"FC{code}")}.get(
            shape, title
        )
        return title, severity if shape in ("rows", "merged", "files") else "minor"

    given = {key: "" if key in omitted else value for key, value in visit.items()}
    return (
        *(given[key] for key in ("reference", "name", "address", "latitude", "longitude")),
        *(given["inspection"], visit["date"].date(), _PURPOSES.get(given["purpose"], "routine")),
        *(_RESULTS[visit["result"]], given["score"], tuple(sorted(map(finding, visit["faults"])))),
    )


def _write_csv(path, lines, table, keys):
    with path.with_suffix(".csv").open("w", newline="") as file:
        csv.writer(file).writerows(lines)
    return path.with_suffix(".csv")


def _write_merged(path, lines, table, keys):
    """Each visit's own cells are merged over its violations."""
    top, visits = len(lines) - len(table), [(row["name"], row["date"]) for row in table]
    with xlsxwriter.Workbook(path.with_suffix(".xlsx"), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line)
        for visit, rows in Counter(visits).items():
            first = top + visits.index(visit)
            for place, key in enumerate(keys):
                if rows > 1 and key not in ("violation", "severity"):
                    sheet.merge_range(first, place, first + rows - 1, place, lines[first][place])
    return path.with_suffix(".xlsx")

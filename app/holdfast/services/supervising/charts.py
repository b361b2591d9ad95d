"""The figures behind the desk's charts: verdicts over time, commonest findings and workload."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Final, NamedTuple

from holdfast.domain.content import Verdict
from holdfast.services.laptop import Laptop
from holdfast.services.supervising.queues import desk_directory, today_of

#: A span of more months than this is counted by the year.
_MOST_MONTHS: Final = 24
_FINDINGS_SHOWN: Final = 10


class Workload(NamedTuple):
    person: str
    overdue: int
    #: Open, and not overdue.
    open: int
    submitted: int


@dataclass(frozen=True)
class ChartFigures:
    #: By ``2026-03`` or ``2026``, the oldest first, with empty periods included.
    verdicts: dict[str, dict[Verdict, int]]
    findings: list[tuple[str, int]]
    #: As it stands today, whatever the span.
    workload: list[Workload]


def chart_figures(laptop: Laptop, months: int = 12, team: str = "") -> ChartFigures:
    """Over this month and those before it; a long span is widened to whole years.

    Visits count once they are submitted, by the day they were made. Imported history counts too.
    """
    with laptop.read() as work:
        directory, today = desk_directory(work), today_of(laptop, work)
        last = today.year * 12 + today.month - 1
        span = [date(each // 12, each % 12 + 1, 1) for each in range(last - months + 1, last + 1)]
        since, width = (span[0], 7) if months <= _MOST_MONTHS else (span[0].replace(month=1), 4)
        counts: Counter[tuple[str, str]] = Counter()
        for day, verdict, visits in work.figures.verdicts(since, team):
            counts[day[:width], verdict] += visits
        findings = work.figures.findings(since, team, _FINDINGS_SHOWN)
        workload = work.figures.workload(today, team)
    periods = dict.fromkeys(month.isoformat()[:width] for month in span)
    return ChartFigures(
        {period: {verdict: counts[period, verdict] for verdict in Verdict} for period in periods},
        findings,
        [Workload(directory.name_of(person), *numbers) for person, *numbers in workload],
    )

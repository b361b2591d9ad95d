"""Decides which of a file's inspections the office already has, from an earlier import."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import datetime, time
from typing import NamedTuple

from holdfast.domain.content import InspectionContent
from holdfast.domain.sites import Site, SiteDetails
from holdfast.protocol.imports import StoredImportedVisit
from holdfast.spreadsheets.cell_parsing import plain
from holdfast.spreadsheets.past_inspections import NUMBER, TYPE
from holdfast.spreadsheets.site_rows import plain_address


class VisitInFile(NamedTuple):
    """An inspection in the file."""

    #: The ids that an import of it may have given it, the likeliest first.
    ids: Sequence[str]
    site: str
    #: The site as the file gives it.
    facts: SiteDetails
    purpose: str
    content: InspectionContent


_Visit = VisitInFile | StoredImportedVisit


def clock_time(visit: _Visit) -> datetime:
    """To the minute, as the register wrote it. A bare date is midday, in any zone."""
    return (visit.content.time_in or datetime.min).replace(tzinfo=None, second=0)


class VisitMatcher:
    """Pairs by the surest signs first. Each inspection is in one pair at most."""

    def __init__(
        self,
        visits: Sequence[VisitInFile],
        held: Sequence[StoredImportedVisit],
        sites: Mapping[str, Site],
        source: str,
    ) -> None:
        self._waiting = dict(enumerate(visits))
        self._free = {each.id: each for each in held}
        self._sites, self._source = sites, source
        self._covered = {each.site for each in visits}
        # Some registers give a re-inspection the number of the visit that it follows.
        self._numbers_recur = _numbers_recur(visits) or _numbers_recur(held)
        self._pairs: dict[int, StoredImportedVisit] = {}

    def pairs(self) -> dict[int, StoredImportedVisit]:
        """The office's inspection for each of the file's that it has, by place in the file."""
        if not self._free:
            return {}
        self._pair_by(_everything, lambda new, old: True)
        for place, new in list(self._waiting.items()):
            for old in filter(None, map(self._free.get, new.ids)):
                # With no number, an id stands for the time as the register wrote it.
                same_time = _day(old) == _day(new) or not _number(new)
                if old.site == new.site and same_time and self._could_be(new, old):
                    self._pair(place, old)
                    break
        self._pair_by(lambda each: (each.site, each.content.time_in), self._could_be)
        self._pair_by(lambda each: (each.site, _day(each)), self._could_be)
        if not self._numbers_recur:
            self._pair_by(lambda each: _number(each) and (each.site, _number(each)), self._could_be)
        self._pair_by(lambda each: (plain(self._place(each)[0]), _day(each)), self._was_misfiled)
        # Day and month can be swapped by chance at one site, but hardly at every one.
        turned = {_either_order(each) for each in self._free.values()}
        everywhere = all(_either_order(each) in turned for each in self._waiting.values())
        everywhere &= len(self._waiting) > 2
        self._pair_by(_either_order, lambda new, old: everywhere or old.same_file)
        return self._pairs

    def _pair(self, place: int, old: StoredImportedVisit) -> None:
        self._pairs[place] = old
        del self._waiting[place], self._free[old.id]

    def _pair_by(
        self,
        mark: Callable[[_Visit], Hashable],
        agree: Callable[[VisitInFile, StoredImportedVisit], bool],
    ) -> None:
        free = defaultdict(list)
        for each in self._free.values() if self._waiting else ():
            free[mark(each)].append(each)
        for place, new in list(self._waiting.items()) if free else ():
            candidates = free[key] if (key := mark(new)) else []
            if old := next((each for each in candidates if agree(new, each)), None):
                candidates.remove(old)
                self._pair(place, old)

    def _could_be(self, new: VisitInFile, old: StoredImportedVisit) -> bool:
        """False for two visits to a site on one day that something tells apart."""
        if old.same_file:
            return True
        if _number(new) and _number(old):
            return _number(new) == _number(old)
        clocks = {clock_time(each).time() for each in (new, old)}
        if len(clocks - {time(12)}) > 1 and new.content.time_in != old.content.time_in:
            return False
        typed = TYPE in new.content.answers and TYPE in old.content.answers
        return not typed or new.purpose == old.purpose or old.source in ("", self._source)

    def _place(self, visit: _Visit) -> tuple[str, str]:
        site = visit.facts if isinstance(visit, VisitInFile) else self._sites.get(visit.site)
        seen = visit.content.site or site
        return (seen.name, seen.address) if seen else ("", "")

    def _was_misfiled(self, new: VisitInFile, old: StoredImportedVisit) -> bool:
        """An earlier reading took two sites for one, or left a position in the address."""
        now, before = (plain_address(self._place(each)[1]) for each in (new, old))
        folded = now == before and old.site in self._covered
        trimmed = bool(now) and now != before and before.startswith(now)
        return (folded or trimmed or old.same_file) and self._could_be(new, old)


def _number(visit: _Visit) -> str:
    # A spreadsheet drops leading zeros when it saves.
    return visit.content.answers.get(NUMBER, "").lstrip("0")


def _day(visit: _Visit) -> Hashable:
    return clock_time(visit).date()


def _numbers_recur(visits: Sequence[_Visit]) -> bool:
    uses = Counter((each.site, _number(each)) for each in visits if _number(each))
    return any(count > 1 for count in uses.values())


def _particulars(visit: _Visit) -> Hashable:
    written = visit.content
    findings = sorted((each.citation, each.title) for each in written.findings)
    return visit.site, frozenset(written.answers.items()), tuple(findings)


def _everything(visit: _Visit) -> Hashable:
    return clock_time(visit), _particulars(visit)


def _either_order(visit: _Visit) -> Hashable:
    moment = clock_time(visit)
    return moment.year, frozenset((moment.day, moment.month)), _particulars(visit)

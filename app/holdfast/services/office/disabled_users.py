"""What a person leaves behind when they are disabled: open visits, devices and unsent work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.domain.records import Person
from holdfast.i18n import _, ngettext
from holdfast.protocol.devices import WipeState
from holdfast.protocol.disabled_users import DisabledUserDevice, OutstandingWork
from holdfast.services.directory import OfficeDirectory, find_person, read_directory
from holdfast.services.laptop import Laptop
from holdfast.services.syncing import refresh


@dataclass(frozen=True)
class UserDisablingSummary:
    person: Person
    directory: OfficeDirectory
    ends: OutstandingWork
    #: The open visits that the reader may reassign, each with its site's name.
    reassignable: dict[str, str]

    @property
    def open_visits(self) -> int:
        return sum(map(len, self.ends.open_visits.values()))

    def in_words(self, day: Callable[[datetime], str]) -> list[str]:
        """A paragraph on their visits, and one on their devices."""
        devices = [_device_in_words(each, day) for each in self.ends.devices]
        if not devices:
            devices = [_("The office knows of no laptop that holds their work.")]
        elif any(each.unsent != 0 for each in self.ends.devices):
            devices.append(
                _(
                    "A disabled person cannot send work. To get it, have a colleague take it "
                    "over at the laptop, or order a wipe, which hands the vault in first."
                )
            )
        return [" ".join(self._visits_in_words()), " ".join(devices)]

    def _visits_in_words(self) -> Iterator[str]:
        count, name = self.open_visits, self.person.name
        if not count:
            yield _("{name} has no open visit.").format(name=name)
            return
        has = ngettext("{name} has {n} open visit.", "{name} has {n} open visits.", count)
        yield has.format(name=name, n=count)
        for team, visits in self.ends.open_visits.items():
            if n := len(set(visits) - set(self.reassignable)):
                ask = _("Ask a supervisor of {team} to reassign {n}, under Desk → Assigned.")
                yield ask.format(team=self.directory.teams[team].name, n=n)


def read_disabling_summary(laptop: Laptop, name: str) -> UserDisablingSummary:
    refresh(laptop)
    directory = read_directory(laptop)
    person = find_person(directory, name)
    ends = laptop.ask(OutstandingWork, f"/people/{person.id}/loose-ends")
    ids = [
        each
        for team, visits in ends.open_visits.items()
        if not authority_lacking(OperationKind.REASSIGN, directory.me, team)
        for each in visits
    ]
    with laptop.read() as work:
        records = work.inspections.by_ids(ids).values()
        sites = work.sites.by_ids({each.site for each in records})
    named = {each.id: sites[each.site].name for each in records if each.site in sites}
    return UserDisablingSummary(person, directory, ends, named)


def _device_in_words(left: DisabledUserDevice, day: Callable[[datetime], str]) -> str:
    laptop = left.device.laptop_name
    if left.device.wipe is WipeState.STORED:
        return _("Their vault on “{laptop}” has been handed in.").format(laptop=laptop)
    if left.learned_at is None or left.unsent is None:
        words = _(
            "Their laptop “{laptop}” was last heard from {day}. "
            "The office cannot tell whether it holds unsent work."
        )
        return words.format(laptop=laptop, day=day(left.device.last_seen))
    words = ngettext(
        "Their laptop “{laptop}” learned of this {day}, and had {n} unsent item.",
        "Their laptop “{laptop}” learned of this {day}, and had {n} unsent items.",
        left.unsent,
    )
    return words.format(laptop=laptop, day=day(left.learned_at), n=left.unsent)

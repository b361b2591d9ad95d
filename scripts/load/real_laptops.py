"""The load test's sample: laptops with a vault, photos and the real sync engine, on slow links."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarking import ours, town, workload
from benchmarking.photos import attach_photos

from holdfast.domain.content import InspectionContent
from holdfast.domain.link_state import LinkState
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import Inspection
from holdfast.services import syncing
from holdfast.services.delivery import outbox
from holdfast.services.inspecting import drafting
from holdfast.services.joining import sign_in
from holdfast.services.laptop import Laptop
from holdfast.sync.operation_chain import content_of
from holdfast.sync.pacing import Backoff
from holdfast.vault.folders import LaptopFolder, VaultFolder
from load.laptops import PASSWORD

#: By inspection: the operations that it is made of, and what was signed.
WrittenWork = dict[str, tuple[list[str], InspectionContent]]


@dataclass(frozen=True)
class RealLaptop:
    """A vault that is closed between steps, so that another process can deliver its work."""

    folder: VaultFolder
    key: bytes
    server: str

    @classmethod
    def signed_in(cls, home: Path, server: str, name: str) -> "RealLaptop":
        with sign_in.sign_in(LaptopFolder(home), server, name, PASSWORD) as laptop:
            syncing.refresh(laptop)
            return cls(laptop.vault.folder, laptop.vault.key, server)

    def opened(self, address: str | None = None) -> Laptop:
        laptop = sign_in.open_with_key(self.folder, self.key)
        town.point_at(laptop, address or self.server)
        return laptop

    def inspect(self, count: int, photos: int) -> tuple[WrittenWork, dict[str, bytes]]:
        """Do a day's work, and send none of it. Returns it, and its photos by hash."""
        with self.opened() as laptop:
            with laptop.read() as work:
                sites = [site.id for site in islice(cycle(work.sites.all()), count)]
            visits = [drafting.start_inspection(laptop, site, workload.FORM) for site in sites]
            files = attach_photos(laptop, visits, photos)
            town.submit(laptop, visits)
            with laptop.read() as work:
                entries = work.outbox.live().values()
                return {
                    last.inspection: (
                        [each.id for each in entries if each.inspection == last.inspection],
                        content_of(work, last),
                    )
                    for last in entries
                    if last.is_submission
                }, files

    def deliver(self, until: float) -> Counter[str]:
        """Sync as the window does, until nothing is left. Counts the rounds that failed."""
        faults: Counter[str] = Counter()
        with ours.link_to(self.server, slow=True) as address, self.opened(address) as laptop:
            backoff = Backoff(laptop.clock)
            while time.monotonic() < until:
                result = syncing.sync_once(laptop)
                if syncing.left_nothing_to_do(result):
                    break
                if result.link is not LinkState.ONLINE:
                    with laptop.read() as work:
                        faults["with photos to send" if work.files.owed() else "others"] += 1
                time.sleep(syncing.wait_after(result, backoff))
        return faults

    def outcome(self) -> tuple[bool, dict[str, int | None], dict[str, Inspection]]:
        """Whether all was Delivered, each receipt's position, and the cache after one more pull."""
        with self.opened() as laptop:
            views = {view for view, count in outbox.count_views(laptop).items() if count}
            with laptop.read() as work:
                receipts = {each.id: each.position for each in work.outbox.everything().values()}
            syncing.refresh(laptop)
            with laptop.read() as work:
                cached = {each.id: each for each in work.inspections.all()}
        return views == {OutboxView.DELIVERED}, receipts, cached


def deliver_all(laptops: list[RealLaptop], seconds: float) -> Counter[str]:
    """All at once. Run it in a process of its own, away from the other laptops' many threads."""
    deliver = partial(RealLaptop.deliver, until=time.monotonic() + seconds)
    with ThreadPoolExecutor(len(laptops) or 1) as pool:
        return sum(pool.map(deliver, laptops), Counter())

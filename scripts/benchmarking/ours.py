"""Holdfast's side of the races."""

import base64
import json
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from benchmarking import town
from benchmarking.photos import attach_photos
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.services import sites
from holdfast.services.delivery import outbox
from holdfast.services.inspecting.photos_and_comments import fetch_file, stored_file
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.sync.operation_chain import content_of
from tests.support.proxy.fault_proxy import FaultProxy

SLOW_BYTES_A_SECOND: Final = 1_000_000 / 8


@contextmanager
def link_to(address: str, *, slow: bool) -> Iterator[str]:
    if not slow:
        yield address
        return
    with FaultProxy(address) as proxy:
        proxy.shape(latency=0.3, bytes_per_second=SLOW_BYTES_A_SECOND)
        yield proxy.url


def prepare_push(folder: Path, count: int) -> list[dict[str, object]]:
    """A laptop with this many signed inspections queued. Returns them as the peer's documents."""
    town.make_office(folder)
    with town.serving(folder) as address, town.sign_in(folder, address) as laptop:
        town.submit(laptop, town.assign(laptop, town.add_sites(laptop, count)))
        return _queued_documents(laptop)


def _queued_documents(laptop: Laptop) -> list[dict[str, Any]]:
    with laptop.read() as work:
        return [
            {"_id": entry.inspection, "site": entry.site}
            | json.loads(content_of(work, entry).to_json())
            for entry in work.outbox.live().values()
            if entry.is_submission
        ]


def prepare_photo_push(folder: Path, count: int, photos: int) -> tuple[list[dict[str, Any]], int]:
    """As ``prepare_push``, with the photos as attachments. Also returns the photos' bytes."""
    town.make_office(folder)
    with town.serving(folder) as address, town.sign_in(folder, address) as laptop:
        inspections = town.assign(laptop, town.add_sites(laptop, count))
        files = attach_photos(laptop, inspections, photos)
        town.submit(laptop, inspections)
        documents = _queued_documents(laptop)
    for document in documents:
        document["_attachments"] = {
            name: {"content_type": "image/jpeg", "data": base64.b64encode(files[name]).decode()}
            for name in (photo["sha256"] for photo in document.get("photos", ()))
        }
    return documents, sum(map(len, files.values()))


def push(
    prepared: Path, count: int, *, slow: bool, photos: Collection[str] = ()
) -> tuple[float, float]:
    """Seconds until all are Delivered, and until the pull that follows has ended too."""
    with (
        town.copy_of(prepared) as folder,
        town.serving(folder) as server,
        link_to(server, slow=slow) as address,
        town.unlock(folder, address) as laptop,
    ):
        _wait_for(folder, server)
        moved: list[float] = []
        laptop.on_change(
            lambda now: ChangeTopic.OUTBOX in now and moved.append(time.perf_counter())
        )
        began = time.perf_counter()
        town.sync(laptop)
        ended = time.perf_counter()
        town.require(
            outbox.count_views(laptop)[OutboxView.DELIVERED] == count, "not all are Delivered"
        )
        with laptop.read() as work:
            held = sum(each.phase is InspectionPhase.SUBMITTED for each in work.inspections.all())
        town.require(held == count, f"the office holds {held} submissions")
        if photos:
            with town.sign_in(folder, server, "reader") as reader:
                whole = all(fetch_file(reader, it) == stored_file(laptop, it) for it in photos)
            town.require(whole, "the office's photos differ")
    return moved[-1] - began, ended - began


def _wait_for(folder: Path, server: str) -> None:
    """The port opens before the application has loaded."""
    town.sign_in(folder, server, "another").close()


def prepare_pull(folder: Path, count: int) -> list[dict[str, object]]:
    town.make_office(folder)
    with town.serving(folder) as address, town.sign_in(folder, address, "importer") as laptop:
        town.add_sites(laptop, count)
        with laptop.read() as work:
            records = [json.loads(site.to_json()) for site in work.sites.all()]
    return [{"_id": record.pop("id")} | record for record in records]


def pull(prepared: Path, count: int) -> float:
    with (
        town.copy_of(prepared) as folder,
        town.serving(folder) as address,
        town.sign_in(folder, address) as laptop,
    ):
        began = time.perf_counter()
        town.sync(laptop)
        found = sites.search_sites(laptop, str(1_000_000 + count - 1), 10)
        ended = time.perf_counter()
        with laptop.read() as work:
            town.require(work.sites.count() == count and len(found) == 1, "sites are missing")
    return ended - began

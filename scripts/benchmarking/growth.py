"""Import, pull, push and an idle sync, for an office of a given size."""

import csv
import statistics
import time
from pathlib import Path

from benchmarking import ours, town, workload
from holdfast.services import syncing
from holdfast.services.imports.site_import import import_sites
from tests.support.proxy.fault_proxy import FaultProxy

_COLUMNS = ("reference", "name", "address", "kind", "risk", "latitude", "longitude", "contact")


def measure(folder: Path, sites: int) -> dict[str, float]:
    """There is one inspection to push for every ten sites."""
    register, pushed = folder / "register", folder / "pushed"
    figures = {"import, s": _import(register, sites)}
    figures["pull, s"] = statistics.median(ours.pull(register, sites) for _run in range(3))
    ours.prepare_push(pushed, sites // 10)
    runs = (ours.push(pushed, sites // 10, slow=False)[1] for _run in range(3))
    return figures | {"push, s": statistics.median(runs)} | _idle(register)


def _import(folder: Path, count: int) -> float:
    town.make_office(folder)
    with (folder / "sites.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([getattr(site, name) for name in _COLUMNS] for site in workload.sites(count))
        csv.writer(file).writerows([_COLUMNS, *rows])
    with town.serving(folder) as address, town.sign_in(folder, address, "importer") as laptop:
        syncing.refresh(laptop)
        began = time.perf_counter()
        created = import_sites(laptop, folder / "sites.csv").counts["created"]
        town.require(created == count, f"{created} sites were imported")
        return time.perf_counter() - began


def _idle(folder: Path) -> dict[str, float]:
    with (
        town.serving(folder) as server,
        FaultProxy(server) as proxy,
        town.sign_in(folder, proxy.url) as laptop,
    ):
        town.sync(laptop)
        times = []
        for _run in range(21):
            before, began = proxy.bytes_carried, time.perf_counter()
            town.sync(laptop)
            times.append(time.perf_counter() - began)
        carried = proxy.bytes_carried - before
    return {"idle sync, ms": 1000 * statistics.median(times), "idle sync, bytes": carried}

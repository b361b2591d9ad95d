"""Many laptops deliver at once to two servers, while one is killed and PostgreSQL crashes."""

import argparse
import multiprocessing
import shutil
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import httpx
from argon2 import PasswordHasher
from benchmarking import workload
from load.checks import Fleet, find_problems
from load.laptops import PASSWORD, Laptop, Run
from load.postgres import OwnPostgres
from load.real_laptops import RealLaptop, deliver_all

from holdfast.domain.operations import OperationKind
from holdfast.server.access.authentication import store_password
from holdfast.server.config import change_config
from holdfast.server.office import FILES_FOLDER, Office
from holdfast.server.running.open_files import allow_many_connections
from holdfast.server.running.setup import init_office
from holdfast.sync.link import LinkCredentials, OfficeConnection
from tests.support.commands import ServerProcess

SITES = 200
DISTRICT = "harbour"
OUTAGE_SECONDS = 2
METRICS_TOKEN = "an-invented-token-for-metrics"


def give_passwords(folder: Path, people: list[str]) -> None:
    """Hashed at the least cost, or signing in would take longer than the test itself."""
    hashed = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash(PASSWORD)
    with Office.open(folder) as office, office.database.writing() as connection:
        for person in people:
            store_password(connection, person, hashed)


def staff(run: Run, admin: Laptop, folder: Path, options: argparse.Namespace) -> Fleet:
    """Inspectors who have signed in, with their day's work waiting.

    The real laptops are a district of their own, since each pulls all that its team writes.
    """
    me, count = admin.signed_in.me, options.laptops - options.real
    (city,) = me.teams
    people = [f"inspector-{number}" for number in range(options.laptops)]
    admin.queue(OperationKind.SAVE_TEAM, {"id": DISTRICT, "name": "Harbour"})
    admin.queue(OperationKind.CHANGE_PERSON, {"id": me.id, "teams": [city, DISTRICT]})
    admin.deliver()
    for team, facts in zip(cycle((city, DISTRICT)), workload.sites(2 * SITES)):
        admin.queue(
            OperationKind.ADD_SITE, {"team": team, "facts": dict(facts)}, site=uuid.uuid4().hex
        )
    for number, name in enumerate(people):
        teams = [city if number < count else DISTRICT]
        person = {"id": name, "name": name, "roles": ["inspector"], "teams": teams}
        admin.queue(OperationKind.ADD_PERSON, person)
    admin.deliver()
    admin.pull()
    give_passwords(folder, people)
    with ThreadPoolExecutor(2) as pool:
        fleet = Fleet(list(pool.map(partial(Laptop, run), people[:count])))
    sites = cycle(site for site in admin.sites if site.team == city)
    for laptop, fields in zip(cycle(fleet.simulated), workload.visits(count * options.inspections)):
        laptop.inspect(next(sites), admin.checklists[workload.FORM], fields)
    for name, server in zip(people[count:], cycle(run.addresses)):
        fleet.real.append(RealLaptop.signed_in(folder.with_name(name), server, name))
        written, photos = fleet.real[-1].inspect(options.inspections, options.photos)
        fleet.written_in_vaults |= written
        fleet.photos |= photos
    run.receipts.clear()
    run.faults.clear()
    return fleet


def in_thread(run: Run, work: Callable[[], object]) -> threading.Thread:
    def guarded() -> None:
        try:
            work()
        except Exception as error:
            run.problems.append(f"A laptop gave up: {error!r}")

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    return thread


def ordeal(
    run: Run,
    laptops: list[Laptop],
    deliver_real: Callable[[], object],
    reader: Laptop,
    server: ServerProcess,
    postgres: OwnPostgres,
) -> None:
    def keep_pulling() -> None:
        while not delivered.wait(0.1):
            reader.pull()
        reader.pull()

    def at(share: float, what: str, step: Callable[[], object]) -> None:
        while len(run.receipts) < share * total and not (run.stop.is_set() or run.problems):
            time.sleep(0.005)
        print(f"{time.monotonic() - started:6.1f} s, {len(run.receipts):6,} receipts: {what}")
        step()

    def deliver(laptop: Laptop) -> None:
        five_o_clock.wait()
        laptop.deliver()

    def restart() -> None:
        # As a service manager would: a server exits if it starts while the database is down.
        while not run.stop.is_set():
            with suppress(AssertionError, httpx.HTTPStatusError):
                server.start()
                return
            server.stop()

    total = sum(len(each.outbox) for each in laptops)
    five_o_clock, delivered = threading.Event(), threading.Event()
    pulling = in_thread(run, keep_pulling)
    sending = [in_thread(run, partial(deliver, laptop)) for laptop in laptops]
    started = time.monotonic()
    five_o_clock.set()
    real = in_thread(run, deliver_real)
    at(0.2, "one server is killed", lambda: server.stop(kill=True))
    at(0.3, "it is started again", lambda: sending.append(in_thread(run, restart)))
    at(0.6, "PostgreSQL is stopped at once", postgres.crash)
    time.sleep(OUTAGE_SECONDS)
    at(0, "it is started again", postgres.start)
    for thread in sending:
        thread.join()
    at(0, "the simulated laptops are done", real.join)
    at(0, "the real laptops are done", delivered.set)
    pulling.join()


def time_the_lock(laptop: Laptop, address: str) -> None:
    """With nothing else going on, a write transaction's time is all spent holding the lock."""

    def seconds_writing() -> float:
        scraper = LinkCredentials(laptop.credentials.office, METRICS_TOKEN)
        text = laptop.link.send("GET", "/metrics", scraper).decode()
        return float(text.partition("\nholdfast_write_seconds_sum ")[2].split()[0])

    laptop.link = OfficeConnection(address)
    for count in (1, 20):
        times = []
        for _again in range(21):
            for fields in workload.visits(count):
                laptop.inspect(laptop.sites[0], laptop.checklists[workload.FORM], fields)
            before = seconds_writing()
            laptop.deliver()
            times.append(seconds_writing() - before)
        print(f"A push of {count} alone holds the history for {1000 * median(times):.1f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--laptops", type=int, default=2000)
    parser.add_argument("--real", type=int, default=20, help="how many of them have a vault")
    parser.add_argument("--photos", type=int, default=10, help="on each of those")
    parser.add_argument("--inspections", type=int, default=20, help="on each laptop")
    parser.add_argument("--seconds", type=float, default=1800, help="after which it gives up")
    options = parser.parse_args()
    if not 0 <= options.real < options.laptops or options.inspections < 1:
        parser.error("--real must be fewer than --laptops, and --inspections at least 1")
    allow_many_connections()
    # Thousands of threads, each waking 200 times a second, would take the servers' processors.
    sys.setswitchinterval(0.03)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "office")
        postgres = stack.enter_context(OwnPostgres())
        init_office(folder, "Ada", PASSWORD, database_url=postgres.url)
        change_config(folder, metrics_token=METRICS_TOKEN)
        # As on another machine, the second has the settings. A shared folder stands for the bucket.
        other = folder.with_name("other")
        other.mkdir()
        shutil.copy(folder / "office.toml", other)
        (folder / FILES_FOLDER).mkdir(exist_ok=True)
        (other / FILES_FOLDER).symlink_to(folder / FILES_FOLDER)
        servers = [stack.enter_context(ServerProcess(each)) for each in (folder, other)]
        run = Run([server.url for server in servers])
        limit = threading.Timer(options.seconds, run.stop.set)
        limit.start()
        ends = time.monotonic() + options.seconds
        stack.callback(limit.cancel)
        reader = Laptop(run, "Ada")
        apart = stack.enter_context(multiprocessing.get_context("spawn").Pool(1))
        fleet = staff(run, reader, folder, options)
        # It has loaded by the time that the others set off.
        real_faults = apart.apply(deliver_all, ([], 0))

        def deliver_real() -> None:
            real_faults.update(apart.apply(deliver_all, (fleet.real, ends - time.monotonic())))

        ordeal(run, fleet.simulated, deliver_real, reader, servers[0], postgres)
        problems = run.problems + find_problems(folder, run, fleet, reader)
        if not problems:
            time_the_lock(reader, servers[1].url)
        problems += ["Time ran out."] * run.stop.is_set()
    for what, faults in (("Requests", run.faults), ("Real laptops' rounds", real_faults)):
        print(f"{what} that failed:", ", ".join(f"{n:,} {how}" for how, n in faults.items()) or 0)
    print(f"Operations applied whose reply was lost: {len(run.learned_later):,}")
    print("\n".join(problems[:20]) or "Nothing was lost, doubled or missed.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

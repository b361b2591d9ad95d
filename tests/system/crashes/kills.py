"""Kills real laptop and server processes at random moments, then looks for what that cost."""

import ctypes
import multiprocessing
import random
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPConnection

from sqlcipher3 import dbapi2 as sqlite3

from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import Role
from holdfast.domain.sites import SiteDetails
from holdfast.server.running.setup import init_office
from holdfast.services import sites, syncing
from holdfast.services.delivery import outbox
from holdfast.services.joining import sign_in
from holdfast.services.office import people
from holdfast.vault.folders import LaptopFolder
from tests.support.ports import reserved_port
from tests.system.crashes import victims
from tests.system.simulation.oracle import Books, photos_in, rows, words_in

PASSWORD = "correct horse battery"
_INSPECTORS = ("Ines", "Ivo")
_PATIENCE = 600
#: A process is forked with these already imported, which makes it ten times cheaper to start.
_PRELOADED = [
    "holdfast.server.running.serve",
    "holdfast.services.syncing",
    "holdfast.services.delivery.outbox",
    "holdfast.services.inspecting.photos_and_comments",
    "holdfast.services.inspecting.submitting",
    "holdfast.photos.prepare",
    "httpcore",
]


class Gauge(ctypes.Structure):
    _fields_ = [("requests", ctypes.c_int), ("steps", ctypes.c_int)]


class Victim:
    def __init__(self, target):
        if sys.platform == "win32":
            self._processes = multiprocessing.get_context("spawn")
        else:
            self._processes = multiprocessing.get_context("forkserver")
            self._processes.set_forkserver_preload(_PRELOADED)
        self._target = target
        self.gauge = self._processes.RawValue(Gauge)
        self.process = None

    def start(self, *arguments):
        self.gauge.requests = 0
        self.process = self._processes.Process(target=self._target, args=(*arguments, self.gauge))
        self.process.start()

    def kill(self):
        """With no chance to tidy up. True if it was in the middle of a request."""
        if self.process:
            self.process.kill()
            self.process.join()
            self.process = None
        return self.gauge.requests > 0


class Ordeal:
    def __init__(self, folder, seed):
        self._folder, self._chance = folder, random.Random(seed)
        self._office, self._journal = folder / "office", folder / "journal"
        self._server = Victim(victims.serve)
        self._laptops = {name: Victim(victims.inspect) for name in _INSPECTORS}
        self._vaults, self._sites, self._lives = {}, {}, 0
        self._port = reserved_port()
        self._address = f"http://127.0.0.1:{self._port}"
        self.counts = Counter()
        self.problems = []

    def run(self, kills):
        init_office(self._office, "Ada", PASSWORD)
        try:
            self._start_server()
            self._hire()
            for name in _INSPECTORS:
                self._start_laptop(name)
            for number in range(kills):
                self._wait_for_a_random_moment()
                self._kill_server() if number % 2 else self._kill_a_laptop()
            for laptop in self._laptops.values():
                laptop.kill()
            self._wait_until(self._is_serving)
            self._check([self._finish(name) for name in _INSPECTORS])
        finally:
            for victim in (self._server, *self._laptops.values()):
                victim.kill()

    def _hire(self):
        self._wait_until(self._is_serving)
        with sign_in.sign_in(
            LaptopFolder(self._folder / "Ada"), self._address, "Ada", PASSWORD
        ) as admin:
            for name in _INSPECTORS:
                people.add_person(admin, name, PASSWORD, [Role.INSPECTOR])
                facts = SiteDetails(name=f"{name}'s round", address="1 Invented Road")
                self._sites[name] = sites.add_site(admin, facts)
            syncing.sync_until_done(admin)
        for name in _INSPECTORS:
            with sign_in.sign_in(
                LaptopFolder(self._folder / name), self._address, name, PASSWORD
            ) as new:
                syncing.refresh(new)
                self._vaults[name] = (new.vault.folder, new.vault.key)

    def _start_server(self):
        self._server.start(self._office, self._port)

    def _start_laptop(self, name):
        self._lives += 1
        self._laptops[name].start(self._vaults[name], self._sites[name], self._lives, self._journal)

    def _is_serving(self):
        with suppress(OSError), closing(HTTPConnection("127.0.0.1", self._port)) as server:
            server.request("GET", "/api/v1/health")
            return server.getresponse().status == 200
        time.sleep(0.1)
        return False

    def _wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            running = (v.process for v in (self._server, *self._laptops.values()) if v.process)
            assert all(each.is_alive() for each in running), "A process ended by itself."
            assert time.monotonic() < deadline, "The work came to a stop."
            time.sleep(0.005)

    def _wait_for_a_random_moment(self):
        """Counted in saves and requests, so that a slow machine does as much between kills."""

        def steps():
            return sum(laptop.gauge.steps for laptop in self._laptops.values())

        self._wait_until(self._is_serving)
        target = steps() + self._chance.randint(1, 16)
        self._wait_until(lambda: steps() >= target)
        time.sleep(self._chance.uniform(0, 0.03))

    def _kill_server(self):
        self.counts["server kills mid-request"] += self._server.kill()
        self.counts["server kills"] += 1
        self._start_server()

    def _kill_a_laptop(self):
        name = self._chance.choice(_INSPECTORS)
        self.counts["laptop kills mid-request"] += self._laptops[name].kill()
        self.counts["laptop kills"] += 1
        self._start_laptop(name)

    def _finish(self, name):
        """Returns the operations that this laptop has receipts for."""
        with sign_in.open_with_key(*self._vaults[name]) as laptop:
            victims.finish(laptop)
            waiting = [i for i in outbox.list_items(laptop) if i.view is not OutboxView.DELIVERED]
            self._expect_none("not delivered", waiting)
            self._expect_none("damaged", set(rows(laptop, "PRAGMA integrity_check")) - {("ok",)})
            entries = rows(laptop, "SELECT id, state, timeline FROM outbox")
        # Sending again after a restore would hide a server that had answered before committing.
        self._expect_none("forgotten", [e for e in entries if "office-restored" in e[2]])
        self.counts["operations left in doubt"] += sum("no-answer" in e[2] for e in entries)
        return {key for key, state, _timeline in entries if state == "accepted"}

    def _check(self, receipts):
        with closing(sqlite3.connect(self._office / "office.db")) as db:
            self._expect_none("damaged", set(db.execute("PRAGMA integrity_check")) - {("ok",)})
        books = Books(self._office)
        written, made = Counter(), set()
        for record in books.inspections.values():
            parts = [*record["steps"], *record.get("evidence", ())]
            written.update(word for part in parts for word in words_in(part))
            made.update(step["id"] for step in record["steps"])
            kinds = [step["kind"] for step in record["steps"]]
            if kinds != ["inspection.open", "inspection.submit"]:
                self.problems.append(f"not submitted exactly once: {record['id']} {kinds}")
        photos = {each for each in photos_in(books.applied()) if books.has_file(each)}
        saved = set(self._journal.read_text().split())
        inspectors = {key for key, p in books.people.items() if p["name"] in _INSPECTORS}
        accepted = {key for key in books.accepted if books.decisions[key][1] in inspectors}
        self._expect_none("lost", saved - written.keys() - made - photos)
        self._expect_none("doubled", [word for word, count in written.items() if count > 1])
        self._expect_none("receipts differ", accepted ^ set().union(*receipts))
        self.counts.update(inspections=len(books.inspections), photos=len(photos))
        self.counts["operations"] = len(accepted)

    def _expect_none(self, problem, found):
        if found:
            self.problems.append(f"{problem}: {found}")

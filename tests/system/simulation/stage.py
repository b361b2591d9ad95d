"""The office and the vaults that every run starts from: built once, then copied for each."""

import gc
import logging
import random
import shutil
import sys
import uuid
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import httpx

from holdfast.domain.records import Role
from holdfast.domain.sites import SiteDetails
from holdfast.server.api.app import create_app
from holdfast.server.office import Office
from holdfast.server.running.setup import init_office
from holdfast.services import sites, syncing
from holdfast.services.joining import sign_in as accounts
from holdfast.services.office import checklist_publishing, people
from holdfast.services.supervising import inspection_decisions
from holdfast.sync.clock import Clock
from holdfast.vault.folders import LaptopFolder
from holdfast.vault.vault import Vault
from tests.system.simulation.economies import economies
from tests.system.simulation.small_checklist import FIRST_VERSION, small_checklist

ADDRESS = "http://localhost"
PASSWORD = "correct horse battery"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)
#: Everyone and everywhere here is invented. Ada is the admin, and a supervisor too.
ADMIN = "Ada"
STAFF = {"Ines": Role.INSPECTOR, "Ivo": Role.INSPECTOR, "Sam": Role.SUPERVISOR}
TEAM = "Inspections"


class SeededClock(Clock):
    def __init__(self, stage, chance):
        self._stage = stage
        self._chance = chance
        self.error = timedelta()

    def now(self):
        return (self._stage.now + self.error).replace(microsecond=0)

    def monotonic(self):
        return (self._stage.now - START).total_seconds()

    def sleep(self, seconds):
        self._stage.now += timedelta(seconds=seconds)

    def jitter(self):
        return self._chance.uniform(0.8, 1.2)

    def new_id(self):
        return f"{self._chance.getrandbits(48):012x}"


class Stage:
    def __init__(self, folder):
        self.template, self.live = folder / "template", folder / "live"
        self.now = START
        #: What the product caught and logged instead of raising.
        self.swallowed = []
        chance = random.Random("stage")
        with patch("uuid.uuid4", lambda: uuid.UUID(int=chance.getrandbits(128))):
            init_office(self.live / "office", ADMIN, PASSWORD, name="Inventon")
        # Closing it only drops its connections, so one office serves every run.
        self.office = Office.open(self.live / "office", lambda: self.now)
        self._app = create_app(self.office)
        self.vaults, self.people = {}, {}
        self._fill(SeededClock(self, chance))
        self.office.close()
        shutil.copytree(self.live, self.template)

    def _fill(self, clock):
        def sign_in(name):
            home, transport = LaptopFolder(self.live / name), httpx.MockTransport(self.serve)
            return accounts.sign_in(home, ADDRESS, name, PASSWORD, clock=clock, transport=transport)

        admin = sign_in(ADMIN)
        for name, role in STAFF.items():
            people.add_person(admin, name, PASSWORD, [role])
        checklist_publishing.publish_checklist(admin, small_checklist(FIRST_VERSION))
        self.sites = [
            sites.add_site(admin, SiteDetails(name=name, address=f"1 {name} Road"))
            for name in ("Depot", "Bakery", "School")
        ]
        syncing.sync_until_done(admin)
        self.assigned = {
            name: inspection_decisions.assign(admin, site, "general", name)
            for site, name in zip(self.sites, ("Ines", "Ivo"), strict=False)
        }
        for name in (*STAFF, ADMIN):
            with admin if name == ADMIN else sign_in(name) as laptop:
                syncing.refresh(laptop)
                self.vaults[name] = (laptop.vault.folder, laptop.vault.key)
                self.people[name] = laptop.account().me.id

    def reset(self):
        self.now = START
        self.swallowed.clear()
        self.copy(self.template, self.live)
        # They stand for the laptops themselves, not for copies that were put back.
        for folder, key in self.vaults.values():
            with closing(Vault(folder, key)) as vault, vault.write() as work:
                work.witness.renew()

    def copy(self, source, target):
        self.office.close()
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target, copy_function=shutil.copyfile)

    def serve(self, request):
        """Run the server's own application on one request, on this thread."""
        scope = {
            "type": "http",
            "method": request.method,
            "path": request.url.path,
            "query_string": request.url.query,
            "headers": [(name.lower(), value) for name, value in request.headers.raw],
        }
        sent = []

        async def receive():
            return {"type": "http.request", "body": request.content}

        async def send(message):
            sent.append(message)

        for _waiting in self._app(scope, receive, send).__await__():
            raise RuntimeError("The application waited, so this run could not be replayed.")
        body = b"".join(each["body"] for each in sent[1:])
        return httpx.Response(sent[0]["status"], headers=sent[0]["headers"], content=body)


class _Swallowed(logging.Handler):
    def __init__(self, stage):
        super().__init__(logging.ERROR)
        self._stage = stage

    def emit(self, record):
        self._stage.swallowed.append(sys.exc_info()[1] or RuntimeError(record.getMessage()))


@contextmanager
def staged(folder):
    with ExitStack() as stack:
        stack.enter_context(economies())
        stage = Stage(folder)
        stack.callback(stage.office.close)
        log = logging.getLogger("holdfast")
        stack.enter_context(patch.object(log, "handlers", [_Swallowed(stage)]))
        stack.enter_context(patch.object(log, "propagate", False))
        # Or each full collection would walk every module.
        if not gc.get_freeze_count():
            gc.freeze()
        yield stage

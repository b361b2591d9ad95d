"""Runs every command against one invented office, and notes the fields that each prints.

The commands are run as the manual shows them.
"""

import json
import re
import shlex
import shutil
from collections import defaultdict
from unittest.mock import patch

from PIL import Image

from holdfast.cli.command_registry import COMMANDS
from holdfast.server.notices.worker import work_once
from holdfast.services import syncing
from holdfast.sync.clock import Clock
from tests.support.commands import Terminal
from tests.system.releases import tour_of_casework

#: They run until stopped, or need PostgreSQL, the system's keyring or Windows.
LEFT_OUT = {
    *("demo", "server run", "server move", "device remember"),
    *("server install-service", "server remove-service", "server run-service"),
}

FILES = {
    "sites.csv": "Licence,Name,Address,Risk,Type,Latitude,Longitude\n"
    + "".join(f"{n},Depot {n},{n} Sidings Way,High,Depot,41.5,-87.{n}\n" for n in range(1, 10))
    + "10,,,,,,\n",
    "history.csv": "Licence,Name,Address,Date,Result,Violations\n"
    "9,Depot 9,9 Sidings Way,2020-03-14,Fail,Loose rail\n",
    "kiosks.csv": "Licence,Name,Address,Beat\nK1,Kiosk,1 Ferry Steps,East\n",
    "code.csv": "Section,Title,Class,Days,Text\n4.1,Rails,P,10,No rail is loose.\n",
    "people.csv": "Name,Role\nBo Li,inspector\n",
    "rails.csv": "Question,Citation,Severity\nThe rail is firm,4.1,major\nThe stair is lit,4.2,\n",
    "next/rails.csv": "Question,Citation,Severity\nThe rail is firm,4.1,major\n",
}


def printed_fields(town):
    """By command, the place and type of each value in its JSON."""
    tour = Tour(town)
    parts = (
        *(set_up, inspect, decide, give_notice, review, *tour_of_casework.PARTS),
        *(mend, export, look_after, restore, host),
    )
    with patch.object(Clock, "now", lambda _clock: town.time.now.astimezone()):
        for part in parts:
            part(tour)
    return {command: sorted(fields) for command, fields in sorted(tour.printed.items())}


class Tour:
    def __init__(self, town):
        self.town, self.printed = town, defaultdict(set)
        self.folder = town.folder / "files"
        (self.folder / "next").mkdir(parents=True)
        for name, text in FILES.items():
            (self.folder / name).write_text(text, encoding="utf-8")
        Image.new("RGB", (48, 48)).save(self.folder / "rail.png")
        self.ada = self.shell(town.admin.home.path, "Ada")
        self.ines = self.shell(town.inspector.home.path, "Ines")

    def shell(self, home, user):
        """Runs a line, in which ``@`` stands for the folder of files, and returns its JSON."""
        terminal = Terminal(home, user)

        def run(line, status=0):
            words = [each.replace("@", f"{self.folder}/") for each in shlex.split(line)]
            ran = terminal.run(*words)
            assert ran.status == status, (line, ran)
            command = words[0] if words[0] in COMMANDS else " ".join(words[:2])
            self.printed[command].update(_fields(ran.json))
            return ran.json

        return run

    def assign(self, site):
        line = f"inspections assign --site {site} --checklist rails --to Ines --due 2020-01-01"
        inspection = self.ada(line)["id"]
        self.ines("sync")
        return inspection

    def submit(self, inspection, *, fail=False):
        """Queued, and not sent."""
        first = self.ines(f"inspections questions {inspection}")[0]["name"]
        answers = (
            f"--answer {first}=not-compliant --verdict violation" if fail else "--verdict pass"
        )
        self.ines(f"inspections edit {inspection} {answers} --notes Seen --rest-compliant")
        self.ines(f"inspections submit {inspection} --sign Ines")

    def deliver(self):
        self.ines("sync")
        self.ada("sync")


def _fields(value, place=""):
    if isinstance(value, dict):
        for key, each in value.items():
            inner = f"{place}." + re.sub(r"^\d{4}-\d\d$", "MONTH", key)
            yield inner
            yield from _fields(each, inner)
    elif isinstance(value, list):
        for each in value:
            yield from _fields(each, f"{place}[]")
    elif value is not None:
        yield f"{place} is like {json.dumps(type(value)())}"


def set_up(tour):
    ada = tour.ada
    for line in (
        "teams add Harbour",
        "teams rename Harbour Docks",
        "teams list",
        "users add Sam --role supervisor",
        "users import @people.csv",
        "users set 'Bo Li' --role supervisor --team Docks",
        "users list",
        "settings set --letterhead Inventon --logo @rail.png --interval High=90 --mark-rest",
        "settings show",
        "sites import @sites.csv",
        "history import @history.csv",
        "sites add --name Mill --address '1 Weir Lane' --reference M1 --contact Miller",
        "sync",
        "sites set M1 --risk Low",
        "sites merge M1 1",
        "sites list",
        "checklists check @rails.csv",
        "checklists publish @rails.csv",
        "checklists retire housing",
        "checklists list --all",
        "tokens add Website --until 2099-01-01",
        "tokens revoke Website",
        "tokens list",
        "invite",
        "desk due",
    ):
        ada(line)
    ada("sites show 404", status=1)


def inspect(tour):
    ines = tour.ines
    visit = tour.visit = tour.assign(2)
    first = ines(f"inspections questions {visit}")[0]["name"]
    ines(f"inspections edit {visit} --answer {first}=not-compliant --verdict violation")
    ines(f"inspections finding {visit} --title 'Open drain' --text Deep --correct-by 2099-01-01")
    ines(f"inspections attach {visit} @rail.png --caption Rail")
    ines(f"inspections save {visit} --sign Ines")
    ines(f"inspections edit {visit} --notes Loose --follow-up 2099-01-01 --rest-compliant")
    ines(f"inspections sign {visit} Operator --representative signed")
    ines(f"inspections show {visit}")
    ines(f"inspections submit {visit} --sign Ines")
    ines(f"inspections report {visit} @report.pdf --give")
    ines(f"inspections comment {visit} Told")
    ines("outbox list")
    ines("sync")
    comment = ines(f"inspections show {visit}")["comments"][0]["id"]
    ines(f"inspections withdraw {visit} {comment}")
    ines(f"inspections recall {visit}")
    ines("sync")
    ines(f"inspections submit {visit} --sign Ines")
    ines(f"inspections acknowledge {visit}")
    tour.deliver()
    for line in ("inspections diff", "inspections show --confirmed", "outbox show"):
        ines(f"{line} {visit}")
    ines("inspections list")
    ines("sites show 2")
    again = ines(f"inspections re-inspect {visit}")["id"]
    ines(f"inspections discard {again} --yes")


def decide(tour):
    ada, visit = tour.ada, tour.visit
    for line in ("desk summary", "desk list submitted", "desk charts"):
        ada(line)
    ada(f"inspections return {visit} --reason Sign")
    tour.ines("sync")
    tour.ines(f"inspections submit {visit} --sign Ines")
    tour.deliver()
    ada(f"inspections approve {visit}")
    others = tour.assign(3), tour.assign(3)
    for each in others:
        tour.submit(each, fail=True)
    tour.deliver()
    ada(f"desk approve {shlex.join(others)}")
    ada(f"desk re-inspect {others[0]}")
    ada(f"desk close {others[0]}")
    ada(f"inspections close {others[1]}")
    ada(f"inspections amend {others[1]} --reason Typo --sign Ada --notes Mended")
    ada("desk assign 4 --checklist rails --to Ines")
    spare = tour.assign(4)
    ada(f"inspections due {spare} 2099-01-01")
    ada(f"inspections reassign {spare} --to Sam")
    ada(f"desk reassign {spare} --to Ines")
    ada(f"inspections cancel {spare} --reason Twice")


def give_notice(tour):
    ada = tour.ada
    ada("notices settings --title Notice --budget 100 --print-cost 1")
    mandate = ada("mandates grant --to Ines --channel print --count 5 --until 2099-01-01")["id"]
    ada("mandates list")
    ada(f"mandates revoke {mandate}")
    ada("notices cancel " + ada(f"notices prepare {tour.visit} --channel print")["id"])
    notice = ada(f"notices prepare {tour.visit} --channel print")["id"]
    for verb in ("approve", "send"):
        ada(f"notices {verb} {notice}")
    work_once(tour.town.server.office)
    ada("sync")
    ada(f"notices record {notice} printed")
    ada(f"notices show {notice}")
    ada("notices list")


def review(tour):
    ada, ines, visit = tour.ada, tour.ines, tour.assign(5)
    tour.submit(visit)
    ada(f"inspections edit {visit} --verdict conditional")
    ada(f"inspections save {visit} --sign Ada")
    ada("sync")
    ines("sync")
    ines("review list")
    ines(f"review show {visit}")
    ines(f"outbox leave {visit}")
    ines(f"review resolve {visit} --take verdict=theirs --sign Ines")
    ines("sync")


def mend(tour):
    """Each way forward from the outbox."""
    ada, ines, town = tour.ada, tour.ines, tour.town
    visit = tour.assign(6)
    tour.submit(visit)
    ines(f"outbox cancel {visit}")
    ines(f"outbox export {visit} @mine.zip")
    ines(f"outbox discard {visit} --yes")

    tour.submit(visit)
    town.inspector.link.lose_next_request(path="/api/v1/push")
    town.inspector.sync_once()
    ines(f"outbox waive {visit} --yes")
    ines(f"outbox discard {visit} --yes")

    cancelled = tour.assign(7), tour.assign(7)
    for each in cancelled:
        tour.submit(each)
        ada(f"inspections cancel {each} --reason Closed")
    ines("sync")
    ines(f"outbox keep-office {cancelled[0]} --yes")
    ines("outbox discard --yes " + ines(f"outbox move {cancelled[1]}")["id"])

    twin = "sites add --name Grill --address '7 Canal Street' --reference G1"
    ines(twin)
    tour.submit(ines("inspections start --site G1 --checklist rails")["id"])
    site = ada(twin)["id"]
    ada("sync")
    ines("sync")
    refused = next(each for each in ines("outbox list --view review") if each["duplicate_of"])
    ines(f"outbox reattach {refused['id']} --site {site}")
    ines("sync")

    late = tour.assign(8), tour.assign(8)
    for each in late:
        tour.submit(each)
    for days in (15, 16):
        town.time.advance(days=days)
        for person in (town.admin, town.inspector):
            syncing.refresh(person.laptop)
    ines("sync")
    ines(f"outbox reopen {late[0]}")
    ines(f"outbox send-anew {late[1]}")
    tour.deliver()
    tour.draft, tour.submitted = late
    ada("checklists publish @next/rails.csv")
    ines("sync")
    ines(f"inspections move {tour.draft}")


def export(tour):
    for line in ("export @all.xlsx", "reports @reports", "audit", "audit --csv @audit.csv"):
        tour.ada(line)


def look_after(tour):
    """What IT does, at a spare laptop and at the office."""
    ada, ines, town = tour.ada, tour.ines, tour.town
    key = shlex.quote(str(town.recovery_key))
    ada("device policy --keyring --idle-minutes 5 --old-draft-days 1")
    town.time.advance(days=2)
    ines("sync")
    ada(f"device check-key {key}")
    for line in ("list", "old-drafts", f"keep-draft {tour.draft}", "free-space", "forget"):
        ines(f"device {line}")
    ines("device diagnostics @diagnostics.zip")
    ines("device export Ines @ines.holdfast")
    ines("password")
    ines("device proxy")
    ada(f"device seal-for Ada @ines.holdfast @for-ada.holdfast --recovery-key {key}")

    elsewhere = tour.shell(tour.folder / "elsewhere", "Ines")
    elsewhere(f"device import @ines.holdfast --recovery-key {key}")
    elsewhere(f"inspections edit {tour.draft} --notes Elsewhere")
    ines(f"inspections edit {tour.draft} --notes Here")
    elsewhere("device export Ines @elsewhere.holdfast")
    ines("device import @elsewhere.holdfast")
    ines("device use-version " + ines("device versions")[0]["id"])
    ines("device delete-version --yes " + ines("device versions")[0]["id"])

    spare = tour.shell(tour.folder / "spare", "Sam")
    spare(f"login {town.server.url}")
    spare(f"device import @ines.holdfast --recovery-key {key}")
    spare(f"device drafts Ines --recovery-key {key}")
    spare(f"device hand-over Ines {tour.draft} --recovery-key {key}")
    spare(f"device wipe Ines --yes --discard-unsent --recovery-key {key}")
    spare("device log")
    spare("logout --keep")

    device = next(each["id"] for each in ada("device fleet") if each["user"] == "Sam")
    ada(f"device stolen {device} --dry-run")
    for verb in ("revoke", "order-wipe", "cancel-wipe", "order-wipe"):
        ada(f"device {verb} {device}")
    spare("device check-in")
    ada(f"device fetch {device} @sam.holdfast --recovery-key {key}")
    ada("device log --office")


def restore(tour):
    ada, town = tour.ada, tour.town
    office = shlex.quote(str(town.folder / "office"))
    ada("server init @second --admin Ada")
    ada("server reset-admin @second Ada")
    ada(f"server invite {office} --address {town.server.url}")
    ada(f"server backup {office} @backup")
    ada(f"inspections approve {tour.submitted}")
    ada("sites set 9 --risk Low")
    key = f"--recovery-key {shlex.quote(str(town.recovery_key))}"
    town.restart_server(lambda: ada(f"server restore {office} @backup {key}"))
    ada(f"login {town.admin.link.url}")
    ada("users confirm")
    ada("sync")
    ada(f"outbox try-again {tour.submitted}")
    ada("outbox export-lost @lost.zip")
    ada("device replace-key @new-key.txt")


def host(tour):
    """The office, stopped, as one that the window of Ada's laptop started."""
    town, home = tour.town, tour.town.admin.home.path
    office = shlex.quote(str(home / "office"))
    town.restart_server(lambda: shutil.copytree(town.folder / "office", home / "office"))
    (home / "office-address").write_text(town.admin.link.url)
    (tour.folder / "drive").mkdir()
    tour.ada(f"server encrypt {office}")
    tour.ada(f"server daily-backup {office} --to @drive --now")

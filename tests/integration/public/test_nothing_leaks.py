"""A marker in each kind of private field, a day on a hosted office, and a search of all it left."""

import json
import re
import time
from contextlib import ExitStack
from itertools import product

import httpx
import pytest
from PIL import Image

from holdfast.domain.content import SignerRole
from holdfast.domain.drafts import SignatureInput
from holdfast.protocol.messages import ChangeFeedPage
from holdfast.server.office import Office
from holdfast.services import hosting
from holdfast.services.devices.unlock_methods import RecoveryKey
from holdfast.services.hosted.keyholders import UnlockedVaultInfo
from holdfast.services.inspecting import submitting
from holdfast.services.joining import sign_in
from holdfast.spreadsheets.export import FORMATS
from holdfast.vault.folders import LaptopFolder
from holdfast.vault.hosted_office_key import key_by_recovery_key
from tests.integration.hosted.desk import rows_in
from tests.integration.public.readers import Website, found_in, lives_rows
from tests.support.commands import PASSWORD, Terminal
from tests.support.folders import files_under
from tests.support.workbooks import write_workbook

KITCHENS = """
type         | name    | label                       | citation | severity | points
text         | cook    | Who is in charge?           |          |          |
compliance   | hands   | ${cook} washes their hands  | 2-301    | critical | 3
compliance   | cold    | Cold food is cold           | 3-501    | major    | 1
begin repeat | rooms   | Rooms                       |          |          |
text         | room    | Room                        |          |          |
compliance   | floor   | The floor is clean          | 6-501    | minor    |
end repeat   |         |                             |          |          |
"""
SITES = """\
Licence,Name,Address,City,Type,Risk,Contact,Owner,Gate code
1,Copper Kettle,18 Rope Walk,Inventon,{kind},{risk},{contact},{owner},{column}
2,{home},{home_address},,,,,,
3,{planned_site},3 Quay Road,,,,,,
4,{locked_site},4 Quay Road,,,,,,
5,{unapproved_site},5 Quay Road,,,,,,
"""
REGISTER = """\
Licence,Name,Address,Date,Result,Score,Notes,Violations
6,Mill Bakery,9 Mill Lane,2024-03-14,Fail,1234.5678,{import_notes},\
3. SOAP - Comments: {comment} | {after_bar}
7,{gone_site},7 Quay Road,2024-03-15,Out of Business,,,
8,{future_site},8 Quay Road,2099-03-15,Pass,,,
"""
COMPLAINTS = "Licence,Name,Address,Date,Result\n9,{imported_home},9 Quay Road,2024-03-14,Fail\n"


class Markers(dict):
    """``markers.notes`` is a word that is nowhere but in the field of that name."""

    def __missing__(self, kind):
        return self.setdefault(kind, f"Zq{len(self):02}{kind.replace('_', '')}")

    def __getattr__(self, kind):
        return self[kind]


class Day:
    """Ada hosts the office and supervises. An inspector shares her computer."""

    def __init__(self, folder, closing):
        self.folder, self.markers, self.home = folder, Markers(), LaptopFolder(folder / "computer")
        self.recovery_key = folder / "recovery-key.txt"
        hosted = self.hosted = hosting.HostedOffice(self.home)
        closing.callback(hosted.stop)
        hosted.create("Inventon", self.markers.supervisor, PASSWORD)
        self.url = hosted.start()
        with sign_in.sign_in(self.home, self.url, self.markers.supervisor, PASSWORD) as laptop:
            hosted.share_key_with(UnlockedVaultInfo.of(laptop))
            hosted.save_recovery_key(laptop.account(), self.recovery_key)
        self.ada = Terminal(self.home.path, self.markers.supervisor)
        self.ines = Terminal(self.home.path, self.markers.inspector)
        self.set_up()
        self.website = Website(self.url, self.ada("tokens", "add", "Website")["token"])
        self.pages = self.website.read(limit=1)
        self.inspect()
        self.pages += self.website.read(limit=1)
        self.decide()
        self.pages += self.website.read(limit=1)

    def saved(self, name, text):
        (self.folder / name).write_text(text.format_map(self.markers))
        return self.folder / name

    def set_up(self):
        ada, m = self.ada, self.markers
        ada("teams", "rename", "Inspections", m.team)
        ada("settings", "set", "--letterhead", m.letterhead)
        ada("users", "add", m.inspector, "--role", "inspector")
        workbook = write_workbook(self.folder / "kitchens.xlsx", survey=KITCHENS)
        ada("checklists", "publish", workbook, "--public")
        ada("sites", "import", self.saved("sites.csv", SITES))
        ada("history", "import", self.saved(f"{m.file_name}.csv", REGISTER), "--public")
        ada("history", "import", self.saved("complaints.csv", COMPLAINTS))
        self.ines("login", self.url)

    def assign(self, site, checklist, *options):
        who = ("--to", self.markers.inspector)
        done = self.ada(
            "inspections", "assign", "--site", site, "--checklist", checklist, *who, *options
        )
        return done["id"]

    def inspect(self):
        ines, m = self.ines, self.markers
        m["due"], m["follow_up"], m["deadline"] = "2098-01-17", "2098-02-18", "2098-03-19"
        m["wild_score"] = "1234.5678"
        visit = self.visit = self.assign(1, "kitchens", "--due", m.due, "--purpose", m.purpose)
        m["private_id"], m["planned_id"] = self.assign(2, "general"), self.assign(3, "kitchens")
        m["locked_id"], m["unapproved_id"] = self.assign(4, "kitchens"), self.assign(5, "kitchens")
        ines("sync")
        answers = (f"cook={m.answer}", "hands=not-compliant", "cold=compliant")
        answers += (f"rooms[1].room={m.row_label}", "rooms[1].floor=not-compliant")
        ines(
            *("inspections", "edit", visit, *(f"--answer={each}" for each in answers)),
            *("--notes", m.notes, "--office-notes", m.office_notes, "--follow-up", m.follow_up),
            *("--verdict", "conditional", "--verdict-reason", m.verdict_reason),
        )
        finding = ("inspections", "finding", visit)
        ines(*finding, 1, "--text", m.text, "--location", m.location, "--correct-by", m.deadline)
        ines(*finding, 2, "--title", m.retitled, "--action", m.action)
        ines(*finding, "--question", "hands", "--citation", m.withdrawn_citation)
        ines(*finding, 3, "--withdraw", m.withdrawal)
        ines(*finding, "--title", m.typed_title, "--citation", "9-999")
        Image.new("RGB", (64, 48), "teal").save(photo := self.folder / "photo.png")
        ines("inspections", "attach", visit, photo, "--caption", m.caption, "--finding", 1)
        ines("inspections", "attach", visit, photo, "--caption", m.visit_caption)
        with sign_in.unlock(self.home.find(m.inspector), PASSWORD) as laptop:
            m["drawing"] = "417,123 418,124 419,125"
            operator = SignatureInput(m.operator, SignerRole.REPRESENTATIVE, drawing=m.drawing)
            (taken,) = submitting.sign_draft(laptop, visit, operator).photos
        self.photo = taken.sha256
        ines("inspections", "submit", visit, "--sign", m.signer)
        ines("inspections", "report", visit, self.folder / "report.pdf", "--give")
        ines("inspections", "comment", visit, m.evidence)
        for key, written in (
            (m.private_id, ("--verdict", "violation", "--notes", m.complaint)),
            (m.locked_id, ("--verdict", "not-inspected", "--reason", m.no_entry)),
            (m.unapproved_id, ("--verdict", "pass", "--rest-compliant")),
        ):
            ines("inspections", "edit", key, *written)
            ines("inspections", "submit", key, "--sign", m.signer)
        ines("sync")

    def decide(self):
        ada, m = self.ada, self.markers
        ada("sync")
        for each in (self.visit, m.private_id, m.locked_id):
            ada("inspections", "approve", each)
        ada("notices", "prepare", self.visit, "--channel", "print", "--to", m.addressee)
        amendment = ("--reason", m.step_reason, "--notes", m.amendment, "--verdict", "violation")
        ada("inspections", "amend", self.visit, *amendment, "--sign", m.supervisor)

    def held(self):
        """All that the office gives its supervisor."""
        vault, params = self.home.find(self.markers.supervisor), {"after": 0, "full": True}
        with sign_in.unlock(vault, PASSWORD) as laptop, laptop.office() as (link, credentials):
            return link.ask(ChangeFeedPage, "GET", "/changes", credentials, params=params)

    def exported(self, name, *options):
        self.ada("export", self.folder / name, *options)
        return (self.folder / name).read_bytes()

    def search(self, data):
        words = found_in(data, self.markers.values())
        return {kind for kind, marker in self.markers.items() if marker in words}


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    with ExitStack() as closing, pytest.MonkeyPatch.context() as patch:
        patch.setattr(hosting, "_USUAL_PORT", 0)
        yield Day(tmp_path_factory.mktemp("day"), closing)


def test_the_search_finds_each_marker_where_it_is_meant_to_be(day):
    assert day.search(day.held().to_json().encode()) == day.markers.keys()
    assert {"amendment", "text", "contact", "answer"} <= day.search(day.exported("all.xlsx"))
    reader = Website(day.url, day.ada("tokens", "add", "Licensing", "--scope", "read")["token"])
    assert {"amendment", "inspector", "planned_id"} <= day.search(
        json.dumps(reader.read()).encode()
    )


def test_the_hosted_server_makes_the_scheduled_export_and_it_holds_no_marker(day):
    formats = [f"--format={each}" for each in FORMATS]
    addresses = day.ada("public", "schedule", "--run", "daily", *formats)["addresses"]
    assert len(addresses) == len(FORMATS)
    deadline = time.monotonic() + 60
    for address in addresses:
        while (fetched := httpx.get(address)).status_code == 503 and time.monotonic() < deadline:
            time.sleep(0.25)
        assert day.search(fetched.content) == set()
        assert found_in(fetched.content, ["Copper Kettle"])
    day.ada("public", "schedule", "--run", "off")


@pytest.mark.parametrize("format", FORMATS)
def test_no_public_export_holds_a_marker(day, format):
    options = () if format == "lives" else ("--public",)
    data = day.exported(f"public.{format}", "--format", format, *options)
    assert day.search(data) == set()
    assert found_in(data, ["Copper Kettle", "Mill Bakery"]) == {"Copper Kettle", "Mill Bakery"}


def test_what_is_public_is_all_there(day):
    day.exported("feed.zip")
    feed, today = day.folder / "feed.zip", re.compile(r"20(?!24)\d{6}")
    businesses = [(r["name"], r["address"], r["city"]) for r in lives_rows(feed, "businesses")]
    assert sorted(businesses) == [
        ("Copper Kettle", "18 Rope Walk", "Inventon"),
        ("Mill Bakery", "9 Mill Lane", ""),
    ]
    visits = lives_rows(feed, "inspections")
    assert [(r["score"], r["result"], today.sub("today", r["date"])) for r in visits] == [
        ("", "Fail", "20240314"),
        ("25", "Conditional", "today"),
    ]
    violations = [(r["code"], r["description"]) for r in lives_rows(feed, "violations")]
    assert violations == [
        ("3", "SOAP"),
        ("", "Other violation"),
        ("2-301", "Not met: … washes their hands"),
        ("6-501", "Not met: The floor is clean"),
        ("9-999", "Other violation"),
    ]
    assert day.website.findings() == sorted((words, "") for _code, words in violations)
    shared = day.website.held["inspections"][day.visit]["content"]
    assert (shared["verdict"], shared["answers"]) == ("conditional", {"score": "25"})


def test_nothing_that_a_default_token_can_fetch_holds_a_marker(day):
    website, held = day.website, day.held()
    fetched = [json.dumps(day.pages, ensure_ascii=False).encode()]
    ids = {"sha256": day.photo, "notice": held.notices[0].id, "operation": day.visit}
    answered = set()
    for path, methods in website.get("/openapi.json").json()["paths"].items():
        if "get" in methods:
            route = path.removeprefix("/api/v1")
            reply = website.get(re.sub(r"{(\w+)}", lambda name: ids.get(name[1], "1"), route))
            fetched += [reply.content, str(reply.headers).encode()]
            answered |= {route} if reply.is_success else set()
    assert {each for each in answered if each.startswith("/data")} == {
        "/data/sites",
        "/data/orders",
        "/data/inspections",
    }
    assert day.search(b"\n".join(fetched)) == set()
    people = [day.photo, *(each.id for each in held.people)]
    assert found_in(b"\n".join(fetched), people) == set()


def test_the_computers_folder_holds_no_marker_while_it_serves(day):
    files = files_under(day.home.path)
    assert {"office.db", "office.log"} <= {path.name for path in files}
    found = {(path.name, kind) for path in files for kind in day.search(files[path])}
    # As the manual says, these two name the computer's own users: they are read with no key.
    assert found <= set(product(("label.json", "log.jsonl"), ("supervisor", "inspector")))
    assert ("label.json", "supervisor") in found
    names = "\n".join(str(path.relative_to(day.home.path)) for path in files)
    assert day.search(names.encode()) == set()
    assert not [p for p in files if files[p].startswith((b"\xff\xd8\xff\xe0", b"%PDF-"))]


def test_a_backup_holds_no_marker_until_the_recovery_key_opens_it(day):
    day.hosted.back_up(file := day.folder / "backup")
    data = file.read_bytes()
    assert day.search(data) == set()
    restored = day.folder / "restored"
    day.ada("server", "restore", restored, file, "--recovery-key", day.recovery_key)
    key = key_by_recovery_key(restored, RecoveryKey.read(day.recovery_key).text)
    with Office.open(restored, key=key) as office, office.database.reading() as connection:
        rows = rows_in(connection.exec_driver_sql)
    assert day.search(str(rows).encode()) == day.markers.keys()

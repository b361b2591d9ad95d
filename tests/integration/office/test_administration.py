"""People, teams, sites, checklists, settings, tokens and the audit trail, by command."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from PIL import Image

from holdfast.protocol.messages import API
from holdfast.services.office import audit
from tests.integration.office.conftest import HISTORY, SITES
from tests.support.commands import Terminal

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"


def test_a_person_is_added_moved_disabled_and_given_a_new_password(town, ada, tmp_path):
    assert ada("users", "add", "Bo", "--role", "inspector")["teams"] == ["Inspections"]
    assert ada.refused("users", "add", "bo", "--role", "it")["code"] == "name-taken"
    ada("users", "set", "Bo", "--role", "supervisor", "--team", "North", "--disable")
    bo = Terminal(tmp_path / "bo", "Bo", "another password")
    ada.environment["HOLDFAST_NEW_PASSWORD"] = "another password"
    ada("users", "set", "Bo", "--reset-password")
    assert ada.refused("users", "set", "Ada", "--reset-password")["code"] == "own-password"
    bo.refused("login", town.server.url)
    ada("users", "set", "Bo", "--enable")
    bo("login", town.server.url)
    ada("teams", "rename", "North", "Harbour")
    assert ada("teams", "list")[1]["people"] == ["Bo"]
    assert "last administrator" in ada.refused("users", "set", "Ada", "--role", "it")["message"]


def test_a_site_is_edited_merged_retired_and_moved(ada, saved):
    ada("history", "import", saved(HISTORY))
    ada("sites", "set", "007", "--name", "Café Zoé", "--latitude", "48.8", "--longitude", "2.3")
    assert ada.refused("sites", "set", "007", "--latitude", "north")["code"] == "invalid"
    kept = ada("sites", "merge", "007", "011")["id"]
    assert [(s["id"], s["name"]) for s in ada("sites", "list")] == [(kept, "Café Zoé")]
    assert {each["site"] for each in ada("inspections", "list")} == {kept}
    assert ada("history", "import", saved(HISTORY))["created"] == 0

    ada("sites", "set", "007", "--retire")
    assert ada("sites", "list") == []
    ada("sites", "set", "007", "--restore", "--team", "South")
    assert ada("inspections", "list") == []
    ada("sites", "set", "007", "--team", "Inspections")
    assert len(ada("inspections", "list")) == 3


def test_a_checklist_is_published_once_and_retired(ada, saved):
    file = saved("type,name,label\ntext,depth,How deep is the pool?\n", "pools.csv")
    first = ada("checklists", "publish", file)
    assert (first["changed"], ada("checklists", "publish", file)["changed"]) == (True, False)
    ada("sites", "import", saved(SITES), "--map", "team=")
    assign = ("inspections", "assign", "--site", "007", "--checklist", first["id"], "--to", "Ada")
    ada(*assign)
    ada("checklists", "retire", first["id"])
    ada.refused(*assign)


def test_settings_and_the_logo_reach_other_laptops(town, ada, tmp_path):
    Image.new("RGB", (80, 40), "navy").save(tmp_path / "logo.png")
    ada("settings", "set", "--letterhead", "1 Town Hall", "--logo", tmp_path / "logo.png")
    ada("settings", "set", "--interval", "High=90")
    seen = Terminal(town.inspector.home.path, "Ines")("settings", "show")
    assert (seen["letterhead"], seen["routine_days"]) == ("1 Town Hall", {"High": 90})
    assert seen["logo"]


def test_the_audit_trail_says_when_work_was_captured_and_when_it_arrived(town, ada, tmp_path):
    visit = town.assign("Depot")
    town.inspector.submit(visit)
    captured = town.time.now
    town.time.advance(hours=3)
    town.inspector.sync()
    latest, assigned = ada("audit", "--inspection", visit)
    assert (latest["who"], latest["what"], latest["subject_name"]) == ("Ines", "Submit", "Depot")
    assert latest["captured_at"][:19] == captured.isoformat()[:19]
    assert latest["received_at"][:19] == town.time.now.isoformat()[:19]
    assert assigned["who"] == "Ada"

    whole, paged, before = ada("audit", "--csv", tmp_path / "trail.csv"), [], ""
    while before is not None:
        deeds, before = audit.read_page(town.admin.laptop, audit.AuditFilter(), before, 2)
        paged += [deed.line.id for deed in deeds]
    (saved,) = (line["id"] for line in ada("audit") if line["kind"] == "audit-export")
    paged.remove(saved)
    assert paged == [line["id"] for line in whole]
    assert len((tmp_path / "trail.csv").read_bytes().splitlines()) == len(whole) + 1


def test_a_token_reads_until_it_is_revoked_or_runs_out(town, ada):
    def status(token, path="data/sites"):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.get(f"{town.server.url}{API}/{path}", headers=headers).status_code

    brief = ada("tokens", "add", "Survey", "--until", town.time.now.date())["token"]
    token = ada("tokens", "add", "Map")["token"]
    assert (status(brief), status(token), status(token, f"data/files/{'0' * 64}")) == (
        200,
        200,
        403,
    )
    assert token not in ada.text("tokens", "list")
    town.time.advance(days=1)
    assert (status(brief), status(token)) == (401, 200)
    ada("tokens", "revoke", "Map")
    assert status(token) == 401


def test_the_manuals_example_fetches_everything_and_then_only_changes(town, ada, saved, tmp_path):
    def run():
        environment = {"OFFICE_URL": town.server.url, "OFFICE_TOKEN": token, "PYTHONUTF8": "1"}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            output = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path)
        return output.decode().splitlines()

    example = re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    example = example.replace("limit=500", "limit=2")
    token = ada("tokens", "add", "Website")["token"]
    ada("history", "import", saved(HISTORY), "--public")
    assert sorted(run()) == [
        "2024-03-14 Café Zoë: violation, 2 findings",
        "2024-04-15 Café Zoë: pass, 0 findings",
        "2024-05-16 Mill Bakery: conditional, 1 findings",
    ]
    assert run() == []
    ada("sites", "set", "011", "--team", "South")
    assert [line.split()[0] for line in run()] == ["Removed"]

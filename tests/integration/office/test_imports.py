"""Imports and exports by command, into and out of a real office."""

import csv
import json
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from holdfast.domain.errors import OfficeUnreachable
from holdfast.domain.records import Role
from holdfast.protocol.messages import API
from holdfast.services.imports import history_import
from tests.integration.office.cities import (
    CITIES,
    LIVES_PARTS,
    assert_feed_kept,
    import_and_reconcile,
)
from tests.integration.office.conftest import HISTORY, SITES
from tests.support.commands import Terminal


def test_a_citys_file_reconciles_in_the_office_and_resaved_adds_nothing(ada, tmp_path):
    city = CITIES["chicago-portal"]
    import_and_reconcile(ada, city, tmp_path)
    with city.paths[0].open(newline="") as file:
        header, *rows = csv.reader(file)
    with (tmp_path / "resaved.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([["Food inspections"], [], header, [], *rows])
    again = ada("history", "import", tmp_path / "resaved.csv")
    assert (again["unchanged"], again["created"], again["sites_created"]) == (561, 0, 0)


def test_a_lives_feed_comes_out_of_the_office_as_it_went_in(ada, tmp_path):
    given, paths = {}, []
    for part, path in zip(LIVES_PARTS, CITIES["san-francisco"].paths, strict=False):
        header, *lines = path.read_text("latin-1").splitlines()
        if part == "businesses":
            some = lines[:60] + [line for line in lines if not line.isascii()]
            ids = {line.split(",")[0] for line in some}
        given[part] = "\n".join([header, *(x for x in lines if x.split(",")[0] in ids)])
        paths.append(tmp_path / f"{part}.csv")
        paths[-1].write_text(given[part], "latin-1")
    assert not given["businesses"].isascii()
    done = ada("history", "import", *paths)
    ada("export", tmp_path / "feed.zip", "--format", "lives")
    assert_feed_kept(given, tmp_path / "feed.zip", done["skipped"])
    assert ada("history", "import", tmp_path / "feed.zip")["created"] == 0


def test_sites_are_previewed_imported_and_updated(ada, saved):
    preview = ada("sites", "import", saved(SITES), "--dry-run")
    assert (preview["rows"], preview["sites"], preview["created"]) == (3, 2, 2)
    assert [each["row"] for each in preview["skipped"]] == [4]
    assert (ada("sites", "list"), len(ada("teams", "list"))) == ([], 1)

    ada("sites", "import", saved(SITES), "--map", "team=")
    assert [(s["reference"], s["name"]) for s in ada("sites", "list")] == [
        ("007", "Café Zoë"),
        ("008", "Harbour Grill"),
    ]
    later = ada("sites", "import", saved(SITES.replace("Grill", "Grill & Bar")), "--map", "team=")
    assert (later["created"], later["updated"], later["unchanged"]) == (0, 1, 1)


def test_sites_go_to_the_teams_that_the_file_names(ada, saved):
    done = ada("sites", "import", saved(SITES), "--map", "team=District")
    assert done["new_teams"] == ["North", "South"]
    assert ada("sites", "import", saved(SITES), "--map", "team=District")["created"] == 0
    ada("users", "set", "Ada", "--team", "North")
    assert [site["name"] for site in ada("sites", "list")] == ["Café Zoë"]


def test_imported_history_is_marked_closed_and_unsigned(town, ada, saved):
    done = ada("history", "import", saved(HISTORY), "--result", "Fail=conditional")
    assert (done["inspections"], done["findings"]) == (3, 3)
    assert [each["row"] for each in done["skipped"]] == [5]
    held = [town.record(each["id"]) for each in ada("inspections", "list")]
    assert sorted(each.content.verdict for each in held) == ["conditional", "conditional", "pass"]
    assert {(e.imported, e.phase, e.content.signatures) for e in held} == {(True, "closed", ())}


UNNUMBERED = """\
Licence,Name,Address,Date,Result
{0},Rose Cafe,1 Mill Lane,2024-03-14,Fail
{0},Rose Cafe,1 Mill Lane,2024-03-14,Pass
{1},Harbour Grill,2 Quay Road,2024-03-14,Pass
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (UNNUMBERED.format("", ""), UNNUMBERED.format("", "").replace("Rose", "Roses")),
        (UNNUMBERED.format("", ""), UNNUMBERED.format("", "").replace("Mill", "Mills")),
        (UNNUMBERED.format("", ""), UNNUMBERED.format("", "").replace("Pass", "Passed")),
        (UNNUMBERED.format("", ""), UNNUMBERED.format("007", "008")),
        (UNNUMBERED.format("007", "008"), UNNUMBERED.format("7", "8")),
        (UNNUMBERED.format("750001", "750002"), UNNUMBERED.format("7.5E+05", "7.5E+05")),
    ],
    ids=["name", "address", "result", "references added", "zeros dropped", "references lost"],
)
def test_a_corrected_register_adds_only_what_is_new(ada, saved, before, after):
    ada("history", "import", saved(before))
    later = after.splitlines()[-1].replace("03-14", "05-16")
    again = ada("history", "import", saved(after + later))
    assert (again["unchanged"] + again["updated"], again["created"]) == (3, 1)
    assert (again["updated"], again["sites_created"]) == (2 * ("Passed" in after), 0)
    assert len(ada("inspections", "list")) == 4


def test_sites_merged_into_one_keep_their_inspections_of_one_day_apart(ada, saved):
    register = UNNUMBERED.format("", "")
    ada("history", "import", saved(register))
    ada("sites", "merge", *(site["id"] for site in ada("sites", "list")))
    both = saved(register + register.replace("03-14", "05-16"))
    assert [ada("history", "import", both)["created"] for _run in range(2)] == [3, 0]
    assert len(ada("inspections", "list")) == 6


def test_the_score_of_an_inspection_made_here_is_exported(town, ada, saved, tmp_path):
    ada(
        "checklists",
        "publish",
        saved("question,name,points\nCold,cold,3\nDry,dry,1", "stall.csv"),
        "--public",
    )
    visit = town.assign("Depot", to=town.admin, checklist="stall")
    town.admin.submit(visit, answers={"cold": "compliant", "dry": "not-compliant"})
    town.admin.sync()
    ada("inspections", "approve", visit)
    for name in ("a.csv", "a.zip"):
        ada("export", tmp_path / name)
    with zipfile.ZipFile(tmp_path / "a.zip") as feed:
        (published,) = csv.DictReader(feed.read("inspections.csv").decode().splitlines())
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["Score"], published["score"]) == ("75", "75")


def test_day_and_month_are_never_guessed(ada, saved, tmp_path):
    file = saved("Name,Date,Result\nRose,03/04/2024,Pass\n")
    assert "--date-order" in ada.refused("history", "import", file)["message"]
    assert ada("sites", "list") == []
    ada("history", "import", file, "--date-order", "dmy")
    ada("export", tmp_path / "out.csv")
    assert "2024-04-03" in (tmp_path / "out.csv").read_text("utf-8")


def test_an_import_that_broke_off_is_finished_by_a_second_run(town, ada, saved):
    def cut_after_the_sites(_done, _total, stage):
        if stage == "Sending inspections…":
            town.admin.link.lose_next_reply(path=f"{API}/push")

    with pytest.raises(OfficeUnreachable, match="nothing is imported twice"):
        history_import.import_history(
            town.admin.laptop, [saved(HISTORY)], report=cut_after_the_sites
        )
    ada("history", "import", saved(HISTORY))
    assert (len(ada("sites", "list")), len(ada("inspections", "list"))) == (2, 3)
    assert ada("outbox", "list") == []


def test_an_inspector_may_not_import_and_nobody_can_offline(town, ada, saved):
    ines = Terminal(town.hire("Ines", Role.INSPECTOR).home.path, "Ines")
    assert ines.refused("sites", "import", saved(SITES))["code"] == "role-needed"
    town.admin.link.cut()
    ada.refused("sites", "import", saved(SITES), status=3)


def test_people_are_imported_with_passwords_that_work(town, ada, saved, tmp_path):
    file = saved("Name,Role,Team\nZoë,Supervisor,North\nAda,inspector,\nBo,wizard,\n")
    done = ada("users", "import", file)
    assert [each["row"] for each in done["skipped"]] == [3, 4]
    Terminal(tmp_path / "zoe", "Zoë", done["passwords"]["Zoë"])("login", town.server.url)
    again = ada("users", "import", file)
    assert (again["created"], again["passwords"]) == (0, {})


def test_every_format_holds_the_records_and_no_office_notes(town, ada, saved, tmp_path):
    ada("history", "import", saved(HISTORY), "--public")
    ada("public", "add", "--checklist", "general")
    visit = town.assign("Depot", to=town.admin)
    town.admin.submit(visit, notes="=1+1", office_notes="Owner was rude")
    town.admin.sync()
    for name in ("a.csv", "a.xlsx", "a.geojson", "a.zip"):
        ada("export", tmp_path / name)
    text = (tmp_path / "a.csv").read_text("utf-8-sig")
    book = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    cells = str([book.get_sheet_by_name(name).to_python() for name in book.sheet_names])
    with zipfile.ZipFile(tmp_path / "a.zip") as feed:
        unapproved_left_out = len(feed.read("inspections.csv").splitlines()) == 1 + 3
    assert unapproved_left_out
    assert "'=1+1" in text and "=1+1" in cells and "Café Zoë" in text and "Café Zoë" in cells
    assert "rude" not in text + cells
    assert json.loads((tmp_path / "a.geojson").read_bytes())["type"] == "FeatureCollection"
    assert ada("export", tmp_path / "b.csv", "--until", "2024-04-30")["inspections"] == 2
    assert ada("history", "import", tmp_path / "a.csv")["created"] == 0

    (report,) = ada("reports", tmp_path / "reports")["files"]
    assert "Depot" in report
    assert ada.refused("export", tmp_path / "no" / "a.csv")["code"]

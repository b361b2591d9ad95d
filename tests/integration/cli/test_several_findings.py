"""Hand sinks under one question, by commands: each has its own life, wherever it is read."""

import csv

from openpyxl import load_workbook

from holdfast.domain.records import Role
from holdfast.server.running.backup import back_up
from holdfast.services.devices.hand_over import hand_over
from holdfast.services.supervising import notices
from tests.integration.public.readers import Website, lives_rows
from tests.support.commands import Terminal
from tests.support.forms import words_in

CAFE = """\
Question,Name,Citation,Severity,Points,Days to correct,Wording,Action
Hand sinks are supplied,sinks,6-301,major,3,10,A hand sink is not supplied,Supply it
Bins are shut,bins,5-501,minor,1,,,
"""


def test_one_sink_is_mended_one_is_not_and_two_are_withdrawn(town):
    joe, folder = town.hire("Joe", Role.INSPECTOR), town.folder
    ada, ines, by_joe = (Terminal(p.home.path, p.name) for p in (town.admin, town.inspector, joe))
    (folder / "cafe.csv").write_text(CAFE)
    ada("checklists", "publish", folder / "cafe.csv", "--public")
    town.admin.sync()
    site = town.add_site("Copper Kettle")
    ines("sync"), by_joe("sync")
    visit = ines("inspections", "start", "--site", site, "--checklist", "cafe")["id"]
    further = ("inspections", "finding", visit, "--question", "sinks", "--location")
    assert "not compliant" in ines.refused(*further, "Bar")["message"]
    answers = ("--answer", "sinks=out", "--answer", "bins=in")
    ines("inspections", "edit", visit, *answers, "--verdict", "conditional")
    ines("inspections", "finding", visit, 1, "--location", "Bar")
    ines(
        *further, "Kitchen", "--wording", "A hand sink is blocked", "--action", "Move Bo's trolley"
    )
    ines(*further, "Cellar"), ines(*further, "Yard")

    def found(shell, inspection, *parts):
        listed = shell("inspections", "show", inspection)["findings"]
        return [tuple(each[part] for part in parts) for each in listed]

    def deliver(shell, inspection):
        shell("inspections", "submit", inspection, "--sign", shell.user), shell("sync")
        ada("sync"), ada("inspections", "approve", inspection), shell("sync")

    hand_over(town.inspector.laptop, visit, joe.laptop)
    deliver(by_joe, visit)
    assert found(ada, visit, "location", "wording", "action")[:2] == [
        ("Bar", "A hand sink is not supplied", "Supply it"),
        ("Kitchen", "A hand sink is blocked", "Move Bo's trolley"),
    ]
    assert ada("inspections", "show", visit)["score"] == 25
    website = Website(town.server.url, ada("tokens", "add", "Website")["token"])
    assert len(website.findings()) == 4

    again = by_joe("inspections", "re-inspect", visit)["id"]
    for number, *outcome in ((1, "--corrected"), (2, "--still-open"), (4, "--still-open")):
        by_joe("inspections", "finding", again, number, *outcome)
    by_joe("inspections", "finding", again, 3, "--withdraw", "It is a dump sink")
    by_joe("inspections", "edit", again, "--answer", "bins=in", "--verdict", "conditional")
    assert by_joe("inspections", "show", again)["answers"]["sinks"] == "not-compliant"
    deliver(by_joe, again)
    amendment = ("--withdraw", 4, "--reason", "It is next door's", "--sign", "Ada")
    ada("inspections", "amend", visit, *amendment), ada("inspections", "approve", visit)
    assert website.findings() == [("A hand sink is not supplied", "")] * 2
    assert "trolley" not in str(website.held) and "dump" not in str(website.held)

    file, key = folder / "backup", ("--recovery-key", town.recovery_key)
    back_up(folder / "office", file)
    town.restart_server(lambda: ada("server", "restore", folder / "office", file, *key))
    ada("login", town.admin.link.url), ada("users", "confirm")
    ada("sync")
    for each in (visit, again):
        assert found(ada, each, "location", "open", "corrected", "withdrawn") == [
            ("Bar", False, True, None),
            ("Kitchen", True, None if each == visit else False, None),
            ("Cellar", False, None, "It is a dump sink"),
            ("Yard", False, None if each == visit else False, "It is next door's"),
        ]

    ada("export", folder / "all.xlsx"), ada("export", folder / "all.csv")
    header, *rows = load_workbook(folder / "all.xlsx")["Findings"].values
    columns = [header.index(each) for each in ("Where", "Required action", "Corrected")]
    assert [[row[at] for at in columns] for row in rows] == [
        ["Bar", "Supply it", "yes"],
        ["Kitchen", "Move Bo's trolley", "no"],
    ]
    with (folder / "all.csv").open(encoding="utf-8-sig") as saved:
        first = next(row for row in csv.DictReader(saved) if row["Inspection ID"] == visit)
    assert (first["Finding count"], first["Open findings"]) == ("2", "1")
    assert "Bo's trolley" in first["Findings"] and "dump sink" in first["Withdrawn"]
    ada("export", folder / "lives.zip", "--format", "lives")
    assert len(lives_rows(folder / "lives.zip", "violations")) == 2

    program = Website(town.server.url, ada("tokens", "add", "ERP", "--scope", "read")["token"])
    program.read()
    shared = program.held["inspections"][visit]
    assert [f["action"] for f in shared["content"]["findings"]] == [
        "Supply it",
        "Move Bo's trolley",
    ]
    assert [f["location"] for f in shared["withdrawn_findings"]] == ["Cellar", "Yard"]
    notice = ada("notices", "prepare", visit, "--channel", "print")["id"]
    letter = words_in(notices.document(town.admin.laptop, notices.find(town.admin.laptop, notice)))
    assert "Move Bo's trolley" in letter and "Cellar" not in letter and "Yard" not in letter

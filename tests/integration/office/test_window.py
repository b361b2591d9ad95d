"""The Office screen, worked by clicks and keys."""

import re

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QTabBar

from holdfast.services.directory import find_person, read_directory
from tests.integration.office.conftest import HISTORY, SITES
from tests.support.workbooks import write_workbook


def tabs(window):
    bar = window.find(QTabBar, "Parts of the office")
    window.wait(bar.count)
    return bar, [bar.tabText(place) for place in range(bar.count())]


@pytest.fixture
def office_at(town, open_window):
    def open_tab(name):
        window = open_window(town.admin, sending=False)
        window.go("Office")
        bar, names = tabs(window)
        window.open_tab(bar, names.index(name))
        return window

    return open_tab


def cells(window, table):
    model = window.find(QAbstractItemView, table).model()
    columns = range(model.columnCount())
    return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]


def lists(window, table, words):
    window.wait(lambda: words in str(cells(window, table)), f"“{words}” in “{table}”")


def closed(window):
    window.wait(lambda: window.front() is window.window, "the dialog to close")
    window.settle()


def test_a_supervisor_gets_only_sites_and_exports(town, open_window):
    window = open_window(town.supervisor, sending=False)
    window.go("Office")
    assert {"Sites", "Exports"} <= set(tabs(window)[1])
    assert not {"People", "Settings", "Programs", "Audit trail"} & set(tabs(window)[1])


def test_a_person_is_added_and_disabled_and_a_refusal_keeps_what_was_typed(town, office_at):
    window = office_at("People")
    window.click("Add a person")
    window.type("Name", "ada")
    window.click("Supervisor")
    window.click("Add")
    window.sees("already has someone called ada")
    window.type("Name", "Zoë <b>")
    window.click("Add")
    closed(window)
    window.select("People", "Zoë <b>")
    window.click("Disable")
    window.sees("Zoë <b> has no open visit")
    window.click("Disable")
    window.sees("Zoë <b> is disabled")
    window.click("Close")
    closed(window)
    zoe = find_person(read_directory(town.admin.laptop), "Zoë <b>")
    assert (set(zoe.roles), zoe.disabled) == ({"inspector", "supervisor"}, True)


def test_history_is_previewed_mapped_and_imported(ada, office_at, saved):
    window = office_at("Sites")
    window.click("Import history…")
    window.give_file(saved(re.sub(r"2024-(..)-..", r"\1/04/2024", HISTORY)))
    window.sees("Which is first?")
    window.choose("Dates", "Day first")
    window.sees("This is a preview")
    (bar,) = window.all(QTabBar)
    window.open_tab(bar, [bar.tabText(place) for place in range(bar.count())].index("Sample"))
    lists(window, "Sample", "2024-04-03")
    window.choose("Verdict for Fail", "No verdict")
    window.click("Import")
    window.sees("Imported.")
    window.click("Close")
    lists(window, "Sites", "Mill Bakery")
    assert {each["verdict"] for each in ada("inspections", "list")} == {None, "pass", "conditional"}


def test_columns_that_are_not_recognised_can_be_chosen(ada, office_at, saved):
    window = office_at("Sites")
    window.click("Import sites…")
    window.give_file(saved("Alpha,Beta\nRose Inn,High\nOak Inn,Low\n"))
    window.sees("holds the name?")
    window.choose("Name", "Alpha")
    window.sees("holds the site's risk category?")
    window.choose("Risk", "Beta")
    window.click("Import")
    window.sees("Imported.")
    assert [site["name"] for site in ada("sites", "list")] == ["Oak Inn", "Rose Inn"]


def test_sites_are_edited_and_merged(ada, office_at, saved):
    ada("sites", "import", saved(SITES), "--map", "team=")
    window = office_at("Sites")
    window.select("Sites", "Café Zoë")
    window.click("Edit or move…")
    window.type("Name", "Café Zoé")
    window.click("Save")
    closed(window)
    window.select("Sites", "Café Zoé")
    view = window.find(QAbstractItemView, "Sites")
    second = view.visualRect(view.model().index(1, 0)).center()
    QTest.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, second
    )
    window.click("Merge…")
    window.click("Merge")
    closed(window)
    assert [site["name"] for site in ada("sites", "list")] == ["Café Zoé"]


def test_a_checklist_is_tried_out_published_and_retired(office_at, saved):
    window = office_at("Checklists")
    window.click("Add from a file…")
    window.give_file(saved("type,name,label\ntext,depth,How deep is it?\n", "pools.csv"))
    window.sees("with 1 question")
    window.click("Try out")
    window.sees("How deep is it?")
    window.keys("Escape")
    window.click("Publish")
    closed(window)
    window.select("Checklists", "ools")
    window.click("Retire")
    window.click("Retire")
    closed(window)
    lists(window, "Checklists", "Retired")


def test_a_checklists_sheet_and_columns_are_corrected_before_publishing(ada, office_at, tmp_path):
    yard = "Ref | Look at | Grade\nOutside\nY 1 | Gates shut | major"
    path = write_workbook(tmp_path / "depot.xlsx", Hall="Checkpoint\nLamps lit", Yard=yard)
    window = office_at("Checklists")
    window.click("Add from a file…")
    window.give_file(path)
    lists(window, "Questions", "Lamps lit")
    window.choose("Sheet", "Yard")
    window.sees("Choose the column that holds the questions.")
    window.choose("Question", "B: Look at")
    lists(window, "Questions", "Gates shut")
    window.choose("Severity", "C: Grade")
    lists(window, "Questions", "['Outside', 'Gates shut', 'Y 1', 'Major', '0', '']")
    window.click("Continue")
    window.click("Publish")
    closed(window)
    lists(window, "Checklists", "depot (Yard)")
    mapped = ("--sheet", "yard", "--map", "question=Look at", "--map", "severity=C")
    assert ada("checklists", "publish", path, *mapped)["changed"] == 0


def test_an_export_is_saved(ada, office_at, saved, tmp_path):
    ada("history", "import", saved(HISTORY))
    window = office_at("Exports")
    window.click("Save as CSV")
    window.give_file(tmp_path / "out.csv")
    window.sees("Inspections: 3. Findings: 3.")
    assert "No soap" in (tmp_path / "out.csv").read_text("utf-8")


def test_the_letterhead_and_logo_are_saved(ada, office_at, tmp_path):
    Image.new("RGB", (80, 40), "navy").save(tmp_path / "logo.png")
    window = office_at("Settings")
    window.type("Letterhead", "1 Town Hall")
    window.click("Choose a logo…")
    window.give_file(tmp_path / "logo.png")
    window.sees("Remove")
    window.click("Save changes")
    window.sees("Laptops get the settings")
    settings = ada("settings", "show")
    assert (settings["letterhead"], bool(settings["logo"])) == ("1 Town Hall", True)


def test_a_token_is_shown_once_and_its_making_is_audited(office_at):
    window = office_at("Programs")
    window.click("Make a token")
    window.type("Program", "Town map")
    window.click("Make")
    assert window.find(QLineEdit, "Token").text().startswith("holdfast_")
    window.click("Close")
    window.select("Tokens", "Town map")
    window.click("Revoke")
    window.click("Revoke")
    closed(window)
    lists(window, "Tokens", "Revoked")
    bar, names = tabs(window)
    window.open_tab(bar, names.index("Audit trail"))
    lists(window, "Audit trail", "Revoke a program")
    assert cells(window, "Audit trail")[0][2:] == ["Ada", "Revoke a program's token", "Town map"]


def test_a_colleagues_change_to_the_policy_stands_beside_the_one_being_made(ada, office_at):
    window = office_at("Policy")
    window.click("The system's keyring may open a vault")
    ada("device", "policy", "--idle-minutes", 5)
    window.click("Save changes")
    window.sees("The policy is saved.")
    policy = ada("device", "policy")
    assert (policy["keyring_allowed"], policy["idle_minutes"]) == (False, 5)

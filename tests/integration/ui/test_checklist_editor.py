"""The checklist editor, in the real window."""

from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QListWidget, QTabBar

from holdfast.checklists.compiler import compile_checklist
from holdfast.checklists.starter_checklists import starter_checklists
from holdfast.services.inspecting import drafting
from holdfast.services.office import checklist_editing, checklist_publishing
from tests.support.forms import write
from tests.support.window import unlock
from tests.support.workbooks import write_workbook

FOOD = starter_checklists()[1]
OUTLINE = "Sections and questions"


def checklists_tab(window):
    window.go("Office")
    bar = window.find(QTabBar, "Parts of the office")
    window.open_tab(bar, [bar.tabText(i) for i in range(bar.count())].index("Checklists"))
    return window


def edit(window, title):
    window.select("Checklists", title)
    window.click("Edit")
    return window.find(QListWidget, OUTLINE)


def in_use(town, form_id):
    town.admin.sync()
    key = checklist_publishing.find_version(town.admin.laptop, form_id).id
    return checklist_publishing.published_checklist(town.admin.laptop, key)


def test_one_question_is_changed_and_published_while_an_old_draft_arrives_whole(town, open_window):
    ines, visit = town.inspector, town.assign("Corner Bakery", checklist="food")
    answers = {each.name: "compliant" for each in FOOD.walk() if each.standard}
    ines.edit(visit, answers=answers, notes="Written before the change")
    old = drafting.open_sheet(ines.laptop, visit).basis.checklist

    window = checklists_tab(open_window(town.admin, sending=False))
    edit(window, "Food safety")
    window.select(OUTLINE, "Work clothes are clean")
    window.type("Wording", "40a. Work clothes and aprons are clean")
    window.sees("1 change to version 1, not published yet. Saved on this device.")
    window.click("What changed")
    window.sees("Wording: “40a. Work clothes are clean” → “40a. Work clothes and aprons are clean”")
    window.click("Close")
    window.click("Publish…")
    window.sees("Version 2, with 78 questions", "Changes since version 1")
    town.admin.link.cut()
    window.click("Publish")
    window.sees("connection")
    town.admin.link.restore()
    window.click("Publish")
    window.sees("Published Food safety, version 2.")
    window.find(QAbstractButton, "New checklist…")

    wanted = (
        FOOD.replace(version="2").to_json().replace("a. Work clothes", "a. Work clothes and aprons")
    )
    assert in_use(town, "food").to_json() == wanted
    assert checklist_editing.unpublished_edits(town.admin.laptop) == []
    ines.sync()
    ines.submit(visit)
    ines.sync()
    record = town.record(visit)
    assert (record.checklist, record.phase) == (old, "submitted")
    assert (record.content.answers, record.content.notes) == (answers, "Written before the change")


def test_a_checklist_is_made_by_keyboard_and_outlives_locking_and_quitting(
    town, open_window, tmp_path
):
    window = checklists_tab(open_window(town.admin, sending=False))
    window.click("New checklist…")
    window.type("Title", "Markets")
    window.keys("Return")
    window.sees("New, and not published yet.")
    window.keys("Ctrl+Shift+N")
    write(window, "Stalls")
    window.keys("Ctrl+N")
    for typed in ("Aisles are clear", "4.10", "", "2,5", "7", "An aisle is blocked", "Clear it"):
        write(window, typed)
        window.keys("Tab")
    write(window, "=Boxes stood in the aisle.")
    window.keys("Ctrl+N, Ctrl+Return")
    window.sees("This question has no wording.")
    write(window, "Awnings are tied")
    window.keys("Alt+Up, Escape, Delete")
    window.sees("Deleted 1 question.")
    window.keys("Ctrl+Z, Return")
    write(window, " down")
    window.keys("Ctrl+L")
    unlock(window, "Ada")
    window.sees("Awnings are tied down")
    window.type("Citation", "By-law 2")
    window.window.close()

    town.admin.restart()
    window = checklists_tab(open_window(town.admin, sending=False))
    edit(window, "Markets")
    window.click("Try out")
    window.sees("Awnings are tied down", "Nothing that you enter here is kept.")
    window.click("Close")
    window.click("Publish…")
    window.click("Publish")
    window.sees("Published Markets, version 1.")
    (tmp_path / "markets.csv").write_text(
        "section,question,citation,points,days to correct,Wording,Action,standard comments\n"
        "Stalls,Awnings are tied down,By-law 2,1,,,,\n"
        ",Aisles are clear,4.10,2.5,7,An aisle is blocked,Clear it,=Boxes stood in the aisle.\n"
    )
    by_sheet = compile_checklist(tmp_path / "markets.csv").checklist
    assert in_use(town, "markets") == by_sheet.replace(title="Markets", version="1")

    window.settle()
    window.select("Checklists", "Markets")
    window.click("Download…")
    window.click("Save…")
    window.give_file(tmp_path / "saved.xlsx")
    window.sees("Saved saved.xlsx")
    assert compile_checklist(tmp_path / "saved.xlsx").checklist == in_use(town, "markets")


def test_rules_are_kept_and_a_question_that_was_typed_over_is_asked_about(
    town, open_window, tmp_path
):
    path = write_workbook(
        tmp_path / "site.xlsx",
        survey="""
type       | name | label                | relevant                  | points
compliance | cold | Food is held at 41°F |                           | 0.125
text       | why  | Why not?             | ${cold} = 'not-compliant' |
compliance | bins | Bins are shut        |                           |
""",
    )
    window = checklists_tab(open_window(town.admin, sending=False))
    window.click("Add from a file…")
    window.give_file(path)
    window.click("Publish")
    window.sees("Published site")
    window.settle()
    before = in_use(town, "site")
    window.select("Checklists", "site")
    window.click("Download…")
    window.sees("The file that it was published from, site.xlsx")
    window.click("Save…")
    window.give_file(tmp_path / "saved.xlsx")
    window.sees("Saved saved.xlsx")
    assert (tmp_path / "saved.xlsx").read_bytes() == path.read_bytes()

    edit(window, "site")
    window.click("Delete")
    window.sees("Nothing was changed: “Why not?” depends on it.")
    window.find(QAbstractSpinBox, "Points").setFocus()
    window.type("Wording", "Food is held at 135°F")
    window.click("Publish…")
    window.click("Continue")
    window.sees("Say which rule “Food is held at 135°F” is.")
    window.click("A new rule")
    window.click("Continue")
    window.sees("Added: Food is held at 135°F", "Deleted: Food is held at 41°F")
    window.click("Publish")
    window.find(QAbstractButton, "New checklist…")
    after = in_use(town, "site").replace(version=before.version)
    wanted = before.to_json().replace("41°F", "135°F").replace("cold", "food_is_held_at_135_f")
    assert after.to_json() == wanted


def test_changes_wait_for_room_on_a_full_disk_even_after_leaving(
    town, open_window, disk, monkeypatch
):
    monkeypatch.setattr("holdfast.ui.frame.save_retry.RETRY_MS", 50)
    laptop, comment = town.inspector.laptop, "The rail is loose." * 4000
    window = open_window(town.inspector, sending=False)
    window.navigator.checklist("fire", checklist_publishing.find_version(laptop, "fire").id)
    window.select(OUTLINE, "Exit doors open")
    window.type("Standard comments", "")
    window.sees("Saved on this device.")
    disk["pages"] = 1
    QApplication.clipboard().setText(comment)
    window.keys("Ctrl+V")
    window.sees("The disk is full", "Not saved.")
    window.click("Back")
    disk["pages"] = 10**6
    window.wait(lambda: comment in checklist_editing.unpublished_edits(laptop)[0].to_json())

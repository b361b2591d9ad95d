"""The import dialog: its questions, a saved mapping, retiring, a second import, and undoing."""

from PySide6.QtWidgets import QAbstractButton, QRadioButton, QTabBar

REGISTER = """\
Name,Address,Owner,Date,Result,Purpose
Rose Cafe,1 Mill Lane,Ann,03/04/2024,Meh,2
Quay Grill,2 Quay Road,Bo,03/04/2024,Out of Business,1
"""


def test_a_register_is_asked_about_imported_corrected_and_undone(town, open_window, tmp_path):
    def begin():
        window.click("Import history…")
        window.give_file(register)
        window.sees("first, so that nothing is guessed")
        buttons = window.all(QAbstractButton)
        assert not any(each.isEnabled() for each in buttons if each.text() == "Import")

    def answer(words):
        window.click(
            window.wait(lambda: [r for r in window.all(QRadioButton) if words in r.text()])[0]
        )

    def held():
        with town.admin.laptop.read() as work:
            sites = {site.id: site for site in work.sites.all()}
            return {
                (
                    site.name,
                    site.retired,
                    *site.extra,
                    each.content.time_in.month,
                    each.content.verdict,
                )
                for each in work.inspections.all()
                if (site := sites[each.site])
            }

    register, mapping = tmp_path / "register.csv", tmp_path / "mapping.json"
    register.write_text(REGISTER, encoding="utf-8")
    window = open_window(town.admin)
    window.go("Office")
    window.open_tab(*window.wait(lambda: _tab(window, "Sites")))
    begin()
    answer("The day")
    answer("Conditional")
    window.wait(lambda: window.find(QAbstractButton, "Import"))
    window.select("Columns", "Owner")
    window.click("Leave this column out")
    window.click("Retire the site that was last recorded as out of business")
    window.click("Import")
    window.sees("Imported.")
    window.click("Save mapping…")
    window.give_file(mapping)
    window.sees("Saved.")
    window.click("Close")
    first = {("Rose Cafe", False, 4, "conditional"), ("Quay Grill", True, 4, "not-inspected")}
    assert held() == first

    begin()
    window.click("Load mapping…")
    window.give_file(mapping)
    window.sees("already has everything")
    window.choose("Verdict for Meh", "Violation")
    window.sees("This is a preview")
    window.choose("Purpose for 2", "Complaint")
    window.wait(lambda: window.find(QAbstractButton, "Import"))
    window.open_tab(*_tab(window, "Changes (1)"))
    window.select("Changes", "Rose Cafe")
    window.click("Import")
    window.sees("Imported.")
    assert ("Rose Cafe", False, 4, "violation") in held()
    with town.admin.laptop.read() as work:
        assert {each.purpose for each in work.inspections.all()} == {"1", "complaint"}
    window.click("Undo…")
    window.click("Undo the import")
    window.sees("The import was undone")
    assert held() == first

    window.click("Past imports…")
    window.select("Past imports", "register.csv")
    window.click("Undo…")
    window.click("Undo the import")
    window.sees("Undid", "There is no import to undo")
    assert held() == set()


def _tab(window, words):
    places = ((bar, place) for bar in window.all(QTabBar) for place in range(bar.count()))
    return next((each for each in places if each[0].tabText(each[1]) == words), None)

"""The ways on from Today."""


def test_a_new_office_is_led_to_import_its_sites(town, open_window, tmp_path):
    register = tmp_path / "sites.csv"
    register.write_text("name,address\nNorth Depot,1 Quay Road\n", encoding="utf-8")
    window = open_window(town.admin)
    window.sees("Begin with your sites")

    window.click("Import sites…")
    window.give_file(register)
    window.click("Import")
    window.click("Close")

    window.sees("No visit is assigned to you", "Ready to go offline")


def test_an_assignment_leads_to_its_site_and_back(town, open_window):
    town.assign("North Depot")
    window = open_window(town.inspector)

    window.press("North Depot", "Site")
    window.sees("Open findings", "1 North Depot Road")
    window.keys("Alt+Left")

    window.row("North Depot", "Start")

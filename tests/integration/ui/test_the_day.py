"""The day's visits in order and on paper, and correcting a site, in the window and by command."""

from datetime import timedelta

import pypdfium2

from holdfast.services import today
from holdfast.services.devices.receiver_setting import GpsReceiverSettings, choose_receiver
from holdfast.services.inspecting import drafting
from holdfast.services.inspecting.site_overview import read_site
from holdfast.services.office import site_admin
from holdfast.services.supervising import inspection_decisions
from tests.integration.ui.test_position import second
from tests.support.commands import Terminal
from tests.support.hardware import FakeReceiver
from tests.support.printing import print_to_file
from tests.support.providers import RAIL
from tests.support.touch import tap

#: Along one meridian, where a hundredth of a degree is 1,112 m. In the order of assigning.
LATITUDES = {"Bakery": "45.00", "Dairy": "45.03", "Market *stall*": "", "Cafe": "45.01"}


def plan_a_day(town):
    """Ada is to visit four sites today, and the bakery has a violation. The laundry can wait."""
    ada, day = town.admin, today.read_day(town.admin.laptop).date
    sites = {
        name: town.add_site(name, latitude=north, longitude=north and "7.5", risk="High")
        for name, north in (LATITUDES | {"Laundry": "45.02"}).items()
    }
    earlier = drafting.start_inspection(ada.laptop, sites["Bakery"], "general")
    ada.submit(earlier, verdict="violation", findings=(RAIL,))
    ada.sync()
    visits = {}
    for name, site in sites.items():
        due = day + timedelta(days={"Bakery": -2, "Laundry": 3}.get(name, 0))
        visits[name] = inspection_decisions.assign(ada.laptop, site, "general", "Ada", due)
    return sites, visits


def listed(window):
    window.settle()
    return [row.title.partition(" – ")[0] for row in window.rows()]


def pins(window):
    return {pin.number: pin.title for pin in window.screen.visits.map.canvas.index.pins}


def words_of(path):
    return " ".join(pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range().split())


def test_the_day_is_ordered_rearranged_kept_and_printed(town, open_window, tmp_path):
    ada = town.admin
    plan_a_day(town)
    window = open_window(ada, sending=False)
    shortest = ["1. Bakery", "2. Cafe", "3. Dairy", "4. Market *stall*", "Laundry"]
    assert listed(window) == shortest
    assert pins(window) == {1: "Bakery", 2: "Cafe", 3: "Dairy"}
    window.sees("4 stops · 3.3 km in straight lines · 1 has no position")
    bakery = window.row("Bakery").spoken()
    assert all(each in bakery for each in ("Risk: High", "Last: Violation", "1 open finding"))
    assert "No position" in window.row("Market").spoken()

    window.click("Change order")
    visits = window.screen.list
    tap(visits.view.viewport(), visits.button_box(window.row("Dairy", "First"), "first").center())
    window.row("1. Dairy")
    assert listed(window) == ["1. Dairy", "2. Bakery", "3. Cafe", "4. Market *stall*"]
    window.keys("Ctrl+Down")
    assert listed(window)[:2] == ["1. Bakery", "2. Dairy"]
    window.keys("Right, Right, Return")
    assert listed(window)[:2] == ["1. Dairy", "2. Bakery"]
    window.press("Cafe", "Later")
    window.settle()
    window.click("Done")
    assert listed(window) == ["1. Dairy", "2. Bakery", "3. Market *stall*", "4. Cafe", "Laundry"]
    assert pins(window) == {1: "Dairy", 2: "Bakery", 4: "Cafe"}

    window.click("Save the route sheet…")
    window.give_file(tmp_path / "route.pdf")
    window.sees("Saved route.pdf")
    sheet = words_of(tmp_path / "route.pdf")
    places = [sheet.index(each) for each in ("Dairy", "Bakery", "Market *stall*", "Cafe")]
    assert places == sorted(places) and "Laundry" not in sheet
    assert "Guard rails" in sheet and "No position" in sheet and "4.4 km in straight" in sheet
    window.click("Print the route sheet…")
    print_to_file(window, tmp_path / "printed.pdf")
    window.sees("Printed to printed.pdf")
    assert len(pypdfium2.PdfDocument(tmp_path / "printed.pdf")) == 1

    window.click("Shortest order")
    assert listed(window) == shortest


def test_an_order_outlasts_finished_visits_a_sync_and_a_restart(town, tmp_path):
    ada = town.admin
    sites, visits = plan_a_day(town)
    run = Terminal(ada.home.path, "Ada")

    def stops(*command):
        return [v["title"][0] for v in run("today", *command)["visits"] if v["stop"]]

    assert stops("show") == list("BCDM")
    ada.submit(visits["Bakery"])
    # Found afresh, the way would start at the dairy, which was assigned first.
    assert stops("show") == list("CDM")
    assert stops("order", "3", "2") == list("MDC")
    assert run.refused("today", "order", "4")["code"] == "not-found"
    day = today.read_day(ada.laptop).date
    inspection_decisions.assign(ada.laptop, sites["Laundry"], "fire", "Ada", day)
    ada.sync()
    ada.restart()
    assert stops("show") == list("MDCL")
    assert stops("shortest") == list("DLCM")
    assert run("today", "show")["metres"] == 2224
    run("today", "sheet", str(tmp_path / "route.pdf"))
    assert "Laundry" in words_of(tmp_path / "route.pdf")


def test_corrections_are_proposed_offline_and_decided_on_the_desk(town, open_window, request):
    ines, ada, receiver = town.inspector, town.admin, FakeReceiver()
    request.addfinalizer(receiver.unplug)
    choose_receiver(ines.home, GpsReceiverSettings(receiver.port, 9600))
    site = town.add_site("North Depot", "1 Quay")
    ines.sync()
    ines.link.cut()
    window = open_window(ines, sending=False)
    window.navigator.site(site)
    window.click("Correct the site…")
    window.type("Address", "9 Quay")
    window.click("Use my position")
    window.sees("Looking for your position")
    receiver.send(*second(1))
    window.click("Use this position")
    window.type("Why (optional)", "It is on the door.")
    window.click("Propose")
    window.sees("leaves with the next sync", "Address: 1 Quay → 9 Quay", "(empty) → 41.88")
    typed, desk = Terminal(ines.home.path, "Ines"), Terminal(ada.home.path, "Ada")
    kind = typed("sites", "correct", site, "--type", "Depot")
    risk = typed("sites", "correct", site, "--risk", "Low")
    assert kind["needs_supervisor"]
    ines.link.restore()
    ines.sync()

    site_admin.change_site(ada.laptop, read_site(ada.laptop, site), {"kind": "Yard"})
    assert desk("sites", "corrections")[1]["now"] == {"kind": "Yard"}
    assert "(empty) → Yard" in desk.refused("sites", "accept", kind["id"])["message"]
    desk("sites", "accept", kind["id"], "--overwrite")
    office = open_window(ada, sending=False)
    office.navigator.page("desk")
    office.sees("Ines proposes a correction", "North Depot")
    office.press("proposes", "See the correction…")
    office.sees("1 Quay", "9 Quay", "It is on the door.", "The site has changed since")
    office.click("Accept")
    office.sees("Accepted")
    office.wait(lambda: len(office.rows()) == 1 and "9 Quay" in office.text())
    office.press("proposes", "See the correction…")
    office.click("Decline")
    office.sees("Say why, so that Ines knows")
    office.type("Reason, if you decline", "It has a kitchen")
    office.keys("Return")
    office.sees("Declined")

    ines.sync()
    assert read_site(ines.laptop, site).point == (41.88, -87.63)
    window.sees("9 Quay", "Ada declined it: “It has a kitchen”")
    window.click("All corrections")
    window.sees("Ada accepted it")
    latest = typed("sites", "corrections", site)[0]
    assert (latest["id"], latest["status"]) == (risk["id"], "declined")


def test_a_sites_page_says_that_a_visit_there_is_not_yet_delivered(town, open_window):
    ines, elsewhere = town.inspector, town.add_site("Kiosk")
    inspection = town.assign("North Depot")
    ines.submit(inspection)
    window = open_window(ines, sending=False)
    window.navigator.site(elsewhere)
    window.sees("Kiosk", "Nothing has happened here yet")
    assert "that you signed here" not in window.text()
    window.navigator.site(ines.cached(inspection).site)
    window.sees("A visit that you signed here is not yet delivered.")
    ines.sync()
    window.wait(lambda: "that you signed here" not in window.text(), "the line to go")

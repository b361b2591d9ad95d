"""Cancel is pressed on each slow job in the real window, and the job is then run again.

Each job is held at a report of its progress until Cancel has been pressed, so nothing is raced.
With HOLDFAST_TEST_SCREENSHOTS naming a folder, the held and the cancelled job are saved there.
"""

import os
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication

from holdfast.domain.content import Finding
from holdfast.domain.job_progress import ProgressReporter
from holdfast.domain.outbox_views import OutboxView
from holdfast.services import hosting, sites
from holdfast.services.devices import office_devices
from holdfast.services.imports import site_import
from holdfast.services.inspecting import photos_and_comments, reporting
from holdfast.services.joining import sign_in
from holdfast.ui import worker
from holdfast.ui.reports.page_view import PdfPageView
from holdfast.ui.widgets.progress_dialog import ProgressDialog
from holdfast.vault import device_log
from holdfast.vault.database import open_engine
from holdfast.vault.folders import LaptopFolder
from holdfast.vault.keys import VaultKeys
from tests.integration.devices.laptops import leave_work, open_tab
from tests.integration.hosted.desk import Desk
from tests.support.commands import Terminal
from tests.support.long_run import LONG_RUN
from tests.support.printing import connect_a_printer, print_to_file
from tests.support.town import PASSWORD
from tests.support.window import unlock
from tests.system.releases.frozen import FOLDER, Thawed

#: Far above any wait that a test needs.
_PATIENCE = 120


@pytest.fixture
def cancelling(monkeypatch, request):
    """``cancelling(window, start, at, says)`` starts a job, and cancels it on reading ``at``."""
    monkeypatch.setattr(worker, "_SLOW_MILLISECONDS", 0)
    show, shots = ProgressReporter.show, os.environ.get("HOLDFAST_TEST_SCREENSHOTS")

    def cancel(window, start, at, says, *, done=0, total=0, note="", button="Cancel"):
        held, pressed = threading.Event(), threading.Event()

        def hold(reporter, so_far, in_all, text):
            show(reporter, so_far, in_all, text)
            if at in text and so_far >= done and in_all >= total:
                held.set()
                pressed.wait(_PATIENCE)

        def is_stopping():
            # A job that abandons the thread which is held has ended almost at once.
            ended = button == "Cancel" and not isinstance(window.front(), ProgressDialog)
            return ended or "Stopping…" in window.text()

        def photograph(moment):
            if shots:
                name = f"{request.node.name[5:30]} {at} {moment}.png"
                with monkeypatch.context() as patch:
                    patch.setattr(window, "settle", QApplication.processEvents)
                    window.screenshot(Path(shots, name))

        window.patience = _PATIENCE
        with monkeypatch.context() as patch:
            patch.setattr(ProgressReporter, "show", hold)
            try:
                start()
                window.wait(held.is_set, at)
                if button == "Cancel":
                    window.wait(lambda: isinstance(window.front(), ProgressDialog), "its progress")
                window.sees(at, note)
                photograph("held")
                window.click(button)
                window.wait(is_stopping, "“Stopping…”")
            finally:
                pressed.set()
        window.wait(lambda: not isinstance(window.front(), ProgressDialog), "it to stop")
        window.sees(says)
        photograph("cancelled")

    return cancel


def clicking(window, *buttons):
    return lambda: [window.click(each) for each in buttons]


def site_names(laptop):
    return {site.name for site in sites.search_sites(laptop, "", None)}


def test_freeing_space_signing_out_and_wiping(town, open_window, cancelling):
    _submitted, _draft, own_photo = leave_work(town)
    ines, unsent = town.inspector, {OutboxView.SAVED: 1, OutboxView.WAITING: 1}
    office_devices.set_policy(town.admin.laptop, {"sign_out_keeps": "unsent"})
    sign_in.renew_sign_in(ines.laptop, PASSWORD)
    with ines.laptop.write() as work:
        downloaded = work.files.put(os.urandom(2_000_000), ines.clock.now(), delivered=True)
    folder, window = ines.laptop.vault.folder, open_window(ines, sending=False)
    full = folder.size()

    window.go("This laptop")
    open_tab(window, "Your vault")
    for at, done, is_kept in (("Removing downloaded", 0, True), ("Giving the space", 1, False)):
        cancelling(window, clicking(window, "Free space"), at, "work is untouched", done=done)
        with ines.laptop.read() as work:
            assert bool(work.files.present([downloaded])) is is_kept
            assert work.custody.is_intact()
    window.click("Free space")
    window.sees("freed.")
    assert folder.size() < full - 1_900_000
    assert photos_and_comments.stored_file(ines.laptop, own_photo) and ines.views() == unsent

    sign_out = clicking(window, "Sign out", "Keep it locked on this laptop")
    cancelling(window, sign_out, "Removing the office's records", "You are still signed in")
    ines.restart()
    assert ines.laptop.account().token
    assert site_names(ines.laptop) == {"North Depot", "Lakeview Bakery"}
    ines.link.go_silent()
    unlock(window, "Ines")
    window.go("This laptop")
    cancelling(window, sign_out, "Telling the office", "Signed out.", note="only ends the wait")
    assert (ines.laptop.account().token, site_names(ines.laptop)) == (None, set())
    assert sum(ines.views().values()) == 2
    ines.link.heal()
    ines.laptop.close()

    window.click("This laptop")
    window.press("Ines", "Wipe")
    window.click("IT sign-in")
    window.type("Your name", "Ada")
    window.type("Your password", PASSWORD)
    window.click("Wipe")
    window.click("Discard the unsent work, which has no other copy")
    wipe = clicking(window, "Wipe")
    cancelling(window, wipe, "Destroying its key", "Nothing was changed", note="keeps the vault")
    with sign_in.unlock(folder, PASSWORD) as kept:
        assert photos_and_comments.stored_file(kept, own_photo)
    cancelling(window, wipe, "Telling the office", "vault is wiped", note="wiped for good")
    assert ines.home.folders() == []
    assert [each.event for each in device_log.read(ines.home)] == ["wipe"]


def test_undoing_an_import_and_checking_a_checklist(
    town, open_window, cancelling, tmp_path, monkeypatch
):
    monkeypatch.setattr("holdfast.services.imports.undoing.IMPORT_RECORDS", 1)
    ada, file = town.admin, tmp_path / "inns.csv"
    file.write_text("Name,Address\n" + "".join(f"Inn {n},{n} Quay\n" for n in range(9)))
    site_import.import_sites(ada.laptop, file)
    window = open_window(ada, sending=False)
    window.go("Office")
    open_tab(window, "Sites")
    window.click("Past imports…")
    window.select("Past imports", "inns.csv")
    window.click("Undo…")
    undo = clicking(window, "Undo the import")
    for done, says, left in ((0, "Nothing was changed", 9), (4, "4 of 9 records undone", 5)):
        cancelling(window, undo, "Undoing the import", says, done=done, note="stays undone")
        ada.sync()
        assert len(site_names(ada.laptop)) == left
    undo()
    window.sees("Undid", "There is no import to undo")
    assert site_names(ada.laptop) == set()
    window.click("Close")

    def add():
        window.click("Add from a file…")
        window.give_file(file)

    file.write_text("type,name,label\ntext,rail,Is the rail firm?\ntext,lamp,Is the lamp lit?\n")
    open_tab(window, "Checklists")
    cancelling(window, add, "Checking the questions", "Add from a file…", done=1)
    assert window.front() is window.window
    add()
    window.sees("Publish")


def test_printing(town, open_window, cancelling, tmp_path, monkeypatch):
    monkeypatch.setattr("holdfast.ui.reports.printing._DPI", 30)
    ada, inspection = town.admin, town.assign("North Depot", to=town.admin)
    findings = tuple(Finding(id=f"f{n}", text="Loose rail. " * 30) for n in range(8))
    ada.submit(inspection, verdict="violation", findings=findings)
    window, file = open_window(ada, sending=False), tmp_path / "out" / "report.pdf"
    file.parent.mkdir()
    window.navigator.inspection(inspection)
    clicking(window, "Report and addendum", "Report…")()
    window.find(PdfPageView, "Page 2")

    def to_file():
        window.click("Print…")
        print_to_file(window, file)

    def exports():
        return [each for each in device_log.read(ada.home) if "export" in each.event]

    for at in ("Drawing the pages", "Printing…"):
        cancelling(window, to_file, at, "Nothing was changed", done=1)
        assert (list(file.parent.iterdir()), exports()) == ([], [])
    with monkeypatch.context() as patch:
        connect_a_printer(patch, tmp_path / "tray.pdf")
        on_paper = clicking(window, "Print…")
        cancelling(window, on_paper, "Printing…", "Up to 1 of its 2 pages may", done=1)
    # A page has left, so the audit trail says so. The site has no copy, so the history does not.
    assert (len(PdfReader(tmp_path / "tray.pdf").pages), len(exports())) == (1, 1)
    assert reporting.issued_reports(ada.laptop, inspection) == []
    to_file()
    window.sees("Printed to report.pdf")
    assert len(PdfReader(file).pages) == 2


def test_upgrading_a_vault_of_the_first_release(launch, cancelling, tmp_path):
    def revision():
        engine = open_engine(folder.database, key)
        with engine.connect() as connection:
            found = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
        engine.dispose()
        return found

    with Thawed(FOLDER / "0.1.0", tmp_path / "release") as release:
        home, password = release.home("Ines"), release.manifest["password"]
        folder = home.find(None)
        folder.write_label(replace(folder.read_label(), address=release.serve().url))
        key, window = VaultKeys(folder).unlock(password), launch(home)
        window.type("Password", password)
        start = clicking(window, "Unlock")

        cancelling(window, start, "Bringing the vault up to date", "Nothing was changed", total=1)

        assert revision() == "0001-baseline"
        window.window.close()
        release.open_vault(home, release.password)
        assert revision() != "0001-baseline"


@pytest.mark.skipif(not LONG_RUN, reason="It starts a dozen processes.")
def test_starting_backing_up_and_restoring_an_office(launch, cancelling, tmp_path, monkeypatch):
    monkeypatch.setattr(hosting, "_USUAL_PORT", 0)
    home, drive, key = LaptopFolder(tmp_path / "home"), tmp_path / "drive", tmp_path / "key.txt"
    drive.mkdir()
    window, ada = launch(home), Terminal(tmp_path / "other", "Ada")
    hosted = window.window.hosted
    window.click("Start an office on this computer")
    typed = {"Office name": "Inventon", "Your name": "Ada", "Folder for backups": str(drive)}
    for name, text in (typed | {"Password": PASSWORD, "Password again": PASSWORD}).items():
        window.type(name, text)
    start = clicking(window, "Start the office")
    for at in ("Making the office", "Signing you in"):
        cancelling(window, start, at, "Nothing was changed")
        assert (hosted.folder.exists(), hosted.address(), home.folders()) == (False, "", [])
    start()
    window.click("Save the key…")
    window.give_file(key)
    window.click("Save it here to print")
    window.sees("opened a test bundle")

    window.go("Office")
    open_tab(window, "Settings")
    window.sees("Last backed up")
    window.scroll_to("Backups")
    (backup,) = drive.glob("*/*")
    first, now = backup.read_bytes(), clicking(window, "Back up now")
    cancelling(window, now, "", "earlier ones are kept", button="Cancel the backup")
    assert [each.read_bytes() for each in drive.glob("*/*")] == [first]
    now()
    window.sees("Last backed up")
    backup = max(drive.glob("*/*"))

    ada("login", hosted.address())
    ada("sites", "add", "--name", "Rose Inn", "--address", "1 Quay")
    ada("sync")
    clicking(window, "Lock", "Someone else", "Restore an office from a backup")()
    window.type("Backup file", str(backup))
    window.type("Recovery key file", str(key))
    restore = clicking(window, "Restore")
    cancelling(window, restore, "Opening the backup", "Nothing was changed")
    ada("sync")
    assert [each["name"] for each in ada("sites", "list")] == ["Rose Inn"]
    restore()
    window.sees("The office is restored")


@pytest.mark.skipif(not LONG_RUN, reason="It starts five processes.")
def test_encrypting_an_office_of_the_first_release(launch, cancelling, tmp_path):
    with Thawed(FOLDER / "0.1.0", tmp_path / "release") as release:
        desk = Desk(release)
        window = launch(desk.home)
        window.sees("not encrypted yet")
        enter = partial(unlock, window, "Ada")
        cancelling(window, enter, "", "nothing is lost", button="Cancel encrypting")
        assert window.window.hosted.standing().state is hosting.HostedOfficeState.PLAIN
        desk.ines("sync")
        window.click("Lock")
        enter()
        window.sees("is now encrypted")
        window.wait(lambda: "Encrypting the office" not in window.text(), "the banner to go")
        window.window.close()

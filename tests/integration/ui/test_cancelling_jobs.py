"""Cancel, for each kind of slow job: it stops, and nothing is left half done."""

import socket
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget

from holdfast.domain.job_progress import (
    JobCancelled,
    ProgressReporter,
    must_finish,
    report_progress,
    reporting_to,
)
from holdfast.services import hosting, sites, syncing
from holdfast.services.imports import site_import, undoing
from holdfast.services.office import office_exports, site_admin, site_bulk_changes
from holdfast.spreadsheets.writers import ExportSheet, csv_bytes, xlsx_bytes
from holdfast.sync.link import OfficeConnection
from holdfast.ui import worker as worker_module
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.progress_dialog import ProgressDialog
from holdfast.vault.folders import LaptopFolder


class CancelledAt(ProgressReporter):
    """A person who presses Cancel on reading these words, once the job is this far."""

    def __init__(self, words="", done=0):
        super().__init__()
        self.words, self.done, self.cancelled = words, done, not words

    def __call__(self, done=0, total=0, text=""):
        self.cancelled |= self.words in text and done >= self.done
        super().__call__(done, total, text)


def cancel(job, *when):
    reporter = CancelledAt(*when)
    with reporting_to(reporter), pytest.raises(JobCancelled):
        job(reporter)


def register(laptop):
    return {site.name: site.risk for site in sites.search_sites(laptop, "", None)}


def test_an_import_and_a_change_to_many_sites_take_back_what_was_sent(town, tmp_path, monkeypatch):
    monkeypatch.setattr("holdfast.services.imports.progress_and_batching.IMPORT_RECORDS", 1)
    ada, file = town.admin.laptop, tmp_path / "sites.csv"
    file.write_text("Name,Address,Risk\n" + "".join(f"Inn {n},{n} Quay,Low\n" for n in range(9)))
    before = register(ada)
    cancel(lambda report: site_import.import_sites(ada, file, report=report), "Sending sites", 4)
    town.admin.sync()
    assert (register(ada), undoing.list_runs(ada)) == (before, [])

    site_import.import_sites(ada, file)
    before, ids = register(ada), [site.id for site in sites.search_sites(ada, "inn", None)]
    change = site_bulk_changes.BulkSiteChange({"risk": "High"}, retire=True)
    for when in (("Sending sites", 8), ("up to date",)):
        cancel(lambda report: site_bulk_changes.change_sites(ada, ids, change, report), *when)
        town.admin.sync()
        assert register(ada) == before


def test_a_decision_is_not_sent_and_work_stays_in_the_outbox(town):
    ada = town.admin.laptop
    site = site_admin.find_managed_site(ada, town.add_site("Rose Inn"))
    cancel(lambda _report: site_admin.change_site(ada, site, {"risk": "High"}))
    town.admin.sync()
    assert register(ada)["Rose Inn"] == ""
    unsent = sites.add_site(ada, site.facts().replace(name="Oak Inn"))
    cancel(lambda _report: syncing.sync_until_done(ada))
    town.admin.sync()
    with ada.read() as work:
        assert work.sites.get(unsent)


def test_an_export_leaves_the_older_file(town, tmp_path):
    town.add_site("Rose Inn")
    file, everything = tmp_path / "records.xlsx", office_exports.ExportSelection()
    file.write_text("older")
    cancel(lambda _report: office_exports.export_records(town.admin.laptop, file, everything))
    assert file.read_text() == "older"
    cancel(lambda _report: csv_bytes(ExportSheet("", ["n"], [[1]] * 900)), "Rows written")
    sheets = [ExportSheet("Rows", ["n"], [[1]] * 900)]
    for stage in ("Rows written", "Packing"):
        cancel(lambda _report: xlsx_bytes(sheets, scratch=tmp_path), stage)
    assert not list(tmp_path.glob("*.unfinished"))


def test_waiting_for_an_office_that_does_not_answer_ends():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        link, reporter = (
            OfficeConnection(f"http://127.0.0.1:{silent.getsockname()[1]}"),
            ProgressReporter(),
        )
        link.patience = 3600
        threading.Timer(0.1, reporter.cancel).start()
        with reporting_to(reporter), pytest.raises(JobCancelled):
            link.send("GET", "/sites", None)
        link.close()


def test_a_backup_leaves_nothing_behind(tmp_path):
    hosted, folder = hosting.HostedOffice(LaptopFolder(tmp_path / "home")), tmp_path / "backups"
    hosted.create("Inventon", "Ada", "an invented password")
    folder.mkdir()
    cancel(lambda _report: hosted.back_up(folder / "office.backup"))
    assert not list(folder.iterdir())


@pytest.fixture
def parent(qapp):
    yield (widget := QWidget())
    widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def test_a_form_that_waits_gets_cancel_and_a_step_that_must_finish_says_so(
    qtbot, parent, monkeypatch
):
    monkeypatch.setattr(worker_module, "_SLOW_MILLISECONDS", 0)
    worker, go_on, made = worker_module.BackgroundWorker(parent), threading.Event(), []
    form = FormDialog(parent, "Publish", "Publish")
    form.open()

    def job(*why):
        for each in why:
            must_finish(each)
        go_on.wait(30)
        report_progress(1, 2, "Half way")
        return "made"

    def covered_by_dialog(*why):
        go_on.clear()
        worker.run_form(form, lambda: job(*why), made.append, long=True)
        qtbot.waitUntil(lambda: isinstance(QApplication.activeModalWidget(), ProgressDialog))
        return QApplication.activeModalWidget()

    covered_by_dialog().cancel_button.click()
    go_on.set()
    qtbot.waitUntil(lambda: worker.idle)
    assert (made, form.is_waiting) == ([], False)
    assert "Nothing was changed" in form.error.text()

    dialog = covered_by_dialog("It cannot be stopped now.")
    qtbot.waitUntil(lambda: not dialog.cancel_button.isEnabled())
    dialog.reject()
    go_on.set()
    qtbot.waitUntil(lambda: made == ["made"])

"""Notices by clicks and keys."""

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QTabBar

from holdfast.demo.mailbox import attachment_of
from holdfast.domain.notice_status_text import CHANNEL_NAMES
from holdfast.domain.notices import NoticeChannel, NoticeEventKind
from holdfast.services.supervising import notice_settings
from holdfast.ui.reports.page_view import PdfPageView
from holdfast.ui.widgets.table import Table
from tests.integration.ui.test_desk import at_the_desk
from tests.support import forms
from tests.support.printing import connect_a_printer, print_to_file
from tests.support.providers import OWNER, PostTown


@pytest.fixture
def town(tmp_path):
    made = PostTown(tmp_path)
    with made.closing:
        yield made


def open_tab(window, page, name):
    window.go(page)
    bar = window.find(QTabBar)
    window.open_tab(bar, next(n for n in range(bar.count()) if bar.tabText(n).startswith(name)))


def open_first(window):
    window.select("Notices", "North Depot")
    window.click("Open")


def test_a_notice_is_prepared_read_approved_and_followed(town, open_window, tmp_path):
    inspection = town.approved()
    town.set_terms(budget=5000, email_cost=5)
    window = open_window(town.admin)
    window.navigator.record(inspection)
    window.click("More")
    window.pick("Prepare a notice…")
    window.type("To", "owner at example.org")
    window.click("Prepare")
    window.sees("not an e-mail address")
    window.type("To", OWNER)
    window.click("Prepare")
    window.sees("To approve", OWNER, "0.05 USD quoted")
    window.find(PdfPageView, "Page 1")
    assert "Fingerprint" not in window.text()
    window.click("Details")
    window.sees(window.screen.notice.fingerprint[:16])
    window.click("Save as PDF…")
    window.give_file(tmp_path / "seen.pdf")
    window.click("Approve and send…")
    window.click("Send")
    window.sees("Queued for sending by Ada", "0.05 USD reserved")
    town.work()
    window.keys("F5")
    window.sees("That is not proof of delivery", "0.05 USD spent")
    assert attachment_of(town.mail.messages[0]) == (tmp_path / "seen.pdf").read_bytes()

    window.navigator.site(window.screen.notice.site)
    window.sees(f"Notice to {OWNER}", "Approved by Ada", "Accepted by the mail server")


def test_the_desk_works_through_an_unknown_outcome_and_the_print_queue(town, open_window, tmp_path):
    inspection = town.approved()
    town.set_terms(budget=5000, print_cost=70)
    town.mail.hangs_up = True
    unknown, letter = town.queue(inspection), town.queue(inspection, NoticeChannel.PRINT, "")
    town.work()
    town.admin.sync()
    window = open_window(town.admin)
    at_the_desk(window, "Notices")
    tabs = window.find(QTabBar, "Casework")
    assert tabs.tabText(tabs.currentIndex()) == "Notices (2)"
    window.sees("Reserved 0.70 USD")
    open_first(window)
    window.sees("Nobody knows whether this left")
    window.find(PdfPageView, "Page 1")
    window.click("Prepare a new notice…")
    window.click("Prepare")
    window.sees("This sends it again")
    window.click("Cancel the notice…")
    window.click("Cancel it")
    window.sees("Nothing was sent")
    window.click("Back")
    window.click("Record what you learned…")
    window.click("It was sent")
    window.type("How you learned it", "The owner phoned about it.")
    window.click("Record")
    window.sees("Ada learned that it was sent")
    assert (
        town.notice(unknown).last(NoticeEventKind.FOUND_SENT).detail == "The owner phoned about it."
    )

    window.click("Back")
    window.click("Print queue")
    window.wait(lambda: [each.id for each in window.find(Table).rows()] == [letter.id])
    open_first(window)
    window.find(PdfPageView, "Page 1")
    window.click("Print…")
    print_to_file(window, tmp_path / "printed.pdf")
    window.sees("Printed to printed.pdf")
    assert not town.notice(letter).last(NoticeEventKind.PRINTED)
    window.click("It is printed")
    window.sees("Printed, to post")
    window.click("Handed to the post")
    window.sees("0.70 USD spent")
    assert len(PdfReader(tmp_path / "printed.pdf").pages) == 1
    assert len(town.mail.messages) == 1


def test_a_letter_on_paper_counts_once_someone_says_that_it_came_out(
    town, open_window, monkeypatch, tmp_path
):
    connect_a_printer(monkeypatch, tmp_path / "tray.pdf")
    town.set_terms(budget=5000, print_cost=70)
    letter = town.queue(town.approved(), NoticeChannel.PRINT, "")
    town.work()
    town.admin.sync()
    window = open_window(town.admin)
    window.navigator.notice(letter.id)
    window.find(PdfPageView, "Page 1")

    window.click("Print…")
    window.sees("Did it print?")
    assert not town.notice(letter).last(NoticeEventKind.PRINTED)
    window.click("It is printed")

    window.sees("Printed, to post")


def test_an_inspector_is_given_a_mandate_for_letters(town, open_window):
    holder = town.inspector.name
    town.admin.sync()
    window = open_window(town.admin)
    open_tab(window, "Office", "Notices")

    window.click("Give standing approval")
    window.choose("For", holder)
    window.choose("By", CHANNEL_NAMES[NoticeChannel.PRINT])
    window.click("Give it")

    window.select("Standing approvals", holder)
    (mandate,) = notice_settings.read_office(town.admin.laptop).mandates
    assert mandate.bounds.channel is NoticeChannel.PRINT


def test_an_admin_sets_the_terms_and_finish_mails_a_copy_under_the_mandate(town, open_window):
    inspection = town.assign("North Depot", to=town.admin)
    window = open_window(town.admin)
    open_tab(window, "Office", "Notices")
    window.click("Change the budget…")
    window.type("All that may be spent", "1,250")
    window.click("Save")
    window.sees("could mean 1250 or 1.25")
    window.type("All that may be spent", "1250")
    window.click("Save")
    window.sees("1,250.00 USD")
    window.click("Wording…")
    window.type("Title", "Order to correct")
    window.click("Save")
    window.click("Give standing approval")
    window.click("Give it")
    window.select("Standing approvals", "Copies of reports")
    assert notice_settings.read_office(town.admin.laptop).terms.title == "Order to correct"

    window.navigator.inspection(inspection)
    window.click("Finish")
    window.click("Pass")
    forms.write(window, "Ada")
    window.type("E-mail a copy of the report to", "owner")
    window.click("Is absent")
    window.click("Submit")
    window.sees("not an e-mail address")
    window.type("E-mail a copy of the report to", OWNER)
    window.click("Submit")
    window.sees("Signed and submitted")
    window.wait(lambda: town.work() or town.mail.messages, "the copy")
    assert "North Depot" in forms.words_in(attachment_of(town.mail.messages[0]))

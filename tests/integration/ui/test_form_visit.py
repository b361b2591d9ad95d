"""A whole visit: keys, photos, signatures, the site's copy and going back."""

from io import BytesIO

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

from holdfast.domain.content import SignatureStatus, SignerRole, Verdict
from holdfast.domain.records import InspectionPhase
from holdfast.photos.annotations import mark_up
from holdfast.services import today
from holdfast.services.inspecting import photos_and_comments, reporting
from holdfast.services.office import office_settings
from holdfast.services.supervising import inspection_decisions
from holdfast.ui.frame.screen_registry import AMEND
from holdfast.ui.inspection.finding_card import FindingCard
from holdfast.ui.photos.strip import PhotoTile
from tests.support.forms import open_form, publish, submit, words_in, write
from tests.support.printing import print_to_file
from tests.unit.photos.test_photos import HEIC, is_red, picture, saved

LEFT = Qt.MouseButton.LeftButton
RAIL = """
question         | citation | severity | days to correct | standard comments
The rail is firm | Code 4.2 | major    | 7               | A bolt was missing.
"""


@pytest.fixture
def inspection(town):
    return town.assign("North Depot", checklist=publish(town, RAIL))


@pytest.fixture
def window(town, inspection, open_window):
    """With one finding open."""
    window = open_form(open_window, town.inspector, inspection)
    window.keys("2, Alt+1")
    return window


def add_photo(window, path, data):
    path.write_bytes(data)
    window.click("Add photo…")
    window.give_file(path)
    window.settle()


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT, pos=start)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, LEFT, pos=end)


def at_the_office(town, inspection):
    """The finding's photos, and their bytes as another laptop fetches them."""
    town.inspector.sync()
    photos = town.record(inspection).content.findings[0].photos
    return photos, [
        photos_and_comments.fetch_file(town.admin.laptop, each.sha256) for each in photos
    ]


def test_fifty_questions_with_three_findings_take_at_most_thirty_keys(town, open_window):
    lines = [f"Part {n // 10}|Unit {n + 1} is sound|major" for n in range(50)]
    checklist = publish(town, "\n".join(["section|question|severity", *lines]))
    inspection = town.assign("North Depot", checklist=checklist)
    window = open_form(open_window, town.inspector, inspection)
    pressed = []

    def press(*keys):
        for key in keys:
            # Ctrl counts as a key of its own.
            pressed.extend(key.split("+"))
            window.keys(key)

    for number in ("17", "32", "48"):
        press("Ctrl+F", *number, "Return", "2")
        write(window, f"Crack in {number}")
    press("Ctrl+Return", "Ctrl+M", "2")
    write(window, "Ines Okafor")
    # The first try leads to the site's representative, who is absent.
    press("Ctrl+Return", "Tab", "Tab", "Return", "Ctrl+Return")

    window.sees("Signed and submitted")
    assert len(pressed) == 30
    town.inspector.sync()
    content = town.record(inspection).content
    assert [(each.title, each.text) for each in content.findings] == [
        (f"Unit {n} is sound", f"Crack in {n}") for n in (17, 32, 48)
    ]
    assert list(content.answers.values()).count("compliant") == 47
    assert content.verdict is Verdict.CONDITIONAL


def test_where_the_office_forbids_marking_the_rest_one_key_answers_each(town, open_window):
    office_settings.change_settings(town.admin.laptop, {"mark_rest_compliant": False})
    inspection = town.assign("North Depot", checklist="fire")
    window = open_form(open_window, town.inspector, inspection)

    window.keys("Ctrl+M, Ctrl+Return, Ctrl+M")
    window.sees("Still to do")
    assert not window.screen.filling.form.content.answers
    window.click("Back to the form")
    window.keys(", ".join("1" * 36))

    submit(window)


def test_photos_are_upright_at_the_office_or_refused_with_advice(town, inspection, window):
    add_photo(window, town.folder / "turned.jpg", saved(picture(), orientation=6))
    add_photo(window, town.folder / "really-heic.jpg", HEIC)
    add_photo(window, town.folder / "cut.jpg", saved(picture((900, 600)))[:2000])
    window.sees("cut.jpg", "Copy it from the camera again")
    assert [tile.image.height() > tile.image.width() for tile in window.all(PhotoTile)] == [
        True
    ] * 2
    submit(window, "Conditional")

    _photos, files = at_the_office(town, inspection)
    assert [is_red(data, 0.8, 0.2) for data in files] == [True, True]


def test_a_photo_is_dropped_or_pasted_then_scaled_captioned_and_marked(town, inspection, window):
    path, offered = town.folder / "large.jpg", QMimeData()
    path.write_bytes(saved(Image.new("RGB", (3000, 1500), "blue")))
    offered.setUrls([QUrl.fromLocalFile(path)])
    how = (Qt.DropAction.CopyAction, offered, LEFT, Qt.KeyboardModifier.NoModifier)
    for event in (QDragEnterEvent(QPointF(9, 9), *how), QDropEvent(QPointF(9, 9), *how)):
        QApplication.sendEvent(window.find(FindingCard), event)
    QApplication.clipboard().setImage(QImage.fromData(saved(picture())))
    window.keys("Ctrl+V")
    window.wait(lambda: len(window.all(PhotoTile)) == 2, "both photos")

    window.click(window.all(PhotoTile)[0])
    window.settle()
    canvas = window.front().canvas
    drag(canvas, canvas.rect().center() - QPoint(150, 0), canvas.rect().center() + QPoint(150, 0))
    window.type("Caption", "The loose end")
    window.click("Keep")
    submit(window, "Conditional")

    photos, files = at_the_office(town, inspection)
    assert [each.caption for each in photos] == ["The loose end", ""]
    assert [Image.open(BytesIO(data)).size for data in files] == [(2048, 1024), (128, 64)]
    assert not is_red(files[0], 0.5, 0.5)
    assert is_red(mark_up(files[0], photos[0].marks), 0.5, 0.5)


def test_the_copy_given_on_site_is_delivered_and_a_late_photo_is_an_addendum(
    town, inspection, window
):
    ines, copy = town.inspector, town.folder / "copy.pdf"
    ines.link.cut()
    window.click("Finish")
    window.click("Conditional")
    write(window, "Ines Okafor")
    drag(window.screen.finish.signing.own.canvas, QPoint(40, 40), QPoint(200, 80))
    window.click("Refuses")
    window.click("Submit")
    window.sees("Before you leave")
    window.click("Report…")
    window.click("Save as PDF…")
    window.give_file(copy)
    window.sees("Saved as copy.pdf")
    window.click("Print…")
    print_to_file(window, town.folder / "printed.pdf")
    window.sees("Printed to printed.pdf")
    window.click("Close")
    add_photo(window, town.folder / "late.jpg", saved(picture()))
    window.click(window.find(PhotoTile))
    window.type("Caption", "From the stairs")
    window.click("Keep")
    window.find(PhotoTile, "From the stairs")

    ines.link.restore()
    ines.sync()

    record = town.record(inspection)
    signatures = {each.role: each for each in record.content.signatures}
    assert signatures[SignerRole.INSPECTOR].drawing
    assert signatures[SignerRole.REPRESENTATIVE].assent is SignatureStatus.REFUSED
    given, _printed = record.reports
    assert photos_and_comments.fetch_file(town.admin.laptop, given.sha256) == copy.read_bytes()
    assert "A bolt was missing." in words_in(copy.read_bytes())
    assert "Addendum" not in words_in(copy.read_bytes())
    assert (town.folder / "printed.pdf").read_bytes().startswith(b"%PDF")
    late = [(each.finding, each.photo.caption) for each in record.evidence if not each.withdrawn]
    assert late == [(record.content.findings[0].id, "From the stairs")]
    assert "Addendum" in words_in(
        reporting.pdf_of(reporting.complete_report(ines.laptop, inspection))
    )


def test_a_change_after_signing_must_be_signed_again(window):
    window.click("Finish")
    window.click("Conditional")
    write(window, "Ines Okafor")
    window.click("Violation")
    window.sees("must be signed again")
    window.click("Submit")
    window.sees("Sign first")


def test_an_amendment_needs_a_reason_and_its_report_says_what_changed(
    town, inspection, window, open_window
):
    submit(window, "Conditional")
    town.inspector.sync()
    town.admin.sync()
    inspection_decisions.approve(town.admin.laptop, inspection)
    window = open_form(open_window, town.admin, inspection, AMEND)

    window.type("What you saw", "Two bolts were missing.")
    window.click("Finish")
    write(window, "Ada")
    window.click("Amend")
    window.sees("Give a reason for the amendment")
    write(window, "Miscounted")
    window.click("Amend")
    window.sees("Amended.", "The amended report")

    printed = words_in(reporting.pdf_of(reporting.complete_report(town.admin.laptop, inspection)))
    assert all(each in printed for each in ("What was amended", "Miscounted", "Two bolts"))


def test_an_imminent_hazard_is_sent_before_earlier_work(town, inspection, window):
    ines, routine = town.inspector, town.assign("South Depot")
    ines.submit(routine)
    window.choose("Severity", "Imminent hazard")
    submit(window, "Violation")

    ines.sync()

    assert town.record(inspection).head.position < town.record(routine).head.position


def test_nothing_runs_off_the_side_of_a_small_screen(window):
    def fits():
        return not any(each.horizontalScrollBar().maximum() for each in window.all(QScrollArea))

    window.window.resize(960, 600)
    window.wait(lambda: window.window.width() == 960 and fits(), "the form to fit")
    window.click("Finish")
    window.settle()
    window.wait(fits, "Finish to fit")


def test_a_re_inspection_starts_offline_with_the_findings_carried_over(town, inspection, window):
    ines = town.inspector
    ines.link.cut()
    window.select("Sections", "Other findings")
    window.click("Add a finding")
    write(window, "Gas smell")
    window.choose("Severity", "Imminent hazard")
    window.click("Finish")
    window.click("Use the first correct-by date")
    window.click("Back to the form")
    submit(window, "Violation")

    window.click("Start the re-inspection")
    window.sees("Carried over", "A bolt was missing.", "Gas smell")
    (again,) = today.read_day(ines.laptop).tasks
    window.keys("1, 2")
    submit(window, "Violation")
    ines.link.restore()
    ines.sync()

    first, second = town.record(inspection), town.record(again.inspection)
    assert (second.follows, second.phase) == (inspection, InspectionPhase.SUBMITTED)
    assert second.due == first.content.follow_up == first.content.findings[0].correct_by
    assert [(f.title, f.corrected, f.repeat) for f in second.content.findings] == [
        ("The rail is firm", True, False),
        ("Gas smell", False, True),
    ]

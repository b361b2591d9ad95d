"""Photos and codes, from frames in Qt's capture session to the vault and the office."""

import random
import subprocess
import sys
import tempfile
from datetime import datetime
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import zxingcpp
from PIL import ExifTags, Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication

from holdfast.services.inspecting import photos_and_comments, reporting
from holdfast.ui.camera.viewfinder import CameraViewfinder
from tests.support.folders import files_under
from tests.support.forms import open_form, publish
from tests.support.hardware import plug_in_cameras
from tests.support.window import unlock

RAIL = "question | severity\nThe rail is firm | major"
METER = """
type    | name  | label
barcode | tag   | The meter's tag
image   | meter | The meter
"""
#: The bars of the EAN-13 4006381333931, encoded by hand from the standard's tables.
EAN = (
    "101 0001101 0100111 0101111 0111101 0001001 0110011 01010 "
    "1000010 1000010 1000010 1110100 1000010 1100110 101"
)


def scene(colour):
    """Its left half is the colour, and its right half noise that no other picture has."""
    picture = Image.frombytes("RGB", (320, 240), random.Random(colour).randbytes(320 * 240 * 3))
    picture.paste(colour, (0, 0, 160, 240))
    return picture


def held_up(code):
    picture = Image.new("L", (640, 480), "white")
    picture.paste(code, ((640 - code.width) // 2, (480 - code.height) // 2))
    return picture.rotate(4, Image.Resampling.BILINEAR, fillcolor="white")


def bars():
    modules = bytes(255 - 255 * int(each) for each in EAN.replace(" ", ""))
    return held_up(Image.frombytes("L", (95, 1), modules).resize((380, 160), 0))


def qr(text):
    drawn = memoryview(zxingcpp.create_barcode(text, zxingcpp.QRCode).to_image(scale=6))
    return held_up(Image.frombytes("L", drawn.shape, bytes(drawn)))


def colour_at(data, across, down):
    image = Image.open(BytesIO(data))
    pixel = image.getpixel((image.width * across, image.height * down))
    return tuple(round(each / 255) for each in pixel)


def aim(window, camera, colour):
    camera.show(scene(colour))
    finder = window.find(CameraViewfinder)
    window.wait(lambda: finder.is_live and finder.picture.pixelColor(5, 5).name() == colour)


def test_shots_from_either_camera_reach_the_office_with_their_times_and_no_file(
    town, open_window, monkeypatch, tmp_path
):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.chdir(temporary)
    (Path.home() / "Pictures").mkdir()
    front, back = plug_in_cameras(monkeypatch, "FrontFace", "BackFace")
    # A shot's wait for the worker is taken off the laptop's time, so both must stand still.
    stopwatch = SimpleNamespace(monotonic=town.inspector.clock.monotonic)
    monkeypatch.setattr("holdfast.ui.camera.camera_dialog.time", stopwatch)
    inspection = town.assign("North Depot", checklist=publish(town, RAIL))
    window = open_form(open_window, town.inspector, inspection)
    window.keys("2")
    window.click("Camera…")
    aim(window, back, "#ff0000")
    window.sees("Back camera")
    before = town.inspector.laptop.clock.now().replace(microsecond=0)
    window.keys("Space")
    window.sees("1 photo added")
    aim(window, back, "#00ff00")
    window.click("Take photo")
    window.click("Switch camera")
    assert (bool(front.running), bool(back.running)) == (True, False)
    front.rotation = 90
    aim(window, front, "#0000ff")
    window.click("Take photo")
    window.sees("3 photos added", "Front camera")
    after = town.inspector.laptop.clock.now()

    window.window.lock()
    assert not front.running
    unlock(window, "Ines")
    window.find(QAbstractButton, "Take photo")
    window.click("Close")
    assert not front.running
    window.settle()
    window.screen.flush()
    window.settle()

    photos = town.inspector.content(inspection).findings[0].photos
    kept = [photos_and_comments.stored_file(town.inspector.laptop, p.sha256) for p in photos]
    assert [colour_at(each, 0.25, 0.5) for each in kept[:2]] == [(1, 0, 0), (0, 1, 0)]
    # Turned clockwise, the left half is the top.
    assert Image.open(BytesIO(kept[2])).size == (240, 320)
    assert colour_at(kept[2], 0.9, 0.25) == (0, 0, 1)
    assert all((p.taken_at - before).total_seconds() > -2 and p.taken_at <= after for p in photos)

    raw = scene("#ff0000")
    markers = [each[-300:-260] for each in kept] + [b"JFIF\0", b"\x89PNG\r\n"]
    markers += [raw.convert("RGBA").tobytes("raw", order)[-40:] for order in ("RGBA", "BGRA")]

    def files_with_a_picture(*folders):
        files = (each for folder in folders for each in files_under(folder).items())
        return [path for path, data in files if any(marker in data for marker in markers)]

    assert not files_with_a_picture(Path.home(), temporary, town.inspector.home.path)
    (Path.home() / "Pictures" / "planted").write_bytes(kept[1][100:])
    assert len(files_with_a_picture(Path.home())) == 1

    town.inspector.save(inspection)
    town.inspector.sync()
    assert town.record(inspection).content.findings[0].photos == photos


def test_questions_are_scanned_and_photographed_and_a_failing_camera_offers_a_file(
    town, open_window, monkeypatch, tmp_path
):
    (camera,) = plug_in_cameras(monkeypatch, "BackFace")
    inspection = town.assign("North Depot", checklist=publish(town, METER))
    window = open_form(open_window, town.inspector, inspection)

    def saved():
        return town.inspector.content(inspection)

    camera.show(bars())
    window.click("Scan…")
    window.wait(lambda: saved().answers.get("tag") == "4006381333931", "the code")
    assert not camera.running
    window.click("Camera…")
    aim(window, camera, "#ff0000")
    window.click("Take photo")
    (shot,) = window.wait(lambda: saved().photos, "the photo")
    assert (shot.question, camera.running, window.front()) == ("meter", None, window.window)

    window.click("Camera…")
    aim(window, camera, "#00ff00")
    camera.running.errorOccurred.emit(1, "Camera is in use")
    window.sees("The camera cannot be used (Camera is in use)")
    window.click("Close")
    camera.picture = None
    monkeypatch.setattr("holdfast.ui.camera.viewfinder.PATIENCE_MS", 100)
    window.click("Camera…")
    window.sees("it gives no picture")
    plug_in_cameras(monkeypatch)
    window.click("Try again")
    window.sees("Holdfast found no camera")
    with monkeypatch.context() as patch:
        patch.setattr(QApplication, "checkPermission", lambda *_: Qt.PermissionStatus.Denied)
        window.click("Try again")
        window.sees("Holdfast may not use the camera")

    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2026:03:03 09:41:07"}
    qr("M-7\n<b>42</b>").save(file := tmp_path / "meter.jpg", exif=exif)
    window.click("Choose a file…")
    window.give_file(file)
    window.wait(lambda: saved().photos != (shot,), "the file")
    attached = photos_and_comments.store_attachment(town.inspector.laptop, file)
    assert [p.taken_at for p in (*saved().photos, attached)] == [datetime(2026, 3, 3, 9, 41, 7)] * 2
    window.click("Scan…")
    window.click("Choose a file…")
    window.give_file(file)
    window.wait(lambda: saved().answers["tag"] == "M-7 <b>42</b>", "the code in the file")


def test_the_code_on_a_printed_report_or_a_permit_opens_its_site(town, open_window, monkeypatch):
    (camera,) = plug_in_cameras(monkeypatch, "BackFace")
    town.add_site("Café Luna", reference="FD-2041")
    inspection = town.assign("North Depot")
    report = reporting.read_report(town.inspector.laptop, inspection)
    draw = ["pdftoppm", "-r", "130", "-l", "1", "-gray"]
    page = Image.open(BytesIO(subprocess.check_output(draw, input=reporting.pdf_of(report))))
    corner = page.crop((page.width - 400, 0, page.width, 300))
    assert [each.text for each in zxingcpp.read_barcodes(page)] == [f"holdfast:{report.number}/"]

    window = open_window(town.inspector, sending=False)
    camera.show(qr("https://permits.example/<b>x</b>"))
    window.click("Scan…")
    window.sees("No site on this laptop has the code “https://permits.example/<b>x</b>”")
    camera.show(held_up(corner))
    window.sees("1 North Depot Road", "Start an inspection")
    assert not camera.running

    window.go("Sites")
    camera.show(qr("https://permits.example/view?lang=en&permit_no=fd-2041"))
    window.click("Scan…")
    window.sees("1 Café Luna Road", "Start an inspection")

    window.go("Sites")
    camera.picture = None
    window.click("Scan…")
    window.click("Use this code")
    window.sees("Scan or type a code first")
    window.type("Or type the code", "holdfast:0000-0000/FD-2041")
    window.keys("Return")
    window.sees("1 Café Luna Road", "Start an inspection")

    window.go("Sites")
    window.click("Scan…")
    window.type("Or type the code", report.number.lower())
    window.keys("Return")
    window.sees("1 North Depot Road", "Start an inspection")


WITHOUT_LIBRARIES = """
import sys
from pathlib import Path

from holdfast.ui.startup import create_application

LATE = ["PySide6.QtMultimedia", "PySide6.QtPositioning", "PySide6.QtSerialPort"]
asked = []


class Missing:
    def find_spec(self, name, *_where):
        if name in LATE:
            asked.append(name)
            raise ImportError("libva.so.2: cannot open shared object file")


sys.meta_path.insert(0, Missing())
application = create_application()

from holdfast.services.vaults import LaptopFolder
from holdfast.ui.frame.main_window import MainWindow
from tests.support import forms, window as driving

main = MainWindow(LaptopFolder(Path(sys.argv[1])))
main.start()
window = driving._drive(main)
driving.unlock(window, "Ines")
window.press("North Depot", "Start")
window.sees("Use my position", "Camera…")
assert not asked and "zxingcpp" not in sys.modules, asked
for control, leave in (("Camera…", "Close"), ("Scan…", "Cancel"), ("Use my position", "Cancel")):
    window.click(control)
    window.sees("a library is missing (libva.so.2")
    window.click(leave)
forms.submit(window)
main.close()
"""


def test_holdfast_launches_without_the_libraries_and_inspects_where_they_are_missing(town):
    survey = METER + "geopoint | where | Where is it?"
    inspection = town.assign("North Depot", checklist=publish(town, survey))
    town.inspector.laptop.close()
    command = [sys.executable, "-c", WITHOUT_LIBRARIES, town.inspector.home.path]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    town.inspector.restart()
    town.inspector.sync()
    assert town.record(inspection).phase == "submitted"

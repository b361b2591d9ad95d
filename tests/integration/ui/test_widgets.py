from datetime import date, datetime, timedelta

import pytest
from pydantic import TypeAdapter
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment, QWheelEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from holdfast.domain.content import Drawing
from holdfast.domain.errors import Refused
from holdfast.ui import formats, icons, theme
from holdfast.ui.widgets import labels
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.choice_bar import ChoiceBar, ChoiceBarOption
from holdfast.ui.widgets.date_edit import DateEdit
from holdfast.ui.widgets.dialogs import FormDialog, ask_text, confirm
from holdfast.ui.widgets.layouts import column
from holdfast.ui.widgets.search_box import SearchBox
from holdfast.ui.widgets.sidebar import Sidebar
from holdfast.ui.widgets.signature_pad import SignaturePad
from holdfast.ui.widgets.toast import Toast

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.resize(700, 500)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    return window


def press(qtbot, *keys):
    for key in keys:
        qtbot.keyClick(QApplication.focusWidget(), getattr(Qt.Key, f"Key_{key}"))


def test_peoples_text_is_never_markup(qapp):
    text = "<b>Fish & Chips</b>"
    label = labels.body(text)
    labels.set_tooltip(label, text)
    assert label.sizeHint().width() > labels.body("Fish & Chips").sizeHint().width()
    assert QTextDocumentFragment.fromHtml(label.toolTip()).toPlainText() == text
    assert button("Fish &Chips").shortcut().isEmpty()


def test_a_choice_is_made_by_keyboard_and_tab_leaves_the_bar(qtbot, window):
    bar, after, chosen = (
        ChoiceBar("Verdict", [ChoiceBarOption(v, v) for v in "abc"]),
        QLineEdit(),
        [],
    )
    bar.chosen.connect(chosen.append)
    column(bar, after, on=window)
    qtbot.waitUntil(bar.isVisible)
    bar.setFocus()
    press(qtbot, "Right")
    assert bar.value() is None
    press(qtbot, "Space", "Space", "3", "9", "Left", "Tab")
    assert chosen == ["b", "b", "c"]
    assert bar.value() == "c"
    assert after.hasFocus()


def test_the_sidebar_fits_its_longest_name_and_says_its_count(qtbot, window):
    sidebar = Sidebar()
    sidebar.add("today", "Today", "calendar")
    sidebar.add("waiting", "Waiting for connection", "cloud")
    sidebar.set_count("waiting", 120)
    column(sidebar, on=window)
    entry = sidebar.entries["waiting"]
    qtbot.waitUntil(entry.isVisible)
    with qtbot.waitSignal(sidebar.selected):
        qtbot.mouseClick(entry, LEFT)
    assert sidebar.current() == "waiting"
    assert entry.width() >= entry.sizeHint().width()
    assert entry.accessibleName() == "Waiting for connection, 120"


def test_a_search_waits_for_a_pause_in_typing(qtbot):
    box = SearchBox("Search")
    with qtbot.waitSignal(box.searched) as searched:
        qtbot.keyClicks(box, " canal ")
    assert searched.args == ["canal"]


def test_a_drawn_signature_stays_in_its_box_and_reads_back(qtbot, window):
    pad = SignaturePad()
    column(pad, None, on=window)
    qtbot.waitUntil(pad.isVisible)
    qtbot.mousePress(pad.canvas, LEFT, pos=QPoint(75, 75))
    qtbot.mouseMove(pad.canvas, QPoint(900, -40))
    with qtbot.waitSignal(pad.changed):
        qtbot.mouseRelease(pad.canvas, LEFT)
    assert TypeAdapter(Drawing).validate_python(pad.drawing()) == "100,100 600,0"

    pad.set_signature("Ana Ortiz", "1,2 3,4;;5,6 ,")
    pad.set_read_only(True)
    qtbot.mouseClick(pad.canvas, LEFT)
    assert (pad.name(), pad.drawing()) == ("Ana Ortiz", "1,2 3,4;5,6")


def test_a_refused_form_keeps_what_was_typed(qtbot, window):
    def refuse():
        raise Refused("taken", "That name is taken.")

    dialog = FormDialog(window, "Add a site", "Add", on_submit=refuse)
    name = dialog.add_field("Name", QLineEdit())
    dialog.open()
    qtbot.waitUntil(name.hasFocus)
    press(qtbot, "A", "Return")
    assert dialog.error.isVisible()
    assert (dialog.error.text(), name.text()) == ("That name is taken.", "a")
    assert dialog.action_button.isEnabled()
    dialog.reject()


def test_a_form_gives_back_the_room_of_a_refusal_that_has_gone(qtbot, window):
    dialog = FormDialog(window, "Add a site", "Add", text="Name it.", on_submit=lambda: None)
    name = dialog.add_field("Name", QLineEdit())
    dialog.open()
    qtbot.waitUntil(name.hasFocus)
    height = dialog.height()
    dialog.fail("That name is taken. " * 8)
    QApplication.processEvents()
    assert dialog.height() > height
    press(qtbot, "Return")
    assert dialog.height() == height
    dialog.accept()


def test_a_form_too_tall_for_the_screen_keeps_its_refusal_and_button_in_sight(qtbot, window):
    dialog = FormDialog(window, "Add a site", "Add")
    fields = [dialog.add_field(f"Field {n}", QLineEdit()) for n in range(20)]
    fields[1].setFocus()
    dialog.open()
    qtbot.waitUntil(fields[1].hasFocus)
    dialog.fail("That name is taken.")
    for part in (dialog.error, dialog.action_button):
        qtbot.waitUntil(lambda part=part: part.visibleRegion().boundingRect() == part.rect())
    assert fields[-1].visibleRegion().isEmpty()
    dialog.reject()


def test_enter_does_not_confirm_a_dangerous_step(qtbot, window):
    done = []
    dialog = confirm(window, "Wipe?", "For good.", "Wipe", lambda: done.append(1), danger=True)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert done == []
    dialog = confirm(window, "Wipe?", "For good.", "Wipe", lambda: done.append(1), danger=True)
    dialog.action_button.click()
    assert done == [1]


def test_enter_on_cancel_does_not_go_ahead(qtbot, window):
    done = []
    dialog = confirm(window, "Send it?", "It cannot be taken back.", "Send", lambda: done.append(1))
    qtbot.waitUntil(dialog.action_button.hasFocus)
    dialog.cancel_button.setFocus()
    with qtbot.waitSignal(dialog.rejected):
        press(qtbot, "Return")
    assert done == []


def test_enter_tries_again_after_a_refusal(qtbot, window):
    tries = []
    dialog = FormDialog(window, "Retire it?", "Retire", on_submit=lambda: tries.append(1))
    dialog.open()
    qtbot.waitUntil(dialog.action_button.hasFocus)
    press(qtbot, "Return")
    dialog.fail("There is no connection.")
    assert dialog.action_button.hasFocus()
    press(qtbot, "Return")
    assert tries == [1, 1]
    dialog.accept()


def test_a_blank_answer_is_asked_for_again(window):
    answers = []
    dialog = ask_text(window, "Return", "Reason", "Return", answers.append)
    dialog.findChild(QLineEdit).setText(" ")
    dialog.action_button.click()
    assert "Reason" in dialog.error.text()
    dialog.findChild(QLineEdit).setText(" No photo ")
    dialog.action_button.click()
    assert answers == ["No photo"]


def test_a_date_is_stepped_by_keyboard_but_not_by_scrolling_past_it(qtbot):
    edit = DateEdit(date(2026, 3, 3))
    spot, still = QPoint(5, 5), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    turn = QWheelEvent(spot, spot, QPoint(), QPoint(0, 120), *still, Qt.NoScrollPhase, False)
    QApplication.sendEvent(edit, turn)
    assert edit.value() == date(2026, 3, 3)
    edit.setCurrentSection(DateEdit.Section.DaySection)
    qtbot.keyClick(edit, Qt.Key.Key_Up)
    assert edit.value() == date(2026, 3, 4)


def test_a_calendar_opens_without_red_weekends(qtbot):
    edit = DateEdit(date(2026, 3, 3))
    qtbot.addWidget(edit)
    edit.show()
    qtbot.mouseClick(edit, LEFT, pos=QPoint(edit.width() - 8, edit.height() // 2))
    calendar = edit.calendarWidget()
    assert calendar.isVisible()
    assert calendar.weekdayTextFormat(Qt.DayOfWeek.Sunday).isEmpty()
    calendar.window().close()


def test_a_new_toast_replaces_the_last(window):
    first, second = Toast(window, "Saved"), Toast(window, "Exported")
    assert (first.isVisible(), second.isVisible()) == (False, True)
    assert window.rect().contains(second.geometry())


def test_open_windows_and_icons_follow_the_scheme(qtbot, window):
    icon = icons.icon("square", "accent")
    for scheme, place in (("dark", 1), ("light", 0)):
        theme.set_scheme(scheme)
        qtbot.wait(1)
        assert window.grab().toImage().pixelColor(5, 5).name() == theme.COLOURS["window"][place]
        assert icon.pixmap(20).toImage().pixelColor(10, 10).name() == theme.COLOURS["accent"][place]
    theme.set_scheme(None)


@pytest.mark.parametrize("scheme", [0, 1])
def test_text_has_the_contrast_that_wcag_aa_asks(scheme):
    def luminance(name):
        parts = [byte / 255 for byte in bytes.fromhex(theme.COLOURS[name][scheme][1:])]
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05

    pairs = [(ink, paper) for ink in ("text", "muted", "accent") for paper in ("window", "surface")]
    pairs += [("on_ink_muted", "ink_raised"), ("ink", "ink_alert")]
    for tone in theme.StatusTone:
        pairs += [(tone, f"{tone}_soft"), ("text", f"{tone}_soft"), ("on_accent", tone)]
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_dates_and_sizes_follow_the_region():
    now = datetime(2026, 3, 3, 14, 42).astimezone()
    before = QLocale()
    try:
        QLocale.setDefault(QLocale("en_GB"))
        assert formats.moment(now, now) == "today 14:42"
        assert formats.day(date(2026, 3, 4), now) == "tomorrow"
        assert formats.day(date(2026, 1, 4), now) == "4 Jan 2026"
        assert formats.age(now - timedelta(minutes=61), now) == "1 hour ago"
        assert formats.age(now + timedelta(minutes=5), now) == "just now"
        QLocale.setDefault(QLocale("en_US"))
        assert formats.full_date(now) == "Mar 3, 2026"
        QLocale.setDefault(QLocale("de_DE"))
        assert formats.size(2_400_000).split() == ["2,4", "MB"]
    finally:
        QLocale.setDefault(before)

import threading

import pytest
from PySide6.QtCore import Qt

from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.list_row import ListRow, RowAction
from holdfast.ui.widgets.paging import PAGE
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.row_list import RowList
from holdfast.ui.widgets.table import Table, TableColumn
from holdfast.ui.worker import BackgroundWorker

LEFT = Qt.MouseButton.LeftButton
BAKERY = ListRow(
    "bakery",
    "Lakeview Bakery",
    detail="Your supervisor changed the verdict and notes while you were offline. " * 3,
    pills=(PillStatus("Overdue"),),
    actions=(RowAction("details", "Details"), RowAction("review", "Review")),
)


@pytest.fixture
def worker(qapp):
    worker = BackgroundWorker()
    yield worker
    worker.close()


def on_screen(qtbot, widget):
    qtbot.addWidget(widget)
    widget.resize(800, 400)
    with qtbot.waitActive(widget):
        widget.show()
        widget.activateWindow()
    return widget


def row_list(qtbot, worker, **options):
    return on_screen(qtbot, RowList(worker, "Sites", EmptyState("store", "No sites"), **options))


def table(qtbot, worker):
    columns = [
        TableColumn("Name", lambda row: row.title),
        TableColumn("State", lambda row: PillStatus("Due")),
    ]
    empty = EmptyState("store", "No sites")
    return on_screen(qtbot, Table(worker, "Sites", columns, empty, key=lambda row: row.key))


@pytest.fixture(params=[row_list, table])
def either(request, qtbot, worker):
    return request.param(qtbot, worker)


def sites(count):
    return [ListRow(str(number), f"Site {number}") for number in range(count)]


def pages(rows):
    return lambda offset, limit: rows[offset : offset + limit]


def test_pages_load_as_the_list_scrolls(qtbot, worker, either):
    rows = sites(2 * PAGE + 10)
    either.load(pages(rows))
    worker.flush()
    qtbot.wait(30)
    assert len(either.rows()) == PAGE
    for expected in (2 * PAGE, len(rows)):
        either.view.scrollToBottom()
        qtbot.waitUntil(lambda expected=expected: len(either.rows()) == expected)
    assert either.rows() == rows


def test_a_refresh_keeps_the_selection_and_the_place(qtbot, worker, either):
    rows = sites(PAGE - 5)
    either.load(pages(rows))
    worker.flush()
    either.select("30")
    place = either.view.verticalScrollBar().value()
    rows.insert(0, ListRow("new", "New site"))
    with qtbot.assertNotEmitted(either.selection_changed):
        either.refresh()
        worker.flush()
    qtbot.wait(30)
    assert either.rows() == rows
    assert [row.key for row in either.selected()] == ["30"]
    assert either.view.verticalScrollBar().value() == place > 0


def test_only_the_latest_search_shows_and_none_found_says_so(worker, either):
    assert not either.empty.isVisible()
    either.load(pages(sites(5)))
    either.load(pages([]))
    worker.flush()
    assert either.rows() == []
    assert either.empty.isVisible()


def test_a_rows_buttons_are_reached_by_keyboard(qtbot, worker):
    listed, events = row_list(qtbot, worker), []
    listed.opened.connect(lambda row: events.append(row.key))
    listed.triggered.connect(lambda action, row: events.append(action))
    listed.set_rows([BAKERY])
    listed.select("bakery")
    for key in ("Return", "Tab", "Space", "Right", "Return"):
        qtbot.keyClick(listed.view, getattr(Qt.Key, f"Key_{key}"))
    assert events == ["bakery", "details", "review"]


def test_a_click_on_a_button_does_not_open_the_row(qtbot, worker):
    listed = row_list(qtbot, worker)
    listed.set_rows([BAKERY])
    box = listed.view.picture(listed.view.model().index(0, 0)).buttons[1]
    with qtbot.assertNotEmitted(listed.opened), qtbot.waitSignal(listed.triggered) as pressed:
        qtbot.mouseClick(listed.view.viewport(), LEFT, pos=box.center())
    assert pressed.args == ["review", BAKERY]


def test_clicks_tick_several_rows(qtbot, worker):
    listed = row_list(qtbot, worker, multi_select=True)
    listed.set_rows(sites(3))
    for place in (0, 2):
        box = listed.view.visualRect(listed.view.model().index(place, 0))
        qtbot.mouseClick(listed.view.viewport(), LEFT, pos=box.center())
    assert [row.key for row in listed.selected()] == ["0", "2"]


def test_a_row_grows_as_the_window_narrows_and_is_read_aloud_whole(qtbot, worker):
    listed = row_list(qtbot, worker)
    listed.set_rows([BAKERY])
    index = listed.view.model().index(0, 0)
    wide = listed.view.visualRect(index).height()
    listed.resize(450, 400)
    qtbot.waitUntil(lambda: listed.view.visualRect(index).height() > wide)
    spoken = index.data(Qt.ItemDataRole.AccessibleTextRole)
    assert spoken.startswith("Lakeview Bakery. Overdue. Your supervisor")
    assert spoken.endswith("Details. Review")


def test_a_table_takes_room_from_its_longest_words_and_not_from_short_ones(qtbot, worker):
    short = "Risk 2 (Medium), and rising"
    columns = [
        TableColumn("Name", lambda row: row.title),
        TableColumn("Risk", lambda row: PillStatus(short)),
    ]
    columns += [TableColumn(title, lambda row: "1") for title in "ABCD"]
    empty = EmptyState("store", "No sites")
    made = on_screen(qtbot, Table(worker, "Sites", columns, empty, key=lambda row: row.key))

    made.set_rows([ListRow("long", "A very long name " * 20), *sites(30)])

    beside = made.view.verticalScrollBar()
    qtbot.waitUntil(lambda: made.view.viewport().width() < made.width() - beside.width())
    widths = [made.view.columnWidth(place) for place in range(6)]
    assert widths[0] > widths[1] >= made.view.sizeHintForColumn(1) > widths[2]
    assert sum(widths) == made.view.viewport().width()


def test_a_narrow_table_keeps_whole_words_and_wraps_between_them(qtbot, worker):
    columns = [
        TableColumn("Site", lambda row: "Juniper School Kitchen and Hall"),
        TableColumn("Verdict", lambda row: PillStatus("Conditional")),
        *(TableColumn(title, lambda row: "14 Canal Street") for title in "ABC"),
    ]
    empty = EmptyState("store", "No sites")
    made = on_screen(qtbot, Table(worker, "Sites", columns, empty, key=lambda row: row.key))
    made.set_rows(sites(3))
    whole = [made.view.sizeHintForColumn(place) for place in range(5)]

    made.setFixedWidth(4 * whole[1] + 40)

    qtbot.waitUntil(lambda: made.view.viewport().width() < sum(whole))
    assert made.view.columnWidth(1) >= whole[1]
    assert made.view.wordWrap()
    assert made.view.rowHeight(0) >= 2 * made.view.fontMetrics().height()


def test_a_list_that_fits_its_rows_shows_a_wrapped_one_whole(qtbot, worker):
    made = on_screen(qtbot, RowList(worker, "Work", EmptyState("store", "No work")))
    made.fit_rows(3)
    made.set_rows([BAKERY])
    wide = made.height()

    made.setFixedWidth(380)

    qtbot.waitUntil(lambda: made.height() > wide)
    row = made.view.model().index(0, 0)
    qtbot.waitUntil(lambda: made.view.viewport().rect().contains(made.view.visualRect(row)))


def test_selecting_thousands_and_reading_them_again_hold_up_no_saving(qtbot, worker):
    listed, rows, may_end, reads = (
        row_list(qtbot, worker, multi_select=True),
        sites(2000),
        threading.Event(),
        [],
    )

    def read(offset=0, limit=None):
        found = rows[offset:][:limit]
        if len(found) > PAGE:
            reads.append(len(found))
            assert may_end.wait(30)
        return found

    def save_meanwhile_then_finish():
        worker.run(may_end.set)
        qtbot.waitUntil(lambda: worker.idle, timeout=30_000)
        may_end.clear()

    listed.load(read)
    worker.flush()
    listed.select_all(read)
    for _change in range(3):
        listed.refresh()
    save_meanwhile_then_finish()
    assert listed.selected() == rows
    assert reads == [2000, 2000]

    rows.insert(7, BAKERY)
    listed.refresh()
    save_meanwhile_then_finish()
    assert listed.rows() == rows
    assert listed.selected() == sites(2000)


def test_a_search_while_selecting_all_selects_nothing(qtbot, worker):
    listed, may_end = row_list(qtbot, worker, multi_select=True), threading.Event()
    listed.select_all(lambda: may_end.wait(30) and sites(100))
    listed.load(pages([BAKERY]))
    worker.run(may_end.set)
    qtbot.waitUntil(lambda: worker.idle, timeout=30_000)
    assert (listed.rows(), listed.selected()) == ([BAKERY], [])

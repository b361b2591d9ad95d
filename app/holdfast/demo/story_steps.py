"""The story's steps. Each works the real windows by clicks and keys, and waits for the result."""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QFileDialog, QLineEdit, QTabWidget

from holdfast.demo.office import PASSWORD
from holdfast.demo.panel import TOUR
from holdfast.demo.seed_data import INSPECTOR
from holdfast.demo.window import DemoWindowController
from holdfast.demo.window_driver import WindowDriver
from holdfast.domain.outbox_views import OutboxView
from holdfast.i18n import _
from holdfast.services.vaults import LaptopFolder
from holdfast.ui import theme
from holdfast.ui.frame.main_window import MainWindow
from holdfast.ui.widgets.toast import Toast

_BAKERY = "Lakeview Bakery"
_GRILL = "Pier End Grill"
_ALLEGATION = "Dirty water is running out from under the kitchen door."
_REGISTER = """Licence,Business,Address,Risk,Ward
INV-2001,Harbour Noodles,4 Quay Street,High risk,East
INV-2002,Corner Dairy,18 Ridge Road,Low risk,West
,,,,West
"""


class DemoStoryPlayer:
    def __init__(
        self, stage: DemoWindowController, folder: Path, say: Callable[[str], object]
    ) -> None:
        self._stage, self._folder, self._say = stage, folder, say
        self._hands = WindowDriver(stage.window)
        # Making the office takes a slow or busy computer far longer than any click.
        self._hands.patience = 120

    def play(self) -> None:
        self._say(_("An invented office is made, and its server started on this computer."))
        self._stage.window.resize(1366, 768)
        self._stage.window.show()
        self._hands.wait(lambda: self._stage.window.workspace, "the demo")
        self._welcome()
        self._morning()
        self._basement()
        self._way_back()
        self._review()
        self._supervisor()
        self._it()
        self._say(_("The pictures are in {folder}.").format(folder=self._folder))

    def _welcome(self) -> None:
        with TemporaryDirectory() as unused:
            window = MainWindow(LaptopFolder(Path(unused)))
            window.start()
            self._picture("welcome", WindowDriver(window))
            window.close()

    def _morning(self) -> None:
        hands = self._hands
        self._say(_("Ines sees what is due, and looks up the bakery before she leaves."))
        hands.sees(_BAKERY, "Ready to go offline", "Last synced")
        hands.screenshot(self._folder / "demo.png")
        self._picture("today")
        hands.go("Sites")
        hands.row(_BAKERY)
        self._picture("sites")
        hands.type("Search by name, address, reference or inspection number", "lakev")
        hands.wait(lambda: len(hands.rows()) == 1, "one site")
        hands.press(_BAKERY)
        hands.sees("Found 2 times")
        self._picture("site")

    def _basement(self) -> None:
        hands = self._hands
        self._say(_("In the bakery's basement there is no signal. She goes on with her draft."))
        hands.click("Cut the link")
        hands.sees("No connection since")
        hands.go("Saved on this device")
        self._picture("saved-on-this-device")
        hands.press(_BAKERY, "Open")
        hands.select("Sections", "Time and temperature")
        hands.sees("Food in a refrigerator was too warm")
        hands.scroll_to("Cold food is held")
        self._picture("inspection")
        self._say(_("She signs and submits it. It waits on the laptop."))
        hands.click("Finish")
        hands.type("Your signature", INSPECTOR)
        self._picture("finish")
        hands.click("Is absent")
        hands.click("Submit")
        hands.sees("Before you leave")
        self._picture("signed")
        hands.click("Report…")
        self._picture("report")
        hands.keys("Escape")
        hands.go("Waiting for connection")
        hands.row(_BAKERY)
        hands.sees(_(TOUR[OutboxView.SIGN_IN]))
        self._picture("waiting-for-connection")
        self._say(_("She locks the laptop. It shows that her work is not delivered yet."))
        hands.click("Lock")
        hands.sees("1 not delivered")
        self._picture("unlock")
        hands.type("Password", PASSWORD)
        hands.click("Unlock")
        hands.row(_BAKERY)

    def _way_back(self) -> None:
        hands = self._hands
        self._say(_("Meanwhile her supervisor changes that inspection, and her sign-in lapses."))
        hands.click("Supervisor edits it")
        hands.click("Lapse the sign-in")
        hands.settle()
        hands.click("Restore the link")
        hands.go("Sign in to continue")
        hands.row(_BAKERY)
        hands.sees(_(TOUR[OutboxView.CHECKING]))
        self._picture("sign-in-to-continue")
        self._say(_("She signs in. The work is sent, but the office's reply is lost."))
        hands.click("Lose the next reply")
        hands.press(_BAKERY, "Sign in")
        hands.type("Password", PASSWORD)
        hands.click("Sign in")
        hands.go("Checking outcome")
        hands.sees("No answer came back", "No connection since")
        hands.sees(_(TOUR[OutboxView.REVIEW]))
        self._picture("checking-outcome")

    def _review(self) -> None:
        hands = self._hands
        self._say(_("Holdfast asks the office, and learns that the inspection had changed."))
        hands.click("Restore the link")
        hands.go("Review what changed")
        hands.row(_BAKERY, "Review")
        hands.sees(_(TOUR[OutboxView.DELIVERED]))
        self._picture("review-what-changed")
        self._say(_("The notes merge by themselves. She chooses the verdict, and signs anew."))
        hands.press(_BAKERY, "Review")
        hands.sees("1 choice left", "Last synced")
        self._picture("review")
        theme.set_scheme("dark")
        try:
            self._picture("review-dark")
        finally:
            theme.set_scheme(None)
        hands.click("Verdict: Office")
        hands.click("Sign and send")
        hands.click("Sign")
        hands.go("Delivered")
        hands.row(_BAKERY)
        hands.sees("That was all six views")
        self._say(_("It is delivered once, with both people's words and the office's receipt."))
        self._picture("delivered")
        hands.press(_BAKERY, "Details")
        hands.sees("Receipt")
        self._picture("details")
        hands.click("Close")
        hands.press(_BAKERY, "Open")
        hands.sees("A caller reported a leak", "They were thrown out")
        self._picture("record")

    def _supervisor(self) -> None:
        hands = self._other("Supervisor's window", self._stage.town.desk_computer)
        self._complaint(hands)
        self._order()
        self._say(_("The supervisor finds the order on the desk, above the day's other work."))
        hands.click("Sync now")
        hands.go("Desk")
        hands.row("Order served")
        self._every_tab("desk", hands)
        self._open_tab(hands, "Needs you")
        hands.press("owner@inventon.example", "Open")
        hands.sees("Approve and send…", "Prepared by")
        self._picture("notice", hands)
        hands.window.close()

    def _complaint(self, hands: WindowDriver) -> None:
        self._say(_("The supervisor takes down a call about a grill, and sends Ines there."))
        hands.click("Complaint…")
        hands.type("Search by name, address or reference", "pier end")
        hands.wait(lambda: len(hands.rows()) == 1, "one site")
        hands.press(_GRILL)
        hands.type("Allegation", _ALLEGATION)
        hands.choose("Priority", "Urgent: 1 day")
        hands.type("Caller's name", "Robin Specimen")
        self._picture("new-complaint", hands)
        hands.click("Take it down")
        hands.sees("Needs a visit")
        hands.click("Assign…")
        hands.choose("Inspector", INSPECTOR)
        hands.choose("Checklist", "General inspection")
        hands.click("Assign")
        hands.sees("Visit assigned")
        self._picture("complaint", hands)

    def _order(self) -> None:
        hands = self._hands
        self._say(_("She is not told who rang. It is true, so she orders the grill closed."))
        hands.click("Sync now")
        hands.go("Today")
        hands.press(_ALLEGATION, "Start")
        hands.click("Start the visit")
        hands.click("Orders")
        hands.click("Closure")
        hands.type("Reason", "Sewage is backing up through the kitchen's floor drain.")
        hands.type("Served on", "The head chef")
        self._picture("order")
        hands.click("Serve the order")
        hands.sees("Save as PDF…")
        self._picture("placard")
        hands.click("Close")
        hands.go("Delivered")
        hands.row(_GRILL)

    def _it(self) -> None:
        self._say(_("IT looks at the laptop's vaults, and at the office's settings."))
        hands = self._other("IT's window", self._stage.town.field_laptop)
        hands.sees(INSPECTOR)
        self._every_tab("this-laptop", hands)
        hands.go("Office")
        self._every_tab("office", hands)
        self._import(hands)
        self._open_tab(hands, "Checklists")
        hands.select("Checklists", "Food safety")
        hands.click("Edit")
        hands.select("Sections and questions", "Cold food is held")
        self._picture("checklist-editor", hands)
        hands.window.close()

    def _import(self, hands: WindowDriver) -> None:
        self._open_tab(hands, "Sites")
        hands.click("Import sites…")
        with TemporaryDirectory() as folder:
            (file := Path(folder, "new licences.csv")).write_text(_REGISTER, encoding="utf-8")
            hands.wait(lambda: isinstance(hands.front(), QFileDialog), "a file dialog")
            hands.find(QLineEdit).setText(str(file))
            hands.wait(lambda: hands.window.findChild(QFileDialog)).accept()
            hands.sees("This is a preview")
            self._picture("import", hands)
            hands.click("Cancel")

    def _open_tab(self, hands: WindowDriver, name: str) -> None:
        bar = hands.all(QTabWidget)[0].tabBar()
        titles = [bar.tabText(place).partition(" (")[0] for place in range(bar.count())]
        hands.open_tab(bar, titles.index(name))

    def _other(self, button: str, home: LaptopFolder) -> WindowDriver:
        panel = self._stage.panel
        assert panel
        self._hands.click(button)
        window = self._hands.wait(lambda: panel.others.get(home), button)
        hands = WindowDriver(window)
        hands.sees("Last synced")
        return hands

    def _every_tab(self, name: str, hands: WindowDriver) -> None:
        self._picture(name, hands)
        for tabs in hands.all(QTabWidget)[:1]:
            self._other_tabs(name, hands, tabs)

    def _other_tabs(self, name: str, hands: WindowDriver, tabs: QTabWidget) -> None:
        for place in range(tabs.count()):
            if place != tabs.currentIndex() and tabs.isTabVisible(place):
                hands.open_tab(tabs.tabBar(), place)
                words = re.findall(r"[^\W\d]+", tabs.tabText(place).lower())
                self._picture("-".join([name, *words]), hands)
                if isinstance(inner := tabs.currentWidget(), QTabWidget):
                    self._other_tabs(name, hands, inner)

    def _picture(self, name: str, hands: WindowDriver | None = None) -> None:
        """Of the product alone: without the demo's panel or a passing message."""
        hands, panel = hands or self._hands, self._stage.panel
        assert panel
        hands.settle()
        for toast in hands.window.findChildren(Toast):
            toast.close()
        panel.hide()
        hands.settle()
        hands.window.resize(1366, 768)
        # A box of text learns how many lines it needs as it is painted, and grows after that.
        hands.settle()
        hands.window.grab()
        hands.settle()
        hands.screenshot(self._folder / f"{name}.png")
        panel.show()

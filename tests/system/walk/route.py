"""Goes to every screen, tab and main dialog of the demo's office, in any language.

Pages come from the sidebar's table and tabs from the tab bars, so a new one is walked at once.
So is a new button or menu entry that ends in "…". Other buttons that open a dialog are listed here.
"""

from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QMenu,
    QPushButton,
    QRadioButton,
    QTableView,
    QTabWidget,
)

from holdfast.demo.seed_data import INSPECTOR
from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.services.office import checklist_publishing
from holdfast.services.supervising import case_decisions, notices, queues
from holdfast.services.vaults import LaptopFolder
from holdfast.ui import errors
from holdfast.ui.frame.screen_registry import AMEND, PAGES
from holdfast.ui.inspection.section_list import SectionList
from holdfast.ui.office import import_dialog
from holdfast.ui.photos.strip import PhotoTile
from holdfast.ui.theme import RESOURCES
from holdfast.ui.widgets.collapsible import Collapsible
from holdfast.ui.widgets.sidebar import SidebarEntry

OPENERS = (
    *("Join", "Start", "Forgot your password?", "Sign out", "Change password"),
    *("Add a site", "Start an inspection", "Details", "Sign and send"),
    *("Add a person", "Add a team", "Add a category", "Retire", "Try out"),
    *("Invite a laptop", "Exports and wipes", "End its sign-in", "Order a wipe"),
    *("Replace the key", "Give standing approval", "Make a token", "Add a webhook"),
)
#: The system's own dialogs.
_NOT_OURS = ("Print…",)
_BAKERY = "Lakeview Bakery"


class Route:
    """``look(place, widget)`` is called with the window or dialog at each stop."""

    def __init__(self, town, launch, look):
        self._town, self._launch, self._look = town, launch, look
        self.pressed, self.screens, self.tabs = set(), set(), set()
        self._tried = set()

    def walk(self, inspector, folder):
        self._window = self._launch(LaptopFolder(folder))
        self._explore("Welcome")
        errors.present(
            Refused("invalid", _("Pick a site from the list first.")), self._window.window
        )
        self._dialog("An error")
        self._window.window.close()
        for person, laptop in (
            (self._inspect, inspector),
            (self._supervise, self._town.open_its()),
        ):
            self._window = self._launch(self._town.field_laptop, laptop)
            self._window.wait(lambda: self._window.window.workspace, "the workspace")
            person(laptop)
            self._window.window.close()

    def _inspect(self, laptop):
        window = self._window
        window.go(_("Today"))
        self._stop("Today")
        window.press(_BAKERY, _("Site"))
        self._explore("Site")
        window.navigator.inspection(self._town.bakery)
        window.click(_("Sections"))
        sections = window.find(SectionList)
        self._stop("Form > Sections")
        for section in (sections.sections[3], *sections.sections[-2:]):
            if not sections.isVisible():
                window.click(_("Sections"))
            window.select(_("Sections"), section.title)
            self._explore(f"Form > {section.key}")
        self._town.link.cut()
        self._town.edit_as_supervisor(self._town.bakery)
        window.click(_("Finish"))
        self._explore("Finish")
        window.type(_("Your signature"), INSPECTOR)
        window.click(_("Is absent"))
        window.click(_("Submit"))
        window.sees(_("Before you leave"))
        self._explore("Signed")
        window.go(_("Waiting for connection"))
        self._stop("Waiting")
        window.go(_("Delivered"))
        self._stop("Delivered")
        window.go(_("This laptop"))
        window.click(_("Sign out"))
        self._dialog("Signing out with unsent work")
        window.click(_("Lock"))
        self._explore("Unlock")
        window.click(_("This laptop"))
        self._explore("This laptop, locked")
        window.window.enter(laptop)
        self._town.link.restore()
        window.click(_("Sync now"))
        window.go(_("Review what changed"))
        window.row(_BAKERY, _("Review"))
        self._stop("To review")
        window.press(_BAKERY, _("Details"))
        self._dialog("Details")
        window.press(_BAKERY, _("Review"))
        window.sees(_("Choose one of the two versions"))
        window.click(
            next(b for b in window.all(QRadioButton) if _("Verdict") in b.accessibleName())
        )
        window.find(QPushButton, _("Sign and send"))
        self._explore("Review")

    def _supervise(self, laptop):
        window = self._window
        for page in PAGES:
            window.click(window.find(SidebarEntry, _(page.name)))
            self._explore(page.name)
        for action in ("Wipe", "Export", "Take over a draft"):
            window.press(INSPECTOR, _(action))
            self._dialog(action)
        sites = [RESOURCES / "demo" / "sites.csv"]
        import_dialog.ImportDialog(
            window.navigator.context, window.screen, import_dialog.SITES, sites
        ).open()
        window.sees(_("The office already has everything in this file."))
        self._dialog("Import")
        (notice,) = notices.at_stages(laptop, [notices.NoticeDisplayStatus.TO_APPROVE])
        window.navigator.notice(notice.id)
        self._explore("Notice")
        window.navigator.record(notice.preparation.inspection)
        self._explore("Approved record")
        window.navigator.inspection(notice.preparation.inspection, AMEND)
        self._stop("Amending")
        window.click(_("Finish"))
        self._stop("Finishing an amendment")
        window.navigator.record(queues.queue_rows(laptop, queues.DeskQueue.SUBMITTED)[0].inspection)
        self._explore("Submitted record")
        window.navigator.record(self._town.bakery)
        self._explore("Record in conflict")
        window.click(_("Settle the conflict"))
        self._explore("Settling")
        window.navigator.site(notice.site)
        self._explore("Site with a notice")
        window.click(_("Complaint…"))
        window.type(_("Allegation"), "Work clothes are clean")
        window.click(_("Take it down"))
        window.wait(lambda: type(window.screen).__name__ == "ComplaintScreen", "the complaint")
        # Its buttons come once the sender has delivered it.
        window.find(QPushButton, _("End…"))
        self._explore("Complaint")
        window.navigator.case(case_decisions.open_case(laptop, notice.site))
        self._explore("Case")
        window.navigator.checklist("food", checklist_publishing.find_version(laptop, "food").id)
        window.select(_("Sections and questions"), "A person in charge is present")
        window.type(_("Wording"), "Work clothes are clean")
        window.click(_("What changed"))
        self._dialog("Changes to a checklist")
        self._explore("Checklist editor")

    def _stop(self, place):
        self._window.settle()
        if self._window.window.workspace:
            self.screens.add(type(self._window.screen).__name__)
        self._look(place, self._window.front())

    def _explore(self, place):
        window = self._window
        window.settle()
        for tabs in window.all(QTabWidget):
            self._every_tab(place, tabs)
            return
        self._press_all(place)

    def _every_tab(self, place, tabs):
        for index in filter(tabs.isTabVisible, reversed(range(tabs.count()))):
            tabs.setCurrentIndex(index)
            self.tabs.add(tabs.tabText(index))
            self._window.settle()
            page = tabs.currentWidget()
            # Tabs that are built when first shown are the child of their page.
            if inner := next(
                (w for w in (page, *page.children()) if isinstance(w, QTabWidget)), None
            ):
                self._every_tab(f"{place} > {index + 1}", inner)
            else:
                self._press_all(f"{place} > {index + 1}")

    def _press_all(self, place):
        window = self._window
        window.settle()
        for table in window.all(QTableView):
            table.selectRow(table.model().rowCount() - 1)
        self._stop(place)
        openers = {_(each): each for each in OPENERS}
        for button in (*window.all(QPushButton), *window.all(PhotoTile)[:1]):
            words = button.text() or type(button).__name__
            if words == _("More") and self._is_new(place.partition(" >")[0] + words):
                self._try_menu(place, button)
            opens = words in openers or "…" in words or isinstance(button, PhotoTile)
            if (
                opens
                and not isinstance(button.parent(), Collapsible)
                and button.isEnabled()
                and self._is_new(words)
            ):
                self.pressed.add(openers.get(words))
                window.click(button)
                self._dialog(f"{place} > {words}")

    def _try_menu(self, place, button):
        def entries():
            self._window.click(button)
            return next(m for m in self._window.window.findChildren(QMenu) if m.isVisible())

        menu = entries()
        names = [action.text() for action in menu.actions()]
        menu.close()
        for words in names:
            if "…" in words and words != _("Amend…") and self._is_new(words):
                entries()
                self._window.pick(words)
                self._dialog(f"{place} > {words}")

    def _is_new(self, words):
        key = (words, type(self._window.window.centralWidget()), self._screen_kind())
        new = key not in self._tried and words not in map(_, _NOT_OURS)
        self._tried.add(key)
        return new

    def _screen_kind(self):
        return self._window.window.workspace and type(self._window.screen)

    def _dialog(self, place):
        """Escape must close it."""
        window = self._window
        window.wait(lambda: isinstance(window.front(), QDialog), f"the dialog of {place}")
        if not isinstance(window.front(), QFileDialog):
            self._stop(place)
        window.keys("Escape")
        window.wait(lambda: window.front() is window.window, f"Escape to close {place}")

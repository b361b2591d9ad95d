"""The Office: a tab for each thing that is looked after. A tab is built when it is first shown."""

from functools import partial
from typing import Final, NamedTuple

from PySide6.QtWidgets import QTabWidget, QWidget

from holdfast.domain.records import Role
from holdfast.i18n import N_, _
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.laptop import ChangeTopic
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import AutoReloader
from holdfast.ui.frame.pages import ScreenRef
from holdfast.ui.widgets.layouts import column
from holdfast.ui.widgets.page import Page


class OfficeTab(NamedTuple):
    name: str
    #: ``MODULE:CLASS`` under ``holdfast.ui``: a widget that takes the context.
    widget: str
    roles: tuple[Role, ...] = (Role.ADMIN,)


_DESK_TOO: Final = (Role.ADMIN, Role.SUPERVISOR)
_IT_TOO: Final = (Role.ADMIN, Role.IT)

TABS: Final = (
    OfficeTab(N_("People"), "office.people:PeopleTab"),
    OfficeTab(N_("Sites"), "office.sites:SitesTab", _DESK_TOO),
    OfficeTab(N_("Checklists"), "office.checklists:ChecklistsTab"),
    OfficeTab(N_("Exports"), "office.exports:ExportsTab", _DESK_TOO),
    OfficeTab(N_("Public"), "office.public:PublicTab"),
    OfficeTab(N_("Settings"), "office.settings:SettingsTab"),
    OfficeTab(N_("Devices"), "office.devices:DevicesTab", _IT_TOO),
    OfficeTab(N_("Policy"), "office.policy:PolicyTab", _IT_TOO),
    OfficeTab(N_("Notices"), "notices.terms:NoticeSettingsTab"),
    OfficeTab(N_("Programs"), "office.api_tokens:ApiTokensTab"),
    OfficeTab(N_("Audit trail"), "office.audit:AuditTab"),
)


class OfficeScreen(Page):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__(_("Office"))
        self._context = context
        self._shown: list[OfficeTab] = []
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(_("Parts of the office"))
        self.tabs.currentChanged.connect(self._build)
        self.add(self.tabs, stretch=1)
        self.setFocusProxy(self.tabs)
        AutoReloader(self, context.worker, [ChangeTopic.OFFICE], self._load)

    def _load(self) -> None:
        job = partial(read_directory, self._context.laptop)
        self._context.worker.run(job, then=self._show, owner=self)

    def _show(self, directory: OfficeDirectory) -> None:
        allowed = [tab for tab in TABS if set(tab.roles) & set(directory.me.roles)]
        if allowed == self._shown:
            return
        self._shown = allowed
        self.tabs.blockSignals(True)
        while holder := self.tabs.widget(0):
            self.tabs.removeTab(0)
            holder.deleteLater()
        for tab in allowed:
            self.tabs.addTab(QWidget(), _(tab.name))
        self.tabs.blockSignals(False)
        self._build(0)

    def _build(self, index: int) -> None:
        holder = self.tabs.widget(index)
        if holder and not holder.layout():
            column(ScreenRef(self._shown[index].widget).build(self._context), on=holder)

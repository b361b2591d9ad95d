"""Inventon: a throw-away office on loopback. Everyone and everywhere in it is invented."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Final

from holdfast.demo import seed_data
from holdfast.demo.mailbox import DemoSmtpServer
from holdfast.demo.seed_data import ADMIN, COLLEAGUE, INSPECTOR, SUPERVISOR
from holdfast.demo.server import ThreadedServer
from holdfast.demo.tcp_relay import TcpRelay
from holdfast.demo.town_map import write_town_map
from holdfast.domain.content import InspectionContent, Verdict
from holdfast.domain.drafts import SignatureInput
from holdfast.domain.records import Role
from holdfast.i18n import _
from holdfast.protocol.messages import API
from holdfast.server.config import CONFIG_FILE
from holdfast.server.notices.worker import working
from holdfast.server.running.setup import init_office
from holdfast.services import street_map, syncing
from holdfast.services.devices.ordered_wipes import check_in
from holdfast.services.inspecting import drafting, submitting
from holdfast.services.joining import sign_in
from holdfast.services.laptop import Laptop
from holdfast.services.office import people, street_map_admin
from holdfast.services.vaults import LaptopFolder

PASSWORD: Final = "invented town hall"
_SUPERVISORS_NOTE: Final = "A caller reported a leak under the sink."
_MAIL_SETTINGS: Final = """
[smtp]
host = "127.0.0.1"
port = {port}
tls = false
sender = "inspections@inventon.example"

[notices]
attempts_folder = "../attempts"
"""
_STEPS: Final = 5


class DemoOffice:
    """``build`` it, then ``close`` it, even if building failed. Its methods use the network."""

    link: TcpRelay
    mailbox: DemoSmtpServer
    #: The inspection that is nearly finished when the demo opens.
    bakery: str

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._closing = ExitStack()
        #: The laptop that the inspector carries, and that IT looks after.
        self.field_laptop = LaptopFolder(folder / "field-laptop")
        self.desk_computer = LaptopFolder(folder / "desk-computer")

    def build(self, progress: Callable[[int, int, str], object]) -> Laptop:
        """Returns the inspector's open vault, which reaches the office through ``link``."""
        progress(0, _STEPS, _("Making the office…"))
        init_office(self._folder / "office", ADMIN, PASSWORD, name="Inventon (demo)")
        self.mailbox = self._closing.enter_context(closing(DemoSmtpServer()))
        with (self._folder / "office" / CONFIG_FILE).open("a", encoding="utf-8") as settings:
            settings.write(_MAIL_SETTINGS.format(port=self.mailbox.port))
        self._server = ThreadedServer(self._folder / "office")
        self._closing.callback(self._server.close)
        self._closing.enter_context(working(self._server.office))
        self.link = self._closing.enter_context(TcpRelay(self._server.url))

        progress(1, _STEPS, _("Hiring its people…"))
        self._admin = self._behind_the_scenes(ADMIN)
        people.add_person(self._admin, SUPERVISOR, PASSWORD, [Role.SUPERVISOR])
        for name in (INSPECTOR, COLLEAGUE):
            people.add_person(self._admin, name, PASSWORD, [Role.INSPECTOR])
        self._server.take_passwords_as_own()
        progress(2, _STEPS, _("Inventing sites and their history…"))
        seed_data.add_register(self._admin)
        write_town_map(self._folder / "inventon.pmtiles")
        street_map_admin.set_street_map(self._admin, self._folder / "inventon.pmtiles")
        seed_data.allow_copies_of_reports(self._admin)
        progress(3, _STEPS, _("Inspecting a few of them…"))
        self._supervisor = self._behind_the_scenes(SUPERVISOR)
        colleague = self._behind_the_scenes(COLLEAGUE)
        seed_data.add_colleagues_work(self._supervisor, colleague)
        seed_data.add_complaints(self._supervisor)
        progress(4, _STEPS, _("Packing the inspector's laptop…"))
        inspector = self._sign_in(self.field_laptop, self.link.url, INSPECTOR)
        try:
            self.bakery = seed_data.add_inspectors_day(self._supervisor, inspector)
            for laptop in (self._admin, self._supervisor, colleague, inspector):
                _report_vault(laptop)
        except BaseException:
            inspector.close()
            raise
        return inspector

    def open_supervisors(self) -> Laptop:
        return self._sign_in(self.desk_computer, self._server.url, SUPERVISOR)

    def open_its(self) -> Laptop:
        return self._sign_in(self.field_laptop, self._server.url, ADMIN)

    def lose_next_reply(self) -> None:
        """The link stays down afterwards, or the doubt would be over before anyone saw it."""
        self.link.cut_before_reply(f"{API}/push")

    def lapse_sign_in(self) -> None:
        people.change_person(self._admin, INSPECTOR, sign_out=True)

    def edit_as_supervisor(self, inspection: str) -> str:
        """Changes the verdict and the notes at the office. Returns the site's name."""

        def change(_checklist: object, content: InspectionContent) -> InspectionContent:
            was_violation = content.verdict is Verdict.VIOLATION
            verdict = Verdict.CONDITIONAL if was_violation else Verdict.VIOLATION
            return content.replace(
                verdict=verdict, notes=f"{_SUPERVISORS_NOTE} {content.notes}".strip()
            )

        laptop = self._supervisor
        syncing.refresh(laptop)
        drafting.edit_draft(laptop, inspection, change)
        submitting.save_revision(laptop, inspection, SignatureInput(SUPERVISOR))
        syncing.sync_until_done(laptop)
        return drafting.open_sheet(laptop, inspection).basis.site_name

    def close(self) -> None:
        self._closing.close()

    def _behind_the_scenes(self, name: str) -> Laptop:
        home = LaptopFolder(self._folder / "elsewhere")
        return self._closing.enter_context(self._sign_in(home, self._server.url, name))

    def _sign_in(self, home: LaptopFolder, address: str, name: str) -> Laptop:
        laptop = sign_in.sign_in(home, address, name, PASSWORD)
        syncing.refresh(laptop)
        street_map.fetch(laptop, lambda _done, _total: None)
        _report_vault(laptop)
        return laptop


def _report_vault(laptop: Laptop) -> None:
    """As a window does when it starts, so that the list of devices knows what is unsent."""
    laptop.vault.update_label()
    check_in(laptop.vault.folder.home)

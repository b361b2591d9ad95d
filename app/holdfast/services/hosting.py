"""An office on this computer, served by ``holdfast server`` while the window is open.

It is encrypted, and stays locked until an admin or IT unlocks here or gives the recovery key.
The Unlock screen waits for this module, so it imports little.
"""

import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Final

from holdfast.domain.errors import Refused, suppress_refusal
from holdfast.domain.job_progress import (
    JobCancelled,
    must_finish,
    report_progress,
    show_progress,
    stop_if_cancelled,
)
from holdfast.files.atomic import flush_folder
from holdfast.files.busy_files import delete_file, rename
from holdfast.i18n import _
from holdfast.protocol.office_key import OfficeKeyStdinMessage, read_encryption
from holdfast.services.daily_backups import DailyBackups
from holdfast.services.hosted.processes import (
    PATIENCE_SECONDS,
    ServerProcess,
    answers,
    server_command,
)
from holdfast.vault import hosted_office_key
from holdfast.vault.folders import LaptopFolder, VaultFolder
from holdfast.vault.safe_file_writes import disk_errors, replace_file

if TYPE_CHECKING:
    from holdfast.services.hosted.keyholders import UnlockedVaultInfo
    from holdfast.services.hosted.locked_listener import LockedOfficeListener
    from holdfast.services.laptop import Laptop, SignedInAccount

_USUAL_PORT: Final = 8420
_USUAL_SHARED_PORT: Final = 8421


class HostedOfficeState(Enum):
    ABSENT = auto()
    #: Made by 0.1.0, and served as it was until someone entitled unlocks.
    PLAIN = auto()
    LOCKED = auto()
    OPEN = auto()
    #: No vault has its key, and its recovery key was never saved.
    KEYLESS = auto()


@dataclass(frozen=True)
class HostedOfficeStatus:
    state: HostedOfficeState = HostedOfficeState.ABSENT
    #: The names of those whose unlocking opens it.
    holders: tuple[str, ...] = ()


class HostedOffice:
    def __init__(self, home: LaptopFolder) -> None:
        self.home, self.folder = home, hosted_office_key.office_folder(home)
        #: None while it is locked, and for an office that is not encrypted.
        self.key: bytes | None = None
        self.daily_backups = DailyBackups(home)
        self._address = home.path / "office-address"
        self._shared = home.path / "office-shared-address"
        #: Plain HTTP for this computer, and TLS for the others once they are invited.
        self._own = ServerProcess(self.folder, home.path / "office.log")
        self._for_others = ServerProcess(self.folder, home.path / "office-shared.log")
        self._listeners: list[LockedOfficeListener] = []
        self._last_holders: list[VaultFolder] = []
        self._served_by_command = False
        self._stopped = False
        self._starting = threading.RLock()

    def exists(self) -> bool:
        return hosted_office_key.has_office(self.home)

    def shares_disk_with(self, folder: Path) -> bool:
        both_exist = self.exists() and folder.exists()
        return both_exist and folder.stat().st_dev == self.folder.stat().st_dev

    def address(self) -> str:
        """The office's address, or empty until it has been served once."""
        return self._address.read_text(encoding="utf-8") if self._address.exists() else ""

    def standing(self) -> HostedOfficeStatus:
        if not self.exists():
            return HostedOfficeStatus()
        try:
            if not self._is_encrypted():
                return HostedOfficeStatus(HostedOfficeState.PLAIN)
        except Refused:
            # Starting or opening it names the damage.
            return HostedOfficeStatus(HostedOfficeState.LOCKED)
        names = tuple(
            sorted(each.read_label().user for each in hosted_office_key.holders(self.home))
        )
        if self.key or self._served_by_command:
            return HostedOfficeStatus(HostedOfficeState.OPEN, names)
        if names or not hosted_office_key.recovery_key_is_unsaved(self.home):
            return HostedOfficeStatus(HostedOfficeState.LOCKED, names)
        return HostedOfficeStatus(HostedOfficeState.KEYLESS)

    def can_be_started(self) -> bool:
        """Whether there is no office, or only one that nothing opens, as after a kill."""
        return self.standing().state in (HostedOfficeState.ABSENT, HostedOfficeState.KEYLESS)

    def create(self, name: str, admin: str, password: str) -> None:
        from holdfast.vault.keys import new_key

        with self._starting:
            self._stop_saying_locked()
            if self.standing().state is HostedOfficeState.KEYLESS:
                self._set_aside()
                with disk_errors():
                    delete_file(self._shared)
            self.daily_backups.start_new_series()
            key, secret = new_key(), {"HOLDFAST_NEW_PASSWORD": password}
            options = (f"--admin={admin}", f"--name={name}")
            server_command(
                OfficeKeyStdinMessage(key), "init", self.folder, *options, environment=secret
            )
            self.key = key

    @contextmanager
    def discarded_if_cancelled(self) -> Iterator[None]:
        """Around starting an office: Cancel removes the one that was made, which holds nothing."""
        with self._starting:
            is_new, had_address = self.can_be_started(), bool(self.address())
            try:
                yield
            except JobCancelled:
                if is_new and self.key:
                    self.key = None
                    self._own.stop(seconds=PATIENCE_SECONDS)
                    with disk_errors():
                        shutil.rmtree(self.folder)
                        if not had_address:
                            self._address.unlink(missing_ok=True)
                raise

    def restore(self, file: Path, recovery_keys: Sequence[Path]) -> bool:
        """Restore a backup. True if that leaves an admin; otherwise it stays locked."""
        from holdfast.vault.keys import new_key

        words = (file.absolute(), *(f"--recovery-key={each}" for each in recovery_keys))
        failed = Refused("not-restored", _("The restore was cut short. Try again."))
        with self._starting:
            if self._can_be_restored_over():
                key, before = self._key_among(recovery_keys), self.key
                report_progress(0, 0, _("Stopping the office's server…"))
                self._lock()
                try:
                    report_progress(0, 0, _("Opening the backup…"))
                    done = server_command(
                        OfficeKeyStdinMessage(key), "restore", self.folder, *words, failed=failed
                    )
                except (Refused, JobCancelled):
                    _must_start(_("The office's records are as they were."))
                    self.key = before
                    # It may be too damaged to serve, which is why it was being restored.
                    with suppress(Refused):
                        self.start()
                    raise
                _must_start(_("The office is restored."))
            else:
                # Made apart, so that a restore that fails or is killed leaves no half of an office.
                key, new = new_key(), self.folder.with_name("office-being-restored")
                shutil.rmtree(new, ignore_errors=True)
                try:
                    done = server_command(
                        OfficeKeyStdinMessage(key), "restore", new, *words, failed=failed
                    )
                    stop_if_cancelled()
                except JobCancelled:
                    shutil.rmtree(new, ignore_errors=True)
                    raise
                _must_start(_("The office is restored."))
                self._lock()
                self._set_aside()
                with disk_errors():
                    rename(new, self.folder)
                    flush_folder(self.folder.parent)
            self.daily_backups.start_new_series()
            if done["has_an_admin"] or key is None:
                self._open(OfficeKeyStdinMessage(key))
        return bool(done["has_an_admin"])

    def start(self) -> str:
        """Returns the office's address once it answers, if only to say that it is locked.

        The port stays the same ever after.
        """
        with self._starting:
            if self.key or not self._is_encrypted():
                self._serve(OfficeKeyStdinMessage(self.key))
            else:
                self._served_by_command = bool(self.address()) and answers(self.address())
                self._say_locked()
            return self.address()

    def open_for(
        self, person: "UnlockedVaultInfo", encrypting: Callable[[], object] = lambda: None
    ) -> None:
        """Do what this person's unlocking allows: open the office, or encrypt a plain one."""
        with self._starting:
            if not self.exists() or self.key:
                pass
            elif self._is_encrypted():
                if key := person.kept_key():
                    if (encryption := read_encryption(self.folder)) and not encryption.finished:
                        encrypting()
                    self._open(OfficeKeyStdinMessage(key, person.account.me.id))
            elif self.may_hold_key(person):
                encrypting()
                self._encrypt(person)
            self.share_key_with(person)

    def share_key_with(self, person: "UnlockedVaultInfo") -> None:
        """Give this person's vault the key, so that their unlocking opens the office."""
        if (key := self.key) and self.may_hold_key(person) and person.kept_key() != key:
            person.keep_if_office_agrees(key)

    def open_with_recovery_key(self, file: Path, admin: str = "", password: str = "") -> None:
        """Open the office. ``admin``, if named, gets the password and that role."""
        from holdfast.services.devices.unlock_methods import RecoveryKey

        key = hosted_office_key.key_by_recovery_key(self.folder, RecoveryKey.read(file).text)
        if key is None:
            raise Refused("invalid", _("The office on this computer is not encrypted yet."))
        with self._starting:
            if admin:
                secret = {"HOLDFAST_NEW_PASSWORD": password}
                words = ("reset-admin", self.folder, admin.strip())
                server_command(
                    OfficeKeyStdinMessage(key, by_recovery_key=True), *words, environment=secret
                )
            self._open(OfficeKeyStdinMessage(key, by_recovery_key=not admin))

    def lock_if_due(self) -> None:
        """Lock once every vault that opened it is wiped, or a command has stopped serving it."""
        with self._starting:
            if self._served_by_command and not self.key:
                self.start()
            holders = list(hosted_office_key.holders(self.home)) if self.key else []
            before, self._last_holders = self._last_holders, holders
            if self.key and before and not any(each.exists() for each in (*before, *holders)):
                self._lock()

    def stop(self) -> None:
        self._stopped = True
        for server in (self._own, self._for_others):
            server.stop(for_good=True)
        self._stop_saying_locked()

    def shared_as(self) -> str:
        """The name by which other laptops reach this computer. Empty until one is invited."""
        return self._shared_address().rpartition(":")[0]

    def address_for_others(self) -> str:
        """Its address on the network. Until a laptop is invited, it has only this computer's."""
        return f"https://{self._shared_address()}" if self.shared_as() else self.address()

    def invite(self, laptop: "Laptop", name: str) -> str:
        from holdfast.services.joining import invitations

        name = name.strip()
        if not re.fullmatch(r"[\w.-]+", name):
            message = _("Give only this computer's name or number, such as desk-4 or 192.168.1.20.")
            raise Refused("bad-address", message)
        with self._starting:
            before = self.shared_as()
            if _host_for(before) != _host_for(name):
                self._for_others.stop()
            try:
                address = self._share(name, self.key)
                invitation = invitations.invite(laptop, f"https://{address}")
            except Refused:
                if not before:
                    self._for_others.stop()
                raise
            replace_file(self._shared, address.encode())
        return invitation

    def stop_sharing(self) -> None:
        with self._starting:
            delete_file(self._shared)
            self._for_others.stop()

    def back_up(self, file: Path) -> int:
        """Returns how many of the office's files were missing or damaged, and are left out."""
        failed = Refused("no-backup", _("The backup could not be made. Try again."))
        done = server_command(
            OfficeKeyStdinMessage(self.key), "backup", self.folder, file, failed=failed
        )
        return len(done["lacking"])

    def owes_recovery_key(self, person: "UnlockedVaultInfo") -> bool:
        readable = self.key is not None or not self._is_encrypted()
        unsaved = hosted_office_key.recovery_key_is_unsaved(self.home)
        return self.may_hold_key(person) and readable and unsaved

    def save_recovery_key(self, account: "SignedInAccount", file: Path) -> None:
        from holdfast.services.hosted.keyholders import save_recovery_key

        save_recovery_key(self.home, self.key, account, file)

    def _can_be_restored_over(self) -> bool:
        """An office that nothing can open is set aside whole instead."""
        try:
            self._is_encrypted()
        except Refused:
            return False
        return not self.can_be_started() and (self.folder / "office.toml").exists()

    def _key_among(self, recovery_keys: Sequence[Path]) -> bytes | None:
        """The office's key by a recovery key only: anyone at the lock screen may restore."""
        from holdfast.services.devices.unlock_methods import RecoveryKey

        if self._is_encrypted() and not recovery_keys:
            message = _("Replacing the office on this computer needs its recovery key.")
            raise Refused("recovery-key-needed", message)
        text = "\n".join(RecoveryKey.read(each).text for each in recovery_keys)
        return hosted_office_key.key_by_recovery_key(self.folder, text)

    def _set_aside(self) -> None:
        with disk_errors(), suppress(FileNotFoundError):
            rename(self.folder, self.folder.with_name(f"office-set-aside-{time.time_ns()}"))

    def _is_encrypted(self) -> bool:
        return read_encryption(self.folder) is not None

    def may_hold_key(self, person: "UnlockedVaultInfo") -> bool:
        return person.has_the_role() and person.account.address == self.address()

    def _open(self, handover: OfficeKeyStdinMessage) -> None:
        try:
            encryption = read_encryption(self.folder)
            if encryption and not encryption.finished:
                # Apart from serving, since it takes as long as it takes.
                server_command(handover, "encrypt", self.folder, failed=_not_encrypted())
                _must_start(_("The office is encrypted."))
            self._serve_here(handover)
        except Refused:
            self._lock()
            raise
        self.key, self._last_holders = handover.key, list(hosted_office_key.holders(self.home))
        self._serve_others(handover.key)

    def _encrypt(self, person: "UnlockedVaultInfo") -> None:
        from holdfast.vault.keys import new_key

        handover = OfficeKeyStdinMessage(key := new_key(), person.account.me.id)
        person.keep(key)
        self._lock()
        try:
            server_command(handover, "encrypt", self.folder, failed=_not_encrypted())
        except JobCancelled:
            if not self._is_encrypted():
                self._serve(OfficeKeyStdinMessage(None))
            raise
        except Refused as refused:
            if self._is_encrypted():
                raise
            self._serve(OfficeKeyStdinMessage(None))
            if refused.code != "not-entitled":
                text = _("The office on this computer is not encrypted yet. {cause}")
                raise Refused(refused.code, text.format(cause=refused.message)) from None
        else:
            _must_start(_("The office is encrypted."))
            self._open(handover)

    def _lock(self) -> None:
        self.key, self._served_by_command = None, False
        for server in (self._own, self._for_others):
            server.stop(seconds=PATIENCE_SECONDS)
        self._say_locked()

    def _serve(self, handover: OfficeKeyStdinMessage) -> None:
        self._serve_here(handover)
        self._serve_others(handover.key)

    def _serve_here(self, handover: OfficeKeyStdinMessage) -> None:
        self._stop_saying_locked()
        address = self.address()
        # Someone may be serving it by command, and that server will do.
        if not (address and answers(address)):
            port = self._own.start(handover, _port_of(address), _USUAL_PORT)
            address = f"http://127.0.0.1:{port}"
            if not answers(address, PATIENCE_SECONDS):
                raise self._own.failure()
            if address != self.address():
                replace_file(self._address, address.encode())

    def _serve_others(self, key: bytes | None) -> None:
        if name := self.shared_as():
            self._share(name, key)

    def _say_locked(self) -> None:
        from holdfast.services.hosted.locked_listener import LockedOfficeListener

        self._stop_saying_locked()
        hosts = {self.address(): "127.0.0.1", self._shared_address(): _host_for(self.shared_as())}
        for address, host in hosts.items():
            # Something else has the port, and laptops say what they find there.
            with suppress(OSError):
                if (port := _port_of(address)) and not self._stopped:
                    self._listeners.append(LockedOfficeListener(host, port))

    def _stop_saying_locked(self) -> None:
        listeners, self._listeners = self._listeners, []
        for listener in listeners:
            listener.close()

    def _shared_address(self) -> str:
        return self._shared.read_text(encoding="utf-8") if self._shared.exists() else ""

    def _share(self, name: str, key: bytes | None) -> str:
        port = _port_of(self._shared_address())
        options = ("--own-certificate", "--host", _host_for(name))
        # It may be in use by a server that was started by command.
        with suppress_refusal("port-in-use"):
            port = self._for_others.start(
                OfficeKeyStdinMessage(key), port, _USUAL_SHARED_PORT, *options
            )
        return f"{name}:{port}"


def hosted_for(laptop: "Laptop") -> HostedOffice | None:
    """This person's office, if it is on this computer, with its key if their vault has that."""
    folder = laptop.vault.folder
    hosted = HostedOffice(folder.home)
    if not (hosted.exists() and hosted.address() == laptop.account().address):
        return None
    hosted.key = hosted_office_key.kept_key(folder, laptop.vault.key)
    return hosted


def office_address_for_others(laptop: "Laptop") -> str:
    """The address of this person's office, to give to a program on another computer."""
    from holdfast.sync.addresses import unpinned

    hosted = hosted_for(laptop)
    return hosted.address_for_others() if hosted else unpinned(laptop.account().address)


def _must_start(outcome: str) -> None:
    must_finish(outcome, even_if_cancelled=True)
    show_progress(0, 0, _("Starting its server…"))


def _not_encrypted() -> Refused:
    return Refused("no-office", _("Encrypting was cut short. Nothing is lost. Unlock again."))


def _port_of(address: str) -> int | None:
    return int(address.rpartition(":")[2]) if address else None


def _host_for(name: str) -> str:
    """The address to listen on. A computer's own name often resolves to loopback."""
    return "127.0.0.1" if name in ("127.0.0.1", "localhost") else "0.0.0.0"

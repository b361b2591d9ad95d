"""One person's unlocked vault, wired to the clock and the link. Every service takes one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, Self, TypeVar

import httpx

from holdfast.checklists.loading import load_checklist
from holdfast.checklists.model import Checklist
from holdfast.domain.base_types import FrozenModel
from holdfast.domain.errors import Refused
from holdfast.domain.link_state import LinkState
from holdfast.domain.wrong_clock import clock_correction
from holdfast.i18n import _, use_office
from holdfast.sync.clock import Clock
from holdfast.sync.export_reporting import explain_lapse
from holdfast.sync.link import LinkCredentials, LinkFault, OfficeConnection
from holdfast.sync.rounds import Syncer
from holdfast.sync.session import SyncSession
from holdfast.vault.base_store import ChangeTopic
from holdfast.vault.metadata import SignedInAccount
from holdfast.vault.vault import UnitOfWork, Vault

__all__ = ["ChangeTopic", "SignedInAccount"]
_Reply = TypeVar("_Reply", bound=FrozenModel)


class Laptop:
    def __init__(
        self, vault: Vault, clock: Clock | None = None, transport: httpx.BaseTransport | None = None
    ) -> None:
        self.vault = vault
        self.clock = clock or Clock()
        self.read = vault.read
        self.write = vault.write
        #: Whether the window was unlocked with a password that could not be set today.
        self.has_weak_password = False
        self._transport = transport
        self._syncer: Syncer | None = None
        self._closed = False
        self._checklists: dict[str, Checklist] = {}

    def account(self) -> SignedInAccount:
        with self.read() as work:
            return work.facts.account()

    def on_change(self, listener: Callable[[frozenset[ChangeTopic]], None]) -> None:
        """``listener`` is called after each write, on whichever thread made it."""
        self.vault.listeners.append(listener)

    def follow_conventions(self) -> None:
        """Have this process use the office's names, times and spelling, as they change."""

        def follow(topics: frozenset[ChangeTopic]) -> None:
            if ChangeTopic.OFFICE in topics:
                with self.read() as work:
                    use_office(work.facts.settings().conventions)

        follow(frozenset({ChangeTopic.OFFICE}))
        # First, so that screens which reload on the same change find the new words.
        self.vault.listeners.insert(0, follow)

    def office_time(self, work: UnitOfWork) -> datetime:
        """Now by the office's clock, however little it differs from this laptop's."""
        return self.clock.now() + timedelta(seconds=round(work.facts.sync_state().skew_seconds))

    def clock_correction(self, work: UnitOfWork) -> timedelta:
        """What to add to ``clock.now()`` for a time that goes on the record."""
        state = work.facts.sync_state()
        skew = timedelta(seconds=round(state.skew_seconds))
        return clock_correction(self.clock.now(), skew, state.pulled_at)

    def true_time(self, work: UnitOfWork) -> datetime:
        """Now, for the record: this laptop's clock, unless the office has shown it to be wrong."""
        return self.clock.now() + self.clock_correction(work)

    def checklist(self, work: UnitOfWork, checklist_id: str) -> Checklist:
        if checklist_id not in self._checklists:
            definition = work.directory.definition(checklist_id)
            if definition is None:
                message = _("This inspection's checklist is not on this laptop yet. Sync first.")
                raise Refused("no-checklist", message)
            self._checklists[checklist_id] = load_checklist(definition)
        return self._checklists[checklist_id]

    @property
    def syncer(self) -> Syncer:
        address = self.account().address
        if self._syncer is None or self._syncer.session.link.address != address:
            self.disconnect()
            self._syncer = Syncer(SyncSession(self.vault, self.new_link(address), self.clock))
        return self._syncer

    def new_link(self, address: str) -> OfficeConnection:
        return OfficeConnection(address, self._transport)

    @contextmanager
    def office(self) -> Iterator[tuple[OfficeConnection, LinkCredentials]]:
        """A connection of its own, for a request that decides no operation and waits for none."""
        account = self.account()
        with closing(self.new_link(account.address)) as link:
            try:
                yield link, LinkCredentials(account.office.id, account.token)
            except LinkFault as fault:
                if fault.state is LinkState.SIGN_IN:
                    explain_lapse(self.vault, link, fault)
                raise fault.as_refusal() from None

    def ask(
        self, reply: type[_Reply], path: str, params: Mapping[str, Any] | None = None
    ) -> _Reply:
        """The office's answer to one GET request."""
        with self.office() as (link, credentials):
            return link.ask(reply, "GET", path, credentials, params=params)

    def post(self, reply: type[_Reply], path: str, body: FrozenModel | None = None) -> _Reply:
        """The office's answer to one POST request."""
        with self.office() as (link, credentials):
            return link.ask(reply, "POST", path, credentials, body)

    def send(self, method: str, path: str, body: FrozenModel | None = None) -> bytes:
        """Make one request of the office. Returns the body of its reply."""
        with self.office() as (link, credentials):
            return link.send(method, path, credentials, body)

    def disconnect(self) -> None:
        """End whatever the sender has in flight. The next round makes a new connection."""
        syncer, self._syncer = self._syncer, None
        if syncer:
            syncer.session.link.close()

    def close(self) -> None:
        self.disconnect()
        # It may have been wiped since, and writing its label would make a new database.
        if self._closed:
            return
        self._closed = True
        # A label that cannot be written stays in doubt, which is the safe side.
        with suppress(Refused):
            self.vault.update_label()
        self.vault.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

"""The conversation with the office, for as long as this process is the vault's one sender."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import current_reporter, stop_if_cancelled
from holdfast.domain.link_state import LinkState
from holdfast.domain.outbox import OutboxEvent, OutboxState
from holdfast.i18n import _
from holdfast.sync.clock import Clock
from holdfast.sync.export_reporting import explain_lapse
from holdfast.sync.link import LinkCredentials, LinkFault, OfficeConnection
from holdfast.vault.safe_file_writes import file_mode
from holdfast.vault.vault import Vault


def _acquire(path: Path, until: float) -> BaseFileLock:
    job, wait = current_reporter(), max(0, until - time.monotonic())
    lock = FileLock(path, mode=file_mode(path.parent))
    lock.acquire(timeout=wait, poll_interval=0.02, cancel_check=lambda: job.may_stop_anywhere)
    return lock


class SyncSession:
    def __init__(self, vault: Vault, link: OfficeConnection, clock: Clock) -> None:
        self.vault = vault
        self.link = link
        self.clock = clock
        #: Counts everything that moved forward, so that a caller can tell progress from spinning.
        self.progress = 0

    def credentials(self) -> LinkCredentials:
        """Read for each request: the mark moves, and another process may have signed in."""
        with self.vault.read() as work:
            account, state = work.facts.account(), work.facts.sync_state()
        if account.token is None:
            raise LinkFault(LinkState.SIGN_IN, taken=False)
        return LinkCredentials(account.office.id, account.token, state.mark)

    @contextmanager
    def turn(self, wait: float) -> Iterator[None]:
        """Be the one sender. The system frees the lock when its holder dies."""
        folder = self.vault.folder
        until = time.monotonic() + wait
        try:
            # So that a sender which begins again at once cannot overtake one that has waited.
            place = _acquire(folder.next_sender_lock, until)
            try:
                lock = _acquire(folder.sender_lock, until)
            finally:
                place.release()
        except Timeout:
            stop_if_cancelled()
            message = _("Another Holdfast is sending this person's work. Try again in a moment.")
            raise Refused("sender-busy", message) from None
        try:
            self._doubt_interrupted_attempts()
            yield
        except LinkFault as fault:
            if fault.state is LinkState.SIGN_IN:
                explain_lapse(self.vault, self.link, fault)
                self._note_lapse(fault.lapsed_token)
            raise
        finally:
            lock.release()

    def is_turn_wanted(self) -> bool:
        """Whether another thread or process is waiting to be the sender."""
        try:
            _acquire(self.vault.folder.next_sender_lock, until=0).release()
        except Timeout:
            return True
        return False

    def _doubt_interrupted_attempts(self) -> None:
        with self.vault.write() as work:
            interrupted = work.outbox.in_state(OutboxState.ATTEMPTING)
            for entry in interrupted:
                entry.move(OutboxEvent.NO_ANSWER, self.clock.now())
            work.outbox.update(interrupted)

    def _note_lapse(self, token: str | None) -> None:
        with self.vault.write() as work:
            account = work.facts.account()
            if account.token == token:
                work.facts.set_account(account.replace(token=None))

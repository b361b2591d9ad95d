"""One round of sync: check, cancel, push, upload, pull."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import JobCancelled
from holdfast.domain.link_state import LinkState
from holdfast.sync.link import LinkFault, OfficeRestored
from holdfast.sync.lost_photos import send_lost_photos
from holdfast.sync.office_restored import begin_recovery
from holdfast.sync.outcome_check import check, send_cancellations
from holdfast.sync.puller import FeedPuller
from holdfast.sync.sender import OutboxSender
from holdfast.sync.session import SyncSession
from holdfast.sync.uploader import FileUploader

_log = logging.getLogger(__name__)


def log_surprise(error: Exception) -> None:
    """Log an unexpected error by its type alone, since its text may hold content."""
    _log.error("A round of sync ended in %s", type(error).__name__)


@dataclass(frozen=True)
class SyncRoundResult:
    link: LinkState
    #: Check got through, whatever happened after.
    linked: bool = False
    progressed: bool = False
    #: There is more to do at once.
    more: bool = False
    #: Something was turned away for now, and should be tried again after a wait.
    retry: bool = False
    retry_after: float | None = None
    #: What stopped the round besides the link, such as a full disk at either end.
    problem: Refused | None = None


class Syncer:
    def __init__(self, session: SyncSession) -> None:
        self.session = session
        self.sender = OutboxSender(session)
        self.uploader = FileUploader(session)
        self.puller = FeedPuller(session)

    def run_round(self, *, wait_for_turn: float = 0, pull: bool = True) -> SyncRoundResult:
        session = self.session
        before, linked, more, retry = session.progress, False, False, False
        try:
            with session.turn(wait_for_turn), self._noticing_a_restore():
                # Stays set if the office turns out to have been restored half way.
                more = True
                self.check()
                linked = True
                send_cancellations(session)
                retry, sent = self.sender.push(), set[str]()
                while self.uploader.upload_awaited(sent):
                    retry = self.sender.push()
                # Unsent work goes before any download.
                more = self.uploader.upload_owed() or (pull and self.puller.pull())
                if not more and self.uploader.turned_away:
                    raise self.uploader.turned_away
                if pull and not more:
                    send_lost_photos(session, self.uploader)
        except LinkFault as fault:
            progressed = session.progress > before
            wait, why = fault.retry_after, fault.reason
            return SyncRoundResult(
                fault.state, linked, progressed, retry=True, retry_after=wait, problem=why
            )
        except Refused as problem:
            return SyncRoundResult(LinkState.BUSY, linked, retry=True, problem=problem)
        except JobCancelled:
            raise
        except Exception as error:
            # What is not recognised means try again.
            log_surprise(error)
            return SyncRoundResult(LinkState.BUSY, linked, retry=True)
        return SyncRoundResult(LinkState.ONLINE, True, session.progress > before, more, retry)

    def check(self) -> None:
        with self._noticing_a_restore():
            check(self.session)
            return
        check(self.session)

    def pull_everything(self) -> None:
        more = True
        while more:
            with self._noticing_a_restore():
                more = self.puller.pull()

    @contextmanager
    def _noticing_a_restore(self) -> Iterator[None]:
        try:
            yield
        except OfficeRestored:
            with self.session.vault.write() as work:
                begin_recovery(work, self.session.clock.now())
            self.session.progress += 1

"""Pull: pages of the change feed go into the cache, together with their cursor."""

import hashlib
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import Any, Final

from holdfast.domain.errors import Refused
from holdfast.domain.job_progress import show_progress
from holdfast.domain.record_types import RECORD_TYPES, RecordType
from holdfast.domain.records import Person
from holdfast.i18n import _
from holdfast.sync.clock import Clock
from holdfast.sync.fetched_page import FetchedPage, NotInOutbox, StorablePage
from holdfast.sync.link import LinkCredentials, LinkFault
from holdfast.sync.pacing import AdaptiveBatchSize
from holdfast.sync.request_body import OutgoingRequestBody, empty
from holdfast.sync.session import SyncSession
from holdfast.vault.metadata import StoredSyncProgress
from holdfast.vault.vault import UnitOfWork

_SECONDS_A_TURN: Final = 5.0
_SECONDS_A_COMMIT: Final = 1.0
_PAGES_A_COMMIT: Final = 12
#: Each is the work of ten sites, and nothing is stored until the first commit's are all read.
_INSPECTIONS_A_COMMIT: Final = 1000
#: A commit of so many records is long enough to fetch the next pages meanwhile.
_LONG_COMMIT: Final = 1000
_SWITCH_SECONDS: Final = 0.0001
#: Version 0.1.0 pulled these without noting them in the scope, and notices with inspections.
_UNNOTED: Final = frozenset({"+teams", "+people", "+sites"})


class FeedPuller:
    def __init__(self, session: SyncSession) -> None:
        self._session = session
        self._page = AdaptiveBatchSize(least=20, most=2000)
        #: How many sites and inspections have come since the cache was last up to date.
        self._fetched = 0

    def pull(self) -> bool:
        """True if the turn ended with more to fetch."""
        until = self._session.clock.monotonic() + _SECONDS_A_TURN
        more = True
        while more and self._session.clock.monotonic() < until:
            try:
                more = self._pull_pages(until, full=False)
            except NotInOutbox:
                more = self._pull_pages(until, full=True)
            if more:
                self._show_progress()
        if not more:
            self._fetched = 0
            self._fetch_logo()
        return more

    def _show_progress(self) -> None:
        show_progress(0, 0, _("Records fetched: {count:,}").format(count=self._fetched))

    def _fetch_logo(self) -> None:
        """A report printed with no signal carries it too."""
        session = self._session
        with session.vault.read() as work:
            logo = work.facts.settings().logo
            if not logo or work.files.present([logo]):
                return
        # It may have been replaced since the page was read; the next pull brings the new one.
        with suppress(Refused):
            data = session.link.send("GET", f"/files/{logo}", session.credentials())
            if hashlib.sha256(data).hexdigest() == logo:
                with session.vault.write() as work:
                    work.files.put(data, session.clock.now(), delivered=True)

    def _pull_pages(self, until: float, *, full: bool) -> bool:
        """Small pages keep the window responsive; sharing a commit keeps the disk's work small."""
        session = self._session
        with session.vault.read() as work:
            cursor = work.facts.sync_state().cursor
        credentials = session.credentials()
        # Always those that follow what the vault holds, so a fault loses none that have come.
        pages: list[FetchedPage] = []
        try:
            self._fetch_into(pages, credentials, cursor, full)
            while (
                (last := pages[-1].heading).more
                and sum(page.read().size for page in pages) >= _LONG_COMMIT
                and session.clock.monotonic() < until
            ):
                ready, pages, following = pages, [], list[FetchedPage]()
                credentials = replace(credentials, mark=last.mark)
                fetch = partial(self._fetch_into, following, credentials, last.cursor, full)
                with _quick_thread_switches(), ThreadPoolExecutor(1, "fetcher") as thread:
                    fetching = thread.submit(copy_context().run, fetch)
                    if not self._commit(ready):
                        return True
                ready.clear()
                pages = following
                fetching.result()
                self._show_progress()
        finally:
            all_kept = self._commit(pages)
        return pages[-1].heading.more or not all_kept

    def _fetch_into(
        self, pages: list[FetchedPage], credentials: LinkCredentials, cursor: int, full: bool
    ) -> None:
        """Fetch and read as many as one commit takes."""
        clock = self._session.clock
        until = clock.monotonic() + _SECONDS_A_COMMIT
        try:
            pages.append(self._fetch(credentials, cursor, full))
            while (last := pages[-1]).heading.more and len(pages) < _PAGES_A_COMMIT:
                # The last is read only while the next is fetched, so it is taken to be like these.
                most = max((len(page.read().inspections) for page in pages[:-1]), default=0)
                if clock.monotonic() > until or most * len(pages) >= _INSPECTIONS_A_COMMIT:
                    break
                credentials = replace(credentials, mark=last.heading.mark)
                pages.append(self._fetch(credentials, last.heading.cursor, full, empty(last.read)))
            pages[-1].read()
        except LinkFault as fault:
            if fault.taken:
                self._page.failed(self._page.size)
            raise

    def _fetch(
        self,
        credentials: LinkCredentials,
        cursor: int,
        full: bool,
        parcel: OutgoingRequestBody | None = None,
    ) -> FetchedPage:
        params = {"after": cursor, "limit": self._page.size, "full": full}
        answer = self._session.link.send("GET", "/changes", credentials, parcel, params=params)
        page = FetchedPage(answer, self._session.vault, cursor)
        self._page.worked()
        return page

    def _commit(self, pages: list[FetchedPage]) -> bool:
        """Keeps them, up to one that cannot be read or begins the pull afresh. True if all."""
        readable: list[StorablePage] = []
        with suppress(LinkFault):
            for page in pages:
                readable.append(page.read())
        if not readable:
            return False
        session = self._session
        self._fetched += sum(page.size for page in readable)
        with session.vault.write() as work:
            # Signing out, in another process, may have emptied the cache since they were asked for.
            follow_on = work.facts.sync_state().cursor == pages[0].after
            kept = follow_on and all(_keep(work, page, session.clock) for page in readable)
        session.progress += readable[-1].rest.more or not kept
        return kept and len(readable) == len(pages)


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """After each statement a commit waits for the interpreter, which the fetcher is using.

    At the usual 5 ms a wait, the commit would hardly move until the fetcher had ended.
    """
    usual = sys.getswitchinterval()
    sys.setswitchinterval(min(usual, _SWITCH_SECONDS))
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _keep(work: UnitOfWork, storable: StorablePage, clock: Clock) -> bool:
    """False if the pull must start afresh instead."""
    page, before = storable.rest, work.facts.sync_state()
    work.facts.set_account(work.facts.account().replace(me=page.me))
    gained = _follow_scope(work, before, page.me)
    state = before.replace(mark=page.mark, cursor=page.cursor, scope=_scope(page.me))
    # The records of a new team or a new type may be older than the cursor.
    if gained and before.cursor > 0:
        work.facts.set_sync_state(state.replace(cursor=0))
        return False
    _save(work, storable)
    work.facts.set_awaited_files(None if page.more else page.awaited_files)
    work.files.set_missing(page.awaited_files)
    if not page.more:
        if state.refetching:
            work.cache.finish_refetch()
        state = state.replace(refetching=False, pulled_at=clock.now())
    work.facts.set_sync_state(state)
    return True


def _entry(record_type: RecordType[Any], me: Person) -> str:
    """A type's entry in the scope. One that is redacted is fetched again when roles change."""
    return " ".join((f"+{record_type.name}", *(sorted(me.roles) if record_type.redact else ())))


def _scope(me: Person) -> tuple[str, ...]:
    return (*sorted(me.teams), *(_entry(each, me) for each in RECORD_TYPES if each.is_read_by(me)))


def _follow_scope(work: UnitOfWork, state: StoredSyncProgress, me: Person) -> bool:
    """Drop the cache of what the person may no longer see. True if they may now see more."""
    before, now = set(state.scope), set(_scope(me))
    if before.isdisjoint(_UNNOTED):
        before |= _UNNOTED | ({"+notices"} if "+inspections" in before else set())
    if before - now:
        work.cache.keep_only(me.teams, [t for t in RECORD_TYPES if _entry(t, me) in before & now])
    return bool(now - before)


def _save(work: UnitOfWork, storable: StorablePage) -> None:
    page = storable.rest
    work.cache.note_arrivals(storable.sites, storable.inspections)
    work.cache.drop(page.removed)
    work.sites.put_rows(storable.sites)
    work.inspections.put_rows(storable.inspections)
    for each in RECORD_TYPES:
        work.cache.of(each).put(getattr(page, each.name))
    work.directory.put_checklists(page.checklists)
    if page.settings is not None:
        work.facts.set_settings(page.settings)

"""An unlocked vault, read and written in units of work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Generic, TypeVar

from sqlalchemy import Engine, PoolProxiedConnection

from holdfast.domain.errors import Refused
from holdfast.vault.base_store import BaseStore, ChangeTopic
from holdfast.vault.cache import RecordCache
from holdfast.vault.cases import CaseCache, FlagDismissalCache, SiteFlagQueries
from holdfast.vault.citation_index import CitationIndex
from holdfast.vault.codes import CodeCache
from holdfast.vault.complaints import ComplaintCache, ComplaintCallerCache
from holdfast.vault.copy_detection import VaultCopyDetector
from holdfast.vault.database import (
    damaged_vault,
    interruptible_statements,
    open_engine,
    storage_errors,
    transaction,
)
from holdfast.vault.days_off import DaysOffCache
from holdfast.vault.desk_queues import DeskQueueQueries, DeskStatisticsQueries
from holdfast.vault.disk_reserve import DiskReserve
from holdfast.vault.drafts import AmendmentStore, ChecklistEditStore, DraftStore
from holdfast.vault.files import VaultFileStore
from holdfast.vault.folders import VaultFolder, VaultLabel
from holdfast.vault.inspections import FollowUpQueries, InspectionCache
from holdfast.vault.metadata import UnsavedTextStore, VaultMetadata
from holdfast.vault.notices import NoticeCache
from holdfast.vault.office_directory_cache import DirectoryCache, PersonCache, TeamCache
from holdfast.vault.open_lock import VaultInUseLock
from holdfast.vault.orders import OrderCache
from holdfast.vault.outbox import Outbox
from holdfast.vault.planning import PlanningQueries
from holdfast.vault.schema import metadata
from holdfast.vault.set_aside_drafts import SetAsideDraftStore
from holdfast.vault.site_corrections import SiteCorrectionCache
from holdfast.vault.site_map import SiteMapQueries
from holdfast.vault.sites import SiteCache
from holdfast.vault.unreported_exports import UnreportedExportStore
from holdfast.vault.unsent_work import UnsentWorkStore
from holdfast.vault.upgrade import prepare
from holdfast.vault.visit_requests import VisitRequestCache

Listener = Callable[[frozenset[ChangeTopic]], None]
_Store = TypeVar("_Store", bound=BaseStore)


class _OnDemand(Generic[_Store]):
    """A store that is made when it is first used. A transaction uses few of them."""

    def __init__(self, store: type[_Store]) -> None:
        self._store = store

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, work: "UnitOfWork", _owner: type) -> _Store:
        vars(work)[self._name] = store = self._store(work._connection, work.touched)
        return store


class UnitOfWork:
    """The vault's stores, within one transaction. Nothing in it may wait for the network."""

    facts = _OnDemand(VaultMetadata)
    drafts = _OnDemand(DraftStore)
    amendments = _OnDemand(AmendmentStore)
    checklist_edits = _OnDemand(ChecklistEditStore)
    outbox = _OnDemand(Outbox)
    files = _OnDemand(VaultFileStore)
    jottings = _OnDemand(UnsavedTextStore)
    sites = _OnDemand(SiteCache)
    site_corrections = _OnDemand(SiteCorrectionCache)
    visit_requests = _OnDemand(VisitRequestCache)
    inspections = _OnDemand(InspectionCache)
    notices = _OnDemand(NoticeCache)
    orders = _OnDemand(OrderCache)
    codes = _OnDemand(CodeCache)
    days_off = _OnDemand(DaysOffCache)
    complaints = _OnDemand(ComplaintCache)
    cases = _OnDemand(CaseCache)
    flag_dismissals = _OnDemand(FlagDismissalCache)
    flags = _OnDemand(SiteFlagQueries)
    citations = _OnDemand(CitationIndex)
    directory = _OnDemand(DirectoryCache)
    custody = _OnDemand(UnsentWorkStore)
    queues = _OnDemand(DeskQueueQueries)
    figures = _OnDemand(DeskStatisticsQueries)
    planning = _OnDemand(PlanningQueries)
    site_map = _OnDemand(SiteMapQueries)
    follow_ups = _OnDemand(FollowUpQueries)
    other_versions = _OnDemand(SetAsideDraftStore)
    exports = _OnDemand(UnreportedExportStore)

    def __init__(self, connection: PoolProxiedConnection, folder: VaultFolder) -> None:
        self._connection = connection
        self.touched: set[ChangeTopic] = set()
        #: ``with work.interruptible():`` lets Cancel end a slow statement.
        self.interruptible = partial(interruptible_statements, connection)
        self.witness = VaultCopyDetector(connection, self.touched, folder.path)

    @cached_property
    def cache(self) -> RecordCache:
        shared = (self._connection, self.touched)
        return RecordCache(
            *shared,
            TeamCache(*shared),
            PersonCache(*shared),
            self.codes,
            self.days_off,
            self.sites,
            self.site_corrections,
            self.visit_requests,
            self.inspections,
            self.notices,
            self.orders,
            self.cases,
            self.flag_dismissals,
            self.complaints,
            ComplaintCallerCache(*shared),
        )


class Vault:
    def __init__(self, folder: VaultFolder, key: bytes) -> None:
        self.folder = folder
        self.key = key
        #: Told what each write touched, after its commit and on the writer's thread.
        self.listeners: list[Listener] = []
        self.reserve = DiskReserve(folder)
        #: The ids of the log's lines whose export may yet fail, and so is not reported yet.
        self.exporting: set[str] = set()
        with ExitStack() as opened:
            opened.callback(VaultInUseLock(folder).leave)
            if folder.has_lost_its_database():
                raise damaged_vault()
            self.engine = self._open_engine()
            opened.callback(self.engine.dispose)
            prepare(self.engine, folder, metadata)
            self._opened = opened.pop_all()

    def _open_engine(self) -> Engine:
        try:
            return self.reserve.backing(lambda: open_engine(self.folder.database, self.key))
        except Refused as refused:
            if refused.code != "disk-full" or sys.platform == "win32":
                raise
        return open_engine(self.folder.database, self.key, alone=True)

    @contextmanager
    def read(self) -> Iterator[UnitOfWork]:
        with storage_errors(self.folder.path), transaction(self.engine, reading=True) as connection:
            yield UnitOfWork(connection, self.folder)

    @contextmanager
    def write(self) -> Iterator[UnitOfWork]:
        """Commits when the block ends; an exception leaves the vault as it was."""
        with (
            storage_errors(self.folder.path),
            transaction(self.engine, reading=False) as connection,
        ):
            work = UnitOfWork(connection, self.folder)
            yield work
            if work.touched & {ChangeTopic.OUTBOX, ChangeTopic.TYPING}:
                self._doubt_an_empty_label()
        if work.touched:
            # Typing rewrites a draft that is there already, so the vault is no larger.
            if work.touched != {ChangeTopic.TYPING}:
                self.reserve.top_up()
            for listener in tuple(self.listeners):
                listener(frozenset(work.touched))

    def write_in_reserve(self, change: Callable[[UnitOfWork], object]) -> None:
        """Make a small write, in the reserve's room if the disk is full."""

        def write() -> None:
            with self.write() as work:
                change(work)

        self.reserve.backing(write)

    def _doubt_an_empty_label(self) -> None:
        """Before the commit, so that no crash leaves unsent work behind a label that says none."""
        label = self.folder.read_label()
        if label.unsent == 0 or label.exported:
            self.folder.write_label(replace(label, unsent=label.unsent or None, exported=False))

    def update_label(self) -> None:
        # Under the write lock, so that no other process adds work between count and label.
        with self.write() as work:
            account, pulled_at = work.facts.account(), work.facts.sync_state().pulled_at
            unsent, oldest = work.outbox.unsent()
            label = VaultLabel(
                user=account.me.name,
                person=account.me.id,
                office=account.office.id,
                office_name=account.office.name,
                address=account.address,
                unsent=None if unsent and work.witness.is_copy() else unsent,
                oldest=oldest,
                last_sync=pulled_at.isoformat(timespec="seconds") if pulled_at else None,
                device=account.device,
                exported=bool(unsent) and work.custody.all_exported(),
            )
            if label != self.folder.read_label():
                self.folder.write_label(label)

    def close(self) -> None:
        self._opened.close()

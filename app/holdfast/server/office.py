"""An open office: its settings, database, files and clock."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from glob import escape
from pathlib import Path
from typing import Final, Self

from sqlalchemy import Connection, exc, select

from holdfast.checklists.model import Checklist
from holdfast.domain.device_policy import DevicePolicy
from holdfast.domain.errors import Refused
from holdfast.domain.notices import NoticeChannel
from holdfast.files.disk_space import is_full
from holdfast.i18n import _
from holdfast.protocol.messages import OfficeInfo
from holdfast.server.config import (
    CERTIFICATE_FILE,
    CONFIG_FILE,
    RECOVERY_KEY_FILE,
    OfficeConfig,
    encrypt_secrets,
    read_config,
)
from holdfast.server.storage import tables
from holdfast.server.storage.database import (
    Database,
    StorageBusy,
    StorageFull,
    database_url,
    select_once,
)
from holdfast.server.storage.encryption import follow_recovery_key, key_for
from holdfast.server.storage.file_store import EncryptedFileStore, FileStore, LocalFileStore
from holdfast.server.storage.folder_permissions import tighten
from holdfast.server.storage.migrations import bring_up_to_date

FILES_FOLDER: Final = "files"


def local_store(folder: Path, key: bytes | None) -> LocalFileStore:
    files = folder / FILES_FOLDER
    return EncryptedFileStore(files, key) if key else LocalFileStore(files)


def open_store(folder: Path, config: OfficeConfig, key: bytes | None = None) -> FileStore:
    if config.s3 is None:
        return local_store(folder, key)
    from holdfast.server.storage.bucket_store import S3FileStore

    return S3FileStore(config.s3)


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Office:
    folder: Path
    config: OfficeConfig
    info: OfficeInfo
    database: Database
    files: FileStore
    clock: Callable[[], datetime]
    #: None unless the folder is encrypted.
    key: bytes | None = field(default=None, repr=False)
    #: By the hash of their definition, so never stale. All else is read from the database.
    parsed_checklists: dict[str, Checklist] = field(default_factory=dict)

    @classmethod
    def open(
        cls,
        folder: Path | str,
        clock: Callable[[], datetime] = system_clock,
        key: bytes | None = None,
    ) -> Self:
        """An encrypted office is refused without its key. Any other ignores one."""
        folder = Path(folder).resolve()
        key = key_for(folder, key)
        config = read_config(folder, key)
        url = database_url(folder, config.database)
        message = _(
            "The office's database, {database}, cannot be opened. "
            "Check that it is there and running, and that office.toml names the right one."
        )
        name = url.database if url.drivername == "sqlite" else url.set(query={})
        unopened = Refused("no-database", message.format(database=name))
        # SQLite would make an empty one.
        if url.drivername == "sqlite" and not Path(str(url.database)).is_file():
            raise unopened
        _tighten(folder, Path(str(url.database)) if url.drivername == "sqlite" else None)
        database = Database(url, config.lock_seconds, key)
        try:
            bring_up_to_date(database)
            info = _read_info(database, config)
        except BaseException as error:
            database.close()
            if isinstance(error, StorageFull):
                full = _("The office's database cannot be opened: its disk is full. Make room.")
                raise Refused("no-database", full) from error
            if isinstance(error, StorageBusy | exc.SQLAlchemyError):
                raise unopened from error
            raise
        if key:
            # A full disk must not keep the office shut. Every opening tries again.
            with suppress(OSError):
                follow_recovery_key(folder, key, info.recovery_public_key)
                encrypt_secrets(folder, key)
        return cls(folder, config, info, database, open_store(folder, config, key), clock, key)

    def now(self) -> datetime:
        return self.clock().astimezone(UTC)

    def has_a_full_disk(self) -> bool:
        """Of those on this machine that hold its database and its files."""
        files = self.folder / FILES_FOLDER
        folders = {self.database.folder}
        if self.config.s3 is None:
            folders.add(files if files.exists() else self.folder)
        return any(is_full(folder) for folder in folders if folder)

    def current_info(self, connection: Connection) -> OfficeInfo:
        """``info`` is as it was at start-up, and IT may have changed these two since."""
        columns = (tables.office.c.recovery_public_key, tables.office.c.device_policy)
        key, policy = connection.execute(select_once(*columns)).one()
        return self.info.replace(
            recovery_public_key=key, policy=DevicePolicy.model_validate_json(policy or "{}")
        )

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def _tighten(folder: Path, database: Path | None) -> None:
    names = (CONFIG_FILE, CERTIFICATE_FILE, RECOVERY_KEY_FILE, FILES_FOLDER)
    databases = database.parent.glob(f"{escape(database.name)}*") if database else ()
    tighten([*(folder / name for name in names), *databases], folder, owner_of=database or folder)


def _read_info(database: Database, config: OfficeConfig) -> OfficeInfo:
    with database.reading() as connection:
        row = connection.execute(select(tables.office)).one()
    set_up = {NoticeChannel.EMAIL: config.smtp, NoticeChannel.GATEWAY: config.gateway}
    return OfficeInfo(
        id=row.id,
        name=config.name,
        recovery_public_key=row.recovery_public_key,
        replay_days=config.replay_days,
        freshness_days=config.freshness_days,
        channels=tuple(each for each in NoticeChannel if set_up.get(each, True)),
    )

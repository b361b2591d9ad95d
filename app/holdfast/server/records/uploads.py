"""Resumable uploads. Chunks wait in the database, so any server process can carry on."""

import hashlib
from typing import Final

from sqlalchemy import Connection, delete, func, select, tuple_

from holdfast.domain import limits
from holdfast.domain.errors import Refused
from holdfast.domain.records import Role
from holdfast.i18n import _
from holdfast.protocol.messages import UploadStatus
from holdfast.protocol.refusals import refusal
from holdfast.server.access.authentication import ApiCaller, current_person
from holdfast.server.office import Office
from holdfast.server.records import file_access
from holdfast.server.storage.database import write_rows
from holdfast.server.storage.history import lock_history
from holdfast.server.storage.tables import chunks, uploads

_ABANDONED_SECONDS: Final = 30 * 24 * 60 * 60


def upload_state(office: Office, caller: ApiCaller, sha256: str) -> UploadStatus:
    with office.database.reading() as connection:
        me = current_person(connection, caller)
        named = file_access.is_mentioned_by(connection, me.id, sha256)
        if not (named or Role.ADMIN in me.roles):
            raise refusal("not-found")
        backed = file_access.available_files(connection, me, [sha256])
        received = _received(connection, me.id, sha256)
        owed = bool(backed) and file_access.is_mentioned_by(connection, me.id, sha256, owed=True)
    size = office.files.size(sha256) if backed else None
    if size is None:
        return UploadStatus(offset=received, complete=False)
    if owed:
        with office.database.writing() as connection:
            lock_history(connection)
            file_access.count_mentions(connection, me.id, sha256)
    return UploadStatus(offset=size, complete=True)


def offer_file(office: Office, caller: ApiCaller, sha256: str, inspection: str) -> None:
    with office.database.writing() as connection:
        lock_history(connection)
        me = current_person(connection, caller)
        if not file_access.share_mentions(connection, me, sha256, inspection):
            raise refusal("not-found")


def receive_chunk(
    office: Office, caller: ApiCaller, sha256: str, offset: int, size: int, chunk: bytes
) -> UploadStatus:
    if size > limits.FILE_BYTES:
        message = _("The file is larger than the limit of {limit} MB.")
        raise Refused("too-large", message.format(limit=limits.FILE_BYTES // limits.MB))
    state = upload_state(office, caller, sha256)
    if state.complete or state.offset != offset:
        return state
    me, stop = caller.person.id, offset + len(chunk)
    if stop > size:
        raise Refused("bad-request", _("The chunk runs past the size given for the file."))
    if stop == size:
        return _finish(office, caller, sha256, offset, chunk)
    with office.database.writing() as connection:
        if chunk and _received(connection, me, sha256) == offset:
            row = (me, sha256, offset, stop, int(office.now().timestamp()), chunk)
            write_rows(connection, chunks, [row], "keep")
        return UploadStatus(offset=_received(connection, me, sha256), complete=False)


def read_file(office: Office, caller: ApiCaller, sha256: str) -> bytes:
    with office.database.reading() as connection:
        readable = file_access.readable_by(connection, current_person(connection, caller), [sha256])
    if not readable or office.files.size(sha256) is None:
        raise refusal("not-found")
    return office.files.read(sha256)


def _received(connection: Connection, person: str, sha256: str) -> int:
    query = select(func.max(chunks.c.stop)).filter_by(person=person, sha256=sha256)
    return connection.scalar(query) or 0


def _finish(
    office: Office, caller: ApiCaller, sha256: str, offset: int, last: bytes
) -> UploadStatus:
    me = caller.person.id
    with office.database.reading() as connection:
        query = select(chunks.c.bytes).filter_by(person=me, sha256=sha256).order_by(chunks.c.start)
        earlier = connection.scalars(query).all()
    if (
        sum(map(len, earlier)) != offset
        and (state := upload_state(office, caller, sha256)).complete
    ):
        # A repeat of this request finished first.
        return state
    data = b"".join([*earlier, last])
    whole = hashlib.sha256(data).hexdigest() == sha256
    if whole:
        office.files.put(sha256, data)
    with office.database.writing() as connection:
        # Under the lock, so that a mention being accepted right now is not left uncounted.
        lock_history(connection)
        connection.execute(delete(chunks).filter_by(person=me, sha256=sha256))
        _drop_abandoned(connection, int(office.now().timestamp()))
        if whole:
            write_rows(connection, uploads, [(sha256, me)], "keep")
            file_access.count_mentions(connection, me, sha256)
    if not whole:
        raise refusal("hash-mismatch")
    return UploadStatus(offset=len(data), complete=True)


def _drop_abandoned(connection: Connection, now: int) -> None:
    upload = (chunks.c.person, chunks.c.sha256)
    stale = (
        select(*upload).group_by(*upload).having(func.max(chunks.c.at) < now - _ABANDONED_SECONDS)
    )
    connection.execute(delete(chunks).where(tuple_(*upload).in_(stale.correlate(None))))

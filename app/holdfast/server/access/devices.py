"""The office's devices, their copies, and the secrets that let their vaults be recovered."""

import uuid
from datetime import UTC, datetime
from typing import Any, Final

from pyrage import RecipientError, x25519
from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    func,
    insert,
    select,
    true,
    update,
)

from holdfast.domain.errors import Refused
from holdfast.domain.records import Person, Role
from holdfast.i18n import _
from holdfast.protocol import devices as messages
from holdfast.protocol import versions
from holdfast.protocol.refusals import refusal
from holdfast.server.access import authentication
from holdfast.server.access.device_reports import StoredDeviceReport, store_version
from holdfast.server.access.laptop_logs import store_log
from holdfast.server.office import Office
from holdfast.server.storage import tables
from holdfast.server.storage.database import write_rows
from holdfast.server.storage.encryption import follow_recovery_key
from holdfast.server.storage.history import lock_history, record_event
from holdfast.server.storage.tables import (
    device_log,
    device_reports,
    devices,
    people,
    tokens,
    wipes,
)

_RECOVERY_KEY: Final = select(devices.c.recovery_public_key).filter_by(
    id=bindparam("id"), person=bindparam("person")
)


def require_it(connection: Connection, caller: authentication.ApiCaller) -> Person:
    me = authentication.current_person(connection, caller)
    if {Role.IT, Role.ADMIN}.isdisjoint(me.roles):
        raise refusal("role-needed")
    return me


def find_device(connection: Connection, device: str) -> Any:
    row = connection.execute(select(devices).filter_by(id=device)).first()
    if row is None:
        raise refusal("not-found")
    return row


def enrol(
    office: Office,
    caller: authentication.ApiCaller,
    new: messages.DeviceEnrolment,
    version: messages.InstalledVersion | None,
) -> None:
    me, now = caller.person.id, int(office.now().timestamp())
    with office.database.writing() as connection:
        lock_history(connection)
        known = connection.execute(select(devices).filter_by(id=caller.device)).first()
        if known and known.person != me:
            raise refusal("not-yours")
        device, place, copy_of = caller.device, new.place or (known and known.place), None
        if known and new.place:
            device = device_at(connection, known, new.place, new.laptop_name, office.now())
            copy_of = None if device == caller.device else caller.device
        secrets = (new.vault, new.vault_secret, new.recovery_public_key)
        row = (device, me, new.laptop, new.laptop_name, *secrets, now, place, copy_of)
        write_rows(connection, devices, [row], "replace")
        store_version(connection, device, version)


def is_enrolled(
    connection: Connection, caller: authentication.ApiCaller, recovery_public_key: str
) -> bool:
    known = connection.scalar(_RECOVERY_KEY, {"id": caller.device, "person": caller.person.id})
    return bool(known == recovery_public_key)


def list_devices(office: Office, caller: authentication.ApiCaller) -> messages.DeviceList:
    with office.database.reading() as connection:
        require_it(connection, caller)
        return messages.DeviceList(devices=tuple(read_devices(office, connection)))


def read_devices(
    office: Office, connection: Connection, *conditions: ColumnElement[bool]
) -> list[messages.RegisteredDevice]:
    signs_in_as = func.coalesce(devices.c.copy_of, devices.c.id)
    own_token = (tokens.c.person == devices.c.person) & (tokens.c.device == signs_in_as)
    query = (
        select(devices, people.c.record, tokens.c.expires, wipes.c.state, wipes.c.stored_bytes)
        .add_columns(device_reports.c.record.label("report"))
        .join_from(devices, people, people.c.id == devices.c.person)
        .outerjoin(tokens, own_token)
        .outerjoin(wipes, wipes.c.device == devices.c.id)
        .outerjoin(device_reports, device_reports.c.device == devices.c.id)
        .where(*conditions)
    )
    key = office.current_info(connection).recovery_public_key
    listed = [_device(row, key, office.now()) for row in connection.execute(query)]
    return sorted(listed, key=lambda each: (each.user.casefold(), each.laptop_name, each.id))


def _device(row: Any, recovery_public_key: str, now: datetime) -> messages.RegisteredDevice:
    person, expires = Person.model_validate_json(row.record), row.expires or 0
    # A sign-in that is shared may have been renewed by the other laptop.
    renewed = 0 if row.copy_of else expires - authentication.TOKEN_SECONDS
    report = StoredDeviceReport.model_validate_json(row.report or "{}")
    version, summary = report.version, report.summary
    device = messages.RegisteredDevice(
        id=row.id,
        person=person.id,
        user=person.name,
        laptop=row.laptop,
        laptop_name=row.laptop_name,
        signed_in=expires > now.timestamp(),
        person_disabled=person.disabled,
        last_seen=datetime.fromtimestamp(max(row.seen, renewed), UTC),
        recovery_public_key=row.recovery_public_key,
        has_current_recovery_key=row.recovery_public_key == recovery_public_key,
        wipe=row.state,
        stored_bytes=row.stored_bytes,
        copy_of=row.copy_of,
        place=row.place,
        version=version.number if version else None,
        must_update=version is not None and version.protocol < versions.PROTOCOL,
    )
    if summary is None:
        return device
    return device.replace(
        reported_at=summary.as_of,
        last_sync=summary.last_sync,
        unsent=summary.unsent,
        oldest_unsent=summary.oldest,
        exported=summary.exported,
    )


def end_sign_in(connection: Connection, device: Any) -> None:
    used = tokens.c.device.in_({device.id, device.copy_of or device.id})
    connection.execute(delete(tokens).where(tokens.c.person == device.person, used))


def revoke(office: Office, caller: authentication.ApiCaller, device: str) -> None:
    with office.database.writing() as connection:
        me, row = require_it(connection, caller), find_device(connection, device)
        end_sign_in(connection, row)
        record_event(connection, office.now(), "device-revoked", me.id, row.person, device)


def replace_recovery_key(
    office: Office,
    caller: authentication.ApiCaller,
    new: messages.SetRecoveryKeyRequest,
    address: str,
) -> None:
    """Set a new recovery key. It opens every vault, so a token alone is not enough."""
    with office.database.reading() as connection:
        require_it(connection, caller)
    try:
        public_key = str(x25519.Recipient.from_str(new.public_key))
    except RecipientError:
        raise Refused("invalid", _("A recovery key must be an age public key.")) from None
    with authentication.confirm_password(office, caller, new.password, address) as connection:
        me = require_it(connection, caller)
        connection.execute(update(tables.office).values(recovery_public_key=public_key))
        record_event(connection, office.now(), "recovery-key-replaced", me.id, None, caller.device)
    if office.key:
        follow_recovery_key(office.folder, office.key, public_key)


def add_to_log(
    office: Office, caller: authentication.ApiCaller, log: messages.DeviceLogUploadRequest
) -> None:
    with office.database.writing() as connection:
        mine = select(devices.c.laptop).filter_by(id=caller.device, person=caller.person.id)
        if laptop := connection.scalar(mine):
            within: ColumnElement[bool] = devices.c.laptop == laptop
        else:
            # IT signs in for a moment to wipe a vault, and has none of its own there.
            require_it(connection, caller)
            within = true()
        store_log(connection, laptop or caller.device, log, office.now())
        wiped = [line.device for line in log.lines if line.event == "wipe"]
        named = devices.c.id.in_(wiped) | devices.c.copy_of.in_(wiped)
        found = connection.execute(select(devices).where(within, named))
        gone = [each.id for each in found if shows_wipe(log, each)]
        rows = [(device, messages.WipeState.ABSENT.value, "", None, None) for device in gone]
        write_rows(connection, wipes, rows, "keep")


def read_log(
    office: Office, caller: authentication.ApiCaller, offset: int
) -> messages.DeviceLogUploadRequest:
    order = (device_log.c.at.desc(), device_log.c.laptop, device_log.c.id)
    with office.database.reading() as connection:
        require_it(connection, caller)
        page = select(device_log.c.record).order_by(*order).offset(offset).limit(500)
        return messages.DeviceLogUploadRequest(
            lines=tuple(map(messages.DeviceLogLine.model_validate_json, connection.scalars(page)))
        )


def device_at(connection: Connection, named: Any, place: str, name: str, now: datetime) -> str:
    """The id of the device that is held at ``place``: the one that it names, or a copy of it.

    Laptops imaged from one folder share a credential, so each also names its place (``place_of``).
    A copy that the office had not heard of takes on any order to wipe the original, since it may
    be the very laptop that was meant.
    """
    order = connection.execute(select(wipes).filter_by(device=named.id)).first()
    is_there = named.place == place if named.place else named.laptop_name == name
    here = {"place": place, "laptop_name": name, "seen": int(now.timestamp())}
    device: str | None = named.id
    if not is_there or (order and order.state == messages.WipeState.WIPED):
        here["copy_of"] = named.id
        listed = select(devices.c.id).filter_by(person=named.person, vault=named.vault, place=place)
        device = connection.scalar(
            listed.where(devices.c.id.not_in(authentication.HANDED_IN)).limit(1)
        )
    if device is None:
        device = uuid.uuid4().hex
        connection.execute(insert(devices), named._asdict() | here | {"id": device})
        record_event(connection, now, "vault-copy-found", None, named.person, device)
        if order and order.ordered_by:
            ordered = {"state": messages.WipeState.ORDERED.value, "ordered_by": order.ordered_by}
            connection.execute(insert(wipes), ordered | {"device": device})
    else:
        connection.execute(update(devices).filter_by(id=device), here)
        # A vault that was wiped at the laptop has been put back.
        absent = {"device": device, "state": messages.WipeState.ABSENT.value}
        connection.execute(delete(wipes).filter_by(**absent, ordered_by=""))
        connection.execute(
            update(wipes).filter_by(**absent).values(state=messages.WipeState.ORDERED.value)
        )
    return device


def shows_wipe(log: messages.DeviceLogUploadRequest, device: Any) -> bool:
    """Whether this is the log of the device's own laptop, and records a wipe of its vault."""
    if device.place and device.place != log.place:
        return False
    by_name = log.place and not device.place
    return any(
        line.event in ("wipe", "ordered-wipe")
        and line.device in (device.id, device.copy_of)
        and (not by_name or line.laptop_name == device.laptop_name)
        for line in log.lines
    )

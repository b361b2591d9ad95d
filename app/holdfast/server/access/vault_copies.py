"""Telling apart laptops that were imaged from one folder, and their copies of one vault.

They share a credential, so each also names its place: see ``vault.membership.place_of``.
"""

import uuid
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from holdfast.protocol.devices import DeviceLog, WipeState
from holdfast.server.access.accounts import HANDED_IN
from holdfast.server.storage.history import record_event
from holdfast.server.storage.tables import devices, wipes


def device_at(connection: Connection, named: Any, place: str, name: str, now: datetime) -> str:
    """The id of the device that is held at ``place``: the one that it names, or a copy of it.

    A copy that the office had not heard of takes on any order to wipe the original, since it may
    be the very laptop that was meant.
    """
    order = connection.execute(select(wipes).filter_by(device=named.id)).first()
    is_there = named.place == place if named.place else named.laptop_name == name
    here = {"place": place, "laptop_name": name, "seen": int(now.timestamp())}
    device: str | None = named.id
    if not is_there or (order and order.state == WipeState.WIPED):
        here["copy_of"] = named.id
        listed = select(devices.c.id).filter_by(person=named.person, vault=named.vault, place=place)
        device = connection.scalar(listed.where(devices.c.id.not_in(HANDED_IN)).limit(1))
    if device is None:
        device = uuid.uuid4().hex
        connection.execute(insert(devices), named._asdict() | here | {"id": device})
        record_event(connection, now, "vault-copy-found", None, named.person, device)
        if order and order.ordered_by:
            ordered = {"state": WipeState.ORDERED.value, "ordered_by": order.ordered_by}
            connection.execute(insert(wipes), ordered | {"device": device})
    else:
        connection.execute(update(devices).filter_by(id=device), here)
        # A vault that was wiped at the laptop has been put back.
        absent = {"device": device, "state": WipeState.ABSENT.value}
        connection.execute(delete(wipes).filter_by(**absent, ordered_by=""))
        connection.execute(update(wipes).filter_by(**absent).values(state=WipeState.ORDERED.value))
    return device


def shows_wipe(log: DeviceLog, device: Any) -> bool:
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

"""One operation with ``Idempotency-Key`` and ``If-Match``, as other programs send it."""

from typing import Any

from pydantic import Field
from pydantic_core import from_json, to_json

from holdfast.domain.errors import Refused
from holdfast.domain.kinds import RULES, Kind
from holdfast.domain.language import _
from holdfast.domain.values import Id, Instant, Record
from holdfast.protocol.operations import PAYLOAD_VERSION, Reason, fingerprint
from holdfast.server.access.accounts import Caller
from holdfast.server.operations.parsing import Sent


class SingleOperation(Record):
    """An operation, less what the token and the headers imply. A whole one is read too."""

    kind: Kind
    payload: dict[str, Any] = Field(default_factory=dict)
    inspection: Id | None = None
    site: Id | None = None
    site_revision: Id | None = None
    depends: tuple[Id, ...] = ()
    captured_at: Instant | None = None


def completed(body: bytes, caller: Caller, key: str | None, if_match: str | None) -> Sent:
    try:
        given = from_json(body)
    except ValueError:
        return Sent.line(body)
    if not isinstance(given, dict):
        return Sent.line(body)
    kind = given.get("kind")
    rule = next((rule for name, rule in RULES.items() if name == kind), None)
    implied = {
        "author": caller.person.id,
        "device": caller.device,
        "version": PAYLOAD_VERSION,
        "policy": rule.policy if rule else "",
        "reason": Reason.INTERACTIVE,
        "payload": {},
    }
    added = {name: value for name, value in implied.items() if name not in given}
    seen = "site_revision" if kind == Kind.UPDATE_SITE else "base"
    for name, header in (("id", key), (seen, if_match)):
        value = (header or "").strip().removeprefix("W/").strip('"')
        if value in ("", "*"):
            continue
        if given.get(name) is None:
            added[name] = value
        elif given[name] != value:
            message = _("The headers and the body disagree about “{field}”.")
            raise Refused("bad-request", message.format(field=name))
    if "id" not in given and "id" not in added:
        raise Refused("bad-request", _("Send an Idempotency-Key header: a new id for each change."))
    # The same body on another base is another request.
    signed = body + f"\n{added[seen]}".encode() if seen in added else body
    return Sent(to_json(given | added) if added else body, fingerprint(signed))

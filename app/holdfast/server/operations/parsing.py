"""Reads an operation's bytes and applies the rules that need nothing from the office."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Final

from pydantic import Field, ValidationError

from holdfast.domain import limits
from holdfast.domain.base_types import FrozenModel, Id, StrictModel, problems_in
from holdfast.domain.operations import RULES, DeliveryPolicy, OperationKind
from holdfast.i18n import _
from holdfast.protocol.messages import OperationCancellation
from holdfast.protocol.operations import (
    PAYLOAD_VERSION,
    PAYLOADS,
    Operation,
    OperationSendMode,
    RevisionPayload,
    content_in,
    files_in,
)
from holdfast.server.batch.denial import OperationDenied, invalid
from holdfast.server.batch.incoming_operation import (
    OperationBatchItem,
    ParsedOperation,
    RawOperation,
)
from holdfast.server.handlers import HANDLERS

_KINDS: Final[Mapping[str, OperationKind]] = {kind.value: kind for kind in OperationKind}


class _Identified(FrozenModel):
    id: Id


class _Envelope(Operation):
    """Most of what arrives is revisions, which this reads in one pass instead of two."""

    payload: RevisionPayload | Any = Field(union_mode="left_to_right")  # type: ignore[assignment]


def parse(
    items: Sequence[RawOperation | OperationCancellation], sender: str
) -> list[OperationBatchItem]:
    """In two passes, since each then stays in the processor's cache: it takes a fifth less time."""
    arrivals = [_parse_envelope(item, sender) for item in items]
    for each in arrivals:
        if each.operation and not each.cancellation:
            try:
                each.act = _read_act(each.operation, each.fingerprint, sender)
            except OperationDenied as denial:
                each.denial = denial
    return arrivals


def _parse_envelope(item: RawOperation | OperationCancellation, sender: str) -> OperationBatchItem:
    if isinstance(item, OperationCancellation):
        return _parse_cancellation(item, sender)
    if len(item.body) > limits.OPERATION_BYTES:
        message = _("The operation is larger than the limit of {limit} MB.")
        too_large = invalid("", message.format(limit=limits.OPERATION_BYTES // limits.MB))
        return unreadable(item, too_large)
    try:
        operation = _Envelope.model_validate_json(item.body)
    except ValidationError as error:
        return unreadable(item, OperationDenied("invalid", problems_in(error)))
    return OperationBatchItem(operation.id, item.fingerprint, operation.author, operation)


def unreadable(item: RawOperation, denial: OperationDenied) -> OperationBatchItem:
    """Finds the id and author if it can, so that the sender knows which operation is meant."""
    try:
        fields: dict[str, Any] = json.loads(item.body)
        identified = _Identified.model_validate(fields)
    except (ValueError, RecursionError):
        return OperationBatchItem("", item.fingerprint, "", denial=denial)
    version = fields.get("version")
    if isinstance(version, int) and version > PAYLOAD_VERSION:
        denial = OperationDenied("unsupported-version")
    author = fields.get("author")
    named = author if isinstance(author, str) else ""
    return OperationBatchItem(identified.id, item.fingerprint, named, denial=denial)


def _parse_cancellation(cancellation: OperationCancellation, sender: str) -> OperationBatchItem:
    arrival = OperationBatchItem(
        cancellation.id, cancellation.fingerprint, sender, cancellation=cancellation
    )
    if cancellation.hold is not None:
        (held,) = parse([RawOperation.line(cancellation.hold.encode())], sender)
        if (held.id, held.fingerprint) == (arrival.id, arrival.fingerprint):
            arrival.operation, arrival.act = held.operation, held.act
    return arrival


def _read_act(operation: Operation, digest: str, sender: str) -> ParsedOperation:
    kind = _KINDS.get(operation.kind)
    if kind is None or not 1 <= operation.version <= PAYLOAD_VERSION:
        raise OperationDenied("unsupported-version")
    if operation.author != sender:
        raise OperationDenied("not-yours")
    rule = RULES[kind]
    if operation.reason is OperationSendMode.OFFLINE_REPLAY:
        if operation.captured_at is None:
            raise invalid("captured_at", _("Work sent later must say when it was made."))
        if rule.policy is DeliveryPolicy.ONLINE_ONLY:
            raise invalid("reason", _("This can only be done with a live link to the office."))
    payload = _read_payload(PAYLOADS[kind], operation.payload, operation.version)
    inspection, site = operation.inspection or "", operation.site or ""
    content, files = content_in(payload), files_in(payload)
    act = ParsedOperation(operation, digest, kind, rule, payload, content, inspection, site, files)
    if check := HANDLERS[kind].check:
        check(act, payload)
    act.require_envelope()
    return act


def _read_payload(model: type[StrictModel], given: object, version: int) -> StrictModel:
    if model is RevisionPayload and isinstance(given, RevisionPayload):
        return given
    if not isinstance(given, RevisionPayload | dict):
        raise invalid("payload", _("The payload must be a JSON object."))
    try:
        return model.model_validate(dict(given), context={"version": version})
    except ValidationError as error:
        raise OperationDenied("invalid", problems_in(error)) from None

"""Reads an operation's bytes and applies the rules that need nothing from the office."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

from pydantic import Field, ValidationError

from holdfast.domain import limits
from holdfast.domain.content import InspectionContent, signature_problems
from holdfast.domain.operations import (
    RULES,
    BaseChangePolicy,
    DeliveryPolicy,
    OperationKind,
    OperationRule,
)
from holdfast.domain.records import ConflictResolution, InspectionPhase
from holdfast.domain.values import FrozenModel, Id, StrictModel, problems_in
from holdfast.i18n import _
from holdfast.protocol.messages import Cancellation
from holdfast.protocol.operations import (
    PAYLOAD_VERSION,
    PAYLOADS,
    HistoryImportPayload,
    Operation,
    RevisionPayload,
    SendReason,
    SettlementPayload,
    content_in,
    files_in,
    fingerprint,
)
from holdfast.server.batch.denial import OperationDenied, invalid

OPENINGS: Final = frozenset({OperationKind.OPEN, OperationKind.ASSIGN})
_NAMING_A_SITE: Final = OPENINGS | {
    OperationKind.ADD_SITE,
    OperationKind.UPDATE_SITE,
    OperationKind.MERGE_SITES,
}
_KINDS: Final[Mapping[str, OperationKind]] = {kind.value: kind for kind in OperationKind}


@dataclass(frozen=True, slots=True)
class RawOperation:
    """An operation's bytes, and the fingerprint that they are decided under."""

    body: bytes
    fingerprint: str

    @classmethod
    def line(cls, body: bytes) -> "RawOperation":
        return cls(body, fingerprint(body))


@dataclass(slots=True)
class ParsedOperation:
    """A well-formed operation."""

    operation: Operation
    fingerprint: str
    kind: OperationKind
    rule: OperationRule
    payload: StrictModel
    content: InspectionContent | None
    #: The ids that its envelope names; empty where it names none.
    inspection: str
    site: str
    files: frozenset[str]

    @property
    def checks_base(self) -> bool:
        return self.rule.on_change is not BaseChangePolicy.APPLY

    @property
    def keeps_office_version(self) -> bool:
        return self.content is None and isinstance(self.payload, SettlementPayload)


@dataclass(slots=True)
class BatchItem:
    """One thing to decide. Without an act, the denial says why."""

    id: str
    fingerprint: str
    author: str
    operation: Operation | None = None
    act: ParsedOperation | None = None
    denial: OperationDenied | None = None
    cancellation: Cancellation | None = None


class _Identified(FrozenModel):
    id: Id


class _Envelope(Operation):
    """Most of what arrives is revisions, which this reads in one pass instead of two."""

    payload: RevisionPayload | Any = Field(union_mode="left_to_right")  # type: ignore[assignment]


def parse(item: RawOperation | Cancellation, sender: str) -> BatchItem:
    if isinstance(item, Cancellation):
        return _parse_cancellation(item, sender)
    if len(item.body) > limits.OPERATION_BYTES:
        message = _("The operation is larger than the limit of {limit} MB.")
        too_large = invalid("", message.format(limit=limits.OPERATION_BYTES // limits.MB))
        return unreadable(item, too_large)
    try:
        operation = _Envelope.model_validate_json(item.body)
    except ValidationError as error:
        return unreadable(item, OperationDenied("invalid", problems_in(error)))
    arrival = BatchItem(operation.id, item.fingerprint, operation.author, operation)
    try:
        arrival.act = _read_act(operation, item.fingerprint, sender)
    except OperationDenied as denial:
        arrival.denial = denial
    return arrival


def unreadable(item: RawOperation, denial: OperationDenied) -> BatchItem:
    """Finds the id and author if it can, so that the sender knows which operation is meant."""
    try:
        fields: dict[str, Any] = json.loads(item.body)
        identified = _Identified.model_validate(fields)
    except (ValueError, RecursionError):
        return BatchItem("", item.fingerprint, "", denial=denial)
    version = fields.get("version")
    if isinstance(version, int) and version > PAYLOAD_VERSION:
        denial = OperationDenied("unsupported-version")
    author = fields.get("author")
    named = author if isinstance(author, str) else ""
    return BatchItem(identified.id, item.fingerprint, named, denial=denial)


def _parse_cancellation(cancellation: Cancellation, sender: str) -> BatchItem:
    arrival = BatchItem(
        cancellation.id, cancellation.fingerprint, sender, cancellation=cancellation
    )
    if cancellation.hold is not None:
        held = parse(RawOperation.line(cancellation.hold.encode()), sender)
        if (held.id, held.fingerprint) == (arrival.id, arrival.fingerprint):
            arrival.operation, arrival.act = held.operation, held.act
    return arrival


def _read_act(operation: _Envelope, digest: str, sender: str) -> ParsedOperation:
    kind = _KINDS.get(operation.kind)
    if kind is None or not 1 <= operation.version <= PAYLOAD_VERSION:
        raise OperationDenied("unsupported-version")
    if operation.author != sender:
        raise OperationDenied("not-yours")
    rule = RULES[kind]
    if operation.reason is SendReason.OFFLINE_REPLAY:
        if operation.captured_at is None:
            raise invalid("captured_at", _("Work sent later must say when it was made."))
        if rule.policy is DeliveryPolicy.ONLINE_ONLY:
            raise invalid("reason", _("This can only be done with a live link to the office."))
    payload = _read_payload(PAYLOADS[kind], operation.payload)
    inspection, site = operation.inspection or "", operation.site or ""
    content, files = content_in(payload), files_in(payload)
    act = ParsedOperation(operation, digest, kind, rule, payload, content, inspection, site, files)
    _check_payload(act)
    _check_subject(act)
    return act


def _read_payload(model: type[StrictModel], given: object) -> StrictModel:
    if model is RevisionPayload and isinstance(given, RevisionPayload):
        return given
    if not isinstance(given, RevisionPayload | dict):
        raise invalid("payload", _("The payload must be a JSON object."))
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        raise OperationDenied("invalid", problems_in(error)) from None


def _check_payload(act: ParsedOperation) -> None:
    payload = act.payload
    if isinstance(payload, SettlementPayload):
        if payload.kept is ConflictResolution.SUPERSEDED:
            raise invalid("kept", _("Keep the held, the merged or the office's version."))
        if (payload.kept is ConflictResolution.OFFICE) != (payload.content is None):
            raise invalid("content", _("Send content unless the office's version is kept."))
    if isinstance(payload, HistoryImportPayload) and any(
        each.content.signatures for each in payload.inspections
    ):
        raise invalid("signature", _("Imported inspections cannot carry signatures."))
    if act.content is not None:
        submits = act.rule.leads_to is InspectionPhase.SUBMITTED
        if problems := signature_problems(act.content, required=submits):
            raise OperationDenied("invalid", problems)


def _check_subject(act: ParsedOperation) -> None:
    if not act.inspection and (act.rule.phases or act.kind in OPENINGS):
        raise invalid("inspection", _("Say which inspection this is about."))
    if not act.site and act.kind in _NAMING_A_SITE:
        raise invalid("site", _("Say which site this is about."))
    if act.checks_base and act.operation.base is None and not act.keeps_office_version:
        raise invalid("base", _("Say which step of the inspection this builds on."))

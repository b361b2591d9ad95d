"""A gateway's signed word on what became of an attempt."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Final

from pydantic import ValidationError
from sqlalchemy import Connection, select
from standardwebhooks import Webhook, WebhookVerificationError

from holdfast.domain.base_types import problems_in
from holdfast.domain.notices import Notice, NoticeChannel, NoticeEventKind, NoticeState, one_line
from holdfast.protocol.notices import USAGE, GatewayCallback
from holdfast.protocol.refusals import refusal
from holdfast.server.notices import store
from holdfast.server.office import Office
from holdfast.server.storage import tables
from holdfast.server.storage.database import write_rows

_PROOFS_OF_SENDING: Final = (
    NoticeEventKind.ACCEPTED,
    NoticeEventKind.DELIVERED,
    NoticeEventKind.BOUNCED,
    NoticeEventKind.COMPLAINED,
)


def receive(office: Office, body: bytes, headers: Mapping[str, str]) -> None:
    """Store a gateway's callback, then apply it. One that comes again is applied again."""
    if office.config.gateway is None:
        raise refusal("bad-signature")
    try:
        Webhook(office.config.gateway.callback_secret).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError:
        raise refusal("bad-signature") from None
    try:
        callback = GatewayCallback.model_validate_json(body)
    except ValidationError as error:
        raise refusal("bad-request", problems_in(error)) from None
    row = (headers["webhook-id"], callback.attempt, office.now().isoformat(), callback.to_json())
    with office.database.writing() as connection:
        write_rows(connection, tables.callbacks, [row], "keep")
    with store.changing(office) as (connection, batch):
        for notice in store.read_notices(connection, tables.notices.c.attempt, [callback.attempt]):
            batch.notices[notice.id] = notice
            batch.notices.put(with_callbacks(connection, office, notice, batch.now))


def with_callbacks(connection: Connection, office: Office, notice: Notice, now: datetime) -> Notice:
    """The notice after all stored callbacks, so that order and repeats change nothing."""
    if notice.preparation.channel is not NoticeChannel.GATEWAY:
        return notice
    table = tables.callbacks.c
    query = select(table.record).where(table.attempt == notice.attempt).order_by(table.at, table.id)
    heard = map(GatewayCallback.model_validate_json, connection.scalars(query))
    return _absorbed(notice, (each for each in heard if each.office == office.info.id), now)


def _absorbed(notice: Notice, heard: Iterable[GatewayCallback], now: datetime) -> Notice:
    quote = notice.preparation.quote
    for callback in sorted(heard, key=lambda each: each.type == USAGE):
        detail = one_line(callback.detail)
        if callback.type == NoticeEventKind.FAILED:
            notice = notice.after(NoticeEventKind.FAILED, now, cause="refused", detail=detail)
        elif callback.type in _PROOFS_OF_SENDING:
            notice = _accepted(notice, callback, now).after(
                NoticeEventKind(callback.type), now, detail=detail
            )
        elif callback.type == USAGE and callback.amount is not None:
            this_quote = (callback.quote, callback.currency) == (quote.id, quote.currency)
            # While the provider's reply may still bring the reference, usage waits for it.
            expected = notice.reference or (
                None if notice.state is NoticeState.SUBMITTING else callback.reference
            )
            if this_quote and expected and callback.reference == expected:
                notice = _accepted(notice, callback, now).settled(callback.amount, now)
    return notice


def _accepted(notice: Notice, callback: GatewayCallback, now: datetime) -> Notice:
    if callback.reference and not notice.reference:
        notice = notice.replace(reference=callback.reference)
    return notice.after(NoticeEventKind.ACCEPTED, now)

"""The wording of notices, their budget, and mandates. Each call needs a live link."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from holdfast.domain.errors import Refused
from holdfast.domain.notices import MandateLimits, NoticeChannel
from holdfast.domain.operations import OperationKind
from holdfast.i18n import _
from holdfast.protocol import notices
from holdfast.services.directory import find_person, read_directory
from holdfast.services.enqueue import NewOperation
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import perform


def read_office(laptop: Laptop) -> notices.NoticeConfigReply:
    return laptop.ask(notices.NoticeConfigReply, "/notices/office")


def change_terms(laptop: Laptop, changes: Mapping[str, Any]) -> notices.NoticeConfigReply:
    """Change the wording or budget. What is not named stays as the office has it."""
    payload = notices.NoticeSettingsPayload.from_input(terms=changes)
    perform(laptop, NewOperation(OperationKind.SET_NOTICE_TERMS, payload))
    return read_office(laptop)


def grant_mandate(
    laptop: Laptop, holder: str | None, channel: NoticeChannel, count: int, cost: int, until: date
) -> str:
    """Grant a mandate. With no ``holder`` it is the standing one for copies of reports."""
    person = None if holder is None else find_person(read_directory(laptop), holder).id
    bounds = MandateLimits.from_input(
        holder=person, channel=channel, count=count, cost=cost, until=until
    )
    new = notices.NewMandate(id=laptop.clock.new_id(), bounds=bounds)
    perform(laptop, NewOperation(OperationKind.GRANT_MANDATE, new))
    return new.id


def revoke_mandate(laptop: Laptop, mandate_id: str) -> None:
    if all(each.id != mandate_id for each in read_office(laptop).mandates):
        message = _("The office has no standing approval {id}. See its list of them.")
        raise Refused("not-found", message.format(id=mandate_id))
    perform(
        laptop, NewOperation(OperationKind.REVOKE_MANDATE, notices.MandateRef(mandate=mandate_id))
    )


def read_amount(typed: str) -> int:
    """An amount in hundredths. A comma is refused: it may mark thousands or a fraction."""
    try:
        hundredths = Decimal(typed) * 100
        if 0 <= hundredths <= 10**12 and hundredths == int(hundredths):
            return int(hundredths)
    except ArithmeticError:
        pass
    message = _("“{text}” is not an amount. Write it like 1250 or 0.85.")
    raise Refused("invalid", message.format(text=typed))

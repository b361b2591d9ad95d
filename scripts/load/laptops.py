"""Laptops without vaults: the real link and wire format, with the outbox held in memory."""

import random
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar

from holdfast.domain import limits
from holdfast.domain.content import InspectionContent, Signature
from holdfast.domain.operations import RULES, DeliveryPolicy, OperationKind
from holdfast.domain.records import Inspection
from holdfast.domain.sites import Site
from holdfast.protocol.messages import (
    BATCH_TYPE,
    ChangeFeedPage,
    OperationDecision,
    OperationRef,
    PushReply,
    Receipt,
    SignInReply,
    SignInRequest,
    SyncStatusReply,
    SyncStatusRequest,
)
from holdfast.protocol.operations import Operation, OperationSendMode, fingerprint
from holdfast.sync.link import LinkCredentials, LinkFault, OfficeConnection
from holdfast.sync.request_body import pack

T = TypeVar("T")
PASSWORD = "an invented password"


@dataclass
class Run:
    """What all the laptops share."""

    addresses: list[str]
    stop: threading.Event = field(default_factory=threading.Event)
    faults: Counter[str] = field(default_factory=Counter)
    receipts: dict[str, Receipt] = field(default_factory=dict)
    #: Operations that were applied though the reply to their push never came.
    learned_later: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Laptop:
    def __init__(self, run: Run, name: str) -> None:
        self.run, self.device = run, uuid.uuid4().hex
        self.links = [OfficeConnection(address) for address in run.addresses]
        self.link = random.choice(self.links)
        asking = SignInRequest(name=name, password=PASSWORD, device=self.device)
        self.signed_in = self._patiently(
            lambda: self.link.ask(SignInReply, "POST", "/sign-in", None, asking)
        ) or sys.exit("Time ran out while laptops were signing in.")
        self.credentials = LinkCredentials(self.signed_in.office.id, self.signed_in.token)
        self.outbox: dict[str, bytes] = {}
        self.written: dict[str, tuple[list[str], InspectionContent]] = {}
        self.pulled: dict[str, Inspection] = {}
        self.sites: list[Site] = []
        self.checklists: dict[str, str] = {}
        self.cursor = 0

    def queue(self, kind: OperationKind, payload: dict[str, Any], **about: Any) -> str:
        policy = RULES[kind].policy
        operation = Operation(
            id=uuid.uuid4().hex,
            kind=kind,
            policy=policy,
            version=1,
            author=self.signed_in.me.id,
            device=self.device,
            reason=OperationSendMode.INTERACTIVE
            if policy is DeliveryPolicy.ONLINE_ONLY
            else OperationSendMode.OFFLINE_REPLAY,
            payload=payload,
            captured_at=datetime.now(UTC),
            **about,
        )
        self.outbox[operation.id] = operation.to_json().encode()
        return operation.id

    def inspect(self, site: Site, checklist: str, fields: dict[str, Any]) -> None:
        content = InspectionContent(**fields)
        signature = Signature(name=self.signed_in.me.name, fingerprint=content.fingerprint())
        content, visit = content.replace(signatures=(signature,)), uuid.uuid4().hex
        about = {"inspection": visit, "site": site.id, "site_revision": site.revision}
        opening = self.queue(OperationKind.OPEN, {"checklist": checklist}, **about)
        payload = {"content": content.model_dump(mode="json", exclude_defaults=True)}
        submission = self.queue(
            OperationKind.SUBMIT, payload, base=opening, depends=(opening,), **about
        )
        self.written[visit] = ([opening, submission], content)

    def deliver(self) -> None:
        while self.outbox and not self.run.stop.is_set():
            self._patiently(self._round)

    def pull(self) -> None:
        """To the end of the feed. The cursor only ever goes forward."""
        while self._patiently(self._page):
            pass

    def _round(self) -> None:
        batch = list(self.outbox)[: limits.BATCH_OPERATIONS]
        asked = tuple(
            OperationRef(id=key, fingerprint=fingerprint(self.outbox[key])) for key in batch
        )
        checked = self.link.ask(
            SyncStatusReply, "POST", "/check", self.credentials, SyncStatusRequest(operations=asked)
        )
        self.run.learned_later += [each.id for each in checked.decisions]
        self._note(checked.mark, checked.decisions)
        if body := b"\n".join(self.outbox[key] for key in batch if key in self.outbox):
            reply = self.link.ask(
                PushReply, "POST", "/push", self.credentials, pack(body, BATCH_TYPE)
            )
            self._note(reply.mark, reply.decisions)

    def _note(self, mark: str, decisions: Iterable[OperationDecision]) -> None:
        # An office that forgot a commit would lack this mark, and say that it was restored.
        self.credentials = LinkCredentials(self.credentials.office, self.credentials.token, mark)
        for decision in decisions:
            if decision.receipt:
                self.run.receipts[decision.id] = decision.receipt
            elif decision.code in ("busy", "dependency-missing"):
                continue
            else:
                self.run.problems.append(f"Operation {decision.id} was refused: {decision.code}")
            del self.outbox[decision.id]

    def _page(self) -> bool:
        params = {"after": self.cursor, "full": True}
        page = self.link.ask(ChangeFeedPage, "GET", "/changes", self.credentials, params=params)
        self._note(page.mark, ())
        self.cursor = page.cursor
        self.sites += page.sites
        self.checklists |= {each.form_id: each.id for each in page.checklists}
        self.pulled |= {each.id: each for each in page.inspections}
        return page.more

    def _patiently(self, request: Callable[[], T]) -> T | None:
        """Waits as a real laptop does, and tries either server, as a load balancer would."""
        delay = 0.5
        while not self.run.stop.is_set():
            try:
                return request()
            except LinkFault as fault:
                self.run.faults[fault.state] += 1
                time.sleep(max(fault.retry_after or 0, delay * random.uniform(0.5, 1)))
                delay = min(2 * delay, 8)
                self.link = random.choice(self.links)
        return None

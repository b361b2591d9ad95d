"""Operations and replies as a faulty or different release would make them."""

import json
import random
from dataclasses import replace

from holdfast.domain.content import Photo
from holdfast.protocol.messages import BATCH_TYPE, PushReply
from holdfast.protocol.operations import fingerprint
from holdfast.sync.request_body import pack

PUSH, CHECK, CANCEL = "/api/v1/push", "/api/v1/check", "/api/v1/cancel"
UPLOADS, CHANGES = "/api/v1/uploads", "/api/v1/changes"


def body_of(person, operation):
    with person.laptop.read() as work:
        return work.outbox.body(work.outbox.get(operation))


def altered(person, operation, change):
    document = json.loads(body_of(person, operation))
    change(document)
    return json.dumps(document).encode()


def forge(person, operation, change):
    """Put other bytes in the outbox, past the checks of capture."""
    body, seq = altered(person, operation, change), person.entry(operation).seq
    with person.laptop.vault.engine.begin() as vault:
        sql = "REPLACE INTO operations SELECT seq, ?, basis FROM operations WHERE seq = ?"
        vault.exec_driver_sql(sql, (body, seq))
        sql = "UPDATE outbox SET fingerprint = ? WHERE seq = ?"
        vault.exec_driver_sql(sql, (fingerprint(body), seq))


def push_raw(person, body):
    """A copy that arrives with the outbox knowing nothing of it. Returns the decision."""
    with person.laptop.office() as (link, credentials):
        reply = link.ask(PushReply, "POST", "/push", credentials, pack(body, BATCH_TYPE))
    return reply.decisions[0]


def with_decisions(change):
    """For ``FaultProxy.rewrite``."""

    def rewrite(reply):
        document = json.loads(reply.body)
        for decision in document["decisions"]:
            change(decision)
        return replace(reply, body=json.dumps(document).encode())

    return rewrite


def noise(person, size, seed=0):
    """A file in the vault that compresses no better than a photo does."""
    data = random.Random(seed).randbytes(size)
    with person.laptop.write() as work:
        return Photo(sha256=work.files.put(data, person.clock.now())), data

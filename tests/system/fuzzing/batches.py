"""Batches of operations: a valid one of each kind, changed, signed anew and pushed."""

import json
from contextlib import suppress

from holdfast.domain.content import InspectionContent
from holdfast.protocol.messages import PushReply
from holdfast.protocol.operations import PAYLOADS, Operation
from holdfast.spreadsheets.export import FORMATS
from tests.integration.access.kind_cases import CASES
from tests.integration.server.api import asked, line, new_id
from tests.system.fuzzing.mutations import changed_bytes, changed_json, filled_in
from tests.system.fuzzing.office import in_an_office, staged

SCHEMAS = {kind: model.model_json_schema() for kind, model in PAYLOADS.items()}
ENVELOPE = Operation.model_json_schema()


def target(folder):
    return in_an_office(folder, _trial)


def _trial(rng, world):
    kind = rng.choice(list(CASES))
    allowed, stage = CASES[kind]
    user = world.people[rng.choice(sorted(allowed if rng.random() < 0.9 else world.people))]
    valid = staged(staged(stage, world), user)
    lines = [_changed(rng, valid | {"id": new_id()}, world.ids) for _ in range(rng.randint(1, 6))]
    if rng.random() < 0.1:
        lines.append(rng.choice(lines))
    if rng.random() < 0.1:
        held = asked(valid, hold=rng.choice(lines).decode(errors="replace"))
        user.request("POST", "cancel", content=json.dumps({"operations": [held]}))
    params = {"restoring": rng.random() < 0.1}
    reply = user.request("POST", "push", content=b"\n".join(lines), params=params)
    assert reply.status_code < 500, reply.text
    if not reply.is_success:
        return "refused whole"
    decisions = PushReply.model_validate_json(reply.content).decisions
    if any(each.receipt for each in decisions):
        world.pull()
        assert world.ada.request("GET", "audit", params={"limit": 10}).status_code < 500
        if rng.random() < 0.03:
            world.export(rng.choice(FORMATS))
        return "applied and pulled"
    if all(each.code in ("invalid", "unsupported-version") for each in decisions):
        return "invalid"
    return "refused by the office's state"


def _changed(rng, operation, ids):
    operation = json.loads(line(operation))
    schema = SCHEMAS[operation["kind"]]
    if rng.random() < 0.6:
        definitions = schema.get("$defs", {})
        operation["payload"] = filled_in(rng, operation["payload"], schema, definitions, ids)
    match rng.randrange(10):
        case 0:
            return changed_bytes(rng, line(operation))
        case 1 | 2:
            return line(changed_json(rng, operation, [*ids, *CASES]))
        case 3:
            return line(filled_in(rng, operation, ENVELOPE, ENVELOPE["$defs"], ids))
        case 4 | 5 | 6 | 7:
            operation["payload"] = changed_json(rng, operation["payload"], ids)
    _sign_anew(operation["payload"])
    return line(operation)


def _sign_anew(payload):
    with suppress(KeyError, TypeError, ValueError):
        fingerprint = InspectionContent.model_validate(payload["content"]).fingerprint()
        for signature in payload["content"]["signatures"]:
            signature["fingerprint"] = fingerprint

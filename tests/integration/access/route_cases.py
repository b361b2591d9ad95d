"""For each route: who may, and a request that is in order but for its sender.

A case sets the scene and returns the path and what else the request needs.
"""

from holdfast.checklists.model import Checklist
from holdfast.domain.operations import OperationKind
from holdfast.domain.visit_attribution import inspection_number
from holdfast.protocol.disabled_users import vault_proof
from holdfast.protocol.messages import API
from tests.integration.access.world import (
    ADMINS,
    DESK,
    FIELD,
    IT,
    LAPTOP_SECRET,
    PEOPLE,
    PHOTO,
    VAULT_SECRET,
    photo,
)
from tests.integration.server.api import PASSWORD, new_id, sha, signed

#: Those who hold no person's token.
OTHERS = frozenset({"nobody", "program", "outside program", "laptop", "other laptop", "disabled"})
EVERYONE = PEOPLE | OTHERS
PROGRAMS = frozenset({"program", "outside program"})
KEEPERS = ADMINS | IT
PIECE = b"A piece of an encrypted vault"
MANIFEST = {"files": [{"name": "vault.db", "size": len(PIECE), "pieces": [sha(PIECE)]}]}

CASES = {}


def case(route, allowed):
    def register(stage):
        CASES[route] = (frozenset(allowed), stage)
        return stage

    return register


def plain(route, allowed, **request):
    case(route, allowed)(lambda _world: (route.split()[1], request))


plain("GET /openapi.json", EVERYONE)
plain("GET /health", EVERYONE)
plain("GET /office", EVERYONE)
plain("POST /sign-in", EVERYONE, json={"name": "Ada", "password": PASSWORD, "device": "spare"})
plain("GET /certificate", EVERYONE)
# This office has no provider. With one, see tests/integration/devices/test_sign_on.py.
plain("GET /sign-on", ())
plain(
    "POST /sign-on",
    (),
    json={"code": "c", "verifier": "v" * 43, "redirect_uri": "http://127.0.0.1:1/sign-on"},
)
plain("POST /sign-out", PEOPLE)
plain("POST /check", PEOPLE, json={})
# What these three let through is the subject of test_every_kind.py.
plain("POST /push", PEOPLE, content=b"")
plain("POST /cancel", PEOPLE, json={"operations": []})
plain("GET /changes", PEOPLE, params={"full": True})
plain("GET /sites", PEOPLE)
plain("GET /audit", ADMINS)
plain("POST /imported", ADMINS | DESK | {"outside supervisor"}, json={"ids": []})
plain("POST /imported-visits", ADMINS | DESK | {"outside supervisor"}, json={"sites": []})
plain("GET /import-runs", ADMINS | DESK | {"outside supervisor"})
plain("GET /imports", ADMINS)
plain("GET /people/without-password", ADMINS)
plain("GET /people/confirmation", ADMINS)
plain("PUT /people/confirmation", ADMINS)
# It takes a token of its own, from office.toml.
plain("GET /metrics", ())
plain("GET /tokens", ADMINS)
plain("GET /public-export", ADMINS)
plain("GET /data/sites", PROGRAMS)
plain("GET /data/inspections", PROGRAMS)
plain("GET /data/orders", PROGRAMS)
plain("GET /data/teams", PROGRAMS)
plain("GET /data/visit-requests", PROGRAMS)
plain("GET /webhooks", ADMINS)
plain("GET /devices", KEEPERS)
plain("GET /device-log", KEEPERS)
plain("POST /device-log", PEOPLE, json={"lines": []})
plain("GET /laptop/orders", {"laptop", "other laptop"})
plain(
    "POST /laptop/orders",
    {"laptop", "other laptop"},
    json={"place": "0" * 64, "laptop_name": "field-7", "vaults": []},
)


@case("GET /checklists/{sha256}/workbook", ADMINS)
def _workbook(world):
    workbook = f"question\n{new_id()}\n".encode()
    definition = Checklist(form_id=new_id(), version="1", title="Invented").to_json().encode()
    for each in (workbook, definition):
        world.ada.upload(each)
    version = {"checklist": sha(definition), "workbook": {"name": "a.csv", "sha256": sha(workbook)}}
    world.ada.does(world.ada.op(OperationKind.PUBLISH_CHECKLIST, version))
    return f"/checklists/{sha(definition)}/workbook", {}


@case("POST /operations", ADMINS)
def one_operation(_world):
    operation = {"kind": "team.save", "payload": {"id": new_id(), "name": new_id()}}
    return "/operations", {"json": operation, "headers": {"Idempotency-Key": new_id()}}


@case("GET /operations/{operation}", IT | {"assignee"})
def a_decision(world):
    return f"/operations/{world.submission}", {}


@case("PUT /people/{person}/password", ADMINS)
def anothers_password(world):
    person = world.hire(new_id(), "supervisor").id
    return f"/people/{person}/password", {"json": {"password": "a new password"}}


@case("GET /files/{sha256}", FIELD)
def a_photo(_world):
    return f"/files/{sha(PHOTO)}", {}


@case("GET /map/{sha256}", PEOPLE)
def a_piece_of_the_map(world):
    street_map = {"name": "town.pmtiles", "size": 5, "pieces": [world.ada.upload(b"Roads")]}
    world.ada.does(world.ada.op(OperationKind.CONFIGURE, {"settings": {"street_map": street_map}}))
    return f"/map/{sha(b'Roads')}", {}


@case("GET /data/files/{sha256}", {"program"})
def a_photo_for_a_program(_world):
    return f"/data/files/{sha(PHOTO)}", {}


# An admin uploads logos and checklists, which no inspection names.
@case("GET /uploads/{sha256}", ADMINS | {"assignee"})
def an_upload(_world):
    return f"/uploads/{sha(PHOTO)}", {}


@case("PUT /uploads/{sha256}", ADMINS | {"assignee"})
def uploading(world):
    data, (visit, head) = new_id().encode(), world.at()
    world.ines.does(world.ines.submitting(visit, signed(photos=[photo(data)]), base=head))
    return f"/uploads/{sha(data)}", {"content": data, "params": {"size": len(data)}}


@case("PUT /uploads/{sha256}/for/{inspection}", FIELD)
def offering_a_file(world):
    data, (visit, head) = new_id().encode(), world.at()
    world.ines.does(world.ines.submitting(visit, signed(photos=[photo(data)]), base=head))
    return f"/uploads/{sha(data)}/for/{visit}", {}


@case("GET /import-runs/{run}", ADMINS | DESK)
def an_import(world):
    run, site = new_id(), {"id": new_id(), "team": world.team, "facts": {"name": new_id()}}
    world.ada.does(world.ada.op(OperationKind.IMPORT_SITES, {"sites": [site], "run": {"id": run}}))
    return f"/import-runs/{inspection_number(run)}", {}


# It is off here. Switched on, it is for anyone: see tests/integration/public/test_schedule.py.
@case("GET /public/{file}", ())
def fetching_the_public_export(_world):
    return "/public/inspections.csv", {}


@case("POST /tokens", ADMINS)
def making_a_token(world):
    return "/tokens", {"json": {"name": new_id(), "teams": [world.team]}}


@case("DELETE /tokens/{token}", ADMINS)
def revoking_a_token(world):
    return f"/tokens/{world.program(world.team)['token']['id']}", {}


def _webhook(world):
    """The only one, whose receiver is the world's own."""
    for each in world.ada.request("GET", "webhooks").json()["webhooks"]:
        world.ada.request("DELETE", f"webhooks/{each['id']}")
    return {"name": new_id(), "url": world.receiver.url, "topics": ["sites"]}


@case("POST /webhooks", ADMINS)
def adding_a_webhook(world):
    return "/webhooks", {"json": _webhook(world)}


def on_webhook(route):
    @case(route, ADMINS)
    def stage(world):
        added = world.ada.request("POST", "webhooks", json=_webhook(world)).json()["webhook"]
        return route.split()[1].format(webhook=added["id"]), {}


on_webhook("DELETE /webhooks/{webhook}")
on_webhook("PUT /webhooks/{webhook}/pause")
on_webhook("DELETE /webhooks/{webhook}/pause")
on_webhook("POST /webhooks/{webhook}/secret")
on_webhook("POST /webhooks/{webhook}/test")


# It takes no token. Who is refused is in tests/integration/devices/test_being_disabled.py.
@case("POST /vault-report", EVERYONE)
def reporting_as_a_vault(world):
    return "/vault-report", {
        "json": {"device": world.ines.device, "proof": vault_proof(VAULT_SECRET)}
    }


@case("GET /people/{person}/loose-ends", ADMINS)
def asking_what_someone_leaves(world):
    return f"/people/{world.ines.id}/loose-ends", {}


@case("PUT /enrolment", PEOPLE)
def enrolling(world):
    return "/enrolment", {"json": world.enrolment(new_id())}


@case("POST /colleague-secrets", KEEPERS)
def sealing_for_a_colleague(world):
    wanted = {"author": world.ada.id, "colleague": world.ines.id, "count": 1}
    return "/colleague-secrets", {"json": wanted}


@case("PUT /recovery-key", KEEPERS)
def replacing_the_recovery_key(world):
    key = world.office.info.recovery_public_key
    return "/recovery-key", {"json": {"public_key": key, "password": PASSWORD}}


@case("DELETE /devices/{device}/sign-in", KEEPERS)
def revoking_a_device(world):
    return f"/devices/{world.spare_device()}/sign-in", {}


@case("PUT /devices/{device}/stolen", KEEPERS)
def _stolen(world):
    return f"/devices/{world.spare_device()}/stolen", {}


@case("PUT /devices/{device}/wipe", KEEPERS)
def ordering_a_wipe(world):
    return f"/devices/{world.spare_device()}/wipe", {}


def _ordered(world, *steps):
    device = world.spare_device()
    world.ada.request("PUT", f"devices/{device}/wipe").raise_for_status()
    path = f"{API}/laptop/orders/{device}/vault"
    headers = {"Authorization": f"Bearer {LAPTOP_SECRET}"}
    for step in steps:
        if step == "offer":
            world.client.put(path, json=MANIFEST, headers=headers).raise_for_status()
        else:
            world.client.put(f"{path}/{sha(PIECE)}", content=PIECE, headers=headers)
    return device


@case("DELETE /devices/{device}/wipe", KEEPERS)
def cancelling_a_wipe(world):
    return f"/devices/{_ordered(world)}/wipe", {}


@case("GET /devices/{device}/vault", KEEPERS)
def a_stored_vault(world):
    return f"/devices/{_ordered(world, 'offer', 'send', 'offer')}/vault", {}


@case("GET /devices/{device}/vault/{sha256}", KEEPERS)
def a_stored_piece(world):
    return f"/devices/{_ordered(world, 'offer', 'send')}/vault/{sha(PIECE)}", {}


@case("PUT /laptop/orders/{device}/vault", {"laptop"})
def offering_a_vault(world):
    return f"/laptop/orders/{_ordered(world)}/vault", {"json": MANIFEST}


@case("PUT /laptop/orders/{device}/vault/{sha256}", {"laptop"})
def sending_a_piece(world):
    return f"/laptop/orders/{_ordered(world, 'offer')}/vault/{sha(PIECE)}", {"content": PIECE}


@case("POST /laptop/orders/{device}/gone", {"laptop"})
def reporting_a_wipe(world):
    return f"/laptop/orders/{_ordered(world)}/gone", {"json": {"lines": []}}


plain("GET /notices/office", PEOPLE)
# No token will do: it takes the gateway's signature.
plain("POST /notices/callbacks", (), json={"type": "delivered", "office": "x", "attempt": "x"})


@case("GET /notices/{notice}/document", FIELD)
def a_notices_document(world):
    return f"/notices/{world.notice()['notice']}/document", {}


@case("GET /data/notices/{notice}", {"program"})
def a_notice_for_a_program(world):
    return f"/data/notices/{world.notice()['notice']}", {}


@case("POST /data/operations", {"program"})
def preparing_a_notice(world):
    visit, head = world.at("submitted", "approved")
    payload = {"id": new_id(), "channel": "print"}
    operation = {"kind": "notice.prepare", "inspection": visit, "payload": payload}
    headers = {"Idempotency-Key": new_id(), "If-Match": head}
    return "/data/operations", {"json": operation, "headers": headers}

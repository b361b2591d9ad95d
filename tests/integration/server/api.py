"""An invented office and its people, spoken to over the real HTTP API."""

import hashlib
import json
import uuid
from datetime import UTC, datetime, timedelta

from fastapi.testclient import TestClient

from holdfast.domain.content import InspectionContent, Signature
from holdfast.domain.operations import RULES, DeliveryPolicy
from holdfast.domain.sites import site_revision
from holdfast.protocol.messages import (
    API,
    ChangeFeedPage,
    PushReply,
    SignInReply,
    SyncStatusReply,
    UploadStatus,
)
from holdfast.server.api.app import create_app
from holdfast.server.office import Office

PASSWORD = "correct horse"
DEPOT = {"name": "North Depot", "address": "1 Quay Road", "reference": "N-1"}


def new_id():
    return uuid.uuid4().hex


def sha(data):
    return hashlib.sha256(data).hexdigest()


def unsigned(**fields):
    return InspectionContent(**{"verdict": "pass", **fields}).model_dump(
        mode="json", exclude_defaults=True
    )


def signed(**fields):
    content = InspectionContent(**{"verdict": "pass", **fields})
    signature = Signature(name="Ines", fingerprint=content.fingerprint())
    return content.replace(signatures=(signature,)).model_dump(mode="json", exclude_defaults=True)


def line(operation):
    return operation if isinstance(operation, bytes) else json.dumps(operation).encode()


def asked(operation, **more):
    return {"id": operation["id"], "fingerprint": sha(line(operation)), **more}


def code_of(response):
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["code"]


class Clock:
    def __init__(self):
        self.now = datetime(2027, 3, 1, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


class User:
    def __init__(self, town, name, password=PASSWORD, device=None):
        self.town, self.name, self.device = town, name, device or new_id()
        reply = town.sign_in(name, password, self.device)
        assert reply.status_code == 200, reply.text
        signed_in = SignInReply.model_validate_json(reply.content)
        self.token, self.id, self.teams = signed_in.token, signed_in.me.id, signed_in.me.teams

    def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return self.town.client.request(method, f"{API}/{path}", headers=headers, **options)

    def read(self, model, method, path, **options):
        reply = self.request(method, path, **options)
        assert reply.status_code == 200, reply.text
        return model.model_validate_json(reply.content)

    def op(self, kind, payload=None, **envelope):
        online = RULES[kind].policy is DeliveryPolicy.ONLINE_ONLY
        return {
            "id": new_id(),
            "kind": kind,
            "policy": RULES[kind].policy,
            "version": 1,
            "author": self.id,
            "device": self.device,
            "reason": "interactive" if online else "offline_replay",
            "captured_at": self.town.clock().isoformat(),
            "payload": payload or {},
            **envelope,
        }

    def on(self, inspection, kind, payload=None, **envelope):
        """An operation about an inspection at the depot, based on its head unless told."""
        if "base" not in envelope:
            envelope["base"] = self.town.inspection(inspection).head.id
        envelope.setdefault("site_revision", site_revision(DEPOT["name"], DEPOT["address"]))
        return self.op(kind, payload, inspection=inspection, **envelope)

    def saving(self, inspection, content=None, **envelope):
        return self.on(
            inspection, "inspection.save", {"content": content or unsigned()}, **envelope
        )

    def submitting(self, inspection, content=None, **envelope):
        return self.on(
            inspection, "inspection.submit", {"content": content or signed()}, **envelope
        )

    def opening(self, site=None, **envelope):
        envelope.setdefault("inspection", new_id())
        payload = {"checklist": self.town.general}
        return self.op("inspection.open", payload, site=site or self.town.depot, **envelope)

    def push(self, *operations, **params):
        body = b"".join(line(each) + b"\n" for each in operations)
        return self.read(PushReply, "POST", "push", content=body, params=params)

    def send(self, operation, **params):
        return self.push(operation, **params).decisions[0]

    def codes(self, *operations):
        return [each.code or each.outcome for each in self.push(*operations).decisions]

    def does(self, *operations):
        decisions = self.push(*operations).decisions
        assert [each.outcome for each in decisions] == ["accepted"] * len(operations), decisions
        return operations[-1]["id"]

    def check(self, *operations, **options):
        body = {"operations": [asked(each) for each in operations]}
        return self.read(SyncStatusReply, "POST", "check", json=body, **options)

    def cancel(self, *cancellations):
        return self.read(PushReply, "POST", "cancel", json={"operations": cancellations}).decisions

    def changes(self, after=0, **params):
        return self.read(ChangeFeedPage, "GET", "changes", params={"after": after, **params})

    def put(self, data, offset=0, stop=None, digest=None):
        params = {"offset": offset, "size": len(data)}
        path = f"uploads/{digest or sha(data)}"
        return self.request("PUT", path, params=params, content=data[offset:stop])

    def upload(self, data):
        assert UploadStatus.model_validate_json(self.put(data).content).complete
        return sha(data)


class Town:
    """Ada holds every role. Ines inspects and Sam supervises, in the first team."""

    def __init__(self, folder):
        self.folder, self.clock = folder, Clock()
        self.open()
        self.ada = User(self, "Ada")
        self.team = self.ada.teams[0]
        self.general = next(c.id for c in self.ada.changes().checklists if c.form_id == "general")
        self.ines = self.hire("Ines", "inspector")
        self.sam = self.hire("Sam", "supervisor")
        self.depot = self.add_site(**DEPOT)

    def open(self):
        self.office = Office.open(self.folder, clock=self.clock)
        self.client = TestClient(create_app(self.office)).__enter__()

    def close(self):
        self.client.__exit__(None, None, None)
        self.office.close()

    def sign_in(self, name, password=PASSWORD, device="laptop", **options):
        body = {"name": name, "password": password, "device": device}
        return self.client.post(f"{API}/sign-in", json=body, **options)

    def hire(self, name, role, team=None):
        person = {"id": new_id(), "name": name, "roles": [role], "teams": [team or self.team]}
        self.ada.does(self.ada.op("person.add", person))
        self.ada.request("PUT", f"people/{person['id']}/password", json={"password": PASSWORD})
        return User(self, name)

    def change(self, user, **changes):
        self.ada.does(self.ada.op("person.change", {"id": user.id, **changes}))

    def add_team(self, name):
        self.ada.does(self.ada.op("team.save", {"id": name, "name": name}))
        return name

    def add_site(self, team=None, **facts):
        site = new_id()
        self.ada.does(
            self.ada.op("site.add", {"team": team or self.team, "facts": facts}, site=site)
        )
        return site

    def change_depot(self, team=None, retired=False, **facts):
        payload = {"team": team or self.team, "facts": DEPOT | facts, "retired": retired}
        self.ada.does(self.ada.op("site.update", payload, site=self.depot))

    def assign(self, checklist=None):
        inspection = new_id()
        payload = {"checklist": checklist or self.general, "assignee": self.ines.id}
        self.sam.does(
            self.sam.op("inspection.assign", payload, inspection=inspection, site=self.depot)
        )
        return inspection

    def inspection(self, inspection):
        return next(i for i in self.sam.changes(full=True).inspections if i.id == inspection)

    def sql(self, *statements):
        with self.office.database.writing() as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

"""Reads a vault or an office into plain values, for a manifest and to compare with one."""

import hashlib

import httpx
from pydantic_core import to_jsonable_python

from holdfast.domain.record_types import RECORD_TYPES
from holdfast.services.delivery import merge_reviews, outbox
from holdfast.services.devices.unsaved_text import read_unsaved_text

RECORDS = tuple(each.name for each in RECORD_TYPES)
#: The routes that list what the office holds and the feed does not carry.
LISTS = ("import-runs", "public-export", "tokens", "webhooks")


def missing(expected, found, place=""):
    """Where ``found`` lacks what is expected, or differs. It may have more keys."""
    if isinstance(expected, dict) and isinstance(found, dict):
        pairs = [(key, value, found.get(key, ...)) for key, value in expected.items()]
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        pairs = list(zip(range(len(found)), expected, found, strict=True))
    else:
        return [] if expected == found else [f"{place}: {expected!r} became {found!r}"]
    return [each for key, old, new in pairs for each in missing(old, new, f"{place}/{key}")]


def own_work(laptop, files):
    """What a bundle carries too. Of the files, those named that are whole."""
    with laptop.read() as work:
        entries = work.outbox.everything()
        bodies = work.outbox.bodies(entries)
        return {
            "operations": {key: body.decode() for key, body in bodies.items()},
            "order": list(entries),
            "drafts": {
                key: work.drafts.get(key).content.model_dump(mode="json")
                for key in work.drafts.headings()
            },
            "amendments": to_jsonable_python(work.amendments.everything()),
            "set_aside": to_jsonable_python(work.other_versions.everything()),
            "checklist_edits": work.checklist_edits.titles(),
            "files": [each for each in files if _hash(work.files.read(each) or b"") == each],
        }


def kept(laptop):
    """What only this vault has, besides its work; and the ids of its cached records."""
    with laptop.read() as work:
        cached = {each.name: [e.id for e in work.cache.of(each).all()] for each in RECORD_TYPES}
        requests = {each: work.facts.records_request(each) for each in cached["sites"]}
        found = {
            "cached": {name: sorted(ids) for name, ids in cached.items()},
            "plan": work.facts.plan_proposal(),
            "stops": work.facts.visit_order(),
            "records_requests": {
                site: each for site, each in requests.items() if each != type(each)()
            },
        }
    return to_jsonable_python(found | {"unsaved_text": read_unsaved_text(laptop)})


def standing(laptop):
    """Where each piece of work is, as stored and as the person is told."""
    with laptop.read() as work:
        entries = work.outbox.everything()
    return {
        "states": {
            key: {"state": each.state, "attempted": bool(each.attempted), "outcome": each.outcome}
            for key, each in entries.items()
        },
        "views": views(laptop),
        "choices_made": choices_made(laptop),
    }


def views(laptop):
    return {item.key: item.view for item in outbox.list_items(laptop)}


def choices_made(laptop):
    """For each review, whether each field that needs a choice has one."""
    merges = {
        each.inspection: merge_reviews.open_review(laptop, each.inspection).merge
        for each in merge_reviews.list_reviews(laptop)
    }
    return {
        inspection: {field.field: True for field in merge.fields if field.choice}
        | {field.field: False for field in merge.open_choices}
        for inspection, merge in merges.items()
    }


def office_contents(server, admin, password, files):
    """Over plain HTTP, as another program would ask."""
    with httpx.Client(base_url=f"{server.url}/api/v1", trust_env=False, timeout=120) as client:
        asked = {"name": admin, "password": password, "device": "reader"}
        token = client.post("/sign-in", json=asked).raise_for_status().json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"
        page = client.get("/changes", params={"full": True}).raise_for_status().json()
        found = {kind: {each["id"]: each for each in page.get(kind, ())} for kind in RECORDS}
        documents = {key: client.get(f"/notices/{key}/document") for key in found["notices"]}
        lists = {name: client.get(f"/{name}").raise_for_status().json() for name in LISTS}
        return found | {
            "settings": page.get("settings"),
            "lists": lists,
            "checklists": {each["id"]: each["form_id"] for each in page["checklists"]},
            "documents": {key: _hash(reply.content) for key, reply in documents.items()},
            "files": [key for key in files if _hash(client.get(f"/files/{key}").content) == key],
        }


def revisions(office, inspection):
    return [
        step["id"] for step in office["inspections"][inspection]["steps"] if step.get("content")
    ]


def _hash(data):
    return hashlib.sha256(data).hexdigest()

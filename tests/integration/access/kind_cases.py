"""For each kind of operation: who may, and how to make one that is in order but for its author.

Who may is written out here, and not read from the rules that are being tested. A case sets the
scene and returns a function from a user to their operation.
"""

from itertools import count

from holdfast.checklists.compiler import compile_checklist
from holdfast.domain.operations import OperationKind
from holdfast.server.notices.worker import work_once
from holdfast.server.storage.history import read_settings
from tests.integration.access.world import ADMINS, DESK, FIELD, IT, NOTES
from tests.integration.server.api import DEPOT, new_id, sha, signed, unsigned

CASES = {}
OWN = DESK | {"assignee"}
SITE_KEEPERS = DESK | ADMINS
_TURNS = count(20)
REASON = {"reason": "Because"}


def case(kind, allowed):
    def register(stage):
        CASES[kind] = (frozenset(allowed), stage)
        return stage

    return register


def on_inspection(kind, allowed, phases, payload=lambda _world, _head: {}):
    @case(kind, allowed)
    def stage(world):
        visit, head = world.at(*phases)
        return lambda user: user.on(visit, kind, payload(world, head), base=head)


def in_office(kind, allowed, payload):
    @case(kind, allowed)
    def stage(world):
        made = payload(world)
        return lambda user: user.op(kind, made)


OPEN, SUBMITTED, APPROVED = (), ("submitted",), ("submitted", "approved")
REPORT = {"sha256": sha(b"report"), "fingerprint": sha(b"content")}

on_inspection(OperationKind.ADD_EVIDENCE, FIELD, OPEN, lambda *_: {"id": new_id(), "text": "Seen"})
on_inspection(OperationKind.ISSUE_REPORT, FIELD, SUBMITTED, lambda *_: REPORT)
on_inspection(OperationKind.ACKNOWLEDGE, FIELD, SUBMITTED, lambda _, head: {"step": head})
on_inspection(OperationKind.SAVE, OWN, OPEN, lambda *_: {"content": unsigned()})
on_inspection(OperationKind.SUBMIT, OWN, OPEN, lambda *_: {"content": signed()})
on_inspection(OperationKind.RECALL, OWN, SUBMITTED)
on_inspection(OperationKind.REASSIGN, DESK, OPEN, lambda world, _: {"assignee": world.sam.id})
on_inspection(OperationKind.SET_DUE, DESK, OPEN, lambda *_: {"due": "2027-06-01"})
on_inspection(OperationKind.APPROVE, DESK, SUBMITTED)
on_inspection(OperationKind.RETURN, DESK, SUBMITTED, lambda *_: REASON)
on_inspection(OperationKind.CLOSE, DESK, APPROVED)
on_inspection(OperationKind.CANCEL, DESK, OPEN, lambda *_: REASON)
on_inspection(OperationKind.AMEND, DESK, APPROVED, lambda *_: {"content": signed(), **REASON})


@case(OperationKind.OPEN, FIELD)
def opening(_world):
    return lambda user: user.opening()


@case(OperationKind.ASSIGN, DESK)
def assigning(world):
    payload = {"checklist": world.general, "assignee": world.ines.id}
    return lambda user: user.op(
        OperationKind.ASSIGN, payload, inspection=new_id(), site=world.depot
    )


@case(OperationKind.WITHDRAW_EVIDENCE, OWN)
def withdrawing(world):
    (visit, head), evidence = world.at(), new_id()
    comment = {"id": evidence, "text": NOTES}
    world.ines.does(world.ines.on(visit, OperationKind.ADD_EVIDENCE, comment, base=head))
    return lambda user: user.on(
        visit, OperationKind.WITHDRAW_EVIDENCE, {"evidence": evidence}, base=head
    )


def _proved(world):
    finding = {"id": new_id(), "title": "Mice", "text": NOTES}
    visit, opened = world.at()
    content = signed(findings=[finding], verdict="violation")
    head = world.ines.does(world.ines.submitting(visit, content, base=opened))
    head = world.sam.does(world.sam.on(visit, OperationKind.APPROVE, {}, base=head))
    today = str(world.clock().date())
    proof = {"sent_by": "Lee", "received": today, "files": [{"sha256": sha(b"bill")}]}
    payload = {"id": new_id(), "findings": [finding["id"]], "proof": proof}
    return lambda user: user.on(visit, OperationKind.CLOSE_FINDINGS, payload, base=head)


case(OperationKind.CLOSE_FINDINGS, DESK)(_proved)


@case(OperationKind.REOPEN_FINDINGS, DESK)
def taking_a_proof_back(world):
    world.sam.does(accepted := _proved(world)(world.sam))
    payload = {"closure": accepted["payload"]["id"], **REASON}
    return lambda user: user.on(accepted["inspection"], OperationKind.REOPEN_FINDINGS, payload)


def settling(kind, allowed):
    @case(kind, allowed)
    def stage(world):
        visit, opened = world.at()
        head = world.sam.does(world.sam.saving(visit, base=opened))
        held = world.ines.send(world.ines.submitting(visit, signed(notes=NOTES), base=opened))
        payload = {"conflict": held.id, "kept": "merged", "content": signed()}
        return lambda user: user.on(visit, kind, payload, base=head)


settling(OperationKind.SETTLE_OWN, {"assignee"})
settling(OperationKind.SETTLE, DESK)


def _facts():
    return {"name": new_id(), "address": DEPOT["address"]}


@case(OperationKind.ADD_SITE, FIELD | ADMINS)
def adding_a_site(world):
    payload = {"team": world.team, "facts": _facts()}
    return lambda user: user.op(OperationKind.ADD_SITE, payload, site=new_id())


@case(OperationKind.UPDATE_SITE, SITE_KEEPERS)
def taking_a_site_into_ones_own_team(world):
    site = world.add_site(**_facts())
    return lambda user: user.op(
        OperationKind.UPDATE_SITE, {"team": user.teams[0], "facts": _facts()}, site=site
    )


def _correction(user, site, facts):
    payload = {"id": new_id(), "seen": facts, "facts": {"address": "2 Quay"}}
    return user.op(OperationKind.CORRECT_SITE, payload, site=site)


@case(OperationKind.CORRECT_SITE, FIELD)
def correcting_a_site(world):
    site = world.add_site(**(facts := _facts()))
    return lambda user: _correction(user, site, facts)


@case(OperationKind.DECIDE_CORRECTION, DESK)
def accepting_a_correction(world):
    site = world.add_site(**(facts := _facts()))
    world.ines.does(proposal := _correction(world.ines, site, facts))
    payload = {"correction": proposal["payload"]["id"], "accept": True, "seen": facts}
    return lambda user: user.op(OperationKind.DECIDE_CORRECTION, payload, site=site)


@case(OperationKind.REQUEST_VISIT, ())
def asking_for_a_visit(world):
    return lambda user: user.op(OperationKind.REQUEST_VISIT, {"id": new_id()}, site=world.depot)


@case(OperationKind.DECLINE_VISIT, DESK)
def declining_a_visit(world):
    asking = asking_for_a_visit(world)(world.ada)
    world.send_with(world.program(world.team), asking).raise_for_status()
    payload = {"request": asking["payload"]["id"], **REASON}
    return lambda user: user.op(OperationKind.DECLINE_VISIT, payload)


@case(OperationKind.MERGE_SITES, SITE_KEEPERS)
def merging_a_site_into_ones_own(world):
    site = world.add_site(**_facts())
    own = {team: world.add_site(team, name=new_id()) for team in (world.team, world.south)}
    return lambda user: user.op(OperationKind.MERGE_SITES, {"into": own[user.teams[0]]}, site=site)


@case(OperationKind.IMPORT_SITES, SITE_KEEPERS)
def importing_over_a_site(world):
    site = world.add_site(**_facts())
    return lambda user: user.op(
        OperationKind.IMPORT_SITES,
        {"sites": [{"id": site, "team": user.teams[0], "facts": _facts()}]},
    )


@case(OperationKind.CHANGE_SITES, SITE_KEEPERS)
def changing_many_sites(world):
    change = {"id": world.add_site(**_facts()), "facts": {"district": "Hill"}}
    return lambda user: user.op(OperationKind.CHANGE_SITES, {"sites": [change]})


def _history(world):
    return {"inspections": [{"id": new_id(), "site": world.depot, "content": unsigned()}]}


def _imported(world):
    history = _history(world)
    world.ada.does(world.ada.op(OperationKind.IMPORT_HISTORY, history))
    return {"inspections": [each["id"] for each in history["inspections"]], "public": True}


def _uploaded_checklist(world):
    sheet = world.folder.parent / f"c{new_id()}.csv"
    sheet.write_text("type,name,label\ntext,clean,Is it clean?\n")
    definition = compile_checklist(sheet).checklist.to_json().encode()
    for admin in (world.ada, *(world.people[who] for who in ADMINS)):
        admin.upload(definition)
    return {"checklist": sha(definition)}


def _published_checklist(world):
    version = _uploaded_checklist(world)
    world.ada.does(world.ada.op(OperationKind.PUBLISH_CHECKLIST, version))
    return version


def _person(_world):
    return {"id": new_id(), "name": new_id(), "roles": ["admin"]}


def _promotion(world):
    person = _person(world) | {"roles": ["inspector"]}
    world.ada.does(world.ada.op(OperationKind.ADD_PERSON, person))
    return {"id": person["id"], "roles": ["admin"]}


def _other_mark(world):
    with world.office.database.reading() as connection:
        return {"checklists": {"fire": "fire" not in read_settings(connection).public.checklists}}


in_office(OperationKind.IMPORT_HISTORY, SITE_KEEPERS, _history)
in_office(OperationKind.MARK_HISTORY, SITE_KEEPERS, _imported)
in_office(
    OperationKind.UNDO_IMPORT, SITE_KEEPERS, lambda w: {"inspections": _imported(w)["inspections"]}
)
in_office(OperationKind.MARK_PUBLIC, ADMINS, _other_mark)
in_office(OperationKind.PUBLISH_CHECKLIST, ADMINS, _uploaded_checklist)
in_office(OperationKind.RETIRE_CHECKLIST, ADMINS, _published_checklist)
in_office(
    OperationKind.SAVE_CODE, ADMINS, lambda _: {"name": new_id(), "sections": [{"number": "4.10"}]}
)
in_office(OperationKind.SAVE_TEAM, ADMINS, lambda world: {"id": world.team, "name": new_id()})
in_office(OperationKind.ADD_PERSON, ADMINS, _person)
in_office(OperationKind.CHANGE_PERSON, ADMINS, _promotion)
in_office(OperationKind.CONFIGURE, ADMINS, lambda _: {"settings": {"letterhead": new_id()}})
in_office(
    OperationKind.SET_DEVICE_POLICY,
    ADMINS | IT,
    lambda _: {"policy": {"idle_minutes": next(_TURNS)}},
)


@case(OperationKind.SEND_COPY, {"assignee"})
def sending_a_copy(world):
    visit, head = world.at(*SUBMITTED)
    world.ines.does(world.ines.on(visit, OperationKind.ISSUE_REPORT, REPORT, base=head))
    copy = {"id": new_id(), "to": "owner@example.org", "sha256": REPORT["sha256"]}
    return lambda user: user.on(visit, OperationKind.SEND_COPY, copy, base=head)


def _mandate(world):
    bounds = {"holder": world.ada.id, "channel": "print", "count": 1, "until": "2030-01-01"}
    return {"id": new_id(), "bounds": bounds}


def _granted(world):
    new = _mandate(world)
    world.ada.does(world.ada.op(OperationKind.GRANT_MANDATE, new))
    return {"mandate": new["id"]}


def _printed(world):
    queued = world.notice(OperationKind.APPROVE_NOTICE, OperationKind.SEND_NOTICE)
    while work_once(world.office):
        pass
    return {"notice": queued["notice"], "fact": "printed"}


on_inspection(
    OperationKind.PREPARE_NOTICE, FIELD, APPROVED, lambda *_: {"id": new_id(), "channel": "print"}
)
in_office(OperationKind.APPROVE_NOTICE, DESK, lambda world: world.notice())
in_office(OperationKind.SEND_NOTICE, DESK, lambda world: world.notice(OperationKind.APPROVE_NOTICE))
in_office(OperationKind.CANCEL_NOTICE, DESK, lambda world: {"notice": world.notice()["notice"]})
in_office(OperationKind.RECORD_NOTICE, FIELD, _printed)
in_office(OperationKind.GRANT_MANDATE, ADMINS, _mandate)
in_office(OperationKind.REVOKE_MANDATE, ADMINS, _granted)
in_office(OperationKind.SET_NOTICE_TERMS, ADMINS, lambda _: {"terms": {"title": new_id()}})


def _serving(world, user):
    served = {"id": new_id(), "kind": "closure", "reason": NOTES, "inspector_id": user.id}
    # An outsider claims that the site is in their own team.
    site = {"site_as_seen": _facts(), "facts": _facts(), "team": user.teams[0]}
    new = {"served": served | {"served_at": "2026-03-02T09:00:00Z"}, "inspection": new_id()}
    return user.op(OperationKind.SERVE_ORDER, new | site, site=world.depot)


@case(OperationKind.SERVE_ORDER, FIELD)
def serving_an_order(world):
    return lambda user: _serving(world, user)


def _served(world):
    world.ines.does(serving := _serving(world, world.ines))
    return {"order": serving["payload"]["served"]["id"], **REASON}


in_office(OperationKind.LIFT_ORDER, DESK, _served)


def _new_complaint(world, **more):
    when = {"received_at": "2026-03-02T09:00:00Z", "due": "2026-03-12"}
    said = {"text": "Rats", "address": "9 Mill Lane", "confidential": {"name": "Mrs Quill"}}
    return {"complaint": new_id(), "team": world.team, **when, **said, **more}


def _complaint(world, **more):
    new = _new_complaint(world)
    world.ines.does(world.ines.op(OperationKind.ADD_COMPLAINT, new))
    return {"complaint": new["complaint"], "seen": new["complaint"], **more}


def _ended_complaint(world):
    end = _complaint(world, outcome="referred")
    seen = world.sam.does(world.sam.op(OperationKind.CLOSE_COMPLAINT, end))
    return {"complaint": end["complaint"], "seen": seen}


in_office(OperationKind.ADD_COMPLAINT, FIELD, lambda w: _new_complaint(w, site=w.depot))
in_office(OperationKind.UPDATE_COMPLAINT, DESK, lambda w: _complaint(w, site=w.depot))
in_office(OperationKind.JOIN_COMPLAINT, DESK, lambda w: _complaint(w, to=_complaint(w)["seen"]))
in_office(OperationKind.CLOSE_COMPLAINT, DESK, lambda w: _complaint(w, outcome="founded"))
in_office(OperationKind.REOPEN_COMPLAINT, DESK, _ended_complaint)


def _on_new_site(world, kind):
    site = new_id()
    new = {"team": world.team, "facts": {"name": site}}
    world.sam.does(world.sam.op(OperationKind.ADD_SITE, new, site=site))
    grounds = {"id": new_id(), **REASON}
    return grounds["id"], lambda user: user.op(kind, grounds, site=site)


def _warning(world):
    opened, opening = _on_new_site(world, OperationKind.OPEN_CASE)
    world.sam.does(opening(world.sam))
    step = {"id": new_id(), "kind": "step", "step": {"name": "Warning"}, "day": "2026-03-02"}
    return {"case": opened, "seen": opened, "event": step}


def _letter(world):
    taken = _warning(world)
    world.sam.does(world.sam.op(OperationKind.RECORD_CASE_EVENT, taken))
    step = taken["event"]["id"]
    letter = {"id": new_id(), "channel": "print", "to": "9 Mill Lane"}
    return {"case": taken["case"], "seen": step, "step": step, **letter}


for _kind in (OperationKind.OPEN_CASE, OperationKind.DISMISS_FLAG):
    case(_kind, DESK)(lambda world, kind=_kind: _on_new_site(world, kind)[1])
in_office(
    OperationKind.SET_DAYS_OFF,
    DESK,
    lambda world: {"person": world.ines.id, "first": "2027-06-01", "last": "2027-06-02"},
)
in_office(OperationKind.RECORD_CASE_EVENT, DESK, _warning)
in_office(OperationKind.PREPARE_CASE_LETTER, DESK, _letter)

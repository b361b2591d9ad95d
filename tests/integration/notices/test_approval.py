"""Nothing leaves unless someone with the authority approved exactly it."""

import uuid
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import exc, update

from holdfast.domain.notice_status_text import NoticeDisplayStatus, stage_of
from holdfast.domain.notices import NoticeChannel, NoticeEventKind, NoticeState
from holdfast.domain.records import Role
from holdfast.protocol.admin_api import TokenScope
from holdfast.server.storage import tables
from holdfast.services import syncing
from holdfast.services.directory import read_directory
from holdfast.services.office import api_tokens, people
from holdfast.services.supervising import inspection_decisions, notice_settings, notices
from tests.support.providers import OWNER, refusal_of

pytestmark = pytest.mark.postgres(quick=False)


def rewrite(post, notice, **changes):
    """As a fault or a hand in the office's database might."""
    stored = post.notice(notice)
    changed = stored.replace(preparation=stored.preparation.replace(**changes))
    with post.server.office.database.writing() as connection:
        row = update(tables.notices).filter_by(id=notice.id)
        connection.execute(row.values(record=changed.to_json()))
    return changed


def test_an_approval_covers_one_recipient_document_and_quote(post):
    ada, inspection = post.admin.laptop, post.approved()
    notice = post.prepare(inspection)
    assert refusal_of(notices.send, ada, notice).code == "not-approved"
    notices.approve(ada, notice)
    assert post.notice(notice).state is NoticeState.PREPARED

    prepared, other = (
        notice.preparation,
        post.prepare(inspection, NoticeChannel.PRINT, "").preparation,
    )
    for change in (
        {"to": "someone.else@example.org"},
        {"sha256": other.sha256},
        {"quote": prepared.quote.replace(id="another")},
    ):
        changed = rewrite(post, notice, **change)
        assert refusal_of(notices.send, ada, notice).code == "notice-changed"
        assert refusal_of(notices.send, ada, changed).code == "approval-void"
    rewrite(post, notice)

    corrected = post.prepare(inspection, to="manager@example.org", replaces=notice.id)
    assert "in its place" in refusal_of(notices.send, ada, notice).message
    assert refusal_of(notices.send, ada, corrected).code == "not-approved"

    notices.approve(ada, corrected)
    next((post.folder / "office" / "files").rglob(corrected.preparation.sha256)).write_bytes(b"x")
    assert "not the approved one" in refusal_of(notices.send, ada, corrected).message
    post.work()
    assert post.mail.messages == []
    with pytest.raises(exc.DBAPIError), post.server.office.database.writing() as connection:
        connection.execute(update(tables.approvals).values(record="{}"))


def test_an_amendment_a_new_price_or_a_lapsed_quote_ends_what_was_approved(post):
    ada, inspection = post.admin.laptop, post.approved()
    post.set_terms(budget=1000)
    faxed = notices.approve(ada, post.prepare(inspection, NoticeChannel.GATEWAY, "555-0100"))
    printed = notices.approve(ada, post.prepare(inspection, NoticeChannel.PRINT, ""))
    mailed = notices.approve(ada, post.prepare(inspection))

    post.time.advance(hours=3)
    assert "quote lapsed" in refusal_of(notices.send, ada, faxed).message
    post.set_terms(print_cost=70)
    assert "price changed" in refusal_of(notices.send, ada, printed).message

    queued = post.queue(inspection, to="manager@example.org")
    content = post.admin.content(inspection).replace(notes="It was the east dock.")
    inspection_decisions.amend(ada, inspection, content, "Wrong dock", post.admin.signer)
    assert "amended" in refusal_of(notices.send, ada, mailed).message
    assert refusal_of(post.prepare, inspection).code == "phase-changed"
    inspection_decisions.approve(ada, inspection)
    assert "amended" in refusal_of(notices.send, ada, mailed).message
    post.work()
    assert post.notice(queued).state is NoticeState.ENDED
    assert post.mail.messages == post.gateway.submissions == []


def test_an_approver_who_loses_the_role_takes_the_approval_with_them(post):
    inspection, sam, ada = post.approved(), post.supervisor, post.admin.laptop
    held, queued = post.prepare(inspection), post.prepare(inspection, to="manager@example.org")
    notices.approve(sam.laptop, post.notice(held, sam))
    notices.approve_and_send(sam.laptop, queued)

    people.change_person(ada, "Sam", roles=[Role.INSPECTOR])
    assert refusal_of(notices.send, ada, held).code == "approval-void"
    post.work()
    assert post.notice(queued).timeline[-1].cause == "approval-void"
    assert post.mail.messages == []

    notices.approve_and_send(ada, held)
    post.work()
    assert [message["To"] for message in post.mail.messages] == [OWNER]


def test_a_program_prepares_but_never_approves(post):
    ada, inspection = post.admin.laptop, post.approved()
    secret = api_tokens.make_token(ada, "Permits", [TokenScope.PREPARE_NOTICES]).secret
    reader = api_tokens.make_token(ada, "Dashboard", [TokenScope.READ]).secret

    def send(path, kind, payload, token=secret, **more):
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": uuid.uuid4().hex}
        body = {"kind": kind, "payload": payload, **more}
        return httpx.post(f"{post.server.url}/api/v1/{path}", json=body, headers=headers).json()

    new = {"id": "n1", "channel": "email", "to": OWNER}
    about = {"inspection": inspection, "base": post.record(inspection).head.id}
    assert send("data/operations", "notice.prepare", new, reader, **about)["code"] == "role-needed"
    assert send("data/operations", "notice.prepare", new, **about)["outcome"] == "accepted"
    syncing.refresh(ada)
    notice = notices.find(ada, "n1")
    assert "a program. “Permits”" in notices.timeline(notice, read_directory(ada))[0].words

    seen = {"notice": "n1", "fingerprint": notice.fingerprint}
    for kind in ("notice.approve", "notice.send"):
        assert send("data/operations", kind, seen)["code"] == "person-needed"
        assert send("operations", kind, seen)["code"] == "sign-in"
    as_ada = send("data/operations", "notice.approve", seen, author=ada.account().me.id)
    assert as_ada["code"] == "not-yours"
    assert stage_of(post.notice(notice)) is NoticeDisplayStatus.TO_APPROVE

    notices.approve_and_send(ada, notice)
    bearer = {"Authorization": f"Bearer {secret}"}
    shared = httpx.get(f"{post.server.url}/api/v1/data/notices/n1", headers=bearer).json()
    assert shared["state"] == "queued"


@pytest.mark.postgres(quick=True)
def test_a_mandate_is_delegated_bounded_expiring_and_revocable(post):
    ines, inspection = post.inspector, post.approved()
    first, second, third = (post.prepare(inspection, to=f"{n}@example.org") for n in "abc")
    faxed = post.prepare(inspection, NoticeChannel.GATEWAY, "555-0100")
    syncing.refresh(ines.laptop)
    assert refusal_of(notices.approve, ines.laptop, first).code == "no-mandate"

    mandate = post.grant("Ines", count=1)
    assert refusal_of(notices.approve, ines.laptop, faxed).code == "no-mandate"
    post.grant("Ines", cost=149, channel=NoticeChannel.GATEWAY)
    assert refusal_of(notices.approve, ines.laptop, faxed).code == "mandate-used-up"
    sent = notices.approve_and_send(ines.laptop, first)
    assert sent.last(NoticeEventKind.APPROVED).mandate == mandate
    words = notices.timeline(sent, read_directory(ines.laptop))[1].words
    assert words == "Approved by Ines, under a standing approval."
    assert refusal_of(notices.approve, ines.laptop, second).code == "mandate-used-up"
    post.work()

    post.time.advance(seconds=1)
    revoked = post.grant("Ines")
    notices.approve_and_send(ines.laptop, second)
    notice_settings.revoke_mandate(post.admin.laptop, revoked)
    assert refusal_of(notices.approve, ines.laptop, third).code == "mandate-revoked"
    post.work()

    post.time.advance(seconds=1)
    post.grant("Ines")
    post.time.advance(days=3)
    assert refusal_of(notices.approve, ines.laptop, third).code == "mandate-expired"
    assert [message["To"] for message in post.mail.messages] == ["a@example.org"]
    until = post.time.now.date() + timedelta(days=1)
    own = refusal_of(
        notice_settings.grant_mandate, ines.laptop, "Ines", NoticeChannel.EMAIL, 9, 0, until
    )
    assert own.code == "role-needed"


@pytest.mark.postgres(quick=True)
def test_another_team_sees_neither_a_notice_nor_its_pdf(post):
    notice = post.prepare()
    stranger = post.hire("Noor", Role.SUPERVISOR, teams=["South"]).laptop
    assert notices.at_stages(stranger, NoticeDisplayStatus) == []
    assert refusal_of(notices.document, stranger, notice).code == "not-found"
    assert refusal_of(notices.approve, stranger, notice).code == "not-in-team"

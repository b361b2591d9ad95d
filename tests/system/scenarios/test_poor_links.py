"""Links that drop, shrink, stall and stand behind proxies, and a disk that fills."""

import base64
import random
import sys

import pytest
import sqlalchemy as sa
import trustme

from holdfast.domain.limits import CHUNK_BYTES, MB
from holdfast.domain.link_state import LINK_WORDS, LinkState
from holdfast.domain.outbox_views import OutboxView
from holdfast.services import syncing
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.online_actions import perform
from holdfast.services.supervising import inspection_decisions
from tests.support.long_run import LONG_RUN
from tests.support.networks import HIDDEN_HOST, behind_tls, point_at, tunnel_to
from tests.support.traffic import CHANGES, PUSH, UPLOADS, noise


def uploaded(person):
    return sum(each.request_size for each in person.link.seen(UPLOADS, "PUT"))


def test_a_large_photo_resumes_after_each_drop_and_is_not_delivered_until_whole(town):
    ines, inspection = town.inspector, town.assign("North Depot")
    photo, data = noise(ines, 25 * MB)
    ines.submit(inspection, photos=(photo,))
    drops = ines.link.drop_every(2 * MB, path=UPLOADS)
    for _round in range(3):
        ines.sync_once()

    item = ines.item(inspection)
    assert town.record(inspection).content.photos == (photo,)
    assert item.view is OutboxView.WAITING
    assert "still on its way" in item.explanation
    assert 4 * MB < item.progress[0] <= 6 * MB < item.progress[1]

    ines.restart()
    ines.sync()

    assert drops.hits >= 12
    assert uploaded(ines) <= len(data) + drops.hits * CHUNK_BYTES
    assert photos_and_comments.fetch_file(town.admin.laptop, photo.sha256) == data
    assert ines.views() == {OutboxView.DELIVERED: 1}


def test_an_upload_cut_by_closing_the_lid_resumes_hours_later_and_doubles_nothing(town):
    ines, inspection = town.inspector, town.assign("North Depot")
    photo, data = noise(ines, 6 * CHUNK_BYTES)
    ines.submit(inspection, photos=(photo,))
    ines.link.lose_next_reply(path=UPLOADS, method="PUT", skip=2)
    ines.sync_once()
    assert ines.views() == {OutboxView.WAITING: 1}

    town.time.advance(hours=9)
    town.restart_server()
    assert ines.sync().link is LinkState.ONLINE

    assert uploaded(ines) == len(data)
    assert len(town.record(inspection).revisions) == 1
    assert photos_and_comments.fetch_file(town.admin.laptop, photo.sha256) == data
    assert ines.views() == {OutboxView.DELIVERED: 1}


def test_batches_shrink_until_they_pass_a_proxys_size_limit(town):
    ines, ada, site = town.inspector, town.admin, town.add_site("North Depot")
    count, size = (300, MB) if LONG_RUN else (60, MB // 5)
    acts = inspection_decisions.assignments(ada.laptop, [site] * count, "general", "Ines")
    perform(ada.laptop, *acts)
    ines.sync()
    dice = random.Random(1)
    for act in acts:
        ines.submit(act.basis.inspection, notes=base64.b64encode(dice.randbytes(7000)).decode())
    limit = ines.link.refuse_above(size)

    assert ines.sync().link is LinkState.ONLINE

    assert limit.hits
    assert ines.views() == {OutboxView.DELIVERED: count}
    ada.sync()
    assert {len(ada.cached(act.basis.inspection).revisions) for act in acts} == {1}


def test_chunks_shrink_until_they_pass_a_proxys_size_limit(town):
    ines, inspection = town.inspector, town.assign("North Depot")
    photo, data = noise(ines, MB)
    ines.submit(inspection, photos=(photo,))
    limit = ines.link.refuse_above(100_000)
    ines.sync()

    assert limit.hits == 2
    assert photos_and_comments.fetch_file(town.admin.laptop, photo.sha256) == data
    assert ines.views() == {OutboxView.DELIVERED: 1}


@pytest.mark.parametrize("stall", ["go_silent", "drip"])
def test_an_attempt_whose_reply_stalls_ends_by_its_deadline(town, stall):
    ines, inspection = town.inspector, town.assign("North Depot")
    ines.submit(inspection)
    link = ines.laptop.syncer.session.link
    patience = link.patience
    # Only the stalled request is given little time, so a busy machine cannot fail the others.
    ines.link.before_replying(lambda _: setattr(link, "patience", 0.7), path="/api/v1/check")
    fault = getattr(ines.link, stall)(path=PUSH)

    assert ines.sync_once().link is LinkState.OFFLINE
    assert ines.views() == {OutboxView.CHECKING: 1}

    assert fault.wait()
    ines.link.heal()
    link.patience = patience
    ines.sync()
    assert len(town.record(inspection).revisions) == 1
    assert ines.views() == {OutboxView.DELIVERED: 1}


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system's store is not a file.")
def test_an_office_behind_a_password_proxy_and_the_systems_own_authority(town, monkeypatch):
    ines, inspection = town.inspector, town.assign("North Depot")
    photo, data = noise(ines, 2 * CHUNK_BYTES)
    ines.submit(inspection, photos=(photo,))
    authority = trustme.CA()
    server = behind_tls(town, authority)
    proxy = town.closing.enter_context(tunnel_to(server.port, "ines:open sesame"))

    def sync_through(login):
        with monkeypatch.context() as system:
            system.setenv("HTTPS_PROXY", f"http://{login}@{proxy}")
            point_at(ines.laptop, f"https://{HIDDEN_HOST}")
            return ines.sync().link

    assert sync_through("ines:wrong") is LinkState.PROXY
    assert "proxy" in LINK_WORDS[LinkState.PROXY]
    assert sync_through("ines:open%20sesame") is LinkState.CERTIFICATE
    assert ines.views() == {OutboxView.WAITING: 1}

    authority.cert_pem.write_to_path(town.folder / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(town.folder / "authority.pem"))
    assert sync_through("ines:open%20sesame") is LinkState.ONLINE
    assert photos_and_comments.fetch_file(town.admin.laptop, photo.sha256) == data
    assert ines.views() == {OutboxView.DELIVERED: 1}


def test_a_pull_onto_a_full_disk_says_so_and_carries_on_when_there_is_room(town):
    ines, inspection = town.inspector, town.assign("North Depot")
    ines.edit(inspection, notes="Half written")
    town.admin.save(inspection, notes="x" * 100_000, office_notes="y" * 100_000)
    town.admin.sync()
    room = {"pages": 1}

    @sa.event.listens_for(ines.laptop.vault.engine, "checkout")
    def limit_the_disk(driver, *_pool):
        driver.execute(f"PRAGMA max_page_count = {room['pages']}").fetchone()

    result = ines.sync()

    assert ines.link.seen(CHANGES)
    assert result.problem.code == "disk-full"
    assert "The disk is full" in result.problem.message
    assert ines.cached(inspection).revisions == ()

    room["pages"] = 10**6
    assert syncing.sync_until_done(ines.laptop).problem is None
    assert ines.cached(inspection) == town.record(inspection)
    assert ines.content(inspection).notes == "Half written"

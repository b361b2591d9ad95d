"""Photos keep a distant link busy, and still give way to words and to decisions."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from holdfast.domain.limits import CHUNK_BYTES
from holdfast.domain.link_state import LinkState
from holdfast.domain.outbox_views import OutboxView
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.joining import sign_in
from holdfast.services.supervising import inspection_decisions
from holdfast.sync.link import LinkFault
from tests.support.town import PASSWORD
from tests.support.traffic import CHECK, UPLOADS, noise

CHUNKS = {"path": UPLOADS, "method": "PUT"}


def submit_photos(town, person, count, size=2 * CHUNK_BYTES, seconds_a_chunk=2):
    """Returns each photo's bytes by its hash."""
    made = [noise(person, size, seed) for seed in range(count)]
    person.submit(town.assign("North Depot", to=person), photos=tuple(each for each, _ in made))
    person.link.before_replying(lambda _: town.time.advance(seconds=seconds_a_chunk), **CHUNKS)
    person.link.forget_requests()
    return {photo.sha256: data for photo, data in made}


def when_two_chunks_are_on_their_way(person, action=None):
    """The first chunk goes alone. The next two are held until both have left."""
    both = threading.Barrier(2, action, timeout=60)
    person.link.before_forwarding(lambda _: both.wait(), skip=1, count=2, **CHUNKS)


def assert_each_byte_went_once(town, person, photos):
    assert person.views() == {OutboxView.DELIVERED: 1}
    sent = sum(each.request_size for each in person.link.seen(**CHUNKS) if each.forwarded)
    assert sent == sum(map(len, photos.values()))
    laptop = town.admin.laptop
    assert {each: photos_and_comments.fetch_file(laptop, each) for each in photos} == photos


def test_one_chunk_travels_while_another_is_answered_and_no_round_comes_between(town):
    ines = town.inspector
    photos = submit_photos(town, ines, 4)
    when_two_chunks_are_on_their_way(ines)

    assert not ines.sync_once().more

    assert len({each.connection for each in ines.link.seen(**CHUNKS)}) == 2
    assert len(ines.link.seen(CHECK)) == 1
    assert_each_byte_went_once(town, ines, photos)


@pytest.mark.parametrize("seconds", [0, 15], ids=["nearby", "too slow to share"])
def test_photos_go_one_at_a_time_where_two_would_gain_nothing(town, seconds):
    ines = town.inspector
    photos = submit_photos(town, ines, 3, seconds_a_chunk=seconds)
    ines.sync()

    assert len({each.connection for each in ines.link.seen(UPLOADS)}) == 1
    # However little waits, a round begins each minute.
    assert len(ines.link.seen(CHECK)) == (2 if seconds else 1)
    assert_each_byte_went_once(town, ines, photos)


@pytest.mark.parametrize("which", [0, 1], ids=["first connection", "second connection"])
def test_a_reply_lost_on_either_connection_ends_the_round_and_both_photos_resume(town, which):
    ines = town.inspector
    photos = submit_photos(town, ines, 3, 3 * CHUNK_BYTES)
    lost = f"{UPLOADS}/{sorted(photos)[which]}"
    when_two_chunks_are_on_their_way(ines, lambda: ines.link.lose_next_reply(path=lost))

    assert ines.sync_once().link is LinkState.OFFLINE
    assert ines.views() == {OutboxView.WAITING: 1}

    ines.restart()
    ines.sync()
    assert_each_byte_went_once(town, ines, photos)


def test_disconnecting_ends_both_connections(town):
    ines = town.inspector
    submit_photos(town, ines, 4)
    with ines.laptop.read() as work:
        (inspection,) = work.outbox.unsent_items()
    when_two_chunks_are_on_their_way(ines, ines.laptop.disconnect)

    assert ines.sync_once().link is LinkState.OFFLINE
    assert ines.item(inspection).progress == (CHUNK_BYTES, 8 * CHUNK_BYTES)


def test_many_small_photos_give_new_words_their_turn(town):
    ines, urgent = town.inspector, town.assign("Kiosk")
    submit_photos(town, ines, 6, 1000, seconds_a_chunk=3)
    ines.link.before_forwarding(lambda _: ines.submit(urgent, notes="Gas leak"), count=1, **CHUNKS)

    assert ines.sync_once().more
    assert len(ines.link.seen(**CHUNKS)) == 2

    ines.sync_once()
    assert town.record(urgent).content.notes == "Gas leak"
    assert ines.views() == {OutboxView.DELIVERED: 2}


def test_a_decision_goes_before_the_rest_of_the_photos(town):
    ada, site = town.admin, town.add_site("Kiosk")
    submit_photos(town, ada, 6, 1000, seconds_a_chunk=3)
    session, deciding, pause = ada.laptop.syncer.session, [], threading.Event()

    def decide(_request):
        arguments = (ada.laptop, site, "general", "Ada")
        deciding.append(pool.submit(inspection_decisions.assign, *arguments))
        while not (session.is_turn_wanted() or deciding[0].done()):
            pause.wait(0.01)

    with ThreadPoolExecutor(1) as pool:
        ada.link.before_forwarding(decide, count=1, **CHUNKS)
        ada.sync()

    sent = [each.path.split("/")[3] for each in ada.link.requests if each.method != "GET"]
    assert [each for each in sent if each != "check"] == [
        *("push", "uploads", "uploads"),
        *("push", "uploads", "uploads", "uploads", "uploads"),
    ]
    assert town.record(deciding[0].result())


def test_the_lapse_of_one_connections_old_sign_in_keeps_the_others_new_one(town):
    ines = town.inspector
    session = ines.laptop.syncer.session
    with pytest.raises(LinkFault, match="sign-in"), session.turn(0):
        old = session.credentials()
        sign_in.renew_sign_in(ines.laptop, PASSWORD)
        new = session.credentials()
        session.link.send("GET", "/changes", old)
    assert ines.laptop.account().token == new.token

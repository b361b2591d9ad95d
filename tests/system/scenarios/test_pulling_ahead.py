"""A long pull, whose next pages are fetched while the last are committed."""

import pytest

from holdfast.services import sites, vault_cleanup
from holdfast.sync import puller
from holdfast.sync.pacing import AdaptiveBatchSize
from holdfast.vault.safe_file_writes import disk_full
from holdfast.vault.sites import SiteCache
from tests.support.traffic import CHANGES

NAMES = [f"Kiosk {letter}" for letter in "ABCDEFGHIJ"]


@pytest.fixture
def ines(town, monkeypatch):
    """She has ten sites to fetch, one to a page and two pages to a commit."""
    ines = town.inspector
    ines.sync()
    for name in NAMES:
        town.add_site(name)
    monkeypatch.setattr(puller, "_LONG_COMMIT", 1)
    monkeypatch.setattr(puller, "_PAGES_A_COMMIT", 2)
    monkeypatch.setattr(puller, "_SECONDS_A_COMMIT", 600)
    monkeypatch.setattr(puller, "_SECONDS_A_TURN", 600)
    ines.laptop.syncer.puller._page = AdaptiveBatchSize(least=1, most=1)
    ines.link.forget_requests()
    return ines


def kiosks(person):
    return [each.name for each in sites.search_sites(person.laptop, "kiosk", None)]


def test_pages_that_came_before_a_lost_one_are_kept_and_none_comes_twice(ines):
    ines.link.lose_next_reply(path=CHANGES, skip=5)
    assert ines.sync_once().retry
    assert kiosks(ines) == NAMES[:5]

    ines.link.forget_requests()
    ines.sync_once()
    assert kiosks(ines) == NAMES
    assert len(ines.link.seen(CHANGES)) == 5


def test_pages_fetched_during_a_commit_that_fails_are_not_kept_past_the_gap(ines, monkeypatch):
    put_rows = SiteCache.put_rows

    def full_at_the_third(cache, rows):
        if any(row.sort_name == "kiosk c" for row in rows):
            raise disk_full()
        put_rows(cache, rows)

    with monkeypatch.context() as patch:
        patch.setattr(SiteCache, "put_rows", full_at_the_third)
        assert ines.sync_once().problem.code == "disk-full"
    assert len(ines.link.seen(CHANGES)) == 6
    assert kiosks(ines) == NAMES[:2]
    ines.sync()
    assert kiosks(ines) == NAMES


def test_a_cache_dropped_during_a_pull_is_filled_from_the_top(town, ines):
    """Signing out drops it, and another process may be pulling."""
    ines.sync()
    town.add_site("Kiosk K")
    ines.link.before_replying(
        lambda _: vault_cleanup.drop_cache(ines.laptop), path=CHANGES, count=1
    )
    ines.sync()
    assert kiosks(ines) == [*NAMES, "Kiosk K"]

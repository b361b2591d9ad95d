"""The search index follows the cache, whether a lot of sites is all new or not."""

import json
from contextlib import closing

import pytest

from holdfast.domain.sites import Site
from holdfast.sync.fetched_page import FetchedPage
from holdfast.sync.link import LinkFault
from holdfast.vault.folders import VaultFolder
from holdfast.vault.keys import new_key
from holdfast.vault.vault import Vault


def test_each_site_is_found_by_its_latest_name_alone(tmp_path):
    with closing(Vault(VaultFolder(tmp_path), new_key())) as vault, vault.write() as work:

        def put(*sites):
            work.sites.put([Site(id=key, team="t", name=name) for key, name in sites])

        put(("a", "Alder"), ("b", "Birch"))
        put(("c", "Cedar"), ("a", "Aspen"), ("d", "Damson"))
        work.cache.drop(["d"])
        # It takes the number that the dropped one had.
        put(("e", "Elm"), ("f", "Fir"))
        put(("g", "Gum"), ("g", "Guava"))

        names = ["Alder", "Aspen", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gum", "Guava"]
        found = ["".join(site.id for site in work.sites.search(name, None)) for name in names]
        assert found == ["", "a", "b", "c", "", "e", "f", "", "g"]


def test_a_large_lot_is_stored_in_order_and_found_by_district(tmp_path):
    spellings = ("Hill", "HILL ", "Quay", "", "Gone")
    lot = [
        Site(id=f"s{n}", team="t", name=f"N{n}", district=spellings[n % 5], retired=n % 5 == 4)
        for n in range(1200)
    ]
    with closing(Vault(VaultFolder(tmp_path), new_key())) as vault, vault.write() as work:
        work.sites.put([*lot, lot[2].replace(district="Marsh", risk="High")])

        assert work.sites.categories("district") == ["Hill", "Marsh", "Quay"]
        assert work.sites.categories("risk") == ["High"]
        found = [work.sites.search("", None, district=d) for d in ("hill", "Quay", "", "Gone")]
        assert list(map(len, found)) == [480, 239, 240, 0]
        assert work.sites.search("N1198", None) == [lot[1198]]


def pulled(**fields):
    me = {"id": "p", "name": "Ines"}
    site = {"id": "s", "team": "t", "name": "Kiosk"} | fields
    page = {"mark": "1.ab", "cursor": 1, "more": False, "me": me, "sites": [site]}
    return FetchedPage(json.dumps(page).encode(), None, 0).read().sites[0]


def test_a_pulled_site_is_checked_and_filled_from_its_columns_as_any_other_is():
    row = pulled(merged_into="m", later="?", extra={"District": "Hill", "Seats": "4"})
    assert (row.district, row.retired, row.words) == ("hill", 1, "Kiosk Hill")
    assert json.loads(row.record) == {
        "id": "s",
        "team": "t",
        "name": "Kiosk",
        "merged_into": "m",
        "district": "Hill",
        "extra": {"Seats": "4"},
    }
    for bad in (
        *({"name": "x" * 501}, {"name": None}, {"address": "\0"}, {"team": "a b"}),
        *({"licence_expiry": "30/04/2027"}, {"extra": {"Seats": 4}}, {"retired": "perhaps"}),
    ):
        with pytest.raises(LinkFault):
            pulled(**bad)

from concurrent.futures import ThreadPoolExecutor

from holdfast.protocol.messages import ChangeFeedPage, SiteListResponse, position_of
from holdfast.server.records import feed
from tests.integration.server.api import User, code_of, signed


def pages(user, after=0, **params):
    found = [user.changes(after, **params)]
    while found[-1].more:
        found.append(user.changes(found[-1].cursor, **params))
    return found


def ids(found, kind):
    return [record.id for page in found for record in getattr(page, kind)]


def test_pages_of_any_size_hold_each_record_once(town):
    town.change(town.ines, teams=[town.team, town.add_team("south")])
    for number in range(4):
        town.add_site("south" if number % 2 else None, name=f"Kiosk {number}")
        town.assign()
    whole = pages(town.ines)
    assert [len(ids(whole, kind)) for kind in ("teams", "people", "sites")] == [2, 3, 5]
    for limit in (1, 3):
        found = pages(town.ines, limit=limit)
        for kind in ("teams", "people", "checklists", "sites", "inspections"):
            assert sorted(ids(found, kind)) == sorted(ids(whole, kind))
        assert max(len(page.sites + page.inspections + page.people) for page in found) == limit
        assert sum(page.settings is not None for page in found) == 1
        assert found[-1].cursor == position_of(town.ines.check().mark)


def test_pages_are_bounded_by_inspections_and_by_bytes(town, monkeypatch):
    cursor = town.sam.changes().cursor
    town.ines.does(*(town.ines.opening() for _ in range(5)))
    monkeypatch.setattr(feed, "PAGE_INSPECTIONS", 2)
    assert [len(page.inspections) for page in pages(town.sam, cursor)] == [2, 2, 1]
    monkeypatch.setattr(feed, "PAGE_BYTES", 10)
    assert [len(page.inspections) for page in pages(town.sam, cursor)] == [1] * 5


def test_people_read_only_their_teams_and_only_field_roles_read_inspections(town):
    town.assign()
    olga = town.hire("Olga", "supervisor", town.add_team("south")).changes()
    assert (olga.sites, olga.inspections, olga.more) == ((), (), False)
    assert olga.cursor == position_of(olga.mark)
    ivo = town.hire("Ivo", "admin").changes()
    assert (len(ivo.sites), ivo.inspections) == (1, ())


def test_records_that_leave_ones_teams_are_removed_unless_they_came_back(town):
    inspection = town.assign()
    town.change(town.sam, teams=[town.team, town.add_team("south")])
    cursor = town.ines.changes().cursor
    town.change_depot(team="south")
    gone, followed = town.ines.changes(cursor), town.sam.changes(cursor)
    assert (set(gone.removed), gone.sites, gone.inspections) == ({town.depot, inspection}, (), ())
    assert (followed.removed, followed.inspections[0].team) == ((), "south")

    town.change_depot()
    back = pages(town.ines, cursor, limit=1)
    assert [page.removed for page in back if page.removed] == []
    assert ids(back, "inspections") == [inspection]


def test_a_device_is_not_sent_what_it_has_just_sent(town):
    ines, inspection = town.ines, town.assign()
    earlier = ines.does(ines.saving(inspection, {"notes": "één"}))
    cursor = ines.changes().cursor
    town.sam.does(town.sam.saving(inspection, {"notes": "Theirs"}))
    ines.does(ines.saving(inspection, {"notes": "Carried over"}, device="another-laptop"))
    latest = ines.does(ines.submitting(inspection, signed(notes="Mine")))

    page = ines.changes(cursor)
    assert page.own_steps == (latest,)
    notes = [step.content and step.content.notes for step in page.inspections[0].steps]
    assert notes == [None, "één", "Theirs", "Carried over", None]
    assert ines.changes().own_steps == (earlier, latest)
    for whole in (
        ines.changes(full=True),
        User(town, "Ines").changes(),
        User(town, "Ada", device=ines.device).changes(),
    ):
        assert (whole.own_steps, whole.inspections) == ((), (town.inspection(inspection),))


def test_a_device_is_spared_what_it_sent_in_one_batch_on_every_page(town):
    ines, inspections = town.ines, [town.assign() for _ in range(3)]
    cursor = ines.changes().cursor
    sent = [ines.submitting(each, signed(notes="Mine")) for each in inspections]
    ines.push(*sent)

    spared = [step for page in pages(ines, cursor, limit=1) for step in page.own_steps]
    assert spared == [town.inspection(each).head.id for each in inspections]


def test_a_reader_misses_nothing_while_others_write(town):
    def write(user):
        openings = [user.opening() for _ in range(10)]
        for opening in openings:
            user.does(opening)
        return {each["inspection"] for each in openings}

    seen, cursor = set(), 0
    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(write, user) for user in (town.ines, town.sam)]
        finished = False
        while not finished:
            finished = all(writer.done() for writer in writers)
            found = pages(town.ada, cursor, limit=3)
            seen.update(ids(found, "inspections"))
            cursor = found[-1].cursor
    assert seen == writers[0].result() | writers[1].result()


def test_an_idle_sync_is_small(town):
    cursor = town.ines.changes().cursor
    plain = {"Accept-Encoding": "identity"}
    checked = town.ines.request("POST", "check", plain, json={})
    idle = town.ines.request("GET", "changes", plain, params={"after": cursor})
    assert len(checked.content) + len(idle.content) < 1000
    page = ChangeFeedPage.model_validate_json(idle.content)
    assert page == ChangeFeedPage(
        mark=page.mark, cursor=cursor, more=False, me=town.ines.check().me
    )


def test_sites_are_listed_in_pages_and_an_admin_may_list_any_teams(town):
    town.add_team("south")
    south = sorted(town.add_site("south", name=f"Kiosk {number}") for number in range(3))

    def listed(user, **params):
        page = user.read(SiteListResponse, "GET", "sites", params=params)
        return [site.id for site in page.sites], page.next

    assert listed(town.ines) == ([town.depot], None)
    assert code_of(town.ines.request("GET", "sites", params={"team": "south"})) == "not-in-team"
    assert listed(town.ada) == (sorted([*south, town.depot]), None)
    assert listed(town.ada, team="south", limit=2) == (south[:2], south[1])
    assert listed(town.ada, team="south", limit=2, after=south[1]) == (south[2:], None)

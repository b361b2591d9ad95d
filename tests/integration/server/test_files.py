import pytest

from holdfast.server.records.file_access import MOST_MISSING
from tests.integration.server.api import code_of, new_id, sha, signed, unsigned

pytestmark = pytest.mark.postgres(quick=False)

PHOTO = bytes(range(256)) * 40
HASH = sha(PHOTO)


def with_photo():
    return signed(photos=[{"sha256": HASH}])


@pytest.mark.postgres(quick=True)
def test_an_upload_resumes_on_another_server_and_is_then_readable_in_the_team(town):
    ines = town.ines
    submission = ines.submitting(town.assign(), with_photo())
    assert ines.push(submission).missing_files == (HASH,)
    assert ines.push(submission).missing_files == (HASH,)
    assert ines.put(PHOTO, 0, 4000).json() == {"offset": 4000, "complete": False}
    assert ines.put(PHOTO, 0, 1000).json() == {"offset": 4000, "complete": False}
    assert ines.put(PHOTO, 9000).json() == {"offset": 4000, "complete": False}
    assert code_of(town.sam.request("GET", f"files/{HASH}")) == "not-found"
    town.close()
    town.open()

    assert ines.request("GET", f"uploads/{HASH}").json() == {"offset": 4000, "complete": False}
    assert ines.check().missing_files == (HASH,)
    assert ines.put(PHOTO, 4000).json() == {"offset": len(PHOTO), "complete": True}
    assert ines.put(PHOTO, 4000).json()["complete"]
    assert ines.check().missing_files == ines.push(submission).missing_files == ()
    assert town.sam.request("GET", f"files/{HASH}").content == PHOTO
    assert town.sql("SELECT start FROM chunks") == []


def test_wrong_bytes_are_refused_and_the_upload_starts_again(town):
    town.ines.does(town.ines.submitting(town.assign(), with_photo()))
    town.ines.put(PHOTO[::-1], 0, 100, digest=HASH)
    assert code_of(town.ines.put(PHOTO, 100)) == "hash-mismatch"
    assert town.ines.request("GET", f"uploads/{HASH}").json() == {"offset": 0, "complete": False}
    town.ines.upload(PHOTO)


def test_only_files_that_ones_own_kept_work_names_may_be_uploaded(town):
    inspection = town.assign()
    assert code_of(town.ines.put(PHOTO)) == "not-found"
    refused = town.ines.submitting(inspection, unsigned(photos=[{"sha256": HASH}]))
    assert town.ines.push(refused).missing_files == ()
    assert code_of(town.ines.put(PHOTO)) == "not-found"

    held = town.ines.submitting(inspection, with_photo())
    town.sam.does(town.sam.saving(inspection))
    assert town.ines.push(held).missing_files == (HASH,)
    town.change(town.ines, teams=[])
    town.ines.upload(PHOTO)
    assert town.sam.request("GET", f"files/{HASH}").content == PHOTO
    assert code_of(town.ines.request("GET", f"files/{HASH}")) == "not-found"


@pytest.mark.postgres(quick=True)
def test_naming_another_teams_hash_does_not_grant_reading_it(town):
    town.ines.does(town.ines.submitting(town.assign(), with_photo()))
    town.ines.upload(PHOTO)
    olga = town.hire("Olga", "inspector", town.add_team("south"))
    opening = olga.opening(town.add_site("south", name="Bakery"))
    evidence = {"id": new_id(), "photo": {"sha256": HASH}}
    adding = olga.op("evidence.add", evidence, inspection=opening["inspection"])

    assert olga.push(opening, adding).missing_files == (HASH,)
    assert olga.request("GET", f"uploads/{HASH}").json() == {"offset": 0, "complete": False}
    assert code_of(olga.request("GET", f"files/{HASH}")) == "not-found"
    olga.upload(PHOTO)
    assert olga.request("GET", f"files/{HASH}").content == PHOTO


@pytest.mark.postgres(quick=True)
def test_offering_a_colleagues_missing_photo_shows_it_only_once_the_bytes_have_come(town):
    inspection, other = town.assign(), town.assign()
    town.ines.does(town.ines.submitting(inspection, with_photo()))
    assert code_of(town.sam.request("PUT", f"uploads/{HASH}/for/{other}")) == "not-found"
    assert code_of(town.sam.request("GET", f"uploads/{HASH}")) == "not-found"

    assert town.sam.request("PUT", f"uploads/{HASH}/for/{inspection}").status_code == 204
    assert code_of(town.sam.request("GET", f"files/{HASH}")) == "not-found"
    town.sam.upload(PHOTO)

    assert town.ines.request("GET", f"files/{HASH}").content == PHOTO
    assert town.ines.check().missing_files == ()


def test_a_supervisor_who_revises_need_not_upload_the_inspectors_photo(town):
    inspection = town.assign()
    town.ines.does(town.ines.submitting(inspection, with_photo()))
    town.sam.does(town.sam.submitting(inspection, with_photo()))
    town.ines.upload(PHOTO)
    assert town.sam.check().missing_files == ()
    assert town.sam.push(town.sam.submitting(town.assign(), with_photo())).missing_files == ()


def test_a_withdrawn_photo_is_kept_but_hidden(town):
    inspection = town.assign()
    evidence = {"id": "e1", "photo": {"sha256": HASH}}
    town.ines.does(town.ines.on(inspection, "evidence.add", evidence))
    town.ines.upload(PHOTO)
    town.ines.does(town.ines.on(inspection, "evidence.withdraw", {"evidence": "e1"}))
    assert code_of(town.sam.request("GET", f"files/{HASH}")) == "not-found"
    assert town.office.files.read(HASH) == PHOTO


def test_the_logo_is_uploaded_first_and_everyone_may_read_it(town):
    configure = town.ada.op("office.configure", {"settings": {"logo": HASH}})
    assert town.ada.codes(configure) == ["dependency-missing"]
    town.ada.upload(PHOTO)
    town.ada.does(configure)
    town.change(town.ines, teams=[])
    assert town.ines.changes().settings.logo == HASH
    assert town.ines.request("GET", f"files/{HASH}").content == PHOTO


@pytest.mark.postgres(quick=True)
def test_a_check_lists_a_bounded_number_of_missing_files(town):
    photos = [{"sha256": sha(b"%d" % number)} for number in range(MOST_MISSING + 5)]
    pushed = town.ines.push(town.ines.submitting(town.assign(), signed(photos=photos)))
    assert len(pushed.missing_files) == MOST_MISSING + 5
    assert len(town.ines.check().missing_files) == MOST_MISSING


def test_sizes_are_checked(town):
    path = f"uploads/{HASH}"
    too_large = town.ada.request("PUT", path, params={"size": 51 * 2**20}, content=b"x")
    assert code_of(too_large) == "too-large"
    assert "50 MB" in too_large.json()["detail"]
    assert (
        code_of(town.ada.request("PUT", path, params={"size": 1}, content=b"xy")) == "bad-request"
    )
    town.ada.upload(b"")


@pytest.mark.postgres(quick=True)
def test_an_abandoned_upload_is_dropped_after_a_month(town):
    town.ada.put(PHOTO, 0, 100)
    for _half in range(2):
        town.clock.advance(days=16)
        assert town.ada.request("GET", f"uploads/{HASH}").json()["offset"] == 100
    town.ada.upload(b"another file")
    assert town.ada.request("GET", f"uploads/{HASH}").json()["offset"] == 0

"""A leaver's work reaches a colleague while the recovery key stays at IT's machine."""

import shutil

import pytest

from holdfast.bundles import envelope
from holdfast.domain.complaint_callers import CallerDetails
from holdfast.domain.errors import Refused
from holdfast.domain.served_orders import OrderTerms
from holdfast.domain.sites import SiteDetails
from holdfast.protocol.admin_api import AuditFilter
from holdfast.services import sites
from holdfast.services.complaints.callers import read_callers
from holdfast.services.complaints.intake import ComplaintInput, add_complaint
from holdfast.services.devices import colleague_bundles, office_devices
from holdfast.services.devices.hand_over import hand_over, work_to_hand_over
from holdfast.services.devices.own_work_export import export_sealed
from holdfast.services.devices.unlock_methods import RecoveryKey
from holdfast.services.inspecting import drafting, photos_and_comments, serving_orders, submitting
from holdfast.services.inspecting.site_corrections import correct_site
from holdfast.services.office import people
from holdfast.services.office.audit import read_trail
from holdfast.services.supervising import inspection_decisions
from holdfast.services.vaults import finish_wipes
from holdfast.vault import device_log
from holdfast.vault.keyfile import key_id
from holdfast.vault.keys import key_by_recovery
from tests.integration.devices.laptops import leave_work, picture
from tests.support.commands import Terminal
from tests.support.providers import RAIL


def export(town):
    export_sealed(town.inspector.laptop, bundle := town.folder / "ines.holdfast")
    return bundle


def seal(town, bundle, colleague, by=None):
    key, path = RecoveryKey.read(town.recovery_key), town.folder / f"for {colleague}.holdfast"
    laptop = (by or town.admin).laptop
    return colleague_bundles.seal_for_colleague(laptop, bundle, key, colleague, path)


def inside(town, path):
    """Every byte that the bundle's key opens, and the id of that key."""
    with path.open("rb") as file:
        keys = envelope.read_heading(file)[0].keys()
        key = key_by_recovery(keys, town.recovery_key.read_text())
        return b"".join(envelope.unseal(file, key)), key_id(key)


def test_what_a_crash_leaves_of_an_opened_bundle_is_removed_and_its_log_is_kept(town):
    joe = town.hire("Joe", "inspector")
    leave_work(town)
    sealed = seal(town, export(town), "Joe").file
    line = device_log.read(town.inspector.home)[0]

    with colleague_bundles.opened_for(joe.laptop, sealed) as theirs:
        in_use = theirs.vault.folder.home
        # As after a crash, no process holds the locks of a copy.
        left, locks = joe.home.path / "unpacked-left", shutil.ignore_patterns("*.lock", "*-shm")
        shutil.copytree(in_use.path, left, ignore=locks)
        (left / in_use.log.name).write_bytes(line.to_bytes())
        finish_wipes(joe.home)
        assert list(joe.home.path.glob("unpacked-*")) == [in_use.path]
        assert len(work_to_hand_over(theirs)) == 2

    assert not list(joe.home.path.glob("unpacked-*"))
    assert line in device_log.read(joe.home)


def test_by_command_it_arrives_once_with_its_photo_its_author_and_a_trail(town):
    ines, joe, kim = town.inspector, town.hire("Joe", "inspector"), town.hire("Kim", "it")
    _submitted, draft, photo = leave_work(town)
    inspection_decisions.reassign(town.admin.laptop, draft, "Joe")
    joe.sync()
    bundle, sealed = export(town), town.folder / "for-joe.holdfast"
    kims, joes = Terminal(kim.home.path, "Kim"), Terminal(joe.home.path, "Joe")

    made = kims("device", "seal-for", "joe", bundle, sealed, "--recovery-key", town.recovery_key)
    assert (made["sealed"], made["left"]) == (2, 0)
    assert (
        "sealed for Joe"
        in joes.refused("device", "import", sealed, "--recovery-key", town.recovery_key)["message"]
    )
    assert "Ask IT to seal it" in joes.refused("device", "drafts", bundle)["message"]
    assert "only for Joe" in kims.refused("device", "drafts", sealed)["message"]
    listed = {each["title"].split(" – ")[0] for each in joes("device", "drafts", sealed)}
    assert listed == {"North Depot", "Lakeview Bakery"}
    assert joes("device", "hand-over", sealed, draft) == {"id": draft}
    assert joes.refused("device", "hand-over", sealed, draft)["code"] == "already-taken"
    assert [each["user"] for each in joes("device", "list")] == ["Joe"]
    assert not list(joe.home.path.glob("unpacked-*"))

    submitting.submit_inspection(joe.laptop, draft, joe.signer)
    joe.sync()
    ines.sync()
    record = town.record(draft)
    assert len(record.revisions) == 1
    assert (record.content.inspector.name, record.content.notes) == ("Ines", "Mice in the store")
    assert photos_and_comments.fetch_file(town.admin.laptop, photo)
    trail = read_trail(town.admin.laptop, AuditFilter())
    assert [
        (each.who, each.what, each.line.subject_name)
        for each in trail
        if each.line.kind in ("work-sealed", "hand-over")
    ] == [
        ("Joe", "Take over unsent work", "Ines"),
        ("Kim", "Seal unsent work for a colleague (2, Joe)", "Ines"),
    ]


def take_all(person, path):
    with colleague_bundles.opened_for(person.laptop, path) as theirs:
        for each in work_to_hand_over(theirs):
            hand_over(theirs, each.id, person.laptop)


def test_each_colleague_gets_only_what_they_may_take_and_the_office_has_it_once(town):
    ines, joe, sam = town.inspector, town.hire("Joe", "inspector"), town.supervisor
    ines.submit(town.assign("Old Mill"), notes="Long delivered")
    ines.sync()
    north = people.save_team(town.admin.laptop, "North")
    with ines.laptop.read() as work:
        first = next(each.name for each in work.directory.teams().values() if each.id != north)
    people.change_person(town.admin.laptop, "Ines", teams=[first, "North"])
    ines.sync()
    yard = sites.add_site(ines.laptop, SiteDetails(name="North Yard", address="9 Pier"), north)
    elsewhere = drafting.start_inspection(ines.laptop, yard, "general")
    photo = photos_and_comments.store_photo(ines.laptop, picture())
    photos_and_comments.attach_photos(ines.laptop, elsewhere, [photo])
    site = sites.add_site(ines.laptop, SiteDetails(name="Night Market", address="2 Quay"))
    visit = drafting.start_inspection(ines.laptop, site, "general")
    ines.edit(visit, findings=(RAIL,), verdict="violation")
    terms = OrderTerms(kind="vacate", reason="Gas")
    serving_orders.serve_order(ines.laptop, visit, terms)
    call = ComplaintInput("Rats", site, caller=CallerDetails(name="Zoe Quill"))
    complaint = add_complaint(ines.laptop, call)
    bundle = export(town)

    for_joe, for_sam = seal(town, bundle, "Joe"), seal(town, bundle, "Sam")

    assert [(each.sealed, each.left) for each in (for_joe, for_sam)] == [(3, 3), (4, 2)]
    words = (b"Night Market", b"Zoe Quill", b"North Yard", b"Long delivered", photo.sha256.encode())
    opened = [inside(town, path) for path in (bundle, for_joe.file, for_sam.file)]
    assert [[each in content for each in words] for content, _key in opened] == [
        [True, True, True, True, True],
        [True, False, False, False, False],
        [True, True, False, False, False],
    ]
    assert len({key for _content, key in opened}) == 3

    take_all(joe, for_joe.file)
    take_all(sam, for_sam.file)
    submitting.submit_inspection(joe.laptop, visit, joe.signer)
    for person in (joe, sam, ines, sam):
        person.sync()
    record = town.record(visit)
    assert (len(record.revisions), record.content.inspector.name) == (1, "Ines")
    assert [each.id for each in record.content.findings] == [RAIL.id]
    with sam.laptop.read() as work:
        assert [each.id for each in work.inspections.of_site(site)] == [visit]
        assert [each.served.inspector for each in work.orders.at_site(site)] == ["Ines"]
        assert [each.id for each in work.complaints.all()] == [complaint]
    assert read_callers(sam.laptop, [complaint])[complaint].name == "Zoe Quill"


def test_a_correction_goes_only_to_someone_in_its_sites_team(town):
    ines, kim, site = town.inspector, town.hire("Kim", "it"), town.add_site("Old Mill")
    town.hire("Joe", "inspector")
    town.hire("Noor", "inspector")
    people.save_team(town.admin.laptop, "North")
    people.change_person(town.admin.laptop, "Noor", teams=["North"])
    people.change_person(town.admin.laptop, "Kim", teams=["North"])
    ines.sync()
    with ines.laptop.read() as work:
        seen = work.sites.get(site)
    correct_site(ines.laptop, seen, {"kind": "Bakery"})
    bundle = export(town)

    # Ada's laptop has the site, and Kim's has not.
    for sealer in (town.admin, kim):
        assert seal(town, bundle, "Joe", by=sealer).sealed == 1
        with pytest.raises(Refused, match="no unsent work that Noor can take"):
            seal(town, bundle, "Noor", by=sealer)


def test_refusals_leave_no_file_and_a_new_laptop_needs_it_sealed_again(town):
    leave_work(town)
    joe, bundle = town.hire("Joe", "inspector"), export(town)
    with pytest.raises(Refused, match="Choose another inspector"):
        seal(town, bundle, "Ines")
    with pytest.raises(Refused) as refused:
        seal(town, bundle, "Joe", by=town.inspector)
    assert refused.value.code == "role-needed"
    joe.sync()
    office_devices.revoke(town.admin.laptop, joe.laptop.account().device)
    with pytest.raises(Refused, match="signed in on no laptop"):
        seal(town, bundle, "Joe")
    assert list(town.folder.glob("*.holdfast")) == [bundle]

    second = town.laptop_for("Joe", "second")
    second.sync()
    sealed = seal(town, bundle, "Joe").file
    with pytest.raises(Refused, match="replace the first"):
        seal(town, sealed, "Joe")
    with pytest.raises(Refused, match="seal it again"):
        take_all(joe, sealed)
    again = seal(town, sealed, "Ada").file
    with colleague_bundles.opened_for(town.admin.laptop, again) as theirs:
        assert len(work_to_hand_over(theirs)) == 2
    sealed.write_bytes(sealed.read_bytes()[:-40])
    with pytest.raises(Refused, match="cut short"):
        take_all(second, sealed)


def test_in_the_window_only_it_is_asked_for_the_key(town, open_window):
    joe, (_submitted, draft, _photo) = town.hire("Joe", "inspector"), leave_work(town)
    inspection_decisions.reassign(town.admin.laptop, draft, "Joe")
    joe.sync()
    sealed, window = town.folder / "for-joe.holdfast", open_window(town.admin, sending=False)
    window.go("This laptop")
    window.click("Seal for a colleague")
    window.give_file(export(town))
    window.type("Recovery key file", str(town.recovery_key))
    window.click("Save…")
    window.sees("Fill in “Colleague”")
    window.choose("Colleague", "Joe")
    window.click("Save…")
    window.give_file(sealed)
    window.sees("holds 2 unsent items of Ines's")
    window.window.close()

    window = open_window(joe, sending=False)
    window.go("This laptop")
    window.click("Import a bundle")
    window.give_file(sealed)
    window.press("Lakeview Bakery", "Take over")
    window.sees("Mice in the store")
    assert joe.content(draft).notes == "Mice in the store"

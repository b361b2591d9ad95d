import hashlib
import zipfile

import pytest
from pyrage import x25519

from holdfast.bundles import envelope
from holdfast.domain.errors import Refused
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import ReportDeliveryMethod, Role
from holdfast.domain.sites import SiteDetails
from holdfast.services import sites
from holdfast.services.devices import bundle_import, hand_over, own_work_export
from holdfast.services.devices.unlock_methods import OwnersPassword
from holdfast.services.inspecting import drafting, reporting
from holdfast.vault.folders import LaptopFolder
from tests.integration.devices.laptops import leave_work, revisions, shell, users
from tests.support.commands import PASSWORD, Terminal
from tests.support.folders import files_under
from tests.support.town import Town


def test_it_recovers_the_work_of_someone_who_left_and_a_colleague_takes_the_draft(town):
    _submitted, draft, photo = leave_work(town)
    joe = shell(town.hire("Joe", Role.INSPECTOR))
    it, admin = shell(town.inspector, "", password=""), Terminal(town.admin.home.path, "Ada")
    admin("users", "set", "Ines", "--disable")
    key, bundle = ("--recovery-key", town.recovery_key), town.folder / "ines.holdfast"

    before, wrong = files_under(it.home), town.folder / "wrong.txt"
    wrong.write_text(str(x25519.Identity.generate()))
    refusal = it.refused("device", "export", "Ines", bundle, "--recovery-key", wrong)
    assert refusal["code"] == "wrong-recovery-key"
    assert files_under(it.home) == before and not bundle.exists()

    assert it("device", "export", "Ines", bundle, *key)["unsent"] == 2
    assert b"Mice" not in bundle.read_bytes()
    it("device", "export", "Ines", town.folder / "ines.zip", "--readable", *key)
    with zipfile.ZipFile(town.folder / "ines.zip") as readable:
        files = [readable.read(name) for name in readable.namelist()]
    assert b"Mice in the store" in b"".join(files) and b"Loose rail" in b"".join(files)
    assert photo in {hashlib.sha256(each).hexdigest() for each in files}

    assert joe.refused("device", "import", bundle)["code"] == "not-yours"
    joe("device", "import", bundle, *key)
    assert draft in [each["id"] for each in joe("device", "drafts", "Ines", *key)]
    assert joe.refused("device", "hand-over", "Ines", draft, *key)["code"] == "reassigned"
    admin("inspections", "reassign", draft, "--to", "Joe")
    joe("sync")
    assert joe("device", "hand-over", "Ines", draft, *key) == {"id": draft}
    joe("inspections", "submit", draft, "--sign", "Joe")
    joe("sync")

    assert revisions(town, draft) == ["Joe"]
    shown = admin("inspections", "show", draft, "--confirmed")
    assert shown["notes"] == "Mice in the store"
    assert [(each["sha256"], each["delivered"]) for each in shown["photos"]] == [(photo, True)]
    assert "Joe took over the version that Ines last changed" in str(shown)
    logged = [(line["event"], line["by"]) for line in joe("device", "log")]
    assert logged == [("hand-over", "Joe"), ("import", "recovery key")]


@pytest.mark.parametrize("first_to_sync", [0, 1])
def test_a_bundle_imported_twice_and_synced_from_both_laptops_makes_one_revision(
    town, first_to_sync
):
    submitted, draft, photo = leave_work(town)
    bundle = town.folder / "ines.holdfast"
    laptops = [shell(town.inspector), Terminal(town.folder / "spare", "Ines")]
    old, new = laptops
    old("device", "export", "Ines", bundle)
    if first_to_sync:
        new("login", town.server.url)

    assert new("device", "import", bundle)["drafts"] == 1
    again = new("device", "import", bundle)
    assert (again["operations"], again["drafts"], again["files"]) == (0, 0, 0)
    assert [each["id"] for each in new("outbox", "list")] == [
        each["id"] for each in old("outbox", "list")
    ]
    new("login", town.server.url)
    for laptop in (laptops[first_to_sync], laptops[1 - first_to_sync]):
        views = laptop("sync")["views"]
        assert {view: n for view, n in views.items() if n} == {"saved": 1, "delivered": 1}
    assert revisions(town, submitted) == ["Ines"]

    new("inspections", "submit", draft, "--sign", "Ines")
    new("sync")
    assert new("device", "import", bundle)["drafts"] == 0
    assert revisions(town, draft) == ["Ines"]
    assert new("inspections", "show", draft, "--confirmed")["photos"][0]["sha256"] == photo


def test_a_bundle_that_is_cut_short_altered_or_foreign_is_refused_and_changes_nothing(town):
    leave_work(town)
    good, bad = town.folder / "good.holdfast", town.folder / "bad.holdfast"
    own_work_export.export_sealed(town.inspector.laptop, good)
    whole, spare = good.read_bytes(), Terminal(town.folder / "spare", "Ines")
    spare("login", town.server.url)
    before = files_under(spare.home)

    def code_for(data):
        bad.write_bytes(data)
        with pytest.raises(Refused, match="Nothing was changed") as caught:
            bundle_import.import_bundle(LaptopFolder(spare.home), bad, OwnersPassword(PASSWORD))
        return caught.value.code

    places = [*range(30, len(whole), len(whole) // 60), len(whole) - 24, len(whole) - 1]
    assert {code_for(whole[:at]) for at in [0, *places]} == {"bundle-cut-short"}
    flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places)
    assert {code_for(data) for data in [*flipped, whole + b"\n"]} == {"bundle-altered"}
    assert code_for(b"PK\x03\x04 a readable export") == "not-a-bundle"

    elsewhere = Town(town.folder / "elsewhere")
    with elsewhere.closing:
        own_work_export.export_sealed(elsewhere.admin.laptop, bad)
    assert code_for(bad.read_bytes()) == "different-office"
    guess = Terminal(spare.home, "Ines", password="a guess")
    assert guess.refused("device", "import", good)["code"] == "wrong-password"
    assert files_under(spare.home) == before


def test_a_bundle_from_before_a_password_change_needs_the_password_of_its_day(town):
    leave_work(town)
    bundle, old = town.folder / "ines.holdfast", shell(town.inspector, new_password="a newer one")
    old("device", "export", "Ines", bundle)
    old("password")
    spare = Terminal(town.folder / "spare", "Ines", "a newer one")
    spare("login", town.server.url)

    assert "when it was made" in spare.refused("device", "import", bundle)["message"]
    refusal = Terminal(spare.home, "Ines").refused("device", "import", bundle)
    assert "vault on this laptop has another" in refusal["message"]
    spare.environment["HOLDFAST_OLD_PASSWORD"] = PASSWORD
    assert spare("device", "import", bundle)["drafts"] == 1


def test_an_export_counts_only_once_it_has_been_read_back(town, monkeypatch):
    leave_work(town)
    ines, bundle, seal = shell(town.inspector), town.folder / "ines.holdfast", envelope.seal

    def failing_drive(file, *contents):
        seal(file, *contents)
        file.seek(-100, 2)
        file.write(bytes(8))

    monkeypatch.setattr(envelope, "seal", failing_drive)
    assert "did not read back" in ines.refused("device", "export", "Ines", bundle)["message"]
    assert not list(town.folder.glob("ines.*"))
    assert ines.refused("device", "wipe", "Ines", "--yes")["code"] == "unsent-work"


def test_a_new_recovery_key_reaches_each_vault_at_its_next_sync(town):
    leave_work(town)
    ines, admin = shell(town.inspector), Terminal(town.admin.home.path, "Ada")
    old, new, bundle = town.recovery_key, town.folder / "new-key.txt", town.folder / "x.holdfast"
    admin("device", "check-key", old)
    assert ines.refused("device", "replace-key", new)["code"] == "role-needed"
    assert admin.refused("device", "replace-key", old)["code"] == "file-exists"

    admin("device", "replace-key", new)
    assert admin.refused("device", "check-key", old)["code"] == "wrong-recovery-key"

    def current():
        return [each["has_current_recovery_key"] for each in admin("device", "fleet")]

    assert current() == [True, False]
    ines("device", "export", "Ines", bundle, "--recovery-key", old)
    ines("sync")
    assert current() == [True, True]
    ines.refused("device", "export", "Ines", bundle, "--recovery-key", old)
    # As Notepad saves it when asked for "Unicode".
    new.write_text(new.read_text(), encoding="utf-16", newline="\r\n")
    ines("device", "export", "Ines", bundle, "--recovery-key", new)
    assert users(ines) == ["Ines"]


def test_a_colleague_takes_two_drafts_at_a_site_that_the_office_never_heard_of(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    site = sites.add_site(ines.laptop, SiteDetails(name="Night Market", address="2 Quay Street"))
    drafts = [drafting.start_inspection(ines.laptop, site, "general") for _ in range(2)]

    taken = [hand_over.hand_over(ines.laptop, each, joe.laptop) for each in drafts]
    for each in taken:
        joe.submit(each)
    joe.sync()

    (added,) = sites.search_sites(joe.laptop, "Night Market", None)
    assert [town.record(each).site for each in taken] == [added.id] * 2


def test_a_readable_export_holds_the_report_that_was_given_on_site(town):
    ines, inspection, file = town.inspector, town.assign("Mill"), town.folder / "mill.zip"
    ines.submit(inspection)
    report = reporting.read_report(ines.laptop, inspection)
    given = reporting.pdf_of(report)
    reporting.record_given(ines.laptop, inspection, report, given, ReportDeliveryMethod.PRINTER)

    own_work_export.export_item(ines.laptop, inspection, file)

    with zipfile.ZipFile(file) as archive:
        assert [archive.read(n) for n in archive.namelist() if n.endswith(".pdf")] == [given]


def test_imported_work_that_a_restored_office_lost_is_sent_again_by_a_laptop_that_never_saw_it(
    town,
):
    ines, inspection = town.inspector, town.assign("North Depot")
    spare, bundle = town.laptop_for("Ines", "spare"), town.folder / "ines.holdfast"
    town.back_up()
    lost = ines.submit(inspection, notes="Loose rail")
    ines.sync()
    own_work_export.export_sealed(ines.laptop, bundle)
    town.put_back()
    spare.sync()

    bundle_import.import_bundle(spare.home, bundle, OwnersPassword(PASSWORD))
    spare.sync()

    assert [step.id for step in town.record(inspection).revisions] == [lost]
    assert spare.views() == {OutboxView.DELIVERED: 1}

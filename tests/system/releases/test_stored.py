"""What any release stored opens whole in this one."""

import json
import shutil
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.content import Verdict
from holdfast.domain.drafts import SignatureInput
from holdfast.domain.merge import MergeSide
from holdfast.domain.outbox_views import OutboxView
from holdfast.services import syncing
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.devices import bundle_import, colleague_bundles, hand_over
from holdfast.services.inspecting import drafting, reporting, submitting
from holdfast.services.joining import sign_in as accounts
from holdfast.services.office.people_after_restore import confirm_people
from holdfast.vault import hosted_office_key
from holdfast.vault.keys import VaultKeys, office_secret
from holdfast.vault.laptop_credential import memberships
from tests.support.forms import words_in
from tests.support.networks import point_at
from tests.support.town import RunningOffice
from tests.system.releases import contents
from tests.system.releases.contents import missing
from tests.system.releases.frozen import BACKUPS, COLLEAGUES_BUNDLE, FIRST_RELEASE_ONLY, RELEASES

WAYS_IN = pytest.mark.parametrize("way_in", ["password", "recovery_key"])
EACH_BACKUP = pytest.mark.parametrize(
    ("release", "backup"), BACKUPS, indirect=["release"], ids=lambda each: Path(each).name
)
#: The first release had no encrypted office, and no bundle for a colleague.
LATER_RELEASES = pytest.mark.parametrize(
    "release", RELEASES[1:], indirect=True, ids=lambda path: path.name
)


def read_office(release, server, files=None):
    manifest = release.manifest
    files = manifest["office"]["files"] if files is None else files
    return contents.office_contents(server, manifest["admin"], manifest["password"], files)


def sign_in(release, home, name, server):
    password = release.manifest["password"]
    laptop = accounts.sign_in(home, server.url, name, password, clock=release.clock)
    return release.enter_context(laptop)


def sync(laptop):
    result = syncing.sync_until_done(laptop)
    assert (result.link, result.problem) == ("online", None)


def outcome(laptop, office, inspections):
    views = contents.views(laptop)
    return {
        each: {"view": views[each], "revisions": contents.revisions(office, each)}
        for each in inspections
    }


def test_the_releases_are_kept():
    assert [path.name for path in RELEASES[:2]] == ["0.1.0", "0.2.0"]


@WAYS_IN
def test_each_vault_opens_with_all_its_work_byte_for_byte(release, way_in):
    for name, held in release.manifest["vaults"].items():
        home = release.home(name)
        assert missing(held["label"], asdict(home.find(name).read_label())) == []
        assert [each.office for each in memberships(home)] == [held["label"]["office"]]

        laptop = release.open_vault(home, getattr(release, way_in))

        assert missing(held["work"], contents.own_work(laptop, held["work"]["files"])) == []
        assert missing(held["standing"], contents.standing(laptop)) == []
        assert missing(held.get("kept", {}), contents.kept(laptop)) == []
        key = laptop.vault.key
        assert VaultKeys(laptop.vault.folder).unlock_with_office_secret(office_secret(key)) == key


def test_what_it_signed_prints_as_signed_without_the_offices_later_words(release):
    printed = 0
    for name in release.manifest["vaults"]:
        laptop = release.open_vault(release.home(name))
        with laptop.write() as work:
            later = {"appeals": "Later words", "names": dict.fromkeys(Verdict, "Later words")}
            work.facts.set_settings(work.facts.settings().replace(**later))
        for inspection in release.manifest["vaults"][name]["after_sync"]:
            report = reporting.read_report(laptop, inspection)
            if signature := report.content.signature():
                told = words_in(reporting.pdf_of(report))
                assert signature.fingerprint in told and signature.name in told
                assert "Later words" not in told
                printed += 1
    assert printed


def test_the_office_serves_all_that_it_held(release):
    assert missing(release.manifest["office"], read_office(release, release.serve())) == []


@LATER_RELEASES
def test_the_encrypted_office_opens_by_its_admins_vault_and_by_the_recovery_key(release):
    home = release.home(release.manifest["admin"])
    vault, office = release.open_vault(home).vault, hosted_office_key.office_folder(home)

    key = hosted_office_key.kept_key(vault.folder, vault.key)

    assert key and key == hosted_office_key.key_by_recovery_key(office, release.recovery_key.text)
    found = read_office(release, release.serve(office, key))
    assert missing(release.manifest["office"], found) == []


@EACH_BACKUP
def test_the_backup_restores_all_that_the_office_held(release, backup, database_url):
    folder = release.folder / "restored"
    if database_url:
        folder.mkdir()
        settings = f'name = "Restored"\nreplay_days = 30\ndatabase = {json.dumps(database_url)}\n'
        (folder / "office.toml").write_text(settings)
    release.restore(backup, folder)
    with closing(RunningOffice(folder, release.time)) as server:
        office = read_office(release, server)

    for notice in office["notices"].values():
        notice["timeline"] = [each for each in notice["timeline"] if each["fact"] != "restored"]
    # A restore into a new folder publishes nothing, revokes tokens and drops waiting webhooks.
    held = release.manifest["office"]
    for each in (held.get("settings", {}), *held["inspections"].values()):
        each.pop("public", None)
    for name in ("public-export", "tokens", "webhooks"):
        held.get("lists", {}).pop(name, None)
    assert missing(held, office) == []


def test_waiting_work_is_delivered_once_even_from_two_copies_of_a_vault(release):
    server = release.serve()
    for name, held in release.manifest["vaults"].items():
        shutil.copytree(release.home(name).path, release.home(f"{name} again").path)
        laptops = []
        for home in (release.home(name), release.home(f"{name} again")):
            laptop = release.open_vault(home)
            point_at(laptop, server.url)
            if OutboxView.SIGN_IN in held["standing"]["views"].values():
                accounts.renew_sign_in(laptop, release.manifest["password"])
            sync(laptop)
            laptops.append(laptop)

        office = read_office(release, server, held["work"]["files"])
        for laptop in laptops:
            assert outcome(laptop, office, held["after_sync"]) == held["after_sync"]
            assert missing(held["work"], contents.own_work(laptop, held["work"]["files"])) == []
        in_drafts = json.dumps(held["work"]["drafts"])
        owed = [each for each in held["work"]["files"] if each not in in_drafts]
        assert office["files"] == owed
        for kind, ids in held.get("arriving", {}).items():
            assert office[kind].keys() == {*release.manifest["office"][kind], *ids}


def finish(checklist, content):
    form = FillableChecklistForm(checklist, content)
    form.mark_rest_compliant()
    seen = (each.replace(text=each.text or "Seen.") for each in form.content.findings)
    return form.content.replace(verdict=Verdict.VIOLATION, findings=tuple(seen))


@FIRST_RELEASE_ONLY
@pytest.mark.parametrize("restored", [False, True], ids=["its office", "its backup"])
def test_work_in_every_view_is_finished_after_the_upgrade_and_arrives_once(release, restored):
    vaults, before = release.manifest["vaults"], release.manifest["office"]
    views = {each for held in vaults.values() for each in held["standing"]["views"].values()}
    assert views == set(OutboxView)
    folder = release.restore("backup.zip", release.folder / "restored") if restored else None
    server = release.serve(folder)
    if restored:
        confirm_people(sign_in(release, release.home("Desk"), release.manifest["admin"], server))

    for name, held in vaults.items():
        laptop, signer = release.open_vault(release.home(name)), SignatureInput(name)
        point_at(laptop, server.url)
        accounts.renew_sign_in(laptop, release.manifest["password"])
        sync(laptop)
        wanted = {key: each["revisions"] for key, each in held["after_sync"].items()}
        for key, after in held["after_sync"].items():
            if after["view"] == OutboxView.REVIEW:
                review = merge_reviews.open_review(laptop, key)
                review = merge_reviews.choose_side(laptop, review, MergeSide.MINE)
                wanted[key] = [*wanted[key], merge_reviews.resolve(laptop, review, signer)]
            elif after["view"] == OutboxView.SAVED:
                drafting.edit_draft(laptop, key, finish)
                wanted[key] = [submitting.submit_inspection(laptop, key, signer)]
        for _again in range(2):
            sync(laptop)

        office = read_office(release, server, held["work"]["files"])
        assert set(contents.views(laptop).values()) == {OutboxView.DELIVERED}
        assert {key: contents.revisions(office, key) for key in wanted} == wanted
        assert office["files"] == held["work"]["files"]
        for key, draft in held["work"]["drafts"].items():
            assert office["inspections"][key]["steps"][-1]["content"]["notes"] == draft["notes"]

    # The story adds one site with no signal, inspects it, and comments on that.
    (_site,) = office["sites"].keys() - before["sites"].keys()
    (visit,) = office["inspections"].keys() - before["inspections"].keys()
    comments = [each["text"] for each in office["inspections"][visit]["evidence"]]
    assert comments == ["An afterthought."]


@LATER_RELEASES
def test_a_colleagues_bundle_offers_each_draft_to_that_colleague(release):
    laptop = release.open_vault(release.home(release.manifest["admin"]))
    held = release.manifest["vaults"][release.manifest["bundle_of"]]

    with colleague_bundles.opened_for(laptop, release.folder / COLLEAGUES_BUNDLE) as theirs:
        offered = {each.id for each in hand_over.work_to_hand_over(theirs)}
        drafts = contents.own_work(theirs, ())["drafts"]

    assert offered >= held["work"]["drafts"].keys()
    assert missing(held["work"]["drafts"], drafts) == []


@WAYS_IN
def test_the_bundle_brings_all_its_work_to_a_new_laptop(release, way_in):
    name = release.manifest["bundle_of"]
    held, home = release.manifest["vaults"][name], release.home("spare")

    bundle_import.import_bundle(home, release.folder / "bundle.holdfast", getattr(release, way_in))

    laptop = release.open_vault(home)
    assert missing(held["work"], contents.own_work(laptop, held["work"]["files"])) == []
    laptop.close()
    server = release.serve()
    laptop = sign_in(release, home, name, server)
    sync(laptop)
    assert outcome(laptop, read_office(release, server), held["after_sync"]) == held["after_sync"]
    choices = held["standing"]["choices_made"]
    assert missing(choices, contents.choices_made(laptop)) == []


def test_ten_years_later_waiting_work_needs_only_a_sign_in_and_its_authors_word(release):
    release.time.advance(days=3653)
    server, name = release.serve(), release.manifest["bundle_of"]
    held = release.manifest["vaults"][name]
    laptop = sign_in(release, release.home(name), name, server)
    sync(laptop)

    wanted = {key: each for key, each in held["after_sync"].items() if each["view"] == "delivered"}
    expired = [key for key, view in contents.views(laptop).items() if view is OutboxView.REVIEW]
    assert wanted.keys() & expired
    for key in expired:
        if key not in held["standing"]["choices_made"] and contents.views(laptop)[key] == "review":
            actions.send_anew(laptop, key)
    sync(laptop)

    office = read_office(release, server)
    assert {key: len(contents.revisions(office, key)) for key in wanted} == {
        key: len(each["revisions"]) for key, each in wanted.items()
    }
    assert missing(held["work"]["drafts"], contents.own_work(laptop, ())["drafts"]) == []


def test_a_manifest_notices_a_loss_or_a_change_but_not_an_addition():
    held = {"drafts": {"a": {"notes": "Mice", "photos": ["p"]}}}
    assert missing(held, {"drafts": {"a": {"notes": "Mice", "photos": ["p"], "new": 1}}}) == []
    assert len(missing(held, {"drafts": {"a": {"notes": "mice", "photos": []}}})) == 2
    assert missing(held, {"drafts": {}})

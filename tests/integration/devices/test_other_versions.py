"""An import keeps both versions where the bundle and the laptop differ."""

import zipfile

import pytest
from PySide6.QtWidgets import QPlainTextEdit

from holdfast.domain.errors import Refused
from holdfast.services import vault_cleanup
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.devices import bundle_import, own_work_export, set_aside_drafts, unsaved_text
from holdfast.services.devices.hand_over import hand_over
from holdfast.services.devices.unlock_methods import OwnersPassword
from holdfast.services.inspecting import form_session, photos_and_comments
from holdfast.services.supervising import inspection_decisions
from tests.integration.devices.laptops import open_tab, picture, shell
from tests.support.commands import PASSWORD


def carry(town, source, to):
    bundle = town.folder / "work.holdfast"
    own_work_export.export_sealed(source.laptop, bundle)
    return bundle_import.import_bundle(to.home, bundle, OwnersPassword(PASSWORD))


def two_drafts(town):
    visit = town.assign("Mill")
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    ines.edit(visit, notes="Mice in the store")
    own_work_export.export_sealed(ines.laptop, town.folder / "earlier.holdfast")
    town.time.advance(hours=1)
    spare.edit(visit, notes="Loose rail", verdict="pass")
    return visit, ines, spare


def test_a_draft_that_was_once_exported_is_not_replaced_and_either_can_be_used(town):
    visit, person, spare = two_drafts(town)
    photo = photos_and_comments.store_photo(spare.laptop, picture())
    photos_and_comments.attach_photos(spare.laptop, visit, [photo])

    for _twice in range(2):
        (clash,) = carry(town, spare, person).clashes
    assert "Mill" in clash
    vault_cleanup.free_space(person.laptop)
    ines = shell(person)
    assert ines("inspections", "show", visit)["notes"] == "Mice in the store"
    (other,) = ines("device", "versions")
    assert "Loose rail" in other["text"] and "Mice in the store" in other["text_in_use"]

    ines("device", "use-version", other["id"])
    shown = ines("inspections", "show", visit)
    assert (shown["notes"], shown["photos"][0]["on_laptop"]) == ("Loose rail", True)
    ines("inspections", "submit", visit, "--sign", "Ines")
    ines("sync")
    assert "Mice in the store" in ines.text("device", "versions")
    assert ines("device", "list")[0]["unsent"] == 1
    ines("device", "export", "Ines", town.folder / "ines.zip", "--readable")
    with zipfile.ZipFile(town.folder / "ines.zip") as archive:
        assert any(b"Mice in the store" in archive.read(name) for name in archive.namelist())

    ines("device", "delete-version", ines("device", "versions")[0]["id"], "--yes")
    assert ines("device", "list")[0]["unsent"] == 0


def test_a_bundles_draft_does_not_hide_what_this_laptop_has_signed(town):
    visit, ines, spare = two_drafts(town)
    ines.submit(visit)

    assert carry(town, spare, ines).clashes
    assert ines.content(visit).notes == "Mice in the store"


@pytest.mark.parametrize("step", ["review", "move", "cancel"])
@pytest.mark.parametrize("signed_here", [False, True])
def test_an_imported_submission_and_this_laptops_version_both_outlast_the_outbox(
    town, step, signed_here
):
    visit, ines, spare = two_drafts(town)
    first = signed_here and ines.submit(visit, verdict="pass")
    spare.submit(visit)
    carry(town, spare, ines)
    if step == "move":
        inspection_decisions.cancel(town.admin.laptop, visit, "Assigned in error")
    elif step == "review":
        town.admin.save(visit, office_notes="Ask for the permit")
        town.admin.sync()
    else:
        actions.cancel(ines.laptop, first or visit)
        ines.edit(visit, office_notes="Ring first")
    ines.sync()

    if step == "move":
        visit = actions.move_to_new_inspection(ines.laptop, visit)
    elif step == "review":
        merge_reviews.carry_on_as_draft(ines.laptop, merge_reviews.open_review(ines.laptop, visit))

    (aside,) = set_aside_drafts.list_versions(ines.laptop)
    both = f"{aside.text} {ines.content(visit).notes}"
    assert both.count("Mice in the store") == both.count("Loose rail") == 1


def test_a_draft_is_merged_from_its_own_base_and_not_from_an_imported_versions(town):
    visit = town.assign("Mill")
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    ines.edit(visit, notes="Mice in the store")
    spare.save(visit, office_notes="The key is with the baker")
    spare.sync()
    spare.save(visit, notes="Loose rail")
    carry(town, spare, ines)
    town.admin.sync()
    town.admin.save(visit, verdict="pass")
    town.admin.sync()
    ines.sync()

    merged = merge_reviews.open_review(ines.laptop, visit).merge.content

    assert (merged.notes, merged.office_notes) == ("Mice in the store", "The key is with the baker")


@pytest.mark.parametrize("ended", [False, True])
def test_a_colleague_who_takes_the_visit_over_gets_both_versions(town, ended):
    visit, ines, spare = two_drafts(town)
    ines.submit(visit, verdict="pass")
    spare.submit(visit)
    carry(town, spare, ines)
    joe = town.hire("Joe", "inspector")
    inspection_decisions.reassign(town.admin.laptop, visit, "Joe")
    if ended:
        inspection_decisions.cancel(town.admin.laptop, visit, "Assigned in error")
    joe.sync()

    taken = hand_over(ines.laptop, visit, joe.laptop)
    with pytest.raises(Refused, match="already taken"):
        hand_over(ines.laptop, visit, joe.laptop)

    assert joe.content(taken).notes == "Loose rail"
    (aside,) = set_aside_drafts.list_versions(joe.laptop)
    set_aside_drafts.use_version(joe.laptop, aside.id)
    joe.submit(taken)
    joe.sync()
    delivered = town.record(taken).content
    assert (delivered.notes, delivered.inspector.name) == ("Mice in the store", "Ines")
    assert [each.name for each in delivered.signatures] == ["Joe"]


@pytest.mark.parametrize("step", ["review", "cancel"])
def test_versions_that_build_on_each_other_set_nothing_aside(town, step):
    visit, ines = town.assign("Mill"), town.inspector
    first = ines.save(visit, notes="Mice")
    ines.submit(visit, notes="Rats")
    if step == "cancel":
        actions.cancel(ines.laptop, first)
    else:
        town.admin.save(visit, office_notes="Ask for the permit")
        town.admin.sync()
        ines.sync()
        merge_reviews.carry_on_as_draft(ines.laptop, merge_reviews.open_review(ines.laptop, visit))

    assert ines.content(visit).notes == "Rats"
    assert not set_aside_drafts.list_versions(ines.laptop)


def test_amendments_and_typed_text_that_differ_are_both_kept(town):
    visit, sam = town.assign("Mill"), town.supervisor
    town.inspector.submit(visit)
    town.inspector.sync()
    sam.sync()
    inspection_decisions.approve(sam.laptop, visit)
    spare = town.laptop_for("Sam", "spare")
    for person, words in ((sam, "here"), (spare, "there")):
        person.sync()
        form = form_session.open_writing(person.laptop, visit, amending=True)
        content = form.sheet.content.replace(notes=f"Amended {words}")
        form_session.keep_writing(person.laptop, form, content, {}, f"Reason {words}")
        unsaved_text.keep_unsaved_text(person.laptop, [("Return", "Reason", f"Typed {words}")])

    assert len(carry(town, spare, sam).clashes) == 2

    for words in ("here", "there"):
        form = form_session.open_writing(sam.laptop, visit, amending=True)
        assert (form.sheet.content.notes, form.reason) == (f"Amended {words}", f"Reason {words}")
        assert unsaved_text.read_unsaved_text(sam.laptop) == [
            ("Return", "Reason", f"Typed {words}")
        ]
        for each in set_aside_drafts.list_versions(sam.laptop):
            set_aside_drafts.use_version(sam.laptop, each.id)


def test_the_window_compares_uses_and_deletes_a_version(town, open_window):
    visit, ines, spare = two_drafts(town)
    bundle = town.folder / "spare.holdfast"
    own_work_export.export_sealed(spare.laptop, bundle)
    window = open_window(ines, sending=False)
    window.go("This laptop")
    window.click("Import a bundle")
    window.give_file(bundle)
    window.type("Ines's password", PASSWORD)
    window.click("Import")
    window.sees("has its own version", "Other versions")

    open_tab(window, "Other versions (1)")
    window.press("Mill", "Compare")
    assert "Loose rail" in window.find(QPlainTextEdit, "Other version").toPlainText()
    window.click("Use the other version")
    window.wait(lambda: "Mice" in window.row("Mill").data.text, "the two to change places")
    window.press("Mill", "Delete")
    window.click("Delete")
    window.sees("Nothing is set aside")
    assert shell(ines)("inspections", "show", visit)["notes"] == "Loose rail"

"""A visit in two versions, or in two people's hands, is neither lost nor recorded twice."""

from contextlib import nullcontext

import pytest

from holdfast.domain.errors import Refused
from holdfast.domain.merge import MergeSide
from holdfast.domain.outbox_views import OutboxView
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.devices import colleague_bundles, own_work_export, set_aside_drafts
from holdfast.services.devices.hand_over import hand_over
from holdfast.services.devices.unlock_methods import RecoveryKey
from holdfast.services.enqueue import reissue
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.supervising import inspection_decisions as decide
from tests.integration.devices.laptops import picture
from tests.integration.devices.test_other_versions import carry, two_drafts


def sealed_for(town, ines, joe):
    first, second = town.folder / "a.holdfast", town.folder / "b.holdfast"
    own_work_export.export_sealed(ines.laptop, first)
    colleague_bundles.seal_for_colleague(
        town.admin.laptop, first, RecoveryKey.read(town.recovery_key), "Joe", second
    )
    return colleague_bundles.opened_for(joe.laptop, second)


def joe_gets(town, visit, ended=False):
    joe = town.hire("Joe", "inspector")
    town.admin.sync()
    decide.reassign(town.admin.laptop, visit, "Joe")
    if ended:
        decide.cancel(town.admin.laptop, visit, "In error")
    joe.sync()
    return joe


def joe_takes_over(town, ines, visit, by_bundle):
    joe = joe_gets(town, visit)
    with sealed_for(town, ines, joe) if by_bundle else nullcontext(ines.laptop) as theirs:
        hand_over(theirs, visit, joe.laptop)
    return joe


def accept_held(town, visit):
    town.admin.sync()
    review = merge_reviews.open_review(town.admin.laptop, visit)
    review = merge_reviews.choose_side(town.admin.laptop, review, MergeSide.MINE)
    merge_reviews.resolve(town.admin.laptop, review, town.admin.signer, "It was made")


@pytest.mark.parametrize("by_bundle", [False, True])
def test_a_draft_that_is_handed_over_keeps_its_own_base(town, by_bundle):
    visit = town.assign("Mill")
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    ines.edit(visit, notes="Mice in the store")
    town.admin.save(visit, office_notes="Dangerous dog")
    town.admin.sync()
    spare.sync()
    spare.save(visit, notes="Loose rail")
    carry(town, spare, ines)
    joe = joe_takes_over(town, ines, visit, by_bundle)
    joe.submit(visit)
    joe.sync()
    assert town.record(visit).content.office_notes == "Dangerous dog"
    assert joe.item(visit).view is OutboxView.REVIEW


@pytest.mark.parametrize("by_bundle", [False, True])
def test_a_version_that_was_set_aside_is_handed_over(town, by_bundle):
    visit, ines, spare = two_drafts(town)
    carry(town, spare, ines)
    joe = joe_takes_over(town, ines, visit, by_bundle)
    (aside,) = set_aside_drafts.list_versions(joe.laptop)
    assert "Loose rail" in aside.text
    assert joe.content(visit).notes == "Mice in the store"


def held_in_the_other_order(town, ended):
    visit, ines, spare = two_drafts(town)
    ines.submit(visit)
    spare.submit(visit)
    if ended:
        decide.cancel(town.admin.laptop, visit, "In error")
    else:
        town.admin.save(visit, office_notes="Permit")
        town.admin.sync()
    spare.sync()
    carry(town, spare, ines)
    ines.sync()
    return visit, ines


@pytest.mark.parametrize("step", ["move", "keep", "review"])
def test_the_version_that_the_office_still_holds_is_the_one_withdrawn(town, step):
    visit, ines = held_in_the_other_order(town, step == "move")
    if step == "move":
        new = actions.move_to_new_inspection(ines.laptop, visit)
        ines.submit(new)
    elif step == "keep":
        actions.keep_office_version(ines.laptop, visit)
    else:
        review = merge_reviews.open_review(ines.laptop, visit)
        review = merge_reviews.choose_side(ines.laptop, review, MergeSide.MINE)
        merge_reviews.resolve(ines.laptop, review, ines.signer)
    ines.sync()
    left = [c.content.notes for c in town.record(visit).open_conflicts]
    assert not left


def test_move_closes_the_conflict_of_a_redrafted_version(town):
    visit, ines = town.assign("Mill"), town.inspector
    ines.submit(visit, notes="Mice")
    town.admin.save(visit, office_notes="Permit")
    town.admin.sync()
    ines.sync()
    merge_reviews.carry_on_as_draft(ines.laptop, merge_reviews.open_review(ines.laptop, visit))
    ines.save(visit, notes="Mice and rats")
    town.admin.sync()
    decide.cancel(town.admin.laptop, visit, "In error")
    ines.sync()
    ines.submit(actions.move_to_new_inspection(ines.laptop, visit))
    ines.sync()
    assert not town.record(visit).open_conflicts


def test_a_visit_that_is_moved_on_both_laptops_goes_to_one_inspection(town):
    visit = town.assign("Mill")
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    ines.save(visit, notes="Mice")
    carry(town, ines, spare)
    decide.cancel(town.admin.laptop, visit, "In error")
    spare.sync()
    one = actions.move_to_new_inspection(spare.laptop, visit)
    spare.submit(one)
    spare.sync()
    ines.sync()
    assert actions.move_to_new_inspection(ines.laptop, visit) == one
    review = merge_reviews.open_review(ines.laptop, one)
    assert review.merge.content.notes == "Mice"


def test_discard_keeps_the_version_that_was_never_shown(town):
    visit, ines, spare = two_drafts(town)
    ines.save(visit)
    spare.save(visit)
    carry(town, spare, ines)
    decide.cancel(town.admin.laptop, visit, "In error")
    ines.sync()
    actions.discard(ines.laptop, visit)
    (aside,) = set_aside_drafts.list_versions(ines.laptop)
    assert "Mice in the store" in aside.text


def test_the_other_version_follows_a_move(town):
    visit, ines, spare = two_drafts(town)
    ines.submit(visit)
    spare.submit(visit)
    carry(town, spare, ines)
    decide.cancel(town.admin.laptop, visit, "In error")
    ines.sync()
    one = actions.move_to_new_inspection(ines.laptop, visit)
    (aside,) = set_aside_drafts.list_versions(ines.laptop)
    set_aside_drafts.use_version(ines.laptop, aside.id)
    ines.submit(one, verdict="pass")
    ines.sync()
    assert town.record(one).content.notes == "Mice in the store"


def test_an_older_version_is_not_sent_again_on_top_of_the_newest(town):
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    town.back_up()
    visit = town.assign("Mill")
    ines.edit(visit, notes="Mice", verdict="pass")
    carry(town, ines, spare)
    spare.submit(visit)
    ines.submit(visit, notes="Mice and rats in the store")
    ines.edit(visit, office_notes="Ring first")
    carry(town, spare, ines)
    town.put_back()
    ines.sync()
    actions.send_anew(ines.laptop, visit)
    ines.sync()
    record = town.record(visit)
    assert record.content.notes == "Mice and rats in the store"


def test_the_held_copy_of_a_visit_that_was_handed_over_cannot_be_accepted_too(town):
    visit, ines = town.assign("Mill"), town.inspector
    ines.submit(visit, notes="Mice")
    joe = joe_gets(town, visit, ended=True)
    ines.sync()
    one = hand_over(ines.laptop, visit, joe.laptop)
    joe.submit(one)
    joe.sync()
    with pytest.raises(Refused, match="would record it twice"):
        accept_held(town, visit)


def test_the_author_is_told_if_their_version_was_accepted_before_they_withdrew_it(town):
    visit, ines = town.assign("Mill"), town.inspector
    ines.submit(visit, notes="Mice")
    decide.cancel(town.admin.laptop, visit, "In error")
    ines.sync()
    new = actions.move_to_new_inspection(ines.laptop, visit)
    ines.submit(new)
    accept_held(town, visit)
    ines.sync()
    told = ines.item(visit)
    assert told.view is OutboxView.REVIEW
    assert "Ada had already accepted it" in told.explanation


@pytest.mark.parametrize("also_sent_there", [False, True])
def test_a_comment_that_another_copy_cancelled_is_offered_again(town, also_sent_there):
    visit = town.assign("Mill")
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    photos_and_comments.add_evidence(ines.laptop, visit, "The dog bites")
    carry(town, ines, spare)
    with spare.laptop.write() as work:
        reissue(spare.laptop, work, work.outbox.of_items([visit]))
    if not also_sent_there:
        actions.cancel(spare.laptop, visit)
    spare.sync()
    ines.sync()

    assert "from another copy of your work" in ines.item(visit).explanation
    actions.send_anew(ines.laptop, visit)
    ines.sync()
    assert [each.text for each in town.record(visit).evidence] == ["The dog bites"]
    assert ines.item(visit).view is OutboxView.DELIVERED


def test_a_comment_that_was_handed_over_is_still_one_comment_after_a_restore(town):
    ines, joe = town.inspector, town.hire("Joe", "inspector")
    town.back_up()
    visit = town.assign("Mill")
    ines.edit(visit, notes="Mice")
    photos_and_comments.add_evidence(ines.laptop, visit, "The dog bites")
    decide.reassign(town.admin.laptop, visit, "Joe")
    joe.sync()
    hand_over(ines.laptop, visit, joe.laptop)
    town.put_back()
    for person in (joe, ines):
        person.sync()
        if person.item(visit).view is OutboxView.REVIEW:
            actions.send_anew(person.laptop, visit)
        person.sync()

    assert "invalid" not in (ines.item(visit).outcome, joe.item(visit).outcome)
    said = [(each.text, each.taken_from) for each in town.record(visit).evidence]
    assert [text for text, _author in said if "dog" in text] == ["The dog bites"]
    assert [author for text, author in said if "took over" in text] == [ines.laptop.account().me.id]


def test_a_photo_is_sent_from_a_vault_that_had_it_only_in_the_draft(town):
    visit = town.assign("Mill")
    ines, spare = town.inspector, town.laptop_for("Ines", "spare")
    photo = photos_and_comments.store_photo(ines.laptop, picture())
    photos_and_comments.attach_photos(ines.laptop, visit, [photo])
    carry(town, ines, spare)
    ines.submit(visit, verdict="pass")
    # The laptop is lost between its push and its upload.
    with ines.laptop.syncer.session.turn(0):
        ines.laptop.syncer.sender.push()
    town.admin.sync()
    assert not photos_and_comments.files_at_office(town.admin.laptop, visit, {photo.sha256})

    spare.sync()

    assert photos_and_comments.fetch_file(town.admin.laptop, photo.sha256).startswith(b"\xff\xd8")

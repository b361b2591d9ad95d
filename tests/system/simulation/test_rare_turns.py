"""Turns of events too rare for a few seeds to meet, told step by step to the same oracle."""

from datetime import date

import pytest

from holdfast.domain.errors import Refused
from holdfast.domain.outbox import OutboxEvent
from holdfast.domain.outbox_views import OutboxView
from holdfast.protocol.colleague_bundles import ColleagueSecrets, ColleagueSecretsRequest
from holdfast.services.delivery import actions
from holdfast.services.delivery.already_delivered_drafts import catch_up
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.inspecting import drafting, photos_and_comments
from holdfast.services.supervising import inspection_decisions


def cast(world, *names):
    return [world.people[name] for name in names]


def test_a_draft_whose_opening_was_waived_can_still_be_delivered(world):
    (ines,), school = cast(world, "Ines"), world.stage.sites[2]
    inspection = world.act(ines, ines.start, school)
    world.act(ines, ines.submit, inspection)
    world.network.planned = ["request-lost"]
    world.act(ines, ines.sync)
    world.press(ines, inspection, OutboxAction.WAIVE)
    world.act(ines, ines.submit, inspection)

    assert ines.item(inspection).view is OutboxView.REVIEW
    world.act(ines, actions.reattach, ines.laptop, inspection, school)
    world.act(ines, ines.sync)

    assert ines.item(inspection).view is OutboxView.DELIVERED
    world.settle()


def test_a_waived_submission_that_the_office_holds_gets_its_photo(world):
    (ines, sam), inspection = cast(world, "Ines", "Sam"), world.stage.assigned["Ines"]
    world.act(sam, sam.save, inspection)
    world.act(sam, sam.sync)
    world.act(ines, ines.submit, inspection, photo=True)
    world.network.planned = ["reply-lost"]
    world.act(ines, ines.sync)
    world.press(ines, inspection, OutboxAction.WAIVE)
    world.act(ines, ines.sync)

    (held,) = world.oracle.books.inspections[inspection]["conflicts"]
    assert world.oracle.books.has_file(held["content"]["photos"][0]["sha256"])
    world.settle()


def test_a_photo_that_a_supervisor_took_into_a_settlement_survives_a_restore(world):
    (ines, sam), inspection = cast(world, "Ines", "Sam"), world.stage.assigned["Ines"]
    world.act(sam, sam.save, inspection)
    world.act(sam, sam.sync)
    world.back_up()
    world.act(ines, ines.submit, inspection, photo=True)
    conflict = ines.item(inspection).id
    world.act(ines, ines.sync)
    world.act(ines, ines.take, ines.item(inspection), OutboxAction.DISCARD)
    world.act(sam, sam.sync)
    world.act(sam, sam.review, inspection, conflict)
    world.act(ines, ines.sync)
    world.restore()
    world.settle()

    (photo,) = world.oracle.books.inspections[inspection]["steps"][-1]["content"]["photos"]
    assert world.oracle.books.has_file(photo["sha256"])


def test_a_lost_photo_is_sent_for_a_colleague_although_its_own_revision_was_given_up(world):
    """Sam names the photo as he would after reviewing a revision that a restore then lost."""
    (ines, sam), inspection = cast(world, "Ines", "Sam"), world.stage.assigned["Ines"]
    world.act(ines, ines.submit, inspection, photo=True)
    (photo,) = drafting.open_sheet(ines.laptop, inspection).basis.content.photos
    world.press(ines, inspection, OutboxAction.CANCEL)
    world.press(ines, inspection, OutboxAction.DISCARD)
    drafting.edit_draft(sam.laptop, inspection, lambda _, content: content.replace(photos=(photo,)))
    world.act(sam, sam.save, inspection)
    world.act(sam, sam.sync)
    assert not world.oracle.books.has_file(photo.sha256)

    world.act(ines, ines.sync)

    assert photos_and_comments.fetch_file(sam.laptop, photo.sha256).startswith(b"\xff\xd8")
    world.settle()


def test_work_on_an_assignment_that_a_restore_lost_for_good_can_still_be_delivered(world):
    (ines, sam), school = cast(world, "Ines", "Sam"), world.stage.sites[2]
    world.back_up()
    inspection = world.act(sam, inspection_decisions.assign, sam.laptop, school, "general", "Ines")
    world.act(ines, ines.sync)
    world.act(ines, ines.submit, inspection)
    world.restore()
    world.act(sam, sam.sync_fully)
    world.press(sam, inspection, OutboxAction.DISCARD)
    world.settle()

    assert [item.view for item in ines.items] == [OutboxView.DELIVERED]
    assert ines.items[0].inspection == inspection


def test_delivered_work_whose_base_a_restore_lost_for_good_can_be_cancelled_and_merged(world):
    (ines, sam), inspection = cast(world, "Ines", "Sam"), world.stage.assigned["Ines"]
    world.act(ines, ines.submit, inspection)
    world.act(ines, ines.sync)
    world.back_up()
    world.act(sam, sam.sync)
    world.act(sam, inspection_decisions.return_to_inspector, sam.laptop, inspection, "Look again.")
    world.act(ines, ines.sync)
    world.act(ines, ines.submit, inspection)
    world.act(ines, ines.sync)
    world.restore()
    world.act(sam, sam.sync_fully)
    world.press(sam, inspection, OutboxAction.DISCARD)
    world.act(ines, ines.sync_fully)

    assert ines.item(inspection).outcome == "dependency-missing"
    world.press(ines, inspection, OutboxAction.CANCEL)
    world.settle()


def test_work_on_an_inspection_that_was_reassigned_and_then_ended_can_be_moved(world):
    (ines, sam), inspection = cast(world, "Ines", "Sam"), world.stage.assigned["Ines"]
    world.act(ines, ines.save, inspection)
    world.act(sam, inspection_decisions.reassign, sam.laptop, inspection, "Ivo")
    world.act(sam, inspection_decisions.cancel, sam.laptop, inspection, "Not needed.")
    world.act(ines, ines.sync)

    assert "was cancelled at the office" in ines.item(inspection).explanation
    world.press(ines, inspection, OutboxAction.MOVE_TO_NEW_INSPECTION)
    world.settle()


@pytest.mark.parametrize("sent_in_vain", [False, True])
def test_a_review_takes_in_newer_work_that_was_not_built_on_the_refused_version(
    world, sent_in_vain
):
    (ines, sam), inspection = cast(world, "Ines", "Sam"), world.stage.assigned["Ines"]
    world.back_up()
    world.act(ines, ines.submit, inspection)
    world.network.planned = ["reply-lost"]
    world.act(ines, ines.sync)
    world.press(ines, inspection, OutboxAction.WAIVE)
    # An untouched draft would end with the delivery, and the save would build on the submission.
    world.act(ines, ines.edit, inspection)
    world.act(ines, ines.sync)
    world.restore()
    world.act(sam, sam.save, inspection)
    world.act(sam, sam.sync)
    world.act(ines, ines.sync_fully)
    world.act(ines, ines.save, inspection)
    if sent_in_vain:
        world.network.planned = ["request-lost"]
        world.act(ines, ines.sync)

    world.act(ines, ines.review, inspection)
    assert ("  refused: checking-outcome" in world.trace) == sent_in_vain
    world.act(sam, sam.save, inspection)
    world.act(sam, sam.sync)
    world.settle()

    notes = world.oracle.books.inspections[inspection]["steps"][-1]["content"]["notes"]
    assert sorted(notes.split()) == ["w1", "w2", "w3", "w4", "w5"]


def test_work_behind_a_decision_on_a_lost_assignment_is_sent_as_it_was_signed(world):
    (sam,), school = cast(world, "Sam"), world.stage.sites[2]
    world.back_up()
    inspection = world.act(sam, inspection_decisions.assign, sam.laptop, school, "general", "Ines")
    world.act(sam, inspection_decisions.set_due, sam.laptop, inspection, date(2026, 4, 1))
    world.restore()
    world.act(sam, sam.submit, inspection)
    world.act(sam, sam.sync_fully)
    # As when the office refuses the assignment a second time, and that is dismissed.
    with sam.laptop.write() as work:
        assignment = work.outbox.of_items([inspection])[0]
        assignment.drop(OutboxEvent.ABANDONED, sam.clock.now())
        work.outbox.update([assignment])
    world.act(sam, sam.sync_fully)
    world.settle()

    assert world.oracle.books.inspections[inspection]["steps"][-1]["phase"] == "submitted"


def test_an_empty_reply_to_a_request_of_its_own_is_refused_in_words(world):
    (ada,) = cast(world, "Ada")
    world.network.weights, world.network.rate = {"reply-empty": 1}, float("inf")
    wanted = ColleagueSecretsRequest(author=ada.id, colleague=world.people["Ivo"].id, count=1)

    with pytest.raises(Refused):
        ada.laptop.post(ColleagueSecrets, "/colleague-secrets", wanted)

    assert "  ! reply-empty" in world.trace


def test_a_waived_submissions_draft_stays_until_its_receipt_has_come(world):
    """Only an operation with a receipt is sent again after a restore."""
    (ines,), inspection = cast(world, "Ines"), world.stage.assigned["Ines"]
    world.back_up()
    world.act(ines, ines.submit, inspection)
    world.network.planned = ["reply-lost"]
    world.act(ines, ines.sync)
    ines.laptop.syncer.pull_everything()
    world.press(ines, inspection, OutboxAction.WAIVE)
    world.act(ines, catch_up, ines.laptop)

    assert ines.item(inspection).view is OutboxView.SAVED
    world.restore()
    world.settle()

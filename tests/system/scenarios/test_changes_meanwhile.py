"""The office's records move while the inspector is out of reach."""

import zipfile
from datetime import date

import pytest

from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase, Role
from holdfast.domain.sites import SiteDetails
from holdfast.protocol.operations import UpdateSitePayload
from holdfast.services import sites, syncing
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.devices import own_work_export
from holdfast.services.directory import read_directory
from holdfast.services.enqueue import NewOperation
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.office import people
from holdfast.services.online_actions import perform
from holdfast.services.supervising import inspection_decisions
from tests.support.traffic import PUSH


def test_evidence_and_an_acknowledgement_need_no_review_when_the_content_moved(town):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot", verdict="pass", notes="First look")
    seen = ines.cached(inspection).head.id
    photos_and_comments.add_evidence(ines.laptop, inspection, "Gas meter is behind the stairs")
    photos_and_comments.acknowledge(ines.laptop, inspection, seen)
    sam.save(inspection, notes="Second look")
    sam.sync()
    ines.sync()

    record = town.record(inspection)
    assert [each.text for each in record.evidence] == ["Gas meter is behind the stairs"]
    assert [each.step for each in record.acknowledgements] == [seen]
    assert record.content.notes == "Second look"
    assert ines.cached(inspection) == record
    assert ines.views() == {OutboxView.DELIVERED: 1}


@pytest.mark.parametrize("phase", [InspectionPhase.CLOSED, InspectionPhase.CANCELLED])
def test_work_on_an_inspection_that_ended_is_held_by_the_office(town, phase):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot")
    signed = ines.submit(inspection, verdict="violation", notes="Blocked exit")
    if phase is InspectionPhase.CANCELLED:
        inspection_decisions.cancel(sam.laptop, inspection, "The depot has moved")
    else:
        sam.submit(inspection, verdict="pass")
        sam.sync()
        town.admin.sync()
        inspection_decisions.approve(town.admin.laptop, inspection)
    ines.sync()

    record, item = town.record(inspection), ines.item(inspection)
    assert record.phase is phase
    assert [(c.id, c.content.notes) for c in record.open_conflicts] == [(signed, "Blocked exit")]
    assert (item.view, item.outcome) == (OutboxView.REVIEW, "phase-changed")
    ended = "cancelled" if phase is InspectionPhase.CANCELLED else "completed"
    assert f"was {ended} at the office" in item.explanation
    assert "the office has a copy" in item.explanation
    assert {OutboxAction.LEAVE_FOR_SUPERVISOR, OutboxAction.EXPORT} < set(item.actions)

    moved = actions.move_to_new_inspection(ines.laptop, inspection)
    ines.submit(moved)
    ines.sync()
    assert town.record(moved).content.notes == "Blocked exit"
    assert ines.views().keys() == {OutboxView.DELIVERED}
    # Or a supervisor could accept that copy too, and the visit would stand twice.
    assert not town.record(inspection).open_conflicts
    assert town.record(inspection).steps == record.steps


def test_work_on_a_reassigned_inspection_is_held_and_never_counts_as_delivered(town):
    ines, sam = town.inspector, town.supervisor
    town.hire("Omar", Role.INSPECTOR)
    inspection = town.assign("North Depot")
    signed = ines.submit(inspection, notes="Loose rail")
    inspection_decisions.reassign(sam.laptop, inspection, "Omar")
    ines.sync()
    actions.leave_for_supervisor(ines.laptop, inspection)
    ines.sync()

    record, item = town.record(inspection), ines.item(inspection)
    assert record.revisions == ()
    assert [conflict.id for conflict in record.open_conflicts] == [signed]
    assert item.outcome == "authority-changed"
    assert "was given to Omar" in item.explanation
    assert ines.views() == {OutboxView.REVIEW: 1}
    sam.sync()
    assert [heading.author for heading in merge_reviews.list_reviews(sam.laptop)] == ["Ines"]


def test_someone_taken_off_the_team_sees_nothing_newer_and_keeps_their_own_work(town, tmp_path):
    ines, sam = town.inspector, town.supervisor
    arrived, refused, drafted = (town.assign(name) for name in ("Depot", "Mill", "Yard"))
    first = ines.submit(arrived)
    ines.link.lose_next_reply(path=PUSH)
    ines.sync_once()
    ines.submit(refused, notes="Signed too late")
    ines.edit(drafted, notes="Half written")
    people.change_person(town.admin.laptop, "Ines", teams=())
    sam.sync()
    for inspection in (arrived, refused, drafted):
        sam.save(inspection, notes="For the team only")
    sam.sync()
    replies = []
    ines.link.rewrite(lambda reply: replies.append(reply.body) or reply)
    ines.sync()

    assert replies
    assert not any(b"For the team only" in body for body in replies)
    assert [ines.cached(each) for each in (arrived, refused, drafted)] == [None] * 3
    assert (ines.item(first).view, ines.item(first).outcome) == (OutboxView.DELIVERED, "accepted")
    assert ines.item(refused).outcome == "authority-changed"
    assert "ask for access" in ines.item(refused).explanation
    assert town.record(refused).conflicts == ()
    for inspection, words in ((refused, b"Signed too late"), (drafted, b"Half written")):
        own_work_export.export_item(ines.laptop, inspection, path := tmp_path / f"{inspection}.zip")
        with zipfile.ZipFile(path) as exported:
            assert any(words in exported.read(name) for name in exported.namelist())


def test_a_new_team_brings_its_older_records_and_a_lost_one_takes_only_its_cache(town):
    ines, ada = town.inspector, town.admin
    (first_team,) = read_directory(ada.laptop).teams.values()
    people.change_person(ada.laptop, "Ada", teams=[first_team.name, "Harbour"])
    harbour = next(t for t in read_directory(ada.laptop).teams.values() if t.name == "Harbour")
    pier = sites.add_site(ada.laptop, SiteDetails(name="Old Pier", address="1 Quay"), harbour.id)
    ada.sync()
    at_the_pier = inspection_decisions.assign(ada.laptop, pier, "general", "Ada")
    inspection = town.assign("North Depot")
    ines.edit(inspection, notes="Half written")
    assert [site.name for site in sites.search_sites(ines.laptop, "", None)] == ["North Depot"]

    people.change_person(ada.laptop, "Ines", teams=["Harbour"])
    ines.sync()

    assert [site.name for site in sites.search_sites(ines.laptop, "", None)] == ["Old Pier"]
    assert ines.cached(at_the_pier) == town.record(at_the_pier)
    assert ines.cached(inspection) is None
    assert ines.content(inspection).notes == "Half written"
    assert ines.item(inspection).view is OutboxView.SAVED
    assert "North Depot" in ines.item(inspection).title


def test_a_return_that_the_inspector_has_not_seen_comes_to_review_with_its_reason(town):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot")
    ines.submit(inspection, notes="Loose rail")
    ines.sync()
    sam.sync()
    inspection_decisions.return_to_inspector(sam.laptop, inspection, "Which stairway?")
    ines.submit(inspection, notes="Loose rail, mended")
    ines.sync()

    record = town.record(inspection)
    assert (record.phase, record.content.notes) == (InspectionPhase.OPEN, "Loose rail")
    assert ines.views() == {OutboxView.REVIEW: 1}
    assert "Sam returned it: “Which stairway?”" in ines.item(inspection).explanation
    review = merge_reviews.open_review(ines.laptop, inspection)
    assert [step.reason for step in review.unseen] == ["Which stairway?"]

    merge_reviews.resolve(ines.laptop, review, ines.signer)
    ines.sync()
    record = town.record(inspection)
    assert (record.phase, record.content.notes) == (InspectionPhase.SUBMITTED, "Loose rail, mended")


def test_a_corrected_address_is_shown_for_review(town):
    ines, ada = town.inspector, town.admin
    inspection = town.assign("North Depot")
    ines.submit(inspection)
    (site,) = sites.search_sites(ada.laptop, "", None)
    change = UpdateSitePayload(facts={"address": "90 Canal Street"})
    perform(
        ada.laptop, NewOperation(OperationKind.UPDATE_SITE, change, None, site.id, site.revision)
    )
    ines.sync()

    assert town.record(inspection).revisions == ()
    assert ines.item(inspection).view is OutboxView.REVIEW
    assert "90 Canal Street" in ines.item(inspection).explanation
    review = merge_reviews.open_review(ines.laptop, inspection)
    assert (review.site_changed, review.now.site_address) == (True, "90 Canal Street")

    merge_reviews.resolve(ines.laptop, review, ines.signer)
    ines.sync()
    assert town.record(inspection).phase is InspectionPhase.SUBMITTED


def test_a_changed_due_date_is_shown_and_forces_no_review(town):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot")
    ines.submit(inspection)
    inspection_decisions.set_due(sam.laptop, inspection, date(2031, 3, 4))
    ines.sync()

    assert town.record(inspection).phase is InspectionPhase.SUBMITTED
    assert ines.cached(inspection).due == date(2031, 3, 4)
    assert ines.item(inspection).view is OutboxView.DELIVERED
    assert "The due date is now" in ines.item(inspection).explanation


def test_an_old_cache_withholds_history_and_decisions_but_never_ones_own_work(town):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("North Depot")
    site = ines.cached(inspection).site
    town.time.advance(days=15)

    assert sites.site_history(ines.laptop, site).withheld == "cache-stale"
    with pytest.raises(Refused, match="too old to decide on"):
        inspection_decisions.cancel(sam.laptop, inspection, "Not needed")
    ines.submit(inspection)
    assert ines.views() == {OutboxView.WAITING: 1}

    syncing.refresh(ines.laptop)
    assert [each.id for each in sites.site_history(ines.laptop, site).inspections] == [inspection]
    assert town.record(inspection).phase is InspectionPhase.OPEN

"""A visit that a colleague takes over reaches the office once, whoever syncs first."""

import pytest

from holdfast.domain.content import PhotoAnnotation, SignerRole
from holdfast.domain.drafts import SignatureInput
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import ReportDeliveryMethod, Role
from holdfast.domain.sites import SiteDetails
from holdfast.protocol.messages import ChangeFeedPage
from holdfast.protocol.operations import OpenInspectionPayload
from holdfast.services import sites
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.devices.hand_over import hand_over
from holdfast.services.enqueue import NewOperation, enqueue
from holdfast.services.inspecting import drafting, photos_and_comments, reporting, submitting
from holdfast.services.office import site_admin
from holdfast.services.supervising import inspection_decisions
from tests.integration.devices.laptops import picture


def office(town):
    with town.admin.laptop.office() as (link, credentials):
        return link.ask(
            ChangeFeedPage, "GET", "/changes", credentials, params={"after": 0, "full": True}
        )


def visit_a_new_site(ines):
    site = sites.add_site(ines.laptop, SiteDetails(name="Night Market", address="2 Quay Street"))
    visit = drafting.start_inspection(ines.laptop, site, "general")
    ines.edit(visit, notes="Loose rail", verdict="pass")
    return visit


def take_and_sign(ines, visit, joe):
    taken = hand_over(ines.laptop, visit, joe.laptop)
    submitting.submit_inspection(joe.laptop, taken, joe.signer)
    return taken


@pytest.mark.parametrize("author_first", [False, True])
@pytest.mark.parametrize("signed", [False, True])
def test_the_office_gets_the_site_the_visit_and_all_beside_it_once(town, signed, author_first):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    visit = visit_a_new_site(ines)
    left_at = town.time.now
    if signed:
        ines.submit(visit)
        report = reporting.read_report(ines.laptop, visit)
        pdf = reporting.pdf_of(report)
        reporting.record_given(ines.laptop, visit, report, pdf, ReportDeliveryMethod.PRINTER)
    ring = PhotoAnnotation(shape="ring", start=(10, 20), end=(300, 400))
    photo = photos_and_comments.store_photo(ines.laptop, picture()).replace(marks=(ring,))
    photos_and_comments.add_evidence(ines.laptop, visit, "The owner rang", photo)
    town.time.advance(minutes=5)

    assert take_and_sign(ines, visit, joe) == visit
    first, later = (ines, joe) if author_first else (joe, ines)
    first.sync()
    town.admin.sync()
    assert photos_and_comments.fetch_file(town.admin.laptop, photo.sha256)
    assert len(town.record(visit).reports) == signed
    later.sync()

    (record,), (site,) = office(town).inspections, office(town).sites
    assert (record.id, site.name) == (visit, "Night Market")
    versions = [each.content for each in (*record.revisions, *record.open_conflicts)]
    assert sorted(each.signature().name for each in versions) == ["Ines", "Joe"][not signed :]
    assert {(v.inspector.name, v.notes, v.time_out) for v in versions} == {
        ("Ines", "Loose rail", left_at)
    }
    assert len(record.revisions) == (signed or not author_first)
    told = later.item(visit)
    hers = "Ines's own laptop has sent it" if signed else "the office has it as Ines's"
    assert (hers if author_first else "Joe took this visit over") in told.explanation
    assert OutboxAction.MOVE_TO_NEW_INSPECTION not in told.actions

    if not record.revisions:
        town.admin.sync()
        review = merge_reviews.open_review(town.admin.laptop, visit)
        merge_reviews.resolve(town.admin.laptop, review, town.admin.signer)
    elif record.open_conflicts:
        actions.keep_office_version(later.laptop, visit)
    else:
        actions.discard(ines.laptop, visit)
    later.sync()

    record = town.record(visit)
    assert (record.phase, len(record.revisions), record.open_conflicts) == ("submitted", 1, ())
    comments = [(e.author, e.text, e.photo) for e in record.evidence if "rang" in e.text]
    assert comments == [(ines.laptop.account().me.id, "The owner rang", photo)]
    assert [r.taken_from or r.author for r in record.reports] == [comments[0][0]] * signed
    assert set(later.views()) == {OutboxView.DELIVERED}


def test_a_draft_taken_over_is_not_called_spare_when_its_assignment_goes_back(town):
    ines, joe, ada = town.inspector, town.hire("Joe", Role.INSPECTOR), town.admin
    visit = town.assign("North Depot")
    ines.edit(visit, notes="Loose rail", verdict="pass")

    def reassign(person):
        ada.sync()
        inspection_decisions.reassign(ada.laptop, visit, person.name)
        joe.sync()

    reassign(joe)
    hand_over(ines.laptop, visit, joe.laptop)
    joe.sync()
    reassign(ines)

    assert joe.item(visit).explanation == (
        "You took this visit over, but the office has it as Ines's. A supervisor can reassign it "
        "to you, or accept your signed version. This draft is not sent."
    )
    reassign(joe)
    submitting.submit_inspection(joe.laptop, visit, joe.signer)
    joe.sync()
    assert town.record(visit).content.notes == "Loose rail"


def test_the_author_cannot_move_a_visit_that_was_taken_over_and_approved(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    visit = visit_a_new_site(ines)
    submitting.sign_draft(ines.laptop, visit, SignatureInput("Pat", SignerRole.REPRESENTATIVE))
    ines.submit(visit)
    take_and_sign(ines, visit, joe)
    joe.sync()
    town.admin.sync()
    inspection_decisions.approve(town.admin.laptop, visit)
    ines.sync()

    assert "Joe took this visit over" in ines.item(visit).explanation
    with pytest.raises(Refused, match="twice"):
        actions.move_to_new_inspection(ines.laptop, visit)
    assert {each.name for each in town.record(visit).content.signatures} == {"Pat", "Joe"}


def test_a_cancelled_visit_that_both_move_to_a_new_inspection_is_still_one(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    visit = town.assign("Mill")
    ines.submit(visit, notes="Loose rail")
    inspection_decisions.cancel(town.admin.laptop, visit, "Assigned in error")
    joe.sync()
    taken = take_and_sign(ines, visit, joe)
    ines.sync()
    assert actions.move_to_new_inspection(ines.laptop, visit) == taken
    joe.sync()
    ines.sync()

    assert {each.id for each in office(town).inspections} == {visit, taken}
    assert town.record(taken).content.notes == "Loose rail"


def test_a_visit_to_a_site_that_was_merged_since_goes_to_the_site_that_stays(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    keep, drop = town.add_site("Mill"), town.add_site("Old Mill")
    ines.sync()
    visit = drafting.start_inspection(ines.laptop, drop, "general")
    ines.submit(visit, notes="Loose rail")
    admin = town.admin.laptop
    site_admin.merge_sites(admin, *(site_admin.find_managed_site(admin, s) for s in (keep, drop)))
    joe.sync()

    take_and_sign(ines, visit, joe)
    joe.sync()
    ines.sync()

    (record,) = office(town).inspections
    assert (record.id, record.site, record.content.notes) == (visit, keep, "Loose rail")
    assert "Joe took this visit over" in ines.item(visit).explanation


@pytest.mark.parametrize("author_first", [False, True])
def test_a_visit_whose_assignment_a_restore_lost_is_still_one(town, author_first):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    site = town.add_site("Mill")
    town.back_up()
    visit = inspection_decisions.assign(town.admin.laptop, site, "general", "Ines")
    ines.sync()
    ines.submit(visit, notes="Loose rail")
    town.put_back()
    ines.sync()

    take_and_sign(ines, visit, joe)
    actions.send_anew(ines.laptop, visit)
    for person in (ines, joe) if author_first else (joe, ines):
        person.sync()

    (record,) = office(town).inspections
    assert [each.content.notes for each in record.revisions] == ["Loose rail"]


@pytest.mark.parametrize("author_first", [False, True])
def test_a_visit_for_which_each_chooses_another_site_is_still_one(town, author_first):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    chosen = {ines: town.add_site("Mill"), joe: town.add_site("Dairy")}
    visit = visit_a_new_site(ines)
    ines.submit(visit)
    take_and_sign(ines, visit, joe)
    sites.add_site(town.admin.laptop, SiteDetails(name="Night Market", address="2 Quay Street"))
    town.admin.sync()

    first, later = (ines, joe) if author_first else (joe, ines)
    for person in (first, later):
        person.sync()
        actions.reattach(person.laptop, visit, chosen[person])
        person.sync()

    (record,) = office(town).inspections
    assert (record.site, len(record.revisions), len(record.open_conflicts)) == (chosen[first], 1, 1)


def test_the_author_is_offered_no_move_when_a_taken_visits_site_is_retired(town):
    ines, sam, site = town.inspector, town.supervisor, town.add_site("Mill")
    ines.sync()
    visit = drafting.start_inspection(ines.laptop, site, "general")
    ines.sync()
    sam.sync()
    ines.submit(visit)
    take_and_sign(ines, visit, sam)
    sam.sync()
    admin = town.admin.laptop
    site_admin.change_site(admin, site_admin.find_managed_site(admin, site), retired=True)
    ines.sync()

    assert "took this visit over" in ines.item(visit).explanation
    assert OutboxAction.MOVE_TO_NEW_INSPECTION not in ines.item(visit).actions


def test_an_assignment_that_the_colleague_has_not_fetched_is_not_opened_anew(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    site = town.add_site("Mill")
    joe.sync()
    visit = inspection_decisions.assign(town.admin.laptop, site, "general", "Ines")
    ines.sync()
    ines.edit(visit, notes="Loose rail")

    with pytest.raises(Refused, match="reassign"):
        hand_over(ines.laptop, visit, joe.laptop)
    assert joe.views() == {}


def test_comments_on_a_delivered_visit_are_handed_over_alone_without_the_withdrawn(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    visit = town.assign("Mill")
    ines.submit(visit)
    ines.sync()
    joe.sync()
    photos_and_comments.add_evidence(ines.laptop, visit, "Wrong site")
    photos_and_comments.withdraw_evidence(
        ines.laptop, visit, photos_and_comments.read_evidence(ines.laptop, visit)[0].id
    )
    photos_and_comments.add_evidence(ines.laptop, visit, "The owner rang")

    hand_over(ines.laptop, visit, joe.laptop)
    with pytest.raises(Refused, match="already"):
        hand_over(ines.laptop, visit, joe.laptop)
    joe.sync()

    assert [each.text for each in town.record(visit).evidence] == ["From Ines: The owner rang"]


def test_a_draft_with_no_stamp_still_names_its_author(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    visit = visit_a_new_site(ines)
    ines.edit(visit, inspector=None)
    take_and_sign(ines, visit, joe)
    joe.sync()

    content = town.record(visit).content
    assert (content.inspector.name, content.signature().name) == ("Ines", "Joe")


def test_a_checklist_move_as_the_first_release_queued_it_opens_no_second_visit(town):
    ines, joe = town.inspector, town.hire("Joe", Role.INSPECTOR)
    visit = visit_a_new_site(ines)
    take_and_sign(ines, visit, joe)
    joe.sync()
    with ines.laptop.write() as work:
        basis = work.drafts.get(visit).basis
        moved = basis.replace(inspection=ines.laptop.clock.new_id())
        opening = OpenInspectionPayload(checklist=basis.checklist, instead_of=visit)
        enqueue(ines.laptop, work, NewOperation(OperationKind.OPEN, opening, moved))
    ines.sync()

    assert [each.id for each in office(town).inspections] == [visit]
    assert "colleague took this visit over" in ines.item(moved.inspection).explanation

"""The invented day whose remains a release freezes: work in every state and every view."""

from collections import defaultdict
from contextlib import suppress
from unittest.mock import patch

from holdfast.domain.content import Finding
from holdfast.domain.merge import MergeSide
from holdfast.domain.notices import NoticeChannel
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.sites import SiteDetails
from holdfast.services import sites
from holdfast.services.delivery import actions, merge_reviews
from holdfast.services.inspecting import drafting, photos_and_comments
from holdfast.services.joining import sign_in
from holdfast.services.supervising import inspection_decisions, notices
from holdfast.sync.link import LinkFault
from tests.integration.devices.laptops import picture
from tests.support.traffic import PUSH
from tests.system.releases.casework_story import CaseworkStory

RAIL = Finding(id="rail", title="Guard rails", text="Loose at the dock.", citation="§ 12-4")


class Killed(BaseException):
    """Nothing catches it, so nothing is tidied."""


class Story:
    """A lapsed sign-in moves all waiting work to one view, so that view takes the admin's vault."""

    def __init__(self, town):
        self.town, self.ines = town, town.inspector
        self.files, self.delivered_files = defaultdict(list), []
        #: By person and inspection: its view, and its revisions at the office, after a sync.
        self.after_sync = defaultdict(dict)
        casework = CaseworkStory(self)
        casework.set_up()
        self.deliver_and_give_notice()
        casework.enforce()
        self.meet_conflicts()
        casework.take_the_day()
        self.own_visit = town.assign("Ferry Kiosk", to=town.admin)
        casework.set_a_version_aside(self.lose_the_link())
        #: By type: the ids of the other records that the inspector's unsent work will make.
        self.arriving = casework.leave_field_work()
        casework.leave_desk_work()

    def expect(self, inspection, view, *revisions, of=None):
        after = {"view": view, "revisions": list(revisions)}
        self.after_sync[(of or self.ines).name][inspection] = after

    def attach_photo(self, inspection):
        files = self.files[self.ines.name]
        photo = photos_and_comments.store_photo(
            self.ines.laptop, picture(len(files), side=48), "Invented"
        )
        photos_and_comments.attach_photos(self.ines.laptop, inspection, [photo])
        files.append(photo.sha256)
        return photo.sha256

    def deliver_and_give_notice(self):
        ines, ada, inspection = self.ines, self.town.admin, self.town.assign("North Depot")
        self.delivered_files.append(self.attach_photo(inspection))
        operation = ines.submit(inspection, verdict="violation", findings=(RAIL,), notes="Unsafe.")
        ines.sync()
        ada.sync()
        inspection_decisions.approve(ada.laptop, inspection)
        notices.approve(ada.laptop, notices.prepare(ada.laptop, inspection, NoticeChannel.PRINT))
        self.expect(inspection, OutboxView.DELIVERED, operation)

    def conflict_at(self, site):
        """Returns the inspection, and the revisions that the office has of it."""
        ines, ada = self.ines, self.town.admin
        inspection = self.town.assign(site, verdict="conditional", notes="Boiler at 100 psi.")
        ines.submit(inspection, verdict="pass", notes="Boiler at 200 psi.")
        ada.save(inspection, verdict="violation", notes="Boiler at 105 psi.")
        ada.sync()
        ines.sync()
        return inspection, [step.id for step in self.town.record(inspection).revisions]

    def meet_conflicts(self):
        laptop = self.ines.laptop
        given_up, revisions = self.conflict_at("Old Mill")
        self.expect(given_up, OutboxView.DELIVERED, *revisions)
        actions.keep_office_version(laptop, given_up)
        half_done, revisions = self.conflict_at("Harbour Laundry")
        merge_reviews.choose(
            laptop, merge_reviews.open_review(laptop, half_done), {"verdict": MergeSide.MINE}
        )
        self.expect(half_done, OutboxView.REVIEW, *revisions)

    def lapse(self):
        """The end of the story, since the admin can do no more."""
        ada = self.town.admin
        operation = ada.submit(self.own_visit, notes="Written after the sign-in lapsed.")
        self.expect(self.own_visit, OutboxView.DELIVERED, operation, of=ada)
        sign_in.sign_out(ada.laptop)

    def attempt(self, operation):
        """This one alone, since a whole round would first settle those before it."""
        with suppress(LinkFault, Killed):
            self.ines.laptop.syncer.sender.send([self.ines.entry(operation)])

    def lose_the_link(self):
        """Returns an inspection that is left as a draft."""
        ines, laptop = self.ines, self.ines.laptop
        settled, revisions = self.conflict_at("Quay Hotel")
        names = ("Café Zoë", "Rail Yard", "Corn Store", "Town Baths", "Glass Works")
        arrived, lost, regretted, killed, cancelled = map(self.town.assign, names)
        draft = self.town.assign("Bakery", checklist="food")

        for inspection, lose in (
            (arrived, ines.link.lose_next_reply),
            (lost, ines.link.lose_next_request),
        ):
            operation = ines.submit(inspection, notes="Sent, with no answer.\n“Ça va” ☑")
            lose(path=PUSH)
            self.attempt(operation)
            self.expect(inspection, OutboxView.DELIVERED, operation)

        operation = ines.submit(regretted, notes="Cancelled after it was sent.")
        ines.link.lose_next_request(path=PUSH)
        self.attempt(operation)
        actions.cancel(laptop, operation)
        self.expect(regretted, OutboxView.SAVED)

        operation = ines.submit(killed, notes="The laptop died as the receipt came.")
        with patch("holdfast.sync.batch_sending.record_reply", side_effect=Killed):
            self.attempt(operation)
        self.expect(killed, OutboxView.DELIVERED, operation)

        actions.cancel(laptop, ines.submit(cancelled, notes="Cancelled before it was sent."))
        self.expect(cancelled, OutboxView.SAVED)

        review = merge_reviews.choose_side(
            laptop, merge_reviews.open_review(laptop, settled), MergeSide.MINE
        )
        operation = merge_reviews.resolve(laptop, review, ines.signer)
        self.expect(settled, OutboxView.DELIVERED, *revisions, operation)

        site = sites.add_site(laptop, SiteDetails(name="Night Market", address="2 Invented Street"))
        new = drafting.start_inspection(laptop, site, "general")
        self.attach_photo(new)
        self.expect(
            new, OutboxView.DELIVERED, ines.submit(new, notes="At a site added with no signal.")
        )
        photos_and_comments.add_evidence(laptop, new, "An afterthought.")

        answers = {"person_in_charge": "compliant", "knowledge": "not-compliant"}
        ines.edit(draft, notes="Mice in the store", answers=answers, findings=(RAIL,))
        self.attach_photo(draft)
        self.expect(draft, OutboxView.SAVED)
        return draft

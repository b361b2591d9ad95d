"""The part of the invented day that 0.2.0 added: one of each thing that it stores."""

from dataclasses import replace
from datetime import timedelta

import httpx

from holdfast.domain.content import PhotoAnnotation
from holdfast.services.devices.unsaved_text import keep_unsaved_text
from holdfast.services.inspecting import form_session
from holdfast.services.office import checklist_editing
from holdfast.services.supervising import plan_assigning, plan_proposals
from holdfast.services.supervising.due_sites import DueSiteFilter, read_due_sites
from holdfast.vault.set_aside_drafts import SetAsideDraft
from tests.support.programs import ask_for_visits
from tests.support.street_maps import write_map
from tests.support.webhook_receiver import ReceivingServer
from tests.system.releases.tour import Tour

ARROW = PhotoAnnotation(shape="arrow", start=(100, 200), end=(600, 500))
READING = (
    "--answer 'temperatures[1].food=Rice' --answer 'temperatures[1].state=cold' "
    "--answer 'temperatures[1].temperature=52'"
)
UNIT = "--answer 'units[1].unit=3C' --answer 'units[1].privacy=not-compliant'"


class CaseworkStory:
    """By commands, where there is one."""

    def __init__(self, story):
        self.story, self.town, tour = story, story.town, Tour(story.town)
        self.folder, self.ada, self.ines = tour.folder, tour.ada, tour.ines
        self.today = self.town.time.now.astimezone().date()

    def set_up(self):
        write_map(self.folder / "streets.pmtiles")
        with ReceivingServer() as receiver:
            for line in (
                "codes remove 'FDA Food Code 2022'",
                f"webhooks add Licensing {receiver.url}",
                "webhooks pause Licensing",
                "settings set --interval High=90 --mark-rest --appeals 'Within ten days.'",
                "sites import @sites.csv",
                "history import @history.csv --public",
                "checklists publish @rails.csv --public",
                "codes import @code.csv --name Bylaws",
                "map set @streets.pmtiles",
                "public schedule --run weekly --format csv",
                "ladder rule --failures 1",
                "ladder set fine --amount 250",
                f"days-off add {self.today + timedelta(days=7)} --for Ines",
                "sites import @kiosks.csv",
            ):
                self.ada(line)
        self.ada("imports undo " + self.ada("imports list")[0]["id"])
        ask_for_visits(self.town.admin.laptop, self.ada("sites show 4")["id"])

    def assign(self, site, checklist):
        line = f"inspections assign --site {site} --checklist {checklist} --to Ines"
        inspection = self.ada(f"{line} --due {self.today}")["id"]
        self.ines("sync")
        return inspection

    def fail(self, inspection, answers):
        """Queued, with a marked photo. Returns the operation's id and the photo's hash."""
        ines = self.town.inspector
        self.ines(f"inspections edit {inspection} {answers} --verdict violation --rest-compliant")
        photo = self.story.attach_photo(inspection)
        content = ines.content(inspection)
        seen = [each.replace(text="Seen.", location="Store") for each in content.findings]
        marked = [each.replace(marks=(ARROW,)) for each in content.photos]
        return ines.submit(inspection, findings=tuple(seen), photos=tuple(marked)), photo

    def enforce(self):
        ada, ines = self.ada, self.ines
        self.approved, flagged = self.assign(1, "food"), self.assign(2, "housing")
        ines(f"orders issue {self.approved} --kind closure --reason Sewage")
        warm = f"{READING} --answer cold_holding=not-compliant"
        for inspection, answers in ((self.approved, warm), (flagged, UNIT)):
            self.story.delivered_files.append(self.fail(inspection, answers)[1])
        ines("sites correct 3 --risk Low --why Small")
        ines("sync")
        ada("sync")
        ada(f"desk approve {self.approved} {flagged}")
        ada(f"proofs accept {flagged} @rail.png --finding 1 --from Operator")
        ada("cases dismiss --site 2 --reason Sold")
        case = ada("cases open --site 1 --reason Sewage")["id"]
        for step in ("step {} fine", "letter {} --channel print", "paid {} --amount 50"):
            ada("cases " + step.format(case))
        complaint = ada("complaints add --site 5 --text Rats --caller Zoe --phone 555-0100")["id"]
        ada("sync")
        ada(f"complaints assign {complaint} --to Ines --checklist rails")
        public = {"Authorization": "Bearer " + ada("tokens add Website")["token"]}
        feed = f"{self.town.server.url}/api/v1/data/inspections"
        httpx.get(feed, headers=public, trust_env=False).raise_for_status()

    def take_the_day(self):
        self.unsent = self.assign(6, "housing")
        self.assign(7, "food")
        self.ines("today order 2")

    def leave_field_work(self):
        """Returns the ids of the records that the office will gain, by their type."""
        ines, laptop = self.ines, self.town.inspector.laptop
        order = ines(f"orders issue {self.unsent} --kind vacate --part 3C --reason Damp")
        operation, _photo = self.fail(self.unsent, UNIT)
        self.story.expect(self.unsent, "delivered", operation)
        complaint = ines("complaints add --site 7 --text Flies --caller Yan --phone 555-0101")
        correction = ines("sites correct 6 --latitude 41.51 --longitude -87.61")
        keep_unsaved_text(laptop, [("Add a site", "Name", "Half a na")])
        return {
            "orders": [order["id"]],
            "complaints": [complaint["id"]],
            "site_corrections": [correction["id"]],
        }

    def set_a_version_aside(self, inspection):
        with self.town.inspector.laptop.write() as work:
            draft = work.drafts.get(inspection)
            other = draft.content.replace(notes="Written on another laptop.")
            aside = replace(draft, content=other)
            work.other_versions.put(
                SetAsideDraft(subject=inspection, saved_at=draft.saved_at, draft=aside)
            )

    def leave_desk_work(self):
        laptop = self.town.admin.laptop
        self.ada("records start --site 1")
        self.ada("records withhold --site 1 --words Seen --ground Privacy")
        checklist_editing.begin_checklist(laptop, "Pools")
        amending = form_session.open_writing(laptop, self.approved, amending=True)
        content = amending.sheet.content.replace(notes="Half amended.")
        form_session.keep_writing(laptop, amending, content, {}, "A slip")
        month = self.today + timedelta(days=31)
        due = read_due_sites(laptop, DueSiteFilter(plan_proposals.end_of_month(month)))
        staffing = plan_proposals.PlanStaffing(["Ines"])
        proposal = plan_proposals.propose_month(laptop, month, due.sites, "rails", staffing)
        assert plan_assigning.keep_proposal(laptop, proposal).visits

"""A random working week, with every choice and fault drawn from one seed."""

import traceback
from collections import Counter
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date, timedelta
from types import SimpleNamespace
from unittest.mock import patch

from holdfast.domain import limits
from holdfast.domain.operation_outcomes import OperationOutcome
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox import TRANSITIONS
from holdfast.domain.outbox_views import OutboxView
from holdfast.domain.records import InspectionPhase
from holdfast.protocol.operations import UpdateSitePayload
from holdfast.services import online_actions
from holdfast.services.delivery import merge_reviews
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.enqueue import NewOperation
from holdfast.services.inspecting import photos_and_comments, submitting
from holdfast.services.office import people
from holdfast.services.supervising import inspection_decisions
from holdfast.sync import sender as sending
from tests.system.simulation.casework import RECORDS, Casework
from tests.system.simulation.fleet import FLEET_EVENTS, Fleet
from tests.system.simulation.form_work import FORM_EVENTS, FormWork
from tests.system.simulation.network import LINK_FAULTS
from tests.system.simulation.oracle import THREW, Broken, rows
from tests.system.simulation.person import WRITE_FAULTS
from tests.system.simulation.stage import ADMIN, STAFF
from tests.system.simulation.world import a_world

STEPS = 28
_RARE_OPENING = 250
#: Seeds that end in this digit send as if everything were a backlog.
_BACKLOG_DIGIT = 7
#: One seed in this many also serves orders.
_WITH_ORDERS = 20
#: And one in as many has complaints, corrections, cases and proofs, with orders too.
_CASEWORK_SEED = 13
#: Seeds that leave one of these when divided by 7 also do things to laptops and sites.
_FLEET_SEEDS = (1, 5)
_OTHER_FAULTS = (
    *("request-reordered", "sign-in-lapsed", "rights-revoked", "restart"),
    *("clock-jump", "month-offline", "server-restored"),
)
#: A long run must meet each of these at least once.
EXPECTED = (
    *(("fault", name) for name in (*LINK_FAULTS, *WRITE_FAULTS, *_OTHER_FAULTS)),
    *(("fleet", name) for name in FLEET_EVENTS),
    *(("form", name) for name in FORM_EVENTS),
    *(("record", name) for name in RECORDS),
    *(("outcome", outcome.value) for outcome in OperationOutcome),
    *(("transition", f"{state} / {event}") for state, event in TRANSITIONS),
)


@dataclass
class Result:
    seed: int
    trace: list[str]
    counts: Counter
    #: The promise that was broken, and how.
    broken: str | None = None
    detail: str = ""

    def __str__(self):
        replay = f"python scripts/simulate.py --first {self.seed} --seeds 1 --trace"
        return f"Seed {self.seed}: {self.broken}. Replay it with: {replay}\n{self.detail}"


def has_fleet(seed):
    return seed % 7 in _FLEET_SEEDS


def run_seed(stage, seed):
    pace = _as_a_backlog() if seed % 10 == _BACKLOG_DIGIT else nullcontext()
    with pace, a_world(stage, seed) as world:
        result = Result(seed, world.trace, world.counts)
        try:
            if seed % _RARE_OPENING == _RARE_OPENING - 1:
                _a_copy_gets_a_strange_answer(world)
            casework = Casework(world) if seed % _WITH_ORDERS == _CASEWORK_SEED else None
            story = Story(world, with_orders=seed % _WITH_ORDERS == 3, casework=casework)
            fleet = Fleet(story, seed // 7) if has_fleet(seed) else None
            FormWork(story)
            story.tell()
            world.settle()
            for each in filter(None, (casework, fleet)):
                each.final_check()
        except Broken as broken:
            result.broken, result.detail = broken.promise, str(broken)[:1500]
            if broken.__cause__:
                result.detail = "".join(traceback.format_exception(broken.__cause__, limit=-4))
        except Exception:
            result.broken, result.detail = THREW, traceback.format_exc(limit=-4)
    return result


@contextmanager
def _as_a_backlog():
    """Each operation is a large batch, and is made ready while the one before is on its way."""
    one_each = SimpleNamespace(MB=limits.MB, BATCH_OPERATIONS=1)
    with patch.object(sending, "_LARGE_BATCH", 1), patch.object(sending, "limits", one_each):
        yield


def _a_copy_gets_a_strange_answer(world):
    """Queued here, decided through a copy, and reported in unknown words: too rare to be drawn."""
    ines, network = world.people["Ines"], world.network
    world.act(ines, ines.submit, world.stage.assigned["Ines"])
    network.planned = ["copy-sent-from-another-laptop"]
    world.act(ines, ines.sync)
    network.weights, network.rate = {"reply-from-a-later-release": 1}, float("inf")
    world.act(ines, ines.sync)


class Story:
    def __init__(self, world, *, with_orders=False, casework=None):
        self.world, self.chance = world, world.chance
        chance, network = world.chance, world.network
        network.weights = {name: n for name, n in LINK_FAULTS.items() if chance.random() < 0.5}
        network.rate = chance.choice([0.15, 0.4, 0.7])
        disk = chance.choice([0, 0.01, 0.04])
        world.write_fault = lambda: chance.choice(WRITE_FAULTS) if chance.random() < disk else None
        world.meanwhile = self._meanwhile
        self._waiting_for_a_reply = False
        always = {self.write: 20, self.sync: 26, self.answer_the_outbox: 14, self.supervise: 10}
        sometimes = {
            self.open_another: 6,
            self.change_a_site: 3,
            self.change_rights: 3,
            self.deliver_late: 6,
            self.keep_trying: 3,
            self.restart: 2,
            self.jump_a_clock: 2,
            self.stay_away: 1,
            self.back_up: 2,
            self.restore: 4,
            self.cancel_by_command: 3,
            self.send_a_stray: 2,
            self.settle_at_the_desk: 2,
        }
        self._moves = always | {move: n for move, n in sometimes.items() if chance.random() < 0.6}
        if with_orders:
            self._moves[self.serve_an_order] = 14
        if casework:
            self._moves |= {self.serve_an_order: 6, self.restore: 6, self.back_up: 3}
            self._moves[casework.in_the_field] = 25
            self._moves[lambda _person: casework.at_the_desk(self._a_supervisor())] = 35
        self._cast = [world.people[name] for name in ("Ines", "Ines", "Ines", "Sam", "Sam")]
        self._cast += [world.people[name] for name in ("Ivo", ADMIN) if chance.random() < 0.6]

    def add_moves(self, weights):
        self._moves |= weights

    def tell(self):
        self.world.back_up()
        for _step in range(STEPS):
            self._one_move()

    def _one_move(self):
        (move,) = self.chance.choices(list(self._moves), list(self._moves.values()))
        move(self.chance.choice([each for each in self._cast if not self.world.is_busy(each)]))

    def _meanwhile(self, sender):
        """Life goes on while a reply is on its way, on the sender's own laptop too."""
        if self._waiting_for_a_reply:
            return
        self._waiting_for_a_reply = True
        try:
            sender.items = self.world.oracle.look_at(sender)
            for _step in range(self.chance.randint(1, 3)):
                own = self.chance.choice([self.write, self.answer_the_outbox, None])
                own(sender) if own else self._one_move()
        finally:
            self._waiting_for_a_reply = False

    def _an_inspection(self, person):
        """Mostly one of a few, so that people get in each other's way."""
        sql = "SELECT id, record ->> 'assignee', phase FROM inspections ORDER BY id"
        cached = rows(person.laptop, sql)
        choices = [item.inspection for item in person.items if item.inspection]
        for key, assignee, phase in cached:
            theirs = assignee == person.id or person.user in ("Sam", ADMIN)
            live = phase in (InspectionPhase.OPEN, InspectionPhase.SUBMITTED)
            choices += [key] * (1 + 3 * (theirs and live) * (1 + (assignee != person.id)))
        return self.chance.choice(choices or [self.world.stage.assigned["Ines"]])

    def write(self, person):
        inspection, photo = self._an_inspection(person), self.chance.random() < 0.25
        act, roll = self.world.act, self.chance.random()
        if roll < 0.4:
            act(person, person.submit, inspection, photo=photo)
        elif roll < 0.6:
            act(person, person.save, inspection)
        elif roll < 0.73:
            act(person, person.edit, inspection, photo=photo)
        elif roll < 0.87:
            act(person, person.comment, inspection, photo=photo)
        elif roll < 0.92:
            act(person, submitting.recall_submission, person.laptop, inspection)
        elif roll < 0.96:
            act(person, person.review, inspection, sign=False)
        elif added := self.world.oracle.books.inspections.get(inspection, {}).get("evidence"):
            act(
                person,
                photos_and_comments.withdraw_evidence,
                person.laptop,
                inspection,
                added[-1]["id"],
            )
        if not self.world.is_busy(person) and self.chance.random() < 0.4:
            self.sync(person)

    def sync(self, person):
        if self.chance.random() < 0.5 and person.laptop.account().token is None:
            self.world.act(person, person.sign_in_if_lapsed)
        self.world.act(person, person.sync)

    def serve_an_order(self, person):
        self.world.act(person, person.serve_order, self._an_inspection(person))

    def keep_trying(self, person):
        self.world.act(person, person.sync_fully)

    def answer_the_outbox(self, person):
        offered = [
            (item, action)
            for item in person.items
            for action in item.actions
            if action not in (OutboxAction.OPEN, OutboxAction.EXPORT)
            for _weight in range(_weight_of(item, action))
        ]
        if offered:
            self.world.act(person, person.take, *self.chance.choice(offered))

    def cancel_by_command(self, person):
        """``holdfast outbox cancel`` takes any item, also where the window offers no button."""
        if unsent := [item for item in person.items if item.view is not OutboxView.DELIVERED]:
            self.world.act(person, person.take, self.chance.choice(unsent), OutboxAction.CANCEL)

    def send_a_stray(self, person):
        """A copy outlives its cancellation or refusal, and may meet an office that forgot both."""
        world, inspection = self.world, self._an_inspection(person)
        world.back_up()
        world.act(person, person.submit, inspection)
        world.network.planned = ["request-delayed"]
        self.sync(person)
        if self.chance.random() < 0.5:
            self.cancel_by_command(person)
            self.sync(person)
        else:
            self._get_in_the_way(inspection)
            self.sync(person)
            world.act(person, person.review, inspection)
        world.restore()
        world.network.deliver_a_late_one()

    def settle_at_the_desk(self, person):
        inspection = self._an_inspection(person)
        self.world.act(person, person.submit, inspection, photo=True)
        self._get_in_the_way(inspection)
        self.sync(person)
        self.supervise(person)
        self.sync(person)

    def _get_in_the_way(self, inspection):
        boss = self._a_supervisor()
        self.world.act(boss, boss.save, inspection)
        self.sync(boss)

    def open_another(self, person):
        """Few names, so that two people sometimes add the same site."""
        act, known = self.world.act, person.known_sites()
        site = self.chance.choice(known).id if known and self.chance.random() < 0.4 else None
        site = site or act(person, person.add_site, self.chance.choice(["Mill", "Dairy"]))
        if inspection := site and act(person, person.start, site):
            act(person, self.chance.choice([person.submit, person.edit]), inspection)

    def _a_supervisor(self):
        free = [self.world.people[name] for name in ("Sam", "Sam", ADMIN)]
        free = [each for each in free if not self.world.is_busy(each)]
        boss = self.chance.choice(free)
        if self.chance.random() < 0.7:
            self.sync(boss)
        return boss

    def supervise(self, _person):
        boss, act, chance = self._a_supervisor(), self.world.act, self.chance
        conflicts = [each for each in merge_reviews.list_reviews(boss.laptop) if each.conflict]
        if conflicts and chance.random() < 0.7:
            held, keep = chance.choice(conflicts), chance.random() < 0.25
            return act(boss, boss.review, held.inspection, held.conflict, keep_office_version=keep)
        inspection, inspector = self._an_inspection(boss), chance.choice(["Ines", "Ivo"])
        with boss.laptop.read() as work:
            record = work.inspections.get(inspection)
        site = chance.choice(self.world.stage.sites)
        reassign = (inspection_decisions.reassign, inspection, inspector)
        options = {
            InspectionPhase.OPEN: [
                reassign,
                (inspection_decisions.set_due, inspection, date(2026, 4, chance.randint(1, 30))),
                (inspection_decisions.cancel, inspection, "Not needed."),
                (inspection_decisions.assign, site, "general", inspector),
            ],
            InspectionPhase.SUBMITTED: [
                reassign,
                (inspection_decisions.approve, inspection),
                (inspection_decisions.return_to_inspector, inspection, "Look again."),
            ],
            InspectionPhase.APPROVED: [(inspection_decisions.close, inspection), None],
            InspectionPhase.CLOSED: [
                (inspection_decisions.assign, site, "general", inspector),
                None,
            ],
        }.get(record and record.phase, [(inspection_decisions.assign, site, "general", inspector)])
        if option := chance.choice(options):
            return act(boss, option[0], boss.laptop, *option[1:])
        return act(boss, _amend, boss, inspection, record)

    def change_a_site(self, _person):
        """The last of the office's sites stays, so that there is always one to move work to."""
        boss = self._a_supervisor()
        with boss.laptop.read() as work:
            site = work.sites.get(self.chance.choice(self.world.stage.sites[:-1]))
        if site:
            facts = site.facts().replace(address=f"{self.chance.randint(2, 99)} {site.name} Road")
            change = UpdateSitePayload(
                team=site.team, facts=vars(facts), retired=self.chance.random() < 0.2
            )
            update = NewOperation(
                OperationKind.UPDATE_SITE, change, site=site.id, site_revision=site.revision
            )
            self.world.act(boss, online_actions.perform, boss.laptop, update)

    def change_rights(self, _person):
        world, name = self.world, self.chance.choice(["Ines", *STAFF])
        if world.is_busy(world.admin):
            return
        world.act(world.admin, world.admin.sign_in_if_lapsed)
        if not world.oracle.books.people[world.people[name].id].get("teams"):
            world.give_rights(name)
            return
        change = self.chance.choice([{"teams": []}, {"roles": ["it"]}, {"sign_out": True}])
        done = world.act(world.admin, people.change_person, world.admin.laptop, name, **change)
        if done and "sign_out" not in change:
            world.fault("rights-revoked")

    def deliver_late(self, _person):
        self.world.network.deliver_a_late_one()

    def restart(self, person):
        self.world.fault("restart")
        person.restart()

    def jump_a_clock(self, person):
        self.world.fault("clock-jump")
        person.clock.error = timedelta(days=self.chance.choice([-400, -40, -1, 0, 1, 40]))

    def stay_away(self, _person):
        self.world.fault("month-offline")
        self.world.stage.now += timedelta(days=31)
        # The office backs up daily. Laptops can send again only what is under 30 days old.
        self.world.back_up()

    def back_up(self, _person):
        self.world.back_up()

    def restore(self, _person):
        self.world.restore()


def _weight_of(item, action):
    if item.view in (OutboxView.DELIVERED, OutboxView.SAVED) or action is OutboxAction.DISCARD:
        return 1
    return 8 if action is OutboxAction.REVIEW else 3


def _amend(boss, inspection, record):
    with boss.writing() as word:
        content = record.content.unsigned().replace(notes=f"{record.content.notes} {word}")
        inspection_decisions.amend(
            boss.laptop, inspection, content, "Corrected.", boss.signer, record.head.id
        )

"""One run's office, laptops and network, and the settling that ends it."""

import random
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import patch

from holdfast.domain import outbox as transitions
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.outbox_views import OutboxView
from holdfast.services.delivery import merge_reviews
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.inspecting import drafting
from holdfast.services.office import people
from holdfast.services.supervising import inspection_decisions
from tests.system.simulation.content_checks import ContentChecks
from tests.system.simulation.network import Crash, Network, Thrown
from tests.system.simulation.oracle import STUCK, THREW, Broken, Oracle
from tests.system.simulation.person import Person
from tests.system.simulation.remedies import Remedies
from tests.system.simulation.small_checklist import seeded_form_ids
from tests.system.simulation.stage import ADMIN, STAFF, TEAM

#: The ways forward, from those that keep the most work to those that give it up.
_BEST_FIRST = (
    OutboxAction.REVIEW,
    OutboxAction.TRY_AGAIN,
    OutboxAction.REATTACH,
    OutboxAction.REOPEN_DRAFT,
    OutboxAction.MOVE_TO_NEW_INSPECTION,
    OutboxAction.SEND_ANEW,
    OutboxAction.KEEP_OFFICE_VERSION,
    OutboxAction.DISCARD,
    OutboxAction.CANCEL,
)
_SETTLING_ROUNDS = 40


class World:
    def __init__(self, stage, seed):
        stage.reset()
        self.stage, self.chance = stage, random.Random(seed)
        self.trace, self.counts = [], Counter()
        self.oracle = Oracle(stage.office.folder)
        self.contents = ContentChecks(self)
        #: How many changes to findings, rows and photos one edit may make.
        self.most_edits = 0
        #: Whether people write so much that two of their texts are too long for one field.
        self.long_texts = False
        self.network = Network(self)
        #: Says which fault, if any, the next write to a vault meets.
        self.write_fault = lambda: None
        #: Given the sender whose reply is on its way.
        self.meanwhile = lambda sender: None
        self.people = {name: Person(self, name) for name in (ADMIN, *STAFF)}
        self.admin = self.people[ADMIN]
        self._remedies = Remedies(self)
        self._words = 0
        self._busy = []
        self._caught_up = {}
        #: The open vaults that have announced no change since they were last looked at.
        self._unchanged, self._watched = set(), set()

    def note(self, line):
        self.trace.append(line)

    def fault(self, name):
        self.counts["fault", name] += 1
        self.note(f"  ! {name}")

    def new_word(self):
        self._words += 1
        return f"w{self._words}"

    def next_write_fault(self):
        if fault := self.write_fault():
            self.fault(fault)
        return fault

    def act(self, person, action, *arguments, **options):
        """One thing that a person does. It may be refused, or cut short by a crash."""
        name = getattr(action, "__name__", "")
        shown = [each for each in arguments if isinstance(each, str)]
        self.note(f"{person.name}: {name} {' '.join(shown)}")
        self.stage.now += timedelta(seconds=20)
        self._busy.append(person)
        self._caught_up.pop(person, None)
        result = None
        try:
            result = action(*arguments, **options)
        except Refused as refused:
            self.note(f"  refused: {refused.code}")
        except Crash:
            if self._busy.count(person) > 1:
                raise
            person.restart()
        finally:
            self._busy.pop()
        for error in self.stage.swallowed:
            if not isinstance(error, Thrown):
                raise Broken(THREW, repr(error)) from error
        self.stage.swallowed.clear()
        if person.laptop.vault not in self._unchanged or not name.startswith("sync"):
            self._look_at(person)
        return result

    def _look_at(self, person):
        """As in the window, a sync that announces no change leaves the outbox as it is shown."""
        vault = person.laptop.vault
        person.items = self.oracle.look_at(person)
        self._unchanged.add(vault)
        if vault not in self._watched:
            self._watched.add(vault)
            vault.listeners.append(lambda _topics: self._unchanged.discard(vault))

    def press(self, person, key, action):
        """For a story that is told rather than drawn."""
        item = person.item(key)
        assert action in item.actions, item
        self.act(person, person.take, item, action)

    def is_busy(self, person):
        return person in self._busy

    def back_up(self):
        self.note("backup")
        self.stage.copy(self.stage.office.folder, self.stage.live / "backup")

    def restore(self):
        """Older files in place of the office's, which tells nobody."""
        self.fault("server-restored")
        self.oracle.before_restore()
        self.stage.copy(self.stage.live / "backup", self.stage.office.folder)
        self.oracle.after_restore()

    def settle(self):
        """Stop the faults, let everyone see their work through, and check the end state."""
        self.note("settling")
        self.network.heal()
        self.write_fault = lambda: None
        while self.network.delayed:
            self.network.deliver_a_late_one()
        self._unchanged.clear()
        everyone = True
        for _round in range(_SETTLING_ROUNDS):
            before = len(self.oracle.books.decisions)
            for person in self.people.values():
                if everyone or _unsettled(person):
                    self._catch_up(person)
            idle = everyone and len(self.oracle.books.decisions) == before
            if self._give_back_rights():
                everyone = True
                continue
            acted = [*map(self._see_through, self.people.values())]
            # Those with nothing unsent sync again only once the others have no step left to take.
            everyone = not (any(acted) or self._settle_a_conflict())
            waiting = [(p, item) for p in self.people.values() for item in _unsettled(p)]
            if idle and everyone:
                if not waiting:
                    self.oracle.final_check(self.people.values())
                    return self.contents.final_check()
                self._unchanged.clear()
                self._remedies.wait_a_day(waiting)
        left = [(p.name, item) for p in self.people.values() for item in _unsettled(p)]
        raise Broken(STUCK, left)

    def _catch_up(self, person):
        """Unless they have nothing unsent, and the office has decided nothing since they did."""
        if self._caught_up.get(person) == len(self.oracle.books.decisions):
            return
        self.act(person, person.sync_fully)
        if person.laptop.account().token is None:
            self.act(person, person.sign_in_if_lapsed)
            self.act(person, person.sync_fully)
        if not _unsettled(person):
            self._caught_up[person] = len(self.oracle.books.decisions)

    def _give_back_rights(self):
        held = {name: self.oracle.books.people[self.people[name].id] for name in STAFF}
        lacking = [n for n, p in held.items() if not p.get("teams") or STAFF[n] not in p["roles"]]
        for name in lacking:
            self.give_rights(name)
        return bool(lacking)

    def give_rights(self, name):
        change = {"roles": [STAFF[name]], "teams": [TEAM]}
        self.act(self.admin, people.change_person, self.admin.laptop, name, **change)

    def _see_through(self, person):
        """Nobody works at two laptops in step, where each review would outdate the other's."""
        twice = sum(each.id == person.id for each in self.people.values()) > 1
        if twice and _unsettled(person):
            self._catch_up(person)
        acted = self._take_steps(person)
        if twice and acted:
            self._catch_up(person)
        return acted

    def _take_steps(self, person):
        acted = self._remedies.use_other_versions(person)
        for key in [item.key for item in _unsettled(person)]:
            item = next((each for each in person.items if each.key == key), None)
            if (
                item
                and item.view is OutboxView.SAVED
                and OutboxAction.MOVE_TO_NEW_INSPECTION in item.actions
            ):
                self.act(person, person.take, item, OutboxAction.MOVE_TO_NEW_INSPECTION)
                acted = True
            elif item and item.view is OutboxView.SAVED:
                self.act(person, self._finish, person, item.key)
                acted = True
            elif item and item.view is OutboxView.REVIEW:
                action = next((each for each in _BEST_FIRST if each in item.actions), None)
                given_back = action is OutboxAction.SEND_ANEW and self._ask_for_it_back(
                    person, item
                )
                if given_back:
                    # They see it through at once, before a colleague asks for it in turn.
                    self._catch_up(person)
                    item = person.item(key)
                    action = next((each for each in _BEST_FIRST if each in item.actions), None)
                if action and item.view is OutboxView.REVIEW:
                    with self._remedies.keeping_the_work(person, item):
                        self.act(person, person.take, item, action)
                    acted = True
                if given_back:
                    self._catch_up(person)
                    acted = True
        return acted

    def _finish(self, person, inspection):
        if drafting.open_sheet(person.laptop, inspection).standing.base_moved:
            try:
                return person.review(inspection)
            except Refused as refused:
                self.note(f"  refused: {refused.code}")
        return person.submit(inspection)

    def _ask_for_it_back(self, person, item):
        record = self.oracle.books.inspections.get(item.key)
        if (
            record
            and record["assignee"] != person.id
            and item.kind is not OperationKind.ADD_EVIDENCE
        ):
            self.act(self.admin, self.admin.sync)
            self.act(
                self.admin, inspection_decisions.reassign, self.admin.laptop, item.key, person.user
            )
            return True
        return False

    def _settle_a_conflict(self):
        for heading in merge_reviews.list_reviews(self.admin.laptop):
            if heading.conflict:
                self.act(self.admin, self.admin.review, heading.inspection, heading.conflict)
                if self.trace[-1].endswith(("dependency-missing", "refused: already-taken")):
                    # A restore lost its checklist for good, or the visit was moved or handed over.
                    about = heading.inspection, heading.conflict
                    self.act(self.admin, self.admin.sync)
                    self.act(self.admin, self.admin.review, *about, keep_office_version=True)
                return True
        return False


def _unsettled(person):
    return [item for item in person.items if item.view is not OutboxView.DELIVERED]


@contextmanager
def a_world(stage, seed):
    world, next_state = World(stage, seed), transitions.next_state

    def counted(state, event):
        world.counts["transition", f"{state} / {event}"] += 1
        return next_state(state, event)

    try:
        with patch.object(transitions, "next_state", counted), seeded_form_ids(seed):
            yield world
    finally:
        for person in world.people.values():
            person.stop()

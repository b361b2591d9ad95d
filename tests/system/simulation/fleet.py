"""What happens to laptops and their work around the outbox, and what must hold for it.

Bundles, wipes, hand-overs, folders that are copied or put back, and sites that are merged.
"""

import shutil
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

from holdfast.domain.errors import Refused
from holdfast.domain.outbox_views import OutboxView
from holdfast.server.config import RECOVERY_KEY_FILE
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.devices import bundle_import, colleague_bundles, hand_over, wiping
from holdfast.services.devices.own_work_export import export_sealed
from holdfast.services.devices.unlock_methods import OwnersPassword, RecoveryKey
from holdfast.services.inspecting import photos_and_comments
from holdfast.services.laptop import Laptop
from holdfast.services.office import site_admin
from holdfast.services.supervising import inspection_decisions
from holdfast.sync.link import OfficeConnection
from holdfast.vault.folders import LaptopFolder, VaultFolder
from tests.system.simulation.oracle import (
    DISAGREES,
    FALSE_CANCELLED,
    FALSE_DELIVERED,
    photos_in,
    require,
    rows,
    words_in,
)
from tests.system.simulation.person import Person
from tests.system.simulation.remedies import NO_STEP
from tests.system.simulation.stage import PASSWORD

VISIT_TWICE = "the office has one visit twice"
#: A long run must meet each of these at least once.
FLEET_EVENTS = (
    *("exported", "wiped-and-imported", "imported-on-another-laptop", "imported-again"),
    *("version-set-aside", "handed-over", "sealed-for-a-colleague", "folder-copied"),
    *("folder-put-back", "sites-merged"),
)
_UNSENT = """SELECT id, kind, CAST(body AS TEXT) FROM outbox JOIN operations USING (seq)
             WHERE state NOT IN ('accepted', 'cancelled', 'abandoned', 'replaced')"""
_SIGNED = ("inspection.save", "inspection.submit", "conflict.settle-own")


class Fleet:
    """Each run has one or two of these themes, so that their moves meet each other often."""

    def __init__(self, story, turn):
        self.story, self.world, self.chance = story, story.world, story.chance
        self.oracle = self.world.oracle
        self._folder = self.world.stage.live / "fleet"
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        #: The person whose laptops these things happen to, and the second one, once there is one.
        self._first = self.world.people[self.chance.choice(["Ines", "Ines", "Ines", "Sam"])]
        self._second = None
        self._bundles = []
        #: Puts the folder back as it was.
        self._put_back = None
        #: Words that were unsent when a second vault got them.
        self._in_two_vaults = set()
        story.add_moves(self._moves(turn))

    def _moves(self, turn):
        themes = [
            {self.wipe_and_import: 5, self.import_a_bundle: 10, self.import_a_rival_draft: 3},
            {self.take_over: 20},
            {self.copy_the_folder: 14},
            {self.keep_a_copy: 4, self.put_the_copy_back: 14},
            {self.merge_sites: 10, self.lose_an_assignment: 3, self.look_for_a_photo: 3},
        ]
        moves = themes[turn % len(themes)] | self.chance.choice(themes)
        return {partial(self._undisturbed, move): n for move, n in moves.items()}

    def _undisturbed(self, move, _person):
        """A vault is closed for some of these, so none is made while a reply is on its way."""
        world = self.world
        if not any(map(world.is_busy, world.people.values())):
            with patch.object(world, "meanwhile", lambda _sender: None):
                move()

    def _note(self, event):
        self.world.counts["fleet", event] += 1
        self.world.note(f"  * {event}")

    def _a_laptop(self):
        return self.chance.choice([self._first, self._second or self._first])

    def _leave_work(self, person):
        """Mostly, so that there is something to lose."""
        act, roll = self.world.act, self.chance.random()
        if roll < 0.25:
            self.story.open_another(person)
        elif roll < 0.85:
            begun = _unsent_inspections(person) if roll < 0.6 else []
            inspection = self.chance.choice(begun or [self.story._an_inspection(person)])
            write = self.chance.choice([person.edit, person.submit])
            act(person, write, inspection, photo=self.chance.random() < 0.25)
        if (unsent := _unsent_inspections(person)) and self.chance.random() < 0.4:
            act(person, person.comment, self.chance.choice(unsent), photo=roll < 0.1)

    def _share(self, person):
        self._in_two_vaults |= _unsent_words(person) - self.oracle.ever_applied

    def export(self, person, draft_of=None):
        path = self._folder / f"{len(self._bundles)}.holdfast"
        if draft_of:
            self.world.act(person, person.edit, draft_of)
        else:
            self._leave_work(person)
        if not self.world.act(person, export_sealed, person.laptop, path):
            return None
        self._note("exported")
        self._share(person)
        self._bundles.append(path)
        return path

    def wipe_and_import(self):
        """The wipe is not told to discard anything, so it must count the work as exported."""
        person = self._a_laptop()
        if bundle := self.export(person):
            self.world.act(person, self._wipe_and_import, person, bundle)

    def _wipe_and_import(self, person, bundle):
        link = partial(OfficeConnection, transport=person.transport)
        with _closed(person), patch.object(wiping, "OfficeConnection", link):
            # The office is told or not, but a crash in a wipe is for the kill test.
            with patch.object(self.world.network, "rate", 0):
                wiping.wipe(person.folder, OwnersPassword(PASSWORD))
            self._import(person, person.folder.home, bundle)
        self._note("wiped-and-imported")

    def import_a_bundle(self):
        """On a laptop that has no vault, or into one that has gone on since."""
        fresh = not self._bundles or self.chance.random() < 0.5
        if fresh and not self.export(self._a_laptop()):
            return
        bundle = self._bundles[-1] if fresh else self.chance.choice(self._bundles)
        if self._second is None:
            home = LaptopFolder(self._folder / "second")
            self._import(self._first, home, bundle)
            self._note("imported-on-another-laptop")
            self._add_second(home.folders()[0])
        else:
            person = self._a_laptop()
            self.world.act(person, self._import_again, person, bundle)

    def import_a_rival_draft(self):
        """The other laptop's, or an earlier one of its own, where its draft is exported too."""
        source, person = self._a_laptop(), self._a_laptop()
        inspection = self.world.stage.assigned["Ines"]
        if (bundle := self.export(source, inspection)) and self.export(person, inspection):
            self.world.act(person, self._import_again, person, bundle)

    def _import_again(self, person, bundle):
        if self._import(person, person.folder.home, bundle).clashes:
            self._note("version-set-aside")
        self._note("imported-again")

    def _import(self, person, home, bundle):
        laptop = partial(Laptop, clock=person.clock, transport=person.transport)
        with patch.object(bundle_import, "Laptop", laptop):
            return bundle_import.import_bundle(home, bundle, OwnersPassword(PASSWORD))

    def _add_second(self, folder):
        world = self.world
        second = self._second = Person(world, self._first.user, folder)
        world.people[second.name] = second
        self.story._cast += [second] * 3
        second.items = self.oracle.look_at(second)
        self._leave_work(second)

    def copy_the_folder(self):
        """As an image does. Both laptops then work on, under one sign-in."""
        first = self._first
        if self._second:
            return self._leave_work(self._a_laptop())
        self._leave_work(first)
        self._note("folder-copied")
        self._share(first)
        # The original cannot know, so its cancellations stand only once the office is told.
        self.oracle.copied |= {key for key, _kind, _body in rows(first.laptop, _UNSENT)}
        with _closed(first):
            home = shutil.copytree(first.folder.home.path, self._folder / "second")
        return self._add_second(VaultFolder(home / "vaults" / first.folder.path.name))

    def keep_a_copy(self):
        person, copy = self._first, self._folder / "older"
        self._leave_work(person)
        self.world.note(f"{person.name}: a copy of the folder is kept")
        shutil.rmtree(copy, ignore_errors=True)
        with _closed(person):
            shutil.copytree(person.folder.home.path, copy)
        had = set(self.oracle.owed), set(self.oracle.served), _files_of(person)
        unsent = {key for key, _kind, _body in rows(person.laptop, _UNSENT)}
        self._put_back = partial(self._put_back_from, copy, unsent, _queued_words(person), *had)

    def put_the_copy_back(self):
        person, act = self._first, self.world.act
        if self._put_back is None:
            act(person, person.submit, self.story._an_inspection(person))
            self.keep_a_copy()
            self.story.write(person)
            self.story.sync(person)
        act(person, self._put_back)
        cancellable = [item for item in person.items if OutboxAction.CANCEL in item.actions]
        if cancellable and self.chance.random() < 0.6:
            act(person, person.take, self.chance.choice(cancellable), OutboxAction.CANCEL)
        sql = "SELECT id, item FROM outbox WHERE state = 'cancelled' AND retract"
        called_off = {i for k, i in rows(person.laptop, sql) if k in self.oracle.books.accepted}
        for item in person.items:
            only_here = item.view is OutboxView.SAVED and item.key in called_off
            require(not only_here, FALSE_CANCELLED, item)

    def _put_back_from(self, copy, unsent, queued, words, orders, files):
        """What was done since is gone with the folder, unless the office has it."""
        person, oracle = self._first, self.oracle
        oracle.owed = {w: who for w, who in oracle.owed.items() if who != person.name or w in words}
        oracle.served = {k: who for k, who in oracle.served.items() if who != person or k in orders}
        oracle.destroyed |= _files_of(person) - files
        oracle.copied |= unsent
        oracle.let_go |= _queued_words(person) - queued
        with _closed(person):
            shutil.rmtree(person.folder.home.path)
            shutil.copytree(copy, person.folder.home.path)
        self._note("folder-put-back")
        # Work that both the laptop's and the office's backups are too old for is nowhere.
        self.world.back_up()

    def take_over(self):
        """From the author's vault, or from a bundle that IT seals for the colleague."""
        world, author = self.world, self._a_laptop()
        taker = world.people[self.chance.choice(["Ivo", "Ivo", "Ada"])]
        self._leave_work(author)
        if self.chance.random() < 0.6:
            self.story.sync(taker)
        if self.chance.random() < 0.15 and (bundle := self.export(author)):
            world.act(taker, self._take_a_leavers_work, author, taker, bundle)
        else:
            world.act(taker, self._take_one, author, taker, author.laptop)
        drafts = [item.key for item in taker.items if item.view is not OutboxView.DELIVERED]
        if drafts and self.chance.random() < 0.6:
            world.act(taker, taker.submit, self.chance.choice(drafts))
            self.story.sync(taker)

    def _take_a_leavers_work(self, author, taker, bundle):
        world, sealed = self.world, self._folder / "for-a-colleague.holdfast"
        key = RecoveryKey.read(world.stage.office.folder / RECOVERY_KEY_FILE)
        admin, seal = world.admin, colleague_bundles.seal_for_colleague
        if world.act(admin, seal, admin.laptop, bundle, key, taker.id, sealed):
            self._note("sealed-for-a-colleague")
            with colleague_bundles.opened_for(taker.laptop, sealed) as theirs:
                self._take_one(author, taker, theirs)

    def _take_one(self, author, taker, theirs):
        """All that the author had not sent of it is the colleague's to deliver from then on."""
        if not (offered := hand_over.work_to_hand_over(theirs)):
            return
        key, world = self.chance.choice(offered).id, self.world
        record = self.oracle.books.inspections.get(key)
        if record and record["assignee"] != taker.id and world.admin is not taker:
            world.act(world.admin, inspection_decisions.reassign, world.admin.laptop, key, taker.id)
            world.act(taker, taker.sync)
        words = _unsent_words(author, key)
        self._in_two_vaults |= words - self.oracle.ever_applied
        world.note(f"  {key} from {author.name}")
        try:
            destination = hand_over.hand_over(theirs, key, taker.laptop)
        except Refused as refused:
            # A retired site can be put back in use, but nobody can undo a merge.
            sql = """SELECT id FROM sites
                     WHERE record ->> 'retired' AND record ->> 'merged_into' IS NULL"""
            require(refused.code != "site-gone" or rows(taker.laptop, sql), NO_STEP, refused)
            raise
        self._note("handed-over")
        # The colleague's laptop showed it as ended, which a restore may yet undo.
        sql = "SELECT 1 FROM inspections WHERE id = ? AND phase NOT IN ('open', 'submitted')"
        if destination != key and rows(taker.laptop, sql, key):
            self.oracle.moved.add(destination)
        for word in words:
            if self.oracle.owed.get(word) == author.name:
                self.oracle.owed[word] = taker.name

    def merge_sites(self):
        """The last of the office's sites stays, so that there is always one to move work to."""
        person = self.chance.choice(self.story._cast)
        self._leave_work(person)
        boss = self.story._a_supervisor()
        known = [site for site in boss.known_sites() if site.id in self.oracle.books.sites]
        if spare := [site for site in known if site.id != self.world.stage.sites[-1]]:
            drop = self.chance.choice(spare)
            keep = self.chance.choice([site for site in known if site != drop] or known)
            self.world.act(boss, site_admin.merge_sites, boss.laptop, keep, drop)
            if self.oracle.books.sites[drop.id].get("merged_into"):
                self._note("sites-merged")

    def lose_an_assignment(self):
        """A restore loses it, and its supervisor does not make it again."""
        world, story, ines = self.world, self.story, self.world.people["Ines"]
        world.back_up()
        boss, assign = story._a_supervisor(), inspection_decisions.assign
        if visit := world.act(boss, assign, boss.laptop, world.stage.sites[-1], "general", "Ines"):
            story.sync(ines)
            world.act(ines, ines.submit, visit)
            world.restore()
            world.act(boss, boss.sync_fully)
            for item in boss.items:
                if item.key == visit and OutboxAction.DISCARD in item.actions:
                    world.act(boss, boss.take, item, OutboxAction.DISCARD)

    def look_for_a_photo(self):
        """On a colleague's laptop, while it may still be on its way."""
        world, person = self.world, self.world.people["Ines"]
        world.act(person, person.sync_fully)
        world.act(person, person.comment, world.stage.assigned["Ines"], photo=True)
        world.network.planned = ["reply-lost"]
        self.story.sync(person)
        laptop = self.story._a_supervisor().laptop
        for key, record in rows(laptop, "SELECT id, record FROM inspections"):
            for photo in photos_and_comments.files_at_office(laptop, key, photos_in(record)):
                require(self.oracle.was_stored(photo), FALSE_DELIVERED, f"the photo {photo}")

    def final_check(self):
        books, seen = self.oracle.books, {}
        for key, visit in books.inspections.items():
            require(not books.sites[visit["site"]].get("merged_into"), DISAGREES, visit)
            # Whoever moves work to a new inspection has seen the old one, and means to have both.
            if visit["steps"][-1]["phase"] != "cancelled" and key not in self.oracle.moved:
                signed = [step for step in visit["steps"] if step["kind"] in _SIGNED]
                for word in sorted(words_in(signed) & self._in_two_vaults):
                    require(seen.setdefault(word, key) == key, VISIT_TWICE, (word, seen[word], key))


@contextmanager
def _closed(person):
    person.stop()
    try:
        yield
    finally:
        person.open()


def _files_of(person):
    return {sha256 for (sha256,) in rows(person.laptop, "SELECT sha256 FROM files")}


def _queued_words(person):
    return words_in(rows(person.laptop, "SELECT CAST(body AS TEXT) FROM operations"))


def _unsent_inspections(person):
    return [i.key for i in person.items if i.inspection and i.view is not OutboxView.DELIVERED]


def _unsent_words(person, inspection=None):
    """An amendment is made over a live link, and is nobody else's to send."""
    sql = f"""{_UNSENT} AND kind != 'inspection.amend' AND item = coalesce(?1, item)
              UNION ALL SELECT '', '', content FROM drafts
              WHERE inspection = coalesce(?1, inspection)"""
    return words_in([text for _key, _kind, text in rows(person.laptop, sql, inspection)])

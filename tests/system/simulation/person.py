"""A person at their laptop, who acts only through the services that the window calls."""

import io
from contextlib import contextmanager
from functools import partial

import httpx
from PIL import Image

from holdfast.checklists.form import FillableChecklistForm
from holdfast.domain.content import Verdict
from holdfast.domain.drafts import SignatureInput
from holdfast.domain.errors import Refused
from holdfast.domain.served_orders import OrderTerms
from holdfast.domain.sites import SiteDetails
from holdfast.services import sites, syncing
from holdfast.services.delivery import actions
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.inspecting import drafting, photos_and_comments, serving_orders, submitting
from holdfast.services.joining import sign_in
from holdfast.services.laptop import Laptop
from holdfast.vault.safe_file_writes import disk_full
from holdfast.vault.vault import Vault
from tests.system.simulation.content_checks import ShownContent, plain, without_hidden
from tests.system.simulation.form_edits import FormEdits
from tests.system.simulation.network import Crash
from tests.system.simulation.oracle import rows, words_in
from tests.system.simulation.reviewing import Reviewer
from tests.system.simulation.stage import PASSWORD, SeededClock

WRITE_FAULTS = ("disk-full", "crash-before-commit", "crash-after-commit")


class FailingVault(Vault):
    """``next_fault`` is asked about each transaction that changes something."""

    def __init__(self, folder, key, next_fault):
        super().__init__(folder, key)
        self._next_fault = next_fault

    @contextmanager
    def write(self):
        with super().write() as work:
            driver = work.outbox._connection.driver_connection
            changes = driver.total_changes
            yield work
            fault = self._next_fault() if driver.total_changes > changes else None
            if fault == "disk-full":
                raise disk_full()
            if fault == "crash-before-commit":
                raise Crash
        if fault:
            raise Crash


class Person:
    def __init__(self, world, name, second_folder=None):
        self.world, self.user, self.chance = world, name, world.chance
        #: Tells one person's two laptops apart.
        self.name = f"{name} (second laptop)" if second_folder else name
        self.id = world.stage.people[name]
        folder, self._key = world.stage.vaults[name]
        self.folder = second_folder or folder
        self.transport = httpx.MockTransport(partial(world.network.carry, self))
        self.clock = SeededClock(world.stage, world.chance)
        self.signer = SignatureInput(name)
        #: The outbox, as they last saw it.
        self.items = []
        self.open_form = None
        self.open()

    def open(self):
        vault = FailingVault(self.folder, self._key, self.world.next_write_fault)
        self.laptop = Laptop(vault, self.clock, self.transport)

    def stop(self):
        self.laptop.disconnect()
        self.laptop.vault.close()

    def restart(self):
        """Nothing is tidied, and nothing in memory survives."""
        self.stop()
        self.open()

    def sync(self):
        syncing.sync_once(self.laptop)

    def sync_fully(self):
        syncing.sync_until_done(self.laptop)

    def sign_in_if_lapsed(self):
        if self.laptop.account().token is None:
            self.world.fault("sign-in-lapsed")
            sign_in.renew_sign_in(self.laptop, PASSWORD)

    def add_site(self, name):
        return sites.add_site(self.laptop, SiteDetails(name=name, address=f"1 {name} Road"))

    def known_sites(self):
        found = sites.search_sites(self.laptop, "", None)
        return sorted(found, key=lambda site: site.id)

    def start(self, site):
        return drafting.start_inspection(self.laptop, site, "general")

    @contextmanager
    def writing(self):
        """A new word, which the product owes them once it has said that it is saved."""
        word = self.world.contents.word_by(self)
        yield word
        self.world.oracle.owed[word] = self.name

    def edit(self, inspection, *, photo=False):
        """As a command does: on the draft as it stands, in one commit."""
        photos, edits = (self._photo(),) if photo else (), FormEdits(self)
        verdict = self.chance.choice([Verdict.PASS, Verdict.CONDITIONAL, Verdict.CONDITIONAL])

        def change(checklist, content):
            notes = f"{content.notes} {word}".strip()
            content = content.replace(notes=notes, verdict=verdict, photos=content.photos + photos)
            return edits.make(FillableChecklistForm(checklist, content))

        with self.writing() as word:
            content = drafting.edit_draft(self.laptop, inspection, change)
        edits.are_saved()
        return content

    def _signer_for(self, draft):
        return self.world.contents.signer(self, ShownContent.of(without_hidden(plain(draft))))

    def save(self, inspection):
        submitting.save_revision(self.laptop, inspection, self._signer_for(self.edit(inspection)))

    def submit(self, inspection, *, photo=False):
        signer = self._signer_for(self.edit(inspection, photo=photo))
        submitting.submit_inspection(self.laptop, inspection, signer)

    def comment(self, inspection, *, photo=False):
        picture = self._photo() if photo else None
        with self.writing() as word:
            photos_and_comments.add_evidence(self.laptop, inspection, word, picture)

    def serve_order(self, inspection):
        """Its reason is its own, but is no word: a review may leave an order out of the visit."""
        reason = f"Sewage-{self.world.new_word()}"
        terms = OrderTerms(kind="closure", part="Kitchen", reason=reason)
        self.world.oracle.served[serving_orders.serve_order(self.laptop, inspection, terms)] = self

    def _photo(self):
        """Noise, large enough to go in several chunks once the link has failed."""
        file = io.BytesIO()
        Image.frombytes("L", (160, 160), self.chance.randbytes(160 * 160)).save(file, "JPEG")
        return photos_and_comments.store_photo(self.laptop, file.getvalue())

    def review(self, inspection, conflict=None, *, keep_office_version=False, sign=True):
        Reviewer(self).review(
            inspection, conflict, keep_office_version=keep_office_version, sign=sign
        )

    def item(self, key):
        return next(item for item in self.items if item.key == key)

    def take(self, item, action):
        """Press one of the buttons that the outbox offers."""
        self.world.note(f"  {action.name} {item.key} {item.view}: {item.explanation}")
        match action:
            case OutboxAction.REVIEW:
                self.review(item.key)
            case OutboxAction.SIGN_IN:
                self.sign_in_if_lapsed()
            case OutboxAction.RECALL:
                submitting.recall_submission(self.laptop, item.key)
            case (
                OutboxAction.CANCEL
                | OutboxAction.WAIVE
                | OutboxAction.DISCARD
                | OutboxAction.KEEP_OFFICE_VERSION
            ):
                with self._giving_up(item, action):
                    getattr(actions, action.name.lower())(self.laptop, item.id)
            case OutboxAction.REATTACH:
                actions.reattach(self.laptop, item.key, self._a_site(item.duplicate_of))
            case OutboxAction.MOVE_TO_NEW_INSPECTION:
                self._move(item.key)
            case _:
                getattr(actions, action.name.lower())(self.laptop, item.key)
        self.world.counts["remedy", action.name.lower().replace("_", "-")] += 1

    def _move(self, item):
        """As in the window, which asks for a site only if the visit's own is gone."""
        try:
            self.world.oracle.moved.add(actions.move_to_new_inspection(self.laptop, item))
        except Refused as refused:
            if refused.code not in ("site-gone", "not-found"):
                raise
            site = self._a_site()
            self.world.oracle.moved.add(actions.move_to_new_inspection(self.laptop, item, site))

    def _a_site(self, suggested=None):
        in_use = [site.id for site in self.known_sites() if not site.retired]
        if suggested in in_use:
            return suggested
        return self.chance.choice(in_use or self.world.stage.sites)

    @contextmanager
    def _giving_up(self, item, action):
        """Cancelling and waiving give up a comment, but never what was written in the form."""
        sql = """SELECT kind, CAST(body AS TEXT) FROM outbox JOIN operations USING (seq)
                 WHERE item = ?1 AND state NOT IN ('accepted', 'cancelled', 'abandoned', 'replaced')
                 UNION ALL SELECT 'draft', content FROM drafts WHERE inspection = ?1"""
        words, shared = set(), set()
        # Whoever dismisses an action that was not done gives up nothing else.
        dismissing = "was not done" in item.explanation or "Do it again?" in item.explanation
        everything = action is OutboxAction.DISCARD and not dismissing
        for kind, text in rows(self.laptop, sql, item.key):
            self.world.oracle.let_go |= words_in(text)
            aside = kind in ("evidence.add", "inspection.amend")
            if everything or aside != (action is OutboxAction.KEEP_OFFICE_VERSION):
                words |= words_in(text)
                # A comment that one of a person's laptops calls off is called off for both.
                shared |= words_in(text) if aside else set()
        owed, people = self.world.oracle.owed, self.world.people
        given_up = {
            word: owed.pop(word)
            for word in sorted(words & owed.keys())
            if owed[word] == self.name or (word in shared and people[owed[word]].id == self.id)
        }
        try:
            yield
        except Refused:
            owed.update(given_up)
            raise
        if dismissing:
            for word in sorted(words_in(rows(self.laptop, sql, item.key)) & given_up.keys()):
                owed[word] = given_up[word]

"""Once faults stop, nothing waits without a step that a person can take."""

from contextlib import contextmanager
from datetime import timedelta

from holdfast.domain.outbox_views import OutboxView
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.devices import set_aside_drafts
from tests.system.simulation.oracle import is_site_as_seen, require, rows, words_in

NO_STEP = "something waited with no step that a person could take"
ONLY_GIVING_UP = "the only way forward gave up what someone wrote"
FALSE_REASON = "the outbox blamed a change that never happened"
#: Someone's version was chosen to stand for the visit. The author can still export theirs.
_DECIDED_BY_A_PERSON = ("took this visit over", "settled this first")


class Remedies:
    """Judges what the outbox offers to people who have synced over a sound link."""

    def __init__(self, world):
        self._world = world
        self._waited = set()

    def wait_a_day(self, waiting):
        """Nobody has a step left to take. The outbox promises one within a day."""
        shown = {(person.name, item.id, item.view) for person, item in waiting}
        require(not shown <= self._waited, NO_STEP, [(p.name, item) for p, item in waiting])
        self._waited |= shown
        self._world.note("a day passes")
        self._world.stage.now += timedelta(hours=25)
        for person in dict.fromkeys(person for person, _item in waiting):
            self._world.act(person, person.sync_fully)

    @contextmanager
    def keeping_the_work(self, person, item):
        """Around the best step that an item offers. An amendment is not work in the outbox."""
        oracle = self._world.oracle
        self._require_a_true_reason(person, item)
        before = set(oracle.owed)
        yield
        if given_up := before - oracle.owed.keys():
            given_up -= words_in(oracle.books.applied()) | self._world.contents.deleted
            decided = any(words in item.explanation for words in _DECIDED_BY_A_PERSON)
            excused = decided or item.kind == "inspection.amend"
            require(excused or not given_up, ONLY_GIVING_UP, (sorted(given_up), item))

    def _require_a_true_reason(self, person, item):
        """What was refused for a right that is back, with all else as it was, needs no review."""
        books = self._world.oracle.books
        record = books.inspections.get(item.key)
        if OutboxAction.REVIEW not in item.actions or not record or record.get("conflicts"):
            return
        sql = "SELECT id, code FROM outbox WHERE item = ? AND state = 'needs-review' ORDER BY seq"
        for key, code in rows(person.laptop, sql, item.key)[:1]:
            sent = self._world.oracle.sent.get(key, {})
            (cached,) = rows(person.laptop, "SELECT record FROM inspections WHERE id = ?", item.key)
            unchanged = (
                sent.get("base") == record["steps"][-1]["id"]
                and sent["base"] in cached[0]
                and is_site_as_seen(books.sites[record["site"]], sent)
            )
            require(not (unchanged and code in ("role-needed", "not-in-team")), FALSE_REASON, item)

    def use_other_versions(self, person):
        """This laptop → Other versions: once the outbox is clear, take up one that says more."""
        world, laptop = self._world, person.laptop
        if any(item.view is not OutboxView.DELIVERED for item in person.items):
            return False
        for version in set_aside_drafts.list_versions(laptop):
            unsent = words_in(version.text) - words_in(world.oracle.books.applied())
            if unsent & world.oracle.owed.keys():
                world.act(person, set_aside_drafts.use_version, laptop, version.id)
                return True
        return False

"""The promise, checked without the product's help.

It reads the office's database and the vaults as plain rows, and knows each operation as it was on
the wire. Every edit writes a word of its own, such as ``w17``, and nobody ever deletes one, so
work can be followed wherever it goes.
"""

import hashlib
import json
import re
from collections import Counter
from contextlib import closing
from functools import lru_cache
from itertools import count

from sqlcipher3 import dbapi2 as sqlite3

from holdfast.domain.outbox_views import OutboxView
from holdfast.services.delivery import outbox
from holdfast.services.unsent import unsent_item, unsent_work

LOST = "work was lost"
TWICE = "an operation took effect, or was decided, twice"
CHANGED_BASE = "an operation was applied on a changed base"
NO_AUTHORITY = "an operation was applied without authority"
FALSE_DELIVERED = "Delivered was shown for what the office had not accepted"
FALSE_CANCELLED = "an operation that the laptop had called off took effect"
NOT_ONE_VIEW = "an item was not in exactly one view"
DISAGREES = "a laptop disagrees with the office"
STUCK = "work could not be settled"
THREW = "the product threw an exception"

_REVISIONS = {"inspection.save", "inspection.submit", "conflict.settle-own"}
_OWN_ONLY = _REVISIONS | {"inspection.recall"}
_IN_THE_FIELD = _OWN_ONLY | {"site.add", "inspection.open", "evidence.add", "evidence.withdraw"}
_IN_THE_FIELD |= {"order.serve", "complaint.add", "site.correct"}
_SET_ASIDE = "SELECT value FROM jottings WHERE purpose = 'other-version'"
_BODIES = "SELECT CAST(body AS TEXT) FROM outbox JOIN operations USING (seq)"
_STILL_ASKING = "SELECT 1 FROM outbox WHERE id = ? AND retract"
_ENDED = "('accepted', 'cancelled', 'abandoned', 'replaced')"
_LOOKS_A_CROSS_CHECK = 5
#: Most records are as they were at the last look. Nothing here changes what it returns.
_read_record = lru_cache(1024)(json.loads)


class Broken(BaseException):
    """Not an ``Exception``, which the sender would take as a reason to try again."""

    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def require(holds, promise, detail):
    if not holds:
        raise Broken(promise, detail)


def words_in(value):
    """With the marks of ``content_checks``. A line's end may be written as an escape."""
    return set(re.findall(r"[wm](?:(?<![\w-].)|(?<=\\n.))\d+\b", str(value)))


def rows(laptop, sql, *parameters):
    with closing(laptop.vault.engine.raw_connection()) as connection:
        return connection.driver_connection.execute(sql, parameters).fetchall()


class Books:
    """What the office holds at one moment."""

    def __init__(self, folder):
        self._folder = folder
        with closing(sqlite3.connect(folder / "office.db")) as db:
            self.people, self.sites, self.inspections, self.orders = (
                {key: _read_record(record) for key, record in db.execute(f"SELECT id, record {of}")}
                for of in ("FROM people", "FROM sites", "FROM inspections", "FROM orders")
            )
            decided = db.execute("SELECT id, code, author FROM decisions ORDER BY position")
            self.decisions = {key: (code, author) for key, code, author in decided}
            self.withdrawn = db.execute("SELECT record FROM withdrawn_evidence").fetchall()
        self.accepted = {key for key, (code, _author) in self.decisions.items() if not code}

    def applied(self):
        """Held conflicts are left out: they are safe, but have taken no effect."""
        parts = [(each["steps"], each.get("evidence")) for each in self.inspections.values()]
        return str([parts, self.withdrawn])

    def has_file(self, sha256):
        path = self._folder / "files" / sha256[:2] / sha256
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256


def photos_in(value):
    return set(re.findall(r"sha256\W+([0-9a-f]{64})", str(value)))


def is_site_as_seen(site, operation):
    revision = hashlib.sha256(f"{site['name']}\0{site['address']}".encode()).hexdigest()
    return revision.startswith(operation["site_revision"]) and not site.get("retired")


class Oracle:
    def __init__(self, office_folder):
        self._folder = office_folder
        self.books = Books(office_folder)
        self.sent = {}
        self._looks = count()
        #: Ids that were decided for other bytes on purpose.
        self.clashes = set()
        #: Each word's author, until they knowingly give it up.
        self.owed = {}
        #: Who served each order, by its id. Nobody can give one up.
        self.served = {}
        #: The words of every item that someone cancelled, waived or discarded.
        self.let_go = set()
        #: The inspections that people moved their work to.
        self.moved = set()
        #: Operations that a copy of their folder may send, or have sent, without the vault knowing.
        self.copied = set()
        #: Photos that went with a folder when an older copy was put in its place.
        self.destroyed = set()
        self._ever_accepted = set(self.books.accepted)
        self.ever_applied, self._ever_stored = set(), set()
        #: What was sent or decided when the office was restored, and so forgot its refusals.
        self._strays = set()

    def before_restore(self):
        self._ever_stored.update(path.name for path in self._folder.glob("files/*/*"))
        self._strays.update(self.sent, self.books.decisions)

    def was_stored(self, photo):
        return photo in self._ever_stored or self.books.has_file(photo)

    def after_restore(self):
        self.books = Books(self._folder)

    def audit(self, answers, poisoned):
        """After each request that may have decided something."""
        before = self.books
        for answer in answers:
            if answer["id"] in before.decisions and answer["id"] not in {*self.clashes, *poisoned}:
                stored, _author = before.decisions[answer["id"]]
                same = answer.get("code", "") == stored and answer["outcome"] != "accepted"
                require(same, TWICE, f"{answer} after {stored or 'accepted'}")
        if all(answer["id"] in before.decisions for answer in answers):
            return
        self.books = after = Books(self._folder)
        sites = dict(before.sites)
        for key in after.decisions:
            if key in after.accepted and key not in before.decisions:
                self._judge(self.sent[key], before, after, sites)
        for inspection in after.inspections.values():
            _no_repeats_or_overwrites(inspection)
        self._ever_accepted |= after.accepted
        self._ever_accepted |= {
            conflict["id"]
            for inspection in after.inspections.values()
            for conflict in inspection.get("conflicts", ())
            if conflict.get("settled") in ("held", "merged")
        }
        self.ever_applied |= words_in(after.applied())

    def _judge(self, operation, before, after, sites):
        kind, author = operation["kind"], before.people[operation["author"]]
        roles = set(author.get("roles", ()))
        needed = {"inspector", "supervisor"} if kind in _IN_THE_FIELD else {"supervisor"}
        require(roles & ({"admin"} if kind == "person.change" else needed), NO_AUTHORITY, operation)
        if kind in ("site.correct", "site.decide-correction", "site.merge"):
            sites[operation["site"]] = after.sites[operation["site"]]
        if kind in ("site.add", "site.update"):
            site = sites[operation["site"]] = operation["payload"]["facts"] | operation["payload"]
            require(site["team"] in author.get("teams", ()), NO_AUTHORITY, operation)
        inspection = after.inspections.get(operation.get("inspection"))
        if inspection is None:
            return
        require(inspection["team"] in author.get("teams", ()), NO_AUTHORITY, operation)
        steps = [step["id"] for step in inspection["steps"]]
        if operation["id"] not in steps[1:]:
            return
        if kind in _OWN_ONLY and "supervisor" not in roles:
            require(inspection["assignee"] == author["id"], NO_AUTHORITY, operation)
        base = operation["base"]
        while base in after.accepted and base not in steps:
            # Keeping the office's version makes no step, and nor does opening it a second time.
            base = self.sent[base].get("base") or steps[0]
        require(base == steps[steps.index(operation["id"]) - 1], CHANGED_BASE, operation)
        if kind in _REVISIONS:
            # It may have been merged away later in the same batch.
            site = sites[before.inspections.get(inspection["id"], operation)["site"]]
            while site.get("merged_into"):
                site = sites[site["merged_into"]]
            require(is_site_as_seen(site, operation), CHANGED_BASE, operation)

    def look_at(self, person):
        """After everything that a person or their laptop does. Returns what they are shown."""
        laptop = person.laptop
        items = outbox.list_items(laptop)
        views = {item.key: item.view for item in items}
        require(len(views) == len(items), NOT_ONE_VIEW, items)
        delivered = [item for item in items if item.view is OutboxView.DELIVERED]
        if next(self._looks) % _LOOKS_A_CROSS_CHECK == 0:
            _shortcuts_agree(laptop, items, delivered)
        entries = rows(
            laptop,
            f"""SELECT id, item, state, note, state IN {_ENDED}, CAST(body AS TEXT)
                FROM outbox JOIN operations USING (seq)""",
        )
        drafts = dict(rows(laptop, "SELECT inspection, content FROM drafts"))
        for item in [*drafts, *(item for _, item, _, _, ended, _ in entries if not ended)]:
            require(item in views, NOT_ONE_VIEW, item)
            require(views[item] is not OutboxView.DELIVERED, FALSE_DELIVERED, item)
        for item in delivered:
            require(item.id in self._ever_accepted, FALSE_DELIVERED, item)
        # A revision may name a colleague's photo, which only the colleague's laptop can send.
        taken = {sha256 for (sha256,) in rows(laptop, "SELECT sha256 FROM files")}
        kept = self.ever_applied | words_in(drafts) | words_in(rows(laptop, _SET_ASIDE))
        for key, item, state, note, ended, body in entries:
            if state == "accepted":
                require(key in self._ever_accepted, FALSE_DELIVERED, key)
                for photo in (
                    photos_in(body) & taken if views.get(item) is OutboxView.DELIVERED else ()
                ):
                    require(self.was_stored(photo), FALSE_DELIVERED, f"the photo {photo} of {key}")
            elif not ended:
                kept |= words_in(body)
            elif key in self.books.accepted and key not in self._strays:
                asking = key in self.copied and rows(laptop, _STILL_ASKING, key)
                require(state != "cancelled" or asking, FALSE_CANCELLED, (key, state, note))
        gone = {word for word, author in self.owed.items() if author == person.name} - kept
        gone = gone and self._not_on_their_other_laptop(person, gone)
        require(not gone, LOST, f"{sorted(gone)} is no longer on {person.name}'s laptop")
        return items

    def _not_on_their_other_laptop(self, person, gone):
        """The other may call off or settle an operation that both have. It then owes its words."""
        ended = words_in(rows(person.laptop, f"{_BODIES} WHERE state IN {_ENDED}"))
        for other in person.world.people.values():
            if other.id == person.id and other is not person:
                unsent = f"""{_BODIES} WHERE state NOT IN {_ENDED}
                             UNION ALL SELECT content FROM drafts UNION ALL {_SET_ASIDE}"""
                there = gone & ended & words_in(rows(other.laptop, unsent))
                self.owed.update(dict.fromkeys(there, other.name))
                gone -= there
        return gone

    def final_check(self, people):
        books = Books(self._folder)
        applied = books.applied()
        gone = self.owed.keys() - words_in(applied)
        require(not gone, LOST, f"the office never applied {sorted(gone)}")
        require(self.served.keys() <= books.orders.keys(), LOST, "the office lacks a served order")
        reasons = re.findall(r"Sewage-w\d+", str(books.orders))
        require(len(reasons) == len(set(reasons)), TWICE, books.orders)
        for photo in photos_in(applied) - self.destroyed:
            require(books.has_file(photo), LOST, f"the office lacks the photo {photo}")
        for person in people:
            shown = {view: outbox.list_items(person.laptop, view) for view in OutboxView}
            require(self.look_at(person) == shown.pop(OutboxView.DELIVERED), STUCK, shown)
            require(not any(shown.values()), NOT_ONE_VIEW, shown)
            _agrees(person, books)


def _shortcuts_agree(laptop, items, delivered):
    """The product's quicker ways to count and list give what its slowest does."""
    counted = {view: n for view, n in outbox.count_views(laptop).items() if n}
    require(counted == Counter(item.view for item in items), NOT_ONE_VIEW, (counted, items))
    require(outbox.list_items(laptop, OutboxView.DELIVERED) == delivered, NOT_ONE_VIEW, delivered)
    with laptop.read() as work:
        for item, unsent in unsent_work(work).items():
            require(unsent_item(work, item) == unsent, NOT_ONE_VIEW, item)
        visits = [each for each in work.inspections.all() if each.purpose == "routine"]
    assigned, last = {each.site for each in visits if each.phase == "open"}, {}
    for each in visits:
        made = each.phase != "cancelled" and each.content.verdict not in (None, "not-inspected")
        if made and each.content.time_in and each.site not in assigned:
            last[each.site] = max(last.get(each.site, ""), each.content.time_in.date().isoformat())
    assert dict(rows(laptop, "SELECT site, day FROM last_visits")) == last


def _no_repeats_or_overwrites(inspection):
    steps, evidence = inspection["steps"], inspection.get("evidence", ())
    made = [step["id"] for step in steps]
    made += (word for each in evidence for word in words_in(each.get("text")))
    require(len(set(made)) == len(made), TWICE, inspection)
    require(not {step.get("replaces") for step in steps} & set(made), TWICE, inspection)
    earlier = set()
    for step in (each for each in steps if each.get("content")):
        words = words_in(step["content"].get("notes"))
        require(earlier <= words, CHANGED_BASE, f"{step['id']} wrote over {earlier - words}")
        earlier = words


def _agrees(person, books):
    for table in ("sites", "inspections", "orders"):
        held = getattr(books, table)
        found = rows(person.laptop, f"SELECT id, record FROM {table}")
        cached = {key: json.loads(record) for key, record in found}
        differ = [key for key in cached | held if cached.get(key) != held.get(key)]
        require(not differ, DISAGREES, f"{person.name}'s {table} {differ}")
    receipts = {k for (k,) in rows(person.laptop, "SELECT id FROM outbox WHERE state = 'accepted'")}
    theirs = {key for key in books.accepted if books.decisions[key][1] == person.id}
    # The office's first operations were made by no laptop.
    theirs &= {key for (key,) in rows(person.laptop, "SELECT id FROM outbox")}
    require(receipts == theirs, DISAGREES, f"{person.name}'s receipts {receipts ^ theirs}")

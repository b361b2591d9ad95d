"""Complaints, corrections, cases and proofs in the simulation, and what must hold for them."""

import io
import json
from contextlib import closing

from PIL import Image
from sqlcipher3 import dbapi2 as sqlite3

from holdfast.domain.cases import CaseEventKind
from holdfast.domain.complaint_callers import CallerDetails
from holdfast.domain.complaints import ComplaintOutcome
from holdfast.services.complaints.intake import ComplaintInput, add_complaint
from holdfast.services.inspecting import drafting, site_corrections, submitting
from holdfast.services.supervising import (
    case_decisions,
    closing_findings,
    complaint_decisions,
    correction_decisions,
    inspection_decisions,
)
from tests.support.providers import RAIL
from tests.system.simulation.oracle import DISAGREES, LOST, NO_AUTHORITY, TWICE, require, rows

_TABLES = ("complaints", "site_corrections", "cases")
#: A long run must end with each of these at the office at least once.
RECORDS = (*_TABLES, "case notes", "proofs", "orders")


class Casework:
    """Each note has a word of its own, by which it is counted at the office."""

    def __init__(self, world):
        self.world, self.chance = world, world.chance
        #: Each word that the product has taken, with the site that it corrects, if any.
        self._said = {}

    def in_the_field(self, person):
        if sites := person.known_sites():
            site, word = self.chance.choice(sites), self.world.new_word()
            move = self.chance.choice([self._take_a_call, self._correct])
            self.world.act(person, move, person.laptop, site, word)

    def _take_a_call(self, laptop, site, word):
        add_complaint(laptop, ComplaintInput(word, site.id, caller=CallerDetails(name="Quill")))
        self._said[word] = None

    def _correct(self, laptop, site, word):
        site_corrections.correct_site(laptop, site, {"phone": word}, word)
        self._said[word] = site.id

    def at_the_desk(self, boss):
        laptop, word, site = boss.laptop, self.world.new_word(), self.world.stage.sites[-1]
        with laptop.read() as work:
            complaints, cases = list(work.complaints.not_ended()), work.cases.not_closed()
        ivo = self.world.people["Ivo"]
        if self.chance.random() < 0.3 and not self.world.is_busy(ivo):
            if visit := self.world.act(ivo, self._fail_a_site, ivo, site):
                self.world.act(boss, self._accept_a_proof, boss, visit, word)
            return
        moves = [(complaint_decisions.close, c, ComplaintOutcome.FOUNDED) for c in complaints[:1]]
        moves += [(self._decide, c) for c in correction_decisions.waiting_corrections(laptop)[:1]]
        moves += [(self._note, each, word) for each in cases] or [(case_decisions.open_case, site)]
        move, *given = self.chance.choice(moves)
        self.world.act(boss, move, laptop, *given)

    def _decide(self, laptop, correction):
        accept = self.chance.random() < 0.7
        correction_decisions.decide_correction(laptop, correction, accept=accept, reason="No.")

    def _note(self, laptop, case, word):
        case_decisions.record(laptop, case, CaseEventKind.NOTE, note=word)
        self._said[word] = None

    def _fail_a_site(self, inspector, site):
        laptop, visit = inspector.laptop, inspector.start(site)

        def fail(_checklist, content):
            others = (each for each in content.findings if each.id != RAIL.id)
            return content.replace(verdict="violation", findings=(*others, RAIL))

        drafting.edit_draft(laptop, visit, fail)
        submitting.submit_inspection(laptop, visit, inspector.signer)
        inspector.sync_fully()
        return visit

    def _accept_a_proof(self, boss, visit, word):
        laptop = boss.laptop
        boss.sync_fully()
        inspection_decisions.approve(laptop, visit)
        Image.frombytes("L", (8, 8), self.chance.randbytes(64)).save(picture := io.BytesIO(), "PNG")
        (path := self.world.stage.live / "proof.png").write_bytes(picture.getvalue())
        today = self.world.stage.now.date()
        closing_findings.accept_proof(laptop, visit, ["rail"], [path], "Bo", today, word)
        self._said[word] = None

    def final_check(self):
        with closing(sqlite3.connect(self.world.stage.office.folder / "office.db")) as db:
            held = {
                each: _records(db.execute(f"SELECT id, record FROM {each}")) for each in _TABLES
            }
        words = [each["text"] for each in held["complaints"].values()]
        words += (each["note"] for each in held["site_corrections"].values())
        oracle, books = self.world.oracle, self.world.oracle.books
        notes = [e["note"] for each in held["cases"].values() for e in each.get("events", ())]
        proofs = [e["note"] for v in books.inspections.values() for e in v.get("closures", ())]
        words += notes + proofs
        require(len(words) == len(set(words)), TWICE, words)
        # A correction ends with the new site that it is about.
        owed = {word for word, site in self._said.items() if not site or site in books.sites}
        gone = {w for w in owed - oracle.let_go - set(words) if not self._ended_with_its_site(w)}
        require(not gone, LOST, f"the office lacks {sorted(gone)}")
        for name, records in zip(
            RECORDS, (*held.values(), notes, proofs, books.orders), strict=True
        ):
            self.world.counts["record", name] += len(records)
        for person in self.world.people.values():
            self._check_laptop(person, held, words)

    def _ended_with_its_site(self, word):
        """Its laptop gave the new site up, and a copy of that laptop sent the site after all."""
        sql = "SELECT id, state, CAST(body AS TEXT) FROM outbox JOIN operations USING (seq)"
        for person in self.world.people.values() if (site := self._said[word]) else ():
            entries = rows(person.laptop, sql)
            additions = {
                key: state for key, state, body in entries if '"site.add"' in body and site in body
            }
            corrections = [body for _key, _state, body in entries if f'"{word}"' in body]
            waited = any(key in body for key in additions for body in corrections)
            if waited and "accepted" not in additions.values():
                return True
        return False

    def _check_laptop(self, person, held, words):
        for table, records in held.items():
            cached = _records(rows(person.laptop, f"SELECT id, record FROM {table}"))
            require(cached == records, DISAGREES, f"{person.name}'s {table}")
        sql = """SELECT state, CAST(body AS TEXT) FROM outbox JOIN operations USING (seq)
                 WHERE kind IN ('complaint.add', 'site.correct', 'case.record', 'findings.close')"""
        for state, body in rows(person.laptop, sql):
            said = json.loads(body)["payload"]
            word = said.get("text") or said.get("event", said)["note"]
            require(state != "accepted" or word in words, LOST, f"the office lacks {word}")
        for caller in _records(rows(person.laptop, "SELECT id, record FROM callers")).values():
            may_know = person.user in ("Ada", "Sam") or caller["taken_by"] == person.id
            require(may_know == bool(caller.get("details")), NO_AUTHORITY, caller)


def _records(found):
    return {key: json.loads(record) for key, record in found}

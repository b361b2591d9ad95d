"""Random changes to answers, findings, rows and photos, made with the form's own methods."""

import io

from PIL import Image

from holdfast.checklists.model import CONTAINERS
from holdfast.domain.content import Severity, Verdict
from holdfast.services.inspecting import photos_and_comments, submitting
from tests.system.simulation.content_checks import marks_in, parts_of, plain, without_hidden

_LONG_TEXT = "x" * 60_000


def new_mark(world):
    return world.new_word().replace("w", "m")


class FormEdits:
    """One burst of changes. It knows the marks that it wrote, and those that it deleted."""

    def __init__(self, person):
        self.person, self.world, self.chance = person, person.world, person.chance
        most = self.world.most_edits
        self._count = most and self.chance.randint(1, most)
        self._written, self._deleted = set(), set()
        #: It gave a citation or a file, of which there is room for only one.
        self.overwrites = False
        self._photo = self._tiny_photo() if self._count and self.chance.random() < 0.3 else None

    def _mark(self):
        self._written.add(mark := new_mark(self.world))
        return mark

    def _tiny_photo(self):
        Image.frombytes("L", (8, 8), self.chance.randbytes(64)).save(file := io.BytesIO(), "JPEG")
        photo = photos_and_comments.store_photo(self.person.laptop, file.getvalue())
        return photo.replace(name=self._mark())

    def make(self, form):
        edits = {
            self._judge: 5,
            self._change_a_finding: 5,
            self._add_a_finding: 2,
            self._remove_a_finding: 1,
            self._add_a_row: 2,
            self._remove_a_row: 1,
            self._answer: 3,
            self._change_a_photo: 2,
            self._note: 1,
        }
        for edit in self.chance.choices(list(edits), list(edits.values()), k=self._count):
            if did := edit(form):
                self._log(did)
        if self._photo:
            self._log(self._add_the_photo(form))
        if self.world.long_texts:
            self._write_at_length(form)
        self._mend(form)
        self.give_up_for(form.content)
        return form.content

    def _log(self, did):
        self.world.counts["form", did[0]] += 1
        self.world.note(f"  {' '.join(did)}")

    def give_up_for(self, draft):
        """What they deleted, and what the draft still holds but an answer has put out of sight."""
        content = plain(draft)
        hidden = _marks(content) - _marks(without_hidden(content))
        self._deleted |= hidden
        self.world.contents.give_up(self._deleted)

    def are_saved(self):
        for mark in sorted(self._written - self._deleted):
            self.world.oracle.owed[mark] = self.person.name

    def _keys(self, form, *names):
        shown = (item.key for item in form.items() if item.kind not in CONTAINERS)
        return [key for key in shown if key.rpartition(".")[2] in names]

    def _longer(self, text):
        words = [text, self._mark()]
        return " ".join(words[:: self.chance.choice([1, 1, -1])]).strip()

    def _judge(self, form):
        key = self.chance.choice([*self._keys(form, "exits", "valve", "alarm"), "exits"])
        fails = form.content.answers.get(key) != "not-compliant" and self.chance.random() < 0.8
        form.set_answer(key, "not-compliant" if fails else "compliant")
        for raised in form.findings(key)[:1]:
            if self.chance.random() < 0.7:
                form.change_finding(raised.id, text=self._longer(raised.text))
            elif self.chance.random() < 0.5:
                form.change_finding(raised.id, severity=Severity.CRITICAL)
        return "fail a question" if fails else "pass a question", key

    def _add_a_finding(self, form):
        failed = [each.question for each in form.findings() if each.question]
        failed = [key for key in failed if form.content.answers.get(key) == "not-compliant"]
        key = self.chance.choice(["", *failed])
        fields = {"text" if key else "title": self._mark(), "citation": self._mark()}
        self.overwrites = True
        return "add a finding", form.add_finding(key, **fields).id, key, *fields.values()

    def _change_a_finding(self, form):
        if not form.findings():
            return self._judge(form)
        finding, roll = self.chance.choice(form.findings()), self.chance.random()
        if roll < 0.5:
            name, value = "text", self._longer(finding.text)
        elif roll < 0.75:
            name, value = "severity", self.chance.choice(list(Severity))
        else:
            name, value, self.overwrites = "citation", self._mark(), True
            self._deleted |= marks_in(finding.citation)
        form.change_finding(finding.id, **{name: value})
        return f"change a finding's {name}", finding.id, value

    def _remove_a_finding(self, form):
        if not form.findings():
            return None
        finding = self.chance.choice(form.findings())
        self._deleted |= _marks({"findings": [plain(finding)]})
        form.remove_finding(finding.id)
        return "remove a finding", finding.id

    def _add_a_row(self, form):
        if all(item.key != "rooms" for item in form.items()):
            return None
        row, label = form.add_row("rooms"), f"{self._mark()} room"
        form.set_answer(f"rooms[{row}].room", label)
        return "add a row", row, label

    def _remove_a_row(self, form):
        if not form.rows("rooms"):
            return None
        row, parts = self.chance.choice(form.rows("rooms")), parts_of(plain(form.content))
        self._deleted |= marks_in([part for key, part in parts if key.startswith(f"rooms[{row}]")])
        form.remove_row("rooms", row)
        return "remove a row", row

    def _answer(self, form):
        key = self.chance.choice(self._keys(form, "boiler", "rota", "room"))
        now = form.content.answers.get(key, "")
        value = {"no": "yes"}.get(now, "no") if key == "boiler" else self._longer(now)
        form.set_answer(key, value)
        return "edit a row" if "[" in key else "answer", key, value

    def _note(self, form):
        form.update(office_notes=self._longer(form.content.office_notes))
        return ("write to the office",)

    def _write_at_length(self, form):
        """Two such texts are over the limit for one. At either end, they merge without overlap."""
        if _LONG_TEXT not in (notes := form.content.office_notes):
            parts = (
                (notes, f"{self._mark()} {_LONG_TEXT}") if notes else ("Seen with the manager.",)
            )
            form.update(office_notes="\n".join(parts[:: 1 if self.person.user == "Ines" else -1]))

    def _add_the_photo(self, form):
        photo = self._photo
        place = self.chance.choice([None, *form.findings(), *self._keys(form, "plate")])
        if place == "plate":
            self._deleted |= marks_in([p for p in form.content.photos if p.question == place])
            self.overwrites = True
            form.attach(place, photo)
        elif place:
            form.change_finding(place.id, photos=(*place.photos, photo))
        else:
            form.update(photos=(*form.content.photos, photo))
        return "add a photo", photo.name, getattr(place, "id", place or "")

    def _change_a_photo(self, form):
        holders = (form.content, *form.findings())
        held = [(each, photo) for each in holders for photo in each.photos if not photo.question]
        if not held:
            return None
        (holder, photo), keep = self.chance.choice(held), self.chance.random() < 0.6
        new = (photo.replace(caption=self._longer(photo.caption)),) if keep else ()
        self._deleted |= set() if keep else marks_in(photo)
        place = holder.photos.index(photo)
        photos = (*holder.photos[:place], *new, *holder.photos[place + 1 :])
        if holder is holders[0]:
            form.update(photos=photos)
        else:
            form.change_finding(holder.id, photos=photos)
        return "caption a photo" if keep else "remove a photo", photo.name

    def _mend(self, form):
        """They put right what the form objects to, and only that."""
        if not form.all_findings:
            return
        for problem in submitting.missing_for_submission(form.checklist, form.content):
            if problem.field == "verdict":
                form.update(verdict=Verdict.VIOLATION)
            elif problem.field == "verdict_reason":
                form.update(verdict_reason="It is being put right.")
            elif problem.field.endswith(".text"):
                form.change_finding(problem.field.split(".")[1], text=self._mark())


def _marks(content):
    return marks_in(list(parts_of(content)))

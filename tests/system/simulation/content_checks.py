"""What must hold inside an inspection, checked on plain JSON and by rules written out here.

Each finding, row, photo, caption and citation holds a mark of its own, such as ``m17``. A mark is
owed like a word, but a person may delete it.
"""

from collections import Counter
from dataclasses import dataclass

from holdfast.domain.drafts import SignatureInput
from holdfast.services.inspecting import inspection_view
from tests.system.simulation.oracle import LOST, photos_in, require, words_in

DOUBLED = "a finding, photo or row was doubled"
NOT_AS_SHOWN = "what was signed is not what was shown"
UNTRUE = "a signed record breaks a rule of the record"

_SERIOUS = {"imminent", "critical"}
_OWN_FIELDS = ("verdict", "notes", "office_notes")
_FINDING_FIELDS = {"title": "", "text": "", "citation": "", "location": "", "severity": "minor"}


def plain(model):
    return model.model_dump(mode="json", exclude_defaults=True)


def marks_in(value):
    return {word for word in words_in(value) if word.startswith("m")}


def parts_of(content):
    """Each part, with the key of its question. A finding's location only repeats its row."""
    yield from content.get("answers", {}).items()
    for finding in content.get("findings", ()):
        yield finding.get("question", ""), finding | {"location": ""}
    for photo in content.get("photos", ()):
        yield photo.get("question", ""), photo
    yield "", content.get("office_notes", "")


def without_hidden(content):
    """A draft keeps what its answers put out of sight, and nobody signs that."""
    answers = content.get("answers", {})
    hidden = ("valve", "plate") if answers.get("boiler") == "no" else ()
    cleared = (*hidden, *(key for key, value in answers.items() if value == "compliant"))
    shown = content | {
        "answers": {key: value for key, value in answers.items() if key not in hidden},
        "findings": [f for f in content.get("findings", ()) if f.get("question") not in cleared],
        "photos": [p for p in content.get("photos", ()) if p.get("question") not in hidden],
    }
    return without_needless_reason(shown)


def without_needless_reason(content):
    """The reason for a verdict is in sight only while the verdict is milder than the findings."""
    return content if _is_milder(content) else content | {"verdict_reason": ""}


def _is_milder(content):
    harsher = {"pass": {*_SERIOUS, "major"}, "conditional": _SERIOUS}.get(
        content.get("verdict"), ()
    )
    return any(each.get("severity") in harsher for each in content.get("findings", ()))


def values_of(content):
    """By the names that a review gives them."""
    values = {name: content.get(name, "") for name in _OWN_FIELDS}
    values |= {f"answers.{key}": value for key, value in content.get("answers", {}).items()}
    for finding in content.get("findings", ()):
        for name, default in _FINDING_FIELDS.items():
            values[f"findings.{finding['id']}.{name}"] = finding.get(name, default)
    return values


def is_compared(name):
    """Whether ``values_of`` knows a review's field."""
    if name.startswith("findings."):
        return name.count(".") == 2 and name.rpartition(".")[2] in _FINDING_FIELDS
    return name in _OWN_FIELDS or (name.startswith("answers.") and not name.endswith("]"))


@dataclass(frozen=True)
class ShownContent:
    values: dict[str, str]
    words: set[str]
    photos: set[str]

    @classmethod
    def of(cls, content):
        return cls(values_of(content), words_in(content), photos_in(content))


class ContentChecks:
    def __init__(self, world):
        self.world = world
        #: What each signer had before them. The signature's drawing is its key.
        self._shown = {}
        #: Who typed each word, whether or not it was saved.
        self._writers = {}
        #: The marks that somebody deleted in a form, or chose against in a review.
        self.deleted = set()

    def word_by(self, person):
        self._writers[word := self.world.new_word()] = person.id
        return word

    def signer(self, person, shown):
        drawing = f"{len(self._shown)},0"
        self._shown[drawing] = shown
        return SignatureInput(person.user, drawing=drawing)

    def give_up(self, marks):
        self.deleted |= marks
        if given_up := [mark for mark in sorted(marks) if self.world.oracle.owed.pop(mark, None)]:
            self.world.note(f"  gives up {' '.join(given_up)}")

    def final_check(self):
        standing = set()
        for inspection in self.world.oracle.books.inspections.values():
            revisions = [step for step in inspection["steps"] if step.get("content")]
            for each in (*revisions, *inspection.get("conflicts", ())):
                self._is_as_shown(each["id"], each["content"])
                _nothing_is_doubled(each["id"], each["content"])
                _findings_name_their_rows(each["id"], each["content"])
                if each.get("phase") == "submitted":
                    _verdict_fits(each["id"], each["content"])
            if revisions:
                standing |= marks_in(list(parts_of(revisions[-1]["content"])))
                self._names_a_visitor(inspection, revisions)
        gone = marks_in(list(self.world.oracle.owed)) - standing
        require(not gone, LOST, f"{sorted(gone)} is in no inspection's last revision")

    def _names_a_visitor(self, inspection, revisions):
        """The record's page names somebody who wrote in it, whoever it is assigned to by now."""
        content = revisions[-1]["content"]
        writers = {self._writers.get(word) for word in words_in(content.get("notes"))}
        writers |= {each.get("taken_from") for each in inspection.get("evidence", ())}
        # Also under the inspection that the visit was moved from.
        writers |= {
            each["author"]
            for other in self.world.oracle.books.inspections.values()
            for each in (*other["steps"], *other.get("conflicts", ()))
            if "content" in each
            and (other is inspection or each["content"].get("time_in") == content.get("time_in"))
        }
        named = {inspection["assignee"], content.get("inspector", {}).get("id")}
        if content.get("time_out") and not named <= writers:
            page = inspection_view.read_record(self.world.admin.laptop, inspection["id"])
            require(
                page.visit.visitor.id in writers,
                UNTRUE,
                f"{page.visit.visitor} never went to {inspection['id']}",
            )

    def _is_as_shown(self, step, content):
        signed = ShownContent.of(content)
        for signature in content.get("signatures", ()):
            if shown := self._shown.get(signature.get("drawing")):
                self.world.counts["form", "compare a signature"] += 1
                differ = [
                    *((k, v) for k, v in shown.values.items() if signed.values.get(k, "") != v),
                    *sorted(shown.words ^ signed.words),
                    *sorted(shown.photos ^ signed.photos),
                ]
                require(not differ, NOT_AS_SHOWN, f"{differ} in {step}: {content}")


def _nothing_is_doubled(step, content):
    # Answers that a new version has no place for are quoted in the office's notes.
    parts = parts_of(content | {"office_notes": ""})
    counts = Counter(mark for _key, part in parts for mark in marks_in([part]))
    findings = content.get("findings", ())
    counts.update(each["id"] for each in findings)
    counts.update(content.get("answers", {}).get("rooms", "").split())
    counts.update(p["sha256"] for each in (content, *findings) for p in each.get("photos", ()))
    twice = [name for name, count in counts.items() if count > 1]
    require(not twice, DOUBLED, f"{twice} in {step}: {content}")


def _findings_name_their_rows(step, content):
    answers = content.get("answers", {})
    for finding in content.get("findings", ()):
        row, is_in_a_row, _name = finding.get("question", "").partition("].")
        if is_in_a_row:
            there = row.removeprefix("rooms[") in answers.get("rooms", "").split()
            label = marks_in(answers.get(f"{row}].room", "")[:60].rpartition(" ")[0])
            named = there and label <= marks_in(finding.get("location"))
            require(named, UNTRUE, f"{finding} does not name its row in {step}: {answers}")


def _verdict_fits(step, content):
    findings, verdict = content.get("findings", ()), content["verdict"]
    severities = {each.get("severity") for each in findings}
    milder = _is_milder(content)
    passes_a_hazard = verdict == "pass" and "imminent" in severities
    require(not passes_a_hazard, UNTRUE, f"{step} passes an imminent hazard")
    require(not milder or content.get("verdict_reason"), UNTRUE, f"{step} is mild for no reason")
    for finding in findings:
        needs_words = finding.get("question") and finding.get("severity") in _SERIOUS
        require(not needs_words or finding.get("text"), UNTRUE, f"{finding} says nothing in {step}")

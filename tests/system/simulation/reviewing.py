"""A three-way review with any choices: either side, both, or words of one's own, field by field."""

import re

from holdfast.domain.merge import MergeSide
from holdfast.domain.merge_fields import MergeFieldKind
from holdfast.services.delivery import merge_reviews
from holdfast.services.delivery.three_way_review import MergeReviewSource
from tests.system.simulation.content_checks import ShownContent, is_compared, marks_in
from tests.system.simulation.form_edits import new_mark
from tests.system.simulation.oracle import photos_in, words_in

#: One choice can bring up another, such as the reason for a verdict.
_ROUNDS = 4


class Reviewer:
    def __init__(self, person):
        self.person, self.world, self.chance = person, person.world, person.chance
        self.laptop = person.laptop

    def review(self, inspection, conflict, *, keep_office_version, sign):
        review = merge_reviews.open_review(self.laptop, inspection, conflict)
        if keep_office_version:
            review = merge_reviews.choose_side(self.laptop, review, MergeSide.THEIRS)
            if review.keeps_office_version:
                # Its author is told, and still has all of it.
                merge_reviews.resolve(self.laptop, review, None)
                return
            undone = dict.fromkeys(review.merge.by_name)
            review = merge_reviews.choose(self.laptop, review, undone)
        review = self._choose(review)
        self.world.contents.give_up(_chosen_against(review.merge.fields))
        signer = self.world.contents.signer(self.person, _shown(review)) if sign else None
        is_own = review.whose is not MergeReviewSource.ANOTHERS
        roll = self.chance.random() if is_own and self.world.most_edits else 1
        if roll < 0.1:
            self.world.note("  carries on as a draft")
            merge_reviews.carry_on_as_draft(self.laptop, review)
            return
        if roll < 0.2:
            self.world.note("  meanwhile, a command")
            self.person.edit(inspection)
        merge_reviews.resolve(self.laptop, review, signer, "Settled.")

    def _choose(self, review):
        meddling = self.chance.choice([0, 0.2, 0.6]) if self.world.most_edits else 0
        optional = [f for f in review.shown_fields if not f.fixed and f.field != "notes"]
        fields = [each for each in optional if meddling and self.chance.random() < meddling]
        # An earlier try to keep the office's version, which failed, has left its choices.
        fields += (f for f in review.merge.fields if f.field == "notes" and _takes_a_side(f))
        for _round in range(_ROUNDS):
            fields += (f for f in review.merge.fields if f.needs_choice or f.problem)
            if not fields:
                break
            picks = {each.field: self._pick(each) for each in fields}
            self.world.note(f"  picks { ({name: str(pick)[:40] for name, pick in picks.items()}) }")
            for pick in picks.values():
                kind = pick.value if isinstance(pick, MergeSide) else "edited"
                whose = review.whose.name.lower()
                self.world.counts["form", f"choose {kind} in a review of {whose}"] += 1
            review, fields = merge_reviews.choose(self.laptop, review, picks), []
        return review

    def _pick(self, field):
        if field.field == "notes":
            # Nobody deletes these words, by which the oracle follows each revision.
            return " ".join(dict.fromkeys(f"{field.theirs} {field.mine}".split()))
        if field.problem and field.takes_own_value:
            return "violation" if field.field == "verdict" else new_mark(self.world)
        picks = [MergeSide.MINE, MergeSide.THEIRS]
        if field.info.kind is MergeFieldKind.PROSE and field.takes_own_value:
            kept = field.side(self.chance.choice(picks))
            picks += [f"{kept} {new_mark(self.world)}".strip()]
            picks += [] if field.too_long else [MergeSide.BOTH]
        return self.chance.choice(picks)


def _takes_a_side(field):
    return field.choice and field.choice.take in (MergeSide.MINE, MergeSide.THEIRS)


def _chosen_against(fields):
    """The marks that the result lacks, where the person chose for that field or one it follows."""
    by_name = {each.field: each for each in fields}

    def was_chosen(field):
        return bool(field.choice) or any(was_chosen(by_name[name]) for name in field.follows)

    offered = [(each.mine, each.theirs, each.photos) for each in fields if was_chosen(each)]
    kept = [_result(each) for each in fields if not each.field.endswith(".location")]
    # A finding's summary repeats its row's label.
    rows = [each for each in fields if each.field.startswith("answers.rooms")]
    labels = marks_in([(each.mine, each.theirs) for each in rows])
    # The label of a row that a new version has no place for is quoted in the office's notes.
    notes = by_name["office_notes"]
    labels |= marks_in(re.findall(r"^Room: .*", notes.mine + "\n" + notes.theirs, re.MULTILINE))
    labels -= marks_in([each.result for each in (*rows, notes)])
    return marks_in(offered) - (marks_in(kept) - labels)


def _result(field):
    """With the photos that its card shows."""
    is_entry = field.info.kind is MergeFieldKind.ENTRY and field.result
    return field.result, [each for each in field.photos if is_entry or each.sha256 == field.result]


def _shown(review):
    fields = review.merge.fields
    values = {each.field: each.result for each in fields if is_compared(each.field)}
    results = [_result(each) for each in fields]
    return ShownContent(values, words_in(results), photos_in(results))

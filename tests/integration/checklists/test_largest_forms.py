"""Forms at the limits."""

from holdfast.checklists.assessment import finalise


def test_counted_repeats_inside_each_other_stay_bounded(make, visit):
    begins = "".join(f"begin repeat | r{n} | R | 500\n" for n in range(3))
    checklist = make(
        f"type | name | label | repeat_count\n{begins}text | a | A\n" + "end repeat\n" * 3
    )
    rows = sum(len(each.split()) for each in finalise(checklist, visit).answers.values())
    assert rows <= 50_500

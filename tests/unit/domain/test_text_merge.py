import random
import re

import pytest

from holdfast.domain.text_merge import merge_text


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("Rail is loose.", "Rail is loose. Fix it.", "Step is loose.", "Step is loose. Fix it."),
        ("Fridge at 5C.", "Fridge at 5C. Told chef.", "Fridge at 7C.", "Fridge at 7C. Told chef."),
        ("Clean.", "Clean. No pests.", "Met owner. Clean.", "Met owner. Clean. No pests."),
        ("Clean", "Clean\nNo pests", "Met owner\nClean", "Met owner\nClean\nNo pests"),
        ("a b c d e", "a X c d e", "a X c d", "a X c d"),
        (
            "The door is broken.",
            "The door is open. The door is broken.",
            "The gate is broken.",
            "The door is open. The gate is broken.",
        ),
        (
            "厨房很干净，冰箱正常。",
            "仓库很干净，冰箱正常。",
            "厨房很干净，冰箱故障。",
            "仓库很干净，冰箱故障。",
        ),
        ("厨房地面很干净", "仓库地面很干净", "厨房地面很脏", "仓库地面很脏"),
        (
            "الباب مكسور في المطبخ",
            "الشباك مكسور في المطبخ",
            "الباب مكسور في المخزن",
            "الشباك مكسور في المخزن",
        ),
    ],
)
def test_separate_edits_are_combined(base, mine, theirs, merged):
    for result in (merge_text(base, mine, theirs), merge_text(base, theirs, mine)):
        assert (result.clean, result.text) == (True, merged)


@pytest.mark.parametrize(
    ("base", "mine", "theirs"),
    [
        ("100 psi", "200 psi", "105 psi"),
        ("100 psi", "200 psi", "100 bar"),
        ("1,500 litres", "2,500 litres", "1,550 litres"),
        ("at 3.5 degrees", "at 4.5 degrees", "at 3.8 degrees"),
        ("at 5 degrees", "at -5 degrees", "at 8 degrees"),
        ("hot/cold tap", "warm/cold tap", "hot/iced tap"),
        ("压力一百二十五", "压力二百二十五", "压力一百二十八"),
        ("Clean.", "Clean. No pests.", "Clean. Mice seen."),
        ("", "Mine", "Theirs"),
        ("Keep. The rail is loose.", "Keep.", "Keep. The rail is very loose."),
    ],
)
def test_overlapping_or_touching_edits_are_a_choice(base, mine, theirs):
    result = merge_text(base, mine, theirs)
    assert not result.clean
    assert (result.preferring("mine"), result.preferring("theirs")) == (mine, theirs)


def test_choosing_a_side_keeps_the_other_sides_clean_edits():
    result = merge_text(
        "Tank at 100 psi. Door shut.",
        "Boiler at 200 psi. Door shut.",
        "Tank at 105 psi. Door open.",
    )
    assert result.preferring("mine") == "Boiler at 200 psi. Door open."
    assert result.preferring("theirs") == "Boiler at 105 psi. Door open."


def check_promises(base, mine, theirs):
    result, swapped = merge_text(base, mine, theirs), merge_text(base, theirs, mine)
    assert result.clean == swapped.clean
    assert result.preferring("mine") == swapped.preferring("theirs")
    if result.clean:
        assert set(result.text.split()) <= {*mine.split(), *theirs.split()}
        added = {*re.findall(r"\w+", f"{mine} {theirs}")} - {*re.findall(r"\w+", base)}
        assert added <= {*re.findall(r"\w+", result.text)}
    return result


def test_random_edits_of_distinct_words_all_survive_a_clean_merge():
    chance, clean = random.Random(7), 0
    base = [f"w{n}" for n in range(20)]

    def edited(mark):
        words = list(base)
        for n in range(chance.randint(1, 3)):
            at = chance.randrange(len(words))
            words[at : at + chance.randint(0, 2)] = [f"{mark}{n}"] * chance.randint(0, 1)
        return words

    for _ in range(500):
        mine, theirs = edited("m"), edited("t")
        result = check_promises(*map(" ".join, (base, mine, theirs)))
        if result.clean:
            clean += 1
            deleted = set(base) - (set(mine) & set(theirs))
            words = result.text.split()
            assert sorted(words) == sorted({*mine, *theirs} - deleted)
            for side in (mine, theirs):
                assert [w for w in words if w in side] == [w for w in side if w in words]
    assert clean > 150

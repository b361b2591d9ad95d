"""Merges of real, of random and of the longest text."""

import json
import random

import pytest

from holdfast.domain.text_merge import merge_text
from tests.support.shared_data import shared_file
from tests.unit.domain.test_text_merge import check_promises


def test_real_merges_are_clean_more_often_than_by_line_and_keep_every_promise():
    lines = shared_file("merges/cases.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    clean = sum(check_promises(c["base"], c["ours"], c["theirs"]).clean for c in cases)
    assert clean > sum(not case["git_conflicts"] for case in cases)


def test_random_repetitive_text_never_gains_a_word():
    chance = random.Random(11)
    bits = ["a", "b", "1", ".", ",", "(", "-", " ", " ", " ", " ", "\n"]

    def edited(text):
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(text) + 1)
            new = "".join(chance.choices(bits, k=chance.randint(0, 3)))
            text = text[:at] + new + text[at + chance.randint(0, 2) :]
        return text

    for _ in range(3000):
        base = "".join(chance.choices(bits, k=chance.randint(0, 20)))
        check_promises(base, edited(base), edited(base))


@pytest.mark.parametrize("sentence", ["Shelf {} is clean. ", "货架{}很干净。"])
def test_the_longest_text_merges(sentence):
    base = "".join(map(sentence.format, range(12_000)))[:99_000]
    result = merge_text(base, base.replace("17", "x", 1), base.replace("4000", "y", 1))
    assert result.clean
    assert result.text == base.replace("17", "x", 1).replace("4000", "y", 1)

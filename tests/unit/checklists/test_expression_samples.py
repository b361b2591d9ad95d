"""ODK's own test expressions, each under the time zone that it assumes."""

import json
import math
import os
import time

import pytest

from holdfast.checklists.expressions.evaluate import evaluate
from holdfast.domain.errors import Refused
from tests.support.shared_data import shared_file


def passes(case):
    try:
        result = evaluate(f"{case['type']}({case['expr']})")
    except Refused:
        return False
    if case["type"] != "number":
        return result == case["expected"]
    expected = float(case["expected"])
    if math.isnan(expected):
        return math.isnan(result)
    return result == expected or abs(result - expected) <= case.get("tolerance", 0)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="this system cannot change its time zone")
def test_at_least_98_in_100_of_odks_expressions_agree(monkeypatch):
    lines = shared_file("expressions/cases.jsonl").read_text().splitlines()
    failed = []
    with monkeypatch.context() as patch:
        for case in map(json.loads, lines):
            zone = case.get("timezone", "UTC")
            if os.environ.get("TZ") != zone:
                patch.setenv("TZ", zone)
                time.tzset()
            if not passes(case):
                failed.append((case["expr"], case["expected"]))
    time.tzset()
    print(*failed, f"{len(lines) - len(failed)} of {len(lines)} agree", sep="\n")
    assert len(failed) <= 0.02 * len(lines)

"""Registers whose counts were made without Holdfast."""

from collections import Counter

import pytest

from holdfast.spreadsheets.history import read_history
from holdfast.spreadsheets.mapping import ImportMapping
from holdfast.spreadsheets.questions import QuestionsOpen
from tests.integration.office.cities import CITIES


@pytest.mark.parametrize("name", ["delaware", "lexington"])
def test_violations_under_an_unfamiliar_heading_need_no_question(name):
    found = read_history(CITIES[name].paths)
    assert (found.rows, len(found.inspections), found.findings) == CITIES[name][1:4]


def test_chicagos_priority_violations_and_closed_businesses():
    found = read_history(CITIES["chicago-api"].paths)
    findings = [each for past in found.inspections for each in past.findings]
    assert [f.severity != "minor" for f in findings] == ["PRIORITY" in f.text for f in findings]
    assert sum(site.out_of_business for site in found.sites) == 93


def test_florida_is_read_once_its_questions_are_answered():
    florida, mapping = CITIES["florida"], ImportMapping()
    with pytest.raises(QuestionsOpen) as stopped:
        read_history(florida.paths)
    for question in stopped.value.questions:
        (answer,) = (a for a in question.answers if a.choice.options()[1] in florida.answers)
        mapping = mapping.merged(answer.choice)
    found = read_history(florida.paths, mapping)
    assert (found.rows, len(found.inspections), found.findings) == florida[1:4]
    refused = Counter(past.verdict for past in found.inspections if "Not Complied" in past.result)
    assert refused == {"violation": 18}

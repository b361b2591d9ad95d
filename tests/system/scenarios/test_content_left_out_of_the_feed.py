"""The feed leaves out what a laptop has just sent, and the laptop fills it in."""

import json
from dataclasses import replace

import pytest

from holdfast.domain.content import Finding
from holdfast.sync.pacing import AdaptiveBatchSize
from tests.support.traffic import CHANGES


@pytest.mark.parametrize("lacking", [False, True])
def test_it_comes_from_the_outbox_or_else_is_fetched_whole(town, lacking):
    def name_a_stranger(reply):
        page = json.loads(reply.body)
        page["own_steps"] = ["not-in-this-vault"]
        return replace(reply, body=json.dumps(page).encode())

    ines = town.inspector
    notes = {town.assign(f"Depot {number}"): f"Seen at {number}." for number in range(3)}
    ines.sync()
    for inspection, text in notes.items():
        ines.save(inspection, notes=text)
    # So that each page is read while the request for the next is on its way.
    ines.laptop.syncer.puller._page = AdaptiveBatchSize(least=1, most=1)
    fault = lacking and ines.link.rewrite(name_a_stranger, path=CHANGES, skip=1, count=1)

    assert not ines.sync_once().retry

    assert not fault or fault.hits == 1
    with ines.laptop.read() as work:
        assert {key: work.inspections.get(key).content.notes for key in notes} == notes


def test_it_is_cached_as_if_it_had_been_fetched_whole(town):
    def cached_row(person):
        with person.laptop.read() as work:
            (row,) = work.inspections._rows("SELECT * FROM inspections")
        return [json.loads(each) if str(each).startswith("{") else each for each in row]

    ines, inspection = town.inspector, town.assign("Café Ünal", checklist="food")
    ines.sync()
    awkward = 'A "quote", a \\ and \\u0041,\n\t"answers":{} 冷蔵庫 🧊 \u2028 \x01'
    ines.save(inspection, answers={"pests": "compliant"})
    findings = (Finding(id="rail", title=awkward, citation="4-501"),)
    ines.save(inspection, notes=awkward, findings=findings)
    left_out = []
    ines.link.rewrite(
        lambda reply: left_out.extend(json.loads(reply.body).get("own_steps", ())) or reply,
        path=CHANGES,
    )
    ines.sync()
    town.admin.sync()

    assert len(left_out) == 2
    content = ines.cached(inspection).content
    assert (content.answers, content.notes) == ({"pests": "compliant"}, awkward)
    assert cached_row(ines) == cached_row(town.admin)


@pytest.mark.parametrize("spoilt", [{}, {"steps": [1]}])
def test_an_unreadable_inspection_is_fetched_again_whole(town, spoilt):
    def spoil(reply):
        page = json.loads(reply.body) | {"inspections": [spoilt]}
        return replace(reply, body=json.dumps(page).encode())

    ines, inspection = town.inspector, town.assign("Depot")
    ines.save(inspection, notes="Seen.")
    fault = ines.link.rewrite(spoil, path=CHANGES, count=1)

    assert not ines.sync_once().retry
    assert (fault.hits, ines.cached(inspection).content.notes) == (1, "Seen.")

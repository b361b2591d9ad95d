"""Two people began one assignment on different versions of its checklist."""

from holdfast.domain.drafts import SignatureInput
from holdfast.services.delivery import merge_reviews
from holdfast.services.inspecting import drafting
from tests.support.forms import publish

BEFORE = """
type | name | label
text | rota | Cleaning rota
"""
WITH_ROOMS = f"""{BEFORE}begin repeat | rooms | Rooms
text | room | Room
end repeat | |
"""


def test_the_review_can_be_signed_when_the_other_version_has_a_new_repeat(town):
    ines, sam = town.inspector, town.supervisor
    inspection = town.assign("Diner", checklist=publish(town, BEFORE))
    mine = {"answers": {"rota": "Weekly"}, "verdict": "pass"}
    drafting.edit_draft(ines.laptop, inspection, lambda _, content: content.replace(**mine))
    ines.submit(inspection)
    publish(town, WITH_ROOMS)
    sam.sync()
    drafting.edit_draft(sam.laptop, inspection, lambda _, content: content.replace(notes="Call"))
    sam.save(inspection)
    sam.sync()
    ines.sync()

    review = merge_reviews.open_review(ines.laptop, inspection)
    assert review.before.checklist != review.now.checklist
    merge_reviews.resolve(ines.laptop, review, SignatureInput("Ines"))
    ines.sync()

    signed = town.record(inspection).content
    assert (signed.answers["rota"], signed.notes) == ("Weekly", "Call")
    assert signed.answers == review.merge.content.answers

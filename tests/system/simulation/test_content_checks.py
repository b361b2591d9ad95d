"""A check that no safeguard's removal reaches is shown to fail here."""

import pytest

from holdfast.domain.content import Finding
from holdfast.services.inspecting import drafting
from tests.system.simulation.content_checks import DOUBLED
from tests.system.simulation.oracle import Broken


def test_a_finding_that_the_office_has_under_two_ids_is_noticed(world):
    ines, inspection = world.people["Ines"], world.stage.assigned["Ines"]
    twins = tuple(Finding(id=key, title="m1") for key in ("one", "other"))
    drafting.edit_draft(ines.laptop, inspection, lambda _, content: content.replace(findings=twins))
    world.act(ines, ines.submit, inspection)

    with pytest.raises(Broken, match=DOUBLED):
        world.settle()

"""A short, seeded run of each target. ``scripts/fuzz.py`` runs them for as long as asked."""

import random
from importlib import import_module

import pytest

#: How many inputs, and depths that they must reach for the run to mean anything.
RUNS = {
    "expressions": (300, {"evaluated", "evaluated in a form", "refused by the grammar"}),
    "batches": (15, {"applied and pulled", "invalid"}),
    "bundles": (20, {"frames changed: imported", "frames changed: refused"}),
    "imports": (30, {"sites: read", "history: read", "people: read", "checklist: read"}),
    "api": (20, {"served", "refused for its content"}),
}


@pytest.mark.parametrize("name", RUNS)
def test_changed_input_is_taken_or_refused_and_never_breaks_anything(name, tmp_path):
    inputs, depths = RUNS[name]
    with import_module(f"tests.system.fuzzing.{name}").target(tmp_path) as trial:
        reached = {trial(random.Random(f"0:{number}")) for number in range(inputs)}
    assert depths <= reached

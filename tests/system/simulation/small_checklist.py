"""The simulation's invented checklist, and the versions of it that the office may publish."""

import random
import tempfile
import uuid
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from holdfast.checklists import answer_recalculation, finding_editing, findings_from_answers
from tests.support.workbooks import checklist_from

_SURVEY = """
type          | name   | label            | relevant        | required
select_one yn | boiler | Has it a boiler? |                 |
compliance    | valve  | The valve lifts  | ${boiler}!='no' | no
image         | plate  | Maker's plate    | ${boiler}!='no' |
compliance    | exits  | Exits are clear  |                 | no
text          | rota   | Cleaning rota    |                 |
begin repeat  | rooms  | Rooms            |                 |
text          | room   | Room             |                 |
compliance    | alarm  | The alarm sounds |                 | no
end repeat    |        |                  |                 |
"""
_CHOICES = """
list_name | name | label
yn        | yes  | Yes
yn        | no   | No
"""
#: The names that each version leaves out.
_WITHOUT = {"2": (), "3": ("valve", "plate", "rota"), "4": ("rooms", "room", "alarm", "")}
FIRST_VERSION, *LATER_VERSIONS = _WITHOUT


@cache
def small_checklist(version):
    """A version of the general checklist, so that every inspection is on it."""
    lines = _SURVEY.strip().splitlines()
    kept = (line for line in lines if line.split("|")[1].strip() not in _WITHOUT[version])
    with tempfile.TemporaryDirectory() as folder:
        checklist = checklist_from(Path(folder), "\n".join(kept), choices=_CHOICES)
    return checklist.replace(form_id="general", version=version, title="General inspection")


@contextmanager
def seeded_form_ids(seed):
    """The ids of findings and rows, which the form does not ask the laptop's clock for."""
    chance = random.Random(f"form {seed}")
    ids = SimpleNamespace(
        uuid4=lambda: uuid.UUID(int=chance.getrandbits(128)),
        token_hex=lambda size: chance.randbytes(size).hex(),
    )
    with (
        patch.object(finding_editing, "uuid", ids),
        patch.object(findings_from_answers, "uuid", ids),
        patch.object(answer_recalculation, "secrets", ids),
    ):
        yield

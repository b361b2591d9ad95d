"""The options and the request that the manual gives in passing, run as they are printed."""

import json
import re
import shlex
from pathlib import Path
from uuid import uuid4

import httpx

from tests.support.commands import PASSWORD, Terminal
from tests.support.forms import publish

DOCS = Path(__file__).parents[3] / "docs"
ROOMS = """
type         | name  | label
begin repeat | rooms | Rooms
text         | name  | Name
end repeat   |       |
"""


def printed(page, pattern):
    return re.search(pattern, (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_a_field_that_spans_columns(town, tmp_path):
    items = ",".join(f"FC{number:02}" for number in range(1, 57))
    (file := tmp_path / "history.csv").write_text(
        f"Name,Number,Street,Date,Result,{items}\n"
        f"Rose Inn,12,Mill Lane,2024-03-14,Fail,yes{',' * 55}yes\n"
    )
    spans = [printed("imports.md", rf"`({field}=[^`]+)`") for field in ("address", "items")]
    sam = Terminal(town.supervisor.home.path, town.supervisor.name)

    counts = sam("history", "import", file, *(f"--map={each}" for each in spans))

    assert counts["findings"] == 2
    assert [site["address"] for site in sam("sites", "list")] == ["12 Mill Lane"]


def test_an_answer_in_a_repeat_and_a_return_over_http(town):
    ines = Terminal(town.inspector.home.path, town.inspector.name)
    inspection = town.assign("Rose Inn", checklist=publish(town, ROOMS))
    answer = shlex.split(printed("commands.md", r"`(--answer [^`]+)`"))
    ines("inspections", "edit", inspection, "--verdict", "pass", *answer)
    assert re.search(r"rooms\[2\]\.name +Loft", ines.text("inspections", "questions", inspection))
    ines("inspections", "submit", inspection, "--sign", "Ines")
    ines("sync")

    request = json.loads(printed("api.md", r"```json\n(.*?)```")) | {"inspection": inspection}
    with httpx.Client(base_url=f"{town.server.url}/api/v1/", trust_env=False) as office:
        who = {"name": town.supervisor.name, "password": PASSWORD, "device": "a-script"}
        headers = {
            "Authorization": f"Bearer {office.post('sign-in', json=who).json()['token']}",
            "Idempotency-Key": str(uuid4()),
            "If-Match": town.record(inspection).steps[-1].id,
        }
        reply = office.post("operations", json=request, headers=headers)

    assert reply.json()["outcome"] == "accepted"
    assert town.record(inspection).phase == "open"

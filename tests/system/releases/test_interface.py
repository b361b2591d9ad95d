"""A program written against any release works with this one."""

from typing import Annotated, Literal

import pytest
from fastapi import FastAPI
from pydantic import Field, create_model
from typer import Option

from holdfast.cli.command_registry import COMMANDS
from holdfast.protocol.versions import PROTOCOL
from holdfast.server.office import Office
from holdfast.server.running.setup import init_office
from tests.system.releases import interface, tour
from tests.system.releases.frozen import RELEASES, read_json
from tests.system.releases.interface import breaks

#: By release: what was changed on purpose, with its upgrade step in CHANGELOG.md.
ANNOUNCED = {
    "0.1.0": [
        f'{place}.scopes no longer offers default ["read"]'
        for place in (
            "GET /api/v1/tokens 200 application/json.tokens[]",
            "POST /api/v1/tokens request application/json",
            "POST /api/v1/tokens 200 application/json.token",
        )
    ]
    + ["payload of site.update.retired no longer offers default false"]
}


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    init_office(folder, "Ada", "an invented password")
    with Office.open(folder) as office:
        return interface.describe(office)


@pytest.mark.parametrize("folder", RELEASES, ids=lambda path: path.name)
def test_no_command_route_or_name_is_gone_or_demands_more(folder, today):
    found = breaks(read_json(folder / "interface.json"), today)
    assert sorted(found) == sorted(ANNOUNCED.get(folder.name, []))


@pytest.mark.parametrize("folder", RELEASES, ids=lambda path: path.name)
def test_the_protocol_is_raised_if_laptops_are_sent_what_a_release_does_not_know(folder, today):
    known = read_json(folder / "interface.json")
    feed = {key: each for key, each in today.items() if key.startswith("GET /api/v1/changes 200")}
    assert feed
    if any(known.get(key) != each for key, each in feed.items()):
        assert read_json(folder / "manifest.json").get("protocol", 1) < PROTOCOL


def test_every_command_still_prints_each_field(town):
    now = tour.printed_fields(town)
    for folder in RELEASES:
        was = read_json(folder / "printed.json")
        assert [(line, each) for line in was for each in was[line] if each not in now[line]] == []
        subjects = read_json(folder / "interface.json")
        released = {words for words in COMMANDS if f"holdfast {words}" in subjects}
        assert released - set(was) == released & tour.LEFT_OUT


def test_the_check_fails_for_a_lost_command_route_field_or_name(today):
    for name in (
        "holdfast inspections submit",
        "holdfast inspections submit --sign",
        "POST /api/v1/push",
        "POST /api/v1/push 200 application/json.decisions[].receipt.position",
        "payload of inspection.return.reason",
        "holdfast.merge_text",
    ):
        without = {key: each for key, each in today.items() if key != name}
        assert breaks(today, without) == [f"{name} is gone"]
        assert breaks(without, today) == []


def released(site: str, limit: Annotated[int, Option(max=9)] = 5) -> str: ...
def with_more(site: str, limit: Annotated[int, Option(max=99)] = 5, team: str = "") -> str: ...
def renamed(site: str, most: Annotated[int, Option(max=9)] = 5) -> str: ...
def required(site: str, limit: Annotated[int, Option(max=9)]) -> str: ...
def with_another(site: str, team: str, limit: Annotated[int, Option(max=9)] = 5) -> str: ...
def retyped(site: int, limit: Annotated[int, Option(max=9)] = 5) -> str: ...
def other_default(site: str, limit: Annotated[int, Option(max=9)] = 6) -> str: ...


@pytest.mark.parametrize("describe", [interface.describe_command, interface.describe_function])
def test_a_command_or_function_may_only_gain_what_is_optional(describe):
    old = describe("find", released)
    assert breaks(old, describe("find", with_more)) == []
    for changed in (renamed, required, with_another, retyped, other_default):
        assert breaks(old, describe("find", changed)), changed.__name__


def api(asked=(), told=()):
    """A field given as None is left out."""

    def model(name, fields):
        return create_model(name, **{key: each for key, each in fields.items() if each})

    request = {"name": (str, Field(max_length=9)), "kind": (Literal["a", "b"], "a")}
    Request = model("Request", request | dict(asked))
    Reply = model("Reply", {"id": (str, ...), "size": (int, ...)} | dict(told))
    app = FastAPI()

    @app.post("/sites")
    def add_site(body: Request) -> Reply: ...

    return interface.describe_api(app.openapi())


def test_a_route_may_take_more_and_tell_more():
    asked = {"name": (str, Field("", max_length=99)), "kind": (Literal["a", "b", "c"], "a")}
    assert breaks(api(), api(asked | {"team": (str, "")}, {"team": (str, ...)})) == []


@pytest.mark.parametrize(
    ("asked", "told", "complaint"),
    [
        ({"team": (str, ...)}, {}, "newly demands team"),
        ({"name": (str, Field(max_length=8))}, {}, "newly demands maxLength"),
        ({"kind": (Literal["a", "c"], "a")}, {}, "no longer offers choice b"),
        ({}, {"size": None}, "size is gone"),
        ({}, {"size": (int, 0)}, "no longer offers size always"),
        ({}, {"size": (str, ...)}, "no longer offers type integer"),
        ({}, {"size": (int | None, ...)}, "no longer offers a value"),
    ],
)
def test_a_route_may_not_demand_more_or_tell_less(asked, told, complaint):
    assert complaint in "\n".join(breaks(api(), api(asked, told)))

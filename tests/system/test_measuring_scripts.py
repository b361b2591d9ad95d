"""The scripts that measure Holdfast still fit its code. Nothing here asserts a time."""

import ast
import base64
import inspect
import operator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

import pytest

from holdfast.demo.server import ThreadedServer

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


@pytest.fixture
def script(monkeypatch):
    """``script("benchmarking.ours")`` imports it, as a script beside it would."""
    monkeypatch.syspath_prepend(SCRIPTS)
    return import_module


@pytest.fixture
def small_city(script, monkeypatch):
    """The office is served on a thread, which spares a process for each step."""

    @contextmanager
    def serving(folder):
        with closing(ThreadedServer(folder / "office")) as server:
            yield server.url

    town = script("benchmarking.town")
    monkeypatch.setattr(town, "serving", serving)
    return town


def misfits(tree, names):
    """Each ``module.name`` that is not there, and each call that its function would not take."""
    bound_inside = {
        getattr(node, "arg", None) or node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and _is_stored(node))
    }

    def meant(node):
        if isinstance(node, ast.Name) and node.id not in bound_inside:
            return names.get(node.id)
        if isinstance(node, ast.Attribute) and inspect.ismodule(owner := meant(node.value)):
            return operator.attrgetter(node.attr)(owner) if _is_ours(owner.__name__) else None
        return None

    for node in ast.walk(tree):
        try:
            meant(node)
            called = meant(node.func) if isinstance(node, ast.Call) else None
            if inspect.isfunction(called) and _is_ours(called.__module__) and _is_spelt_out(node):
                inspect.signature(called).bind(*node.args, **{k.arg: k for k in node.keywords})
        except (AttributeError, TypeError) as error:
            yield f"line {node.lineno}: {error}"


def _is_stored(name):
    return isinstance(name.ctx, ast.Store)


def _is_ours(module):
    return module.partition(".")[0] in ("holdfast", "tests", "benchmarking", "load")


def _is_spelt_out(call):
    starred = any(isinstance(each, ast.Starred) for each in call.args)
    return not starred and all(each.arg for each in call.keywords)


def test_a_renamed_function_and_a_changed_signature_are_noticed():
    source = "sites.add_place(1)\nsites.add_site()\nsites.add_site(1, 2)"
    found = misfits(ast.parse(source), {"sites": import_module("holdfast.services.sites")})
    assert {each.partition(":")[0] for each in found} == {"line 1", "line 2"}


def test_every_script_loads_and_calls_only_what_exists(script):
    pytest.importorskip("resource", reason="Benchmarks read their memory as only Unix tells it.")
    found = {}
    # "test" would be Python's own package, and test_scripts.py runs that script.
    for path in set(SCRIPTS.rglob("[a-z]*.py")) - {SCRIPTS / "test.py"}:
        module = script(".".join(path.relative_to(SCRIPTS).with_suffix("").parts))
        if faults := set(misfits(ast.parse(path.read_bytes()), vars(module))):
            found[path.name] = faults
    assert not found


def test_holdfasts_side_of_each_race_runs(script, small_city, tmp_path, monkeypatch):
    """Each step ends the program if the work that it times was not done."""
    ours, baselines = script("benchmarking.ours"), script("benchmarking.baselines")
    assert len(ours.prepare_push(tmp_path / "push", 2)) == 2
    ours.push(tmp_path / "push", 2, slow=False)
    (document,), size = ours.prepare_photo_push(tmp_path / "photos", 1, 1)
    (attachment,) = document["_attachments"].values()
    assert len(base64.b64decode(attachment["data"])) == size
    ours.push(tmp_path / "photos", 1, slow=False, photos=document["_attachments"])
    assert len(ours.prepare_pull(tmp_path / "pull", 3)) == 3
    ours.pull(tmp_path / "pull", 3)
    monkeypatch.setattr(baselines, "_SAVES", 3)
    baselines.save(tmp_path / "save", baselines.prepare(tmp_path / "save"))
    baselines.start(tmp_path / "save")


def test_a_ratio_is_judged_in_its_own_direction(script):
    goals = script("benchmarking.goals").GOALS
    verdicts = ["neither", "reach", "goal"]
    assert [goals["fast_push"].met(ratio) for ratio in (1.99, 2, 4)] == verdicts
    assert [goals["save"].met(ratio) for ratio in (2.01, 2, 1.3)] == verdicts


def test_the_citys_screens_are_browsed(script, small_city, qapp, tmp_path, monkeypatch):
    pytest.importorskip("resource", reason="Benchmarks read their memory as only Unix tells it.")
    screens = script("benchmarking.screens")
    for name, few in {"SITES": 4, "INSPECTIONS": 2, "QUEUED": 1, "RUNS": 1}.items():
        monkeypatch.setattr(screens, name, few)
    monkeypatch.setattr(screens, "_rest", lambda _milliseconds: None)
    screens.prepare(tmp_path)
    with small_city.serving(tmp_path) as address:
        figures = screens.browse_then_push(tmp_path, address)
    assert any(name.startswith("a form") for name in figures)

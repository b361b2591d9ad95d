"""Every error code in the source is in the catalogue, and the catalogue has no others."""

import ast
import re
from functools import cache
from pathlib import Path

import holdfast
from holdfast.domain.link_state import LinkState
from holdfast.protocol.refusals import LOCAL_CODES, REFUSALS

SOURCES = [path.read_text("utf-8") for path in Path(holdfast.__file__).parent.rglob("*.py")]
CATALOGUE = REFUSALS.keys() | LOCAL_CODES.keys()


@cache
def nodes_of(text):
    kinds = ast.ClassDef | ast.Call | ast.Assign | ast.AnnAssign
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, kinds)]


def codes_given(sources, to):
    """The codes written as the first argument of these callables, or of their subclasses."""
    modules = [nodes_of(text) for text in sources if re.search(rf"({'|'.join(to)})[()]", text)]
    classes = [node for nodes in modules for node in nodes if isinstance(node, ast.ClassDef)]
    heirs = [each for each in classes if any(ast.unparse(base) in to for base in each.bases)]
    # A subclass with an __init__ of its own gives its code there.
    inits = [f for c in heirs for f in c.body if getattr(f, "name", "") == "__init__"]
    own = {id(node) for init in inits for node in ast.walk(init)}
    takers = {*to, *(each.name for each in heirs if not set(each.body) & set(inits))}
    if takers != set(to):
        return codes_given(sources, takers)
    return {
        code
        for nodes in modules
        for call in nodes
        if isinstance(call, ast.Call)
        and (name := getattr(call.func, "id", None) or getattr(call.func, "attr", None))
        and (name in to or (name == "__init__" and id(call) in own))
        for first in [*call.args[:1], *(k.value for k in call.keywords if k.arg == "code")]
        for code in texts_of(first, nodes)
    }


def texts_of(value, module):
    """What an expression may be, following names to what the module assigns to them."""
    match value:
        case ast.Constant(str(text)) if text:
            yield text
        case ast.IfExp(_, one, other):
            yield from (*texts_of(one, module), *texts_of(other, module))
        case ast.BoolOp(_, values):
            yield from (text for each in values for text in texts_of(each, module))
        case ast.Name(name):
            for node in module:
                match node:
                    case (
                        ast.Assign([ast.Name(target)], given)
                        | ast.AnnAssign(ast.Name(target), _, given)
                        | ast.Assign([ast.Tuple([ast.Name(target), *_])], ast.Tuple([given, *_]))
                    ) if target == name:
                        yield from texts_of(given, [each for each in module if each is not node])


def test_every_code_is_in_the_catalogue():
    links = {state.value for state in LinkState} - {LinkState.ONLINE}
    missing = (codes_given(SOURCES, {"Refused"}) | links) - CATALOGUE
    assert not missing, "Use a code of protocol/refusals.py, or add these to its LOCAL_CODES"
    missing = codes_given(SOURCES, {"refusal", "OperationDenied"}) - REFUSALS.keys()
    assert not missing, "These take their words from REFUSALS, so add them there"


def test_no_code_is_listed_twice_or_never_used():
    assert not REFUSALS.keys() & LOCAL_CODES.keys()
    source = "".join(SOURCES)
    assert [code for code in CATALOGUE if source.count(f'"{code}"') < 2] == []


def test_a_code_is_found_however_it_is_given():
    source = """
class Far(Refused): ...
class Fixed(Far):
    def __init__(self, message): super().__init__("a", message)
LIMIT: Final = "b"
code, cause = "c", "words"
Fixed("words"), Far(LIMIT, "words"), errors.Refused(code, cause), Refused(code="d", message="")
Refused("e" if late else other.code or "f", "words")
"""
    assert codes_given([source], {"Refused"}) == set("abcdef")

"""What programs can rely on: the commands, the HTTP API and the exported names.

Each subject, such as a command, an option or a field, has what it ``offers`` and what it
``demands``. A later release may offer more and demand less.
"""

import inspect
import json
from enum import Enum
from importlib import import_module
from typing import get_args, get_type_hints

import typer

import holdfast
from holdfast.cli.catalogue import COMMANDS
from holdfast.protocol.operations import PAYLOADS
from holdfast.protocol.refusals import REFUSALS
from holdfast.server.api.app import create_app

CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")


def breaks(old, new):
    """Each way in which a program written against ``old`` could fail with ``new``."""
    found = []
    for name, was in old.items():
        if (now := new.get(name)) is None:
            found.append(f"{name} is gone")
            continue
        lost = (each for each in was["offers"] if each not in now["offers"])
        found += [f"{name} no longer offers {each}" for each in lost]
        found += [
            f"{name} newly demands {demand}"
            for demand, value in now["demands"].items()
            if demand not in was["demands"] or _stricter(demand, was["demands"][demand], value)
        ]
    return found


def _stricter(demand, was, now):
    if demand.endswith(CEILINGS):
        return now < was
    return now > was if demand.endswith(FLOORS) else now != was


def describe(office):
    subjects = describe_api(create_app(office).openapi())
    for kind, model in PAYLOADS.items():
        schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
        subjects |= _describe_object(f"payload of {kind}", schema, sent=True)
        for name, part in schema.get("$defs", {}).items():
            subjects |= _describe_object(f"{name} in a payload", part, sent=True)
    subjects["refusals"] = _subject(REFUSALS)
    for words, (home, _summary) in COMMANDS.items():
        module, function = home.split(":")
        command = getattr(import_module(f"holdfast.cli.{module}"), function)
        subjects |= describe_command(words, command)
    for name in holdfast.__all__:
        subjects |= describe_function(f"holdfast.{name}", getattr(holdfast, name))
    return subjects


def _subject(offers=(), demands=()):
    return {"offers": sorted(set(offers)), "demands": dict(demands)}


def describe_command(words, function):
    app = typer.Typer(add_completion=False)
    app.command()(function)
    hints, subjects, required, places = get_type_hints(function), {}, {}, 0
    for each in typer.main.get_command(app).params:
        names = [*each.opts, *each.secondary_opts]
        if each.param_type_name == "argument":
            names = [f"argument {(places := places + 1)}"]
        offers = list(_types(hints[each.name]))
        if each.default not in (None, ""):
            offers.append(f"default {json.dumps(each.default, default=str)}")
        if each.multiple or each.nargs == -1:
            offers.append("repeating")
        bounds = {"minimum": each.min, "maximum": each.max}
        demands = {name: bound for name, bound in bounds.items() if bound is not None}
        subjects |= {f"holdfast {words} {name}": _subject(offers, demands) for name in names}
        if each.required:
            required[names[0]] = True
    return {f"holdfast {words}": _subject((), required)} | subjects


def _leaves(hint):
    parts = get_args(hint)
    return [leaf for part in parts for leaf in _leaves(part)] if parts else [hint]


def _types(hint):
    """By name alone, so that a class may move between modules."""
    for leaf in _leaves(hint):
        if not isinstance(leaf, type):
            yield str(leaf)
        elif issubclass(leaf, Enum):
            yield from (f"choice {member.value}" for member in leaf)
        elif leaf is not type(None):
            yield leaf.__name__


def describe_function(name, function):
    """With the members of any class of ours that it returns."""
    hints, offers, required = get_type_hints(function), [], {}
    for place, each in enumerate(inspect.signature(function).parameters.values(), 1):
        if each.kind is not each.KEYWORD_ONLY:
            offers.append(f"{each.name} in place {place}")
        if each.kind is not each.POSITIONAL_ONLY:
            offers.append(f"{each.name} by name")
        offers += [f"{each.name}: {kind}" for kind in _types(hints.get(each.name, object))]
        if each.default is not each.empty:
            offers.append(f"{each.name} = {each.default!r}")
        elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            required[each.name] = True
    offers.append("a result of " + " or ".join(sorted(_types(hints["return"]))))
    return {name: _subject(offers, required)} | _describe_classes(name, hints["return"])


def _describe_classes(owner, hint):
    subjects = {}
    for leaf in _leaves(hint):
        if isinstance(leaf, type) and leaf.__module__.startswith("holdfast."):
            name, fields = f"{leaf.__name__} from {owner}", get_type_hints(leaf)
            members = [each for each in (*fields, *vars(leaf)) if not each.startswith("_")]
            subjects[name] = _subject(members)
            for member, method in inspect.getmembers(leaf, inspect.isfunction):
                if member in members:
                    subjects |= describe_function(f"{leaf.__name__}.{member}", method)
            for field in fields.values():
                subjects |= _describe_classes(owner, field)
    return subjects


def describe_api(document):
    schemas, subjects, sent, received = document["components"]["schemas"], {}, set(), set()
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            name, parameters = f"{method.upper()} {path}", route.get("parameters", ())
            body = route.get("requestBody", {})
            bodies = {"request": body} | route["responses"]
            offers = [
                f"{what} {media} {offer}"
                for what, each in bodies.items()
                for media, content in each.get("content", {}).items()
                for offer in _shape(content.get("schema", {}))[0]
            ]
            demands = {each["name"]: True for each in parameters if each.get("required")}
            demands |= {"a body": True} if body.get("required") else {}
            demands |= {"a sign-in": True} if route.get("security") else {}
            subjects[name] = _subject([*offers, *route["responses"]], demands)
            for each in parameters:
                subjects[f"{name} {each['in']} {each['name']}"] = _subject(*_shape(each["schema"]))
            _collect([parameters, body], schemas, sent)
            _collect(route["responses"], schemas, received)
    for name in sorted(sent):
        subjects |= _describe_object(f"{name} in a request", schemas[name], sent=True)
    for name in sorted(received):
        subjects |= _describe_object(f"{name} in a reply", schemas[name], sent=False)
    return subjects


def _collect(part, schemas, names):
    """Adds the name of each schema that this part leads to."""
    if isinstance(part, dict):
        name = part.get("$ref", "").rpartition("/")[2]
        if name and name not in names:
            names.add(name)
            _collect(schemas[name], schemas, names)
        part = list(part.values())
    if isinstance(part, list):
        for each in part:
            _collect(each, schemas, names)


def _describe_object(name, schema, *, sent):
    """What is required in a request is a demand. In a reply, it is an offer."""
    (offers, demands), required = _shape(schema), schema.get("required", ())
    if sent:
        subjects = {name: _subject(offers, demands | dict.fromkeys(required, True))}
    else:
        subjects = {name: _subject([*offers, *(f"{each} always" for each in required)])}
    for field, part in schema.get("properties", {}).items():
        offers, demands = _shape(part)
        if not sent:
            # A reader may rely on a value that was never null.
            never_null = [] if "type null" in offers else ["a value"]
            offers, demands = [*(o for o in offers if o != "type null"), *never_null], {}
        subjects[f"{name}: {field}"] = _subject(offers, demands)
    return subjects


def _shape(schema):
    offers = [f"{word} {schema[word]}" for word in ("type", "format", "const") if word in schema]
    offers += [f"choice {each}" for each in schema.get("enum", ())]
    if "$ref" in schema:
        offers.append(schema["$ref"].rpartition("/")[2])
    if "default" in schema:
        offers.append(f"default {json.dumps(schema['default'])}")
    demands = {word: schema[word] for word in (*CEILINGS, *FLOORS, "pattern") if word in schema}
    if schema.get("additionalProperties") is False:
        demands["no other fields"] = True
    values = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
    inner = [("", each) for each in schema.get("anyOf", ())]
    inner += [("each: ", each) for each in (schema.get("items"), *values) if isinstance(each, dict)]
    for prefix, part in inner:
        more_offers, more_demands = _shape(part)
        offers += [prefix + each for each in more_offers]
        demands |= {prefix + word: value for word, value in more_demands.items()}
    return offers, demands

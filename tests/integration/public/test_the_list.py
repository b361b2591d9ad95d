"""Every field of every record is on the list of what is public, or is marked private."""

import pkgutil
from importlib import import_module
from typing import get_args

from pydantic import BaseModel, create_model

from holdfast import domain
from holdfast.domain.content import Finding
from holdfast.domain.public_fields import PRIVATE, PUBLIC, PUBLIC_IN_PART
from holdfast.protocol.messages import ChangeFeedPage

LISTS = (PUBLIC, PUBLIC_IN_PART, PRIVATE)


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for each in get_args(annotation):
        yield from models_in(each)


def record_models():
    """Those that the domain defines, and any that one of them holds."""
    modules = [
        import_module(each.name)
        for each in pkgutil.walk_packages(domain.__path__, "holdfast.domain.")
    ]
    waiting = [
        model
        for module in modules
        for each in vars(module).values()
        for model in models_in(each)
        if model.__module__ == module.__name__
    ]
    found = set()
    while waiting:
        if (model := waiting.pop()) not in found:
            found.add(model)
            waiting += [m for f in model.model_fields.values() for m in models_in(f.annotation)]
    return found


def undecided(model, listed_as=None):
    """Its fields that are on no list or on two, and listed ones that it lacks."""
    listed = [name for each in LISTS for name in each.get(listed_as or model, ())]
    wrong = (set(listed) ^ set(model.model_fields)) | {n for n in listed if listed.count(n) > 1}
    return [f"{model.__name__}.{name}" for name in sorted(wrong)]


def test_each_field_is_listed_once_as_public_or_private():
    wrong = sorted(field for model in record_models() for field in undecided(model))
    assert wrong == [], "Decide in domain/public_fields.py whether each of these is public"


def test_the_records_of_the_change_feed_are_among_those_checked():
    synced = {m for f in ChangeFeedPage.model_fields.values() for m in models_in(f.annotation)}
    assert {model.__name__ for model in synced - record_models()} == {"PublishedChecklist"}


def test_a_new_field_or_record_is_noticed():
    later = create_model("Finding", __base__=Finding, witness=(str, ""))
    assert undecided(later, listed_as=Finding) == ["Finding.witness"]
    assert undecided(create_model("Caller", phone=(str, ""))) == ["Caller.phone"]

"""Signatures made by 0.1.0 cover the bytes that the standard library writes."""

import json

from hypothesis import given
from hypothesis import strategies as st

from holdfast.domain.canonical_json import canonical_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2**31) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=8,
)


def as_first_released(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


@given(VALUES)
def test_any_value_is_written_as_it_was_first_released(value):
    assert canonical_json(value) == as_first_released(value)


def test_every_character_is_escaped_and_sorted_as_it_was_first_released():
    every = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x110000)]))
    edges = '\x00"\\a~\x7f\x80\xff\u0100\ud7ff\ue000\uffff\U00010000\U0010ffff'
    value = {first + second: "" for first in edges[::-1] for second in edges} | {"": every}
    assert canonical_json(value) == as_first_released(value)

"""Text is within another only where that goes on with further words."""

import pytest

from holdfast.domain.content_comparison import is_within


@pytest.mark.parametrize(
    ("part", "whole", "expected"),
    [
        ("Mice", "Mice", True),
        ("Mice", "Mice in the store", True),
        ("Mice ", "Mice in the store", True),
        ("", "Mice", True),
        ("no", "none", False),
        ("no", "no-access", False),
        ("4", "45", False),
        ("4", "4.5", False),
        ("Mice in the store", "Mice", False),
    ],
)
def test_a_longer_word_or_number_is_another_one(part, whole, expected):
    assert is_within({"answer": part}, {"answer": whole}) == expected

"""A class's name means one thing."""

import re
from collections import Counter
from pathlib import Path

import holdfast


def test_no_public_class_name_is_defined_twice():
    sources = (path.read_text("utf-8") for path in Path(holdfast.__file__).parent.rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", text))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []

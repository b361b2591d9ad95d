"""Takes XLSForm's styling out of a label, since Holdfast shows labels as plain text."""

import re
from typing import Final

_TAG: Final = re.compile(r"</?(span|font|b|i|u|h[1-6])\b[^<>]*>")
_BOLD: Final = re.compile(r"(?<!\\)\*\*(?=[^\s*])((?:[^*]|\*(?!\*))+)\*\*")
_SMALL_HEADING: Final = re.compile(r"^#{2,6} ", re.MULTILINE)
_HEADING: Final = re.compile(r"^# (?![a-z]|Of\b)", re.MULTILINE)
_ESCAPED: Final = re.compile(r"\\([*#_])")


def unstyled(text: str, *, is_title: bool) -> str:
    """Only marks that come in pairs go. One ``#`` means “number”, unless it begins a title."""
    closed = {tag[1] for tag in _TAG.finditer(text) if tag[0][1] == "/"}
    text = _TAG.sub(lambda tag: "" if tag[1] in closed or "=" in tag[0] else tag[0], text)
    text = _SMALL_HEADING.sub("", _BOLD.sub(r"\1", text))
    return _ESCAPED.sub(r"\1", _HEADING.sub("", text) if is_title else text).strip()

"""The one way of writing a value as JSON that signatures cover. It can never change."""

import codecs
import json
from typing import Final

import orjson

_JSON_ESCAPES: Final = "holdfast-json-escapes"


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_JSON_ESCAPES, _escape)


def canonical_json(value: object) -> bytes:
    """Sorted keys, no spaces and only printable ASCII, for a value that holds no fractions.

    These are the bytes that ``json.dumps`` gives, in a third of the time.
    """
    try:
        text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
    except orjson.JSONEncodeError:
        # Half a surrogate pair, which orjson will not write.
        return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()
    return text.encode("ascii", _JSON_ESCAPES).replace(b"\x7f", rb"\u007f")

"""Small random changes to valid bytes, text, tables and JSON."""

import copy
import json

NUMBERS = (
    *(0, 1, -1, 2, 100, 366, 10**6, 2**31 - 1, 2**31, 2**53, 2**63 - 1, 2**63, -(2**63) - 1),
    *(10**30, 0.5, -0.0, 90.0, -180.0, 1e308, 5e-324, float("inf"), float("nan")),
)
DATES = ("2027-03-01", "2024-02-29", "1969-12-31", "0001-01-01", "9999-12-31", "2027-02-30")
INSTANTS = (
    *("2027-03-01T09:00:00Z", "2027-03-01T09:00:00+23:59", "1969-12-31T23:59:59.999999Z"),
    *("0001-01-01T00:00:00+14:00", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"),
    *("9999-12-31T23:59:59Z", "2027-03-01T09:00:00"),
)
TEXTS = (
    *("", " ", "\n", "\r", "\t", "\x00", "a\x00b", "\ud800", "\ufeff", "\u202e", "\u2028", "\x85"),
    *("İß", "²", "٣", "½", "食堂", "🐭", "e\u0301", "'", '"', "\\", "%", "%s", "{0}", "{x", "${"),
    *("<b>", "=1+1", "*", "[", "]", "a[b].c", ".", "..", "-", "a/b", "a,b", "a;b", "a | b", "::"),
    *("null", "true", "yes", "NaN", "inf", "1e999", "-0", "007", "1,5", "9" * 25, "9" * 5000),
    *("owner@example.org", "a@b@c", "31/12/9999", "1/1/1", "25:61", "41.9 -87.6", "POINT (1 2)"),
    *("x" * 81, "x" * 501, "🐭" * 500, "a " * 3000, "1." * 3000, " " * 6000 + "x", "(" * 3000),
    *DATES,
    *INSTANTS,
)
SHAPES = (None, True, False, [], {}, [[]], [None], {"": {}})


def few(rng):
    """Mostly one change, so that the rest of the input stays valid."""
    return range(rng.choice((1, 1, 1, 1, 2, 2, 3, 6)))


def utf8(text):
    return text.encode(errors="surrogatepass")


def changed_bytes(rng, data):
    data = bytearray(data)
    for _ in few(rng):
        at, span = rng.randint(0, len(data)), rng.choice((1, 1, 2, 4, 16, 200))
        match rng.randrange(6):
            case 0:
                del data[at : at + span]
            case 1:
                del data[at:]
            case 2:
                data[at:at] = data[at : at + span] * rng.choice((1, 2, 200))
            case 3:
                data[at:at] = utf8(rng.choice(TEXTS))
            case 4:
                data[at : at + span] = rng.choice((b"\x00", b"\xff", b"\x7f")) * span
            case _:
                data[at : at + span] = rng.randbytes(span)
    return bytes(data)


def changed_text(rng, text, words=()):
    """``words`` mean something to the reader under test."""
    other = rng.choice(words if words and rng.random() < 0.5 else TEXTS)
    at = rng.randint(0, len(text))
    match rng.randrange(20):
        case 0:
            return (text or "x")[:50] * rng.choice((2, 100, 5000))
        case 1 | 2:
            return text[:at] + text[at + rng.choice((1, 3, 1000)) :]
        case 3 | 4 | 5 | 6:
            return text[:at] + other + text[at:]
        case 7 | 8:
            return str(rng.choice(NUMBERS))
    return other


def changed_table(rng, rows, words=()):
    rows = [list(row) for row in rows]
    words = [*words, *(cell for row in rows for cell in row)]
    for _ in few(rng):
        row, column = rng.choice(rows), rng.randrange(len(rows[0]))
        match rng.randrange(14):
            case 0:
                rows.insert(rng.randint(0, len(rows)), list(row))
            case 1 if len(rows) > 1:
                rows.remove(row)
            case 2:
                value = changed_text(rng, row[column], words)
                for each in rows[1:]:
                    each[column] = value
            case 3 if len(row) > 1:
                for each in rows:
                    del each[column]
            case 4:
                for each in rows:
                    each.append(each[column])
            case _:
                row[column] = changed_text(rng, row[column], words)
    return rows


def changed_json(rng, document, words=()):
    top = [copy.deepcopy(document)]
    for _ in few(rng):
        holder, key = rng.choice(list(_places(top)))
        value = holder[key]
        match rng.randrange(10), value:
            case 0, _ if holder is not top:
                del holder[key]
            case 1, _:
                holder[key] = copy.deepcopy(rng.choice(rng.choice((SHAPES, NUMBERS, TEXTS))))
            case _, bool():
                holder[key] = not value
            case _, int() | float():
                holder[key] = rng.choice(NUMBERS)
            case _, str() if value[:4].isdigit() and value[4:5] == "-":
                holder[key] = rng.choice(INSTANTS if "T" in value else DATES)
            case _, str():
                holder[key] = changed_text(rng, value, words)
            case _, list():
                holder[key] = json.loads(json.dumps(value[:3] * rng.choice((0, 2, 2, 2, 170))))
            case _, dict():
                value[changed_text(rng, "", words)] = rng.choice(TEXTS)
            case _:
                holder[key] = changed_text(rng, "", words)
    return top[0]


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(min(len(holder), 4)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def filled_in(rng, value, schema, definitions, words):
    """The value, with some of the fields that its JSON schema allows and it leaves out."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        return filled_in(rng, value, schema["anyOf"][0], definitions, words)

    def inner(value, schema):
        return filled_in(rng, value, schema, definitions, words)

    if "properties" in schema:
        given = value or {}
        return given | {
            name: inner(given.get(name), part)
            for name, part in schema["properties"].items()
            if name in given or name in schema.get("required", ()) or rng.random() < 0.25
        }
    if isinstance(schema.get("items"), dict):
        return [inner(each, schema["items"]) for each in value or [None] * rng.randint(0, 2)]
    return _invented(rng, schema, words) if value is None else value


def _invented(rng, schema, words):
    if "enum" in schema:
        return rng.choice(schema["enum"])
    match schema.get("type"), schema.get("format"):
        case "boolean", _:
            return rng.random() < 0.5
        case "integer" | "number", _:
            edges = [schema[edge] for edge in ("minimum", "maximum") if edge in schema]
            return rng.choice([*edges * 8, *NUMBERS])
        case "object", _:
            return {rng.choice(words): rng.choice(TEXTS)}
        case "array", _:
            return [rng.choice(NUMBERS), rng.choice(NUMBERS)]
        case _, "date":
            return rng.choice(DATES)
        case _, "date-time":
            return rng.choice(INSTANTS)
    if "{64}" in schema.get("pattern", ""):
        return rng.randbytes(32).hex()
    return rng.choice(words if "A-Z" in schema.get("pattern", "") else TEXTS)

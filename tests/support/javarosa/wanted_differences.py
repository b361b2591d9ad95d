"""Where Holdfast means to differ from JavaRosa. The manual's table has the same names.

Generated forms keep clear of these, and must agree in everything else.
"""

from dataclasses import dataclass

QUESTIONS = """
type              | name | label | calculation | relevant | trigger | default | choice_filter
date              | d    | d
time              | t    | t
dateTime          | m    | m
dateTime          | m2   | m2
integer           | n    | n
calculate         | hot  |       | ${n} > 41
"""


@dataclass(frozen=True)
class Example:
    """Rows to follow QUESTIONS, the steps to take, and what each engine then has at one path."""

    rows: str
    steps: tuple
    holdfast: object
    javarosa: object
    path: str = "/x"
    zone: str = "America/Chicago"


def _result(expression, answers, holdfast, javarosa, **more):
    rows = f"calculate | x | | {expression}"
    return Example(rows, tuple(answers.split()), holdfast, javarosa, **more)


def _in_two_rows(rows, holdfast, javarosa, path="/r[2]/x"):
    repeat = f"begin repeat | r | r\ninteger | v | v\n{rows}\nend repeat"
    return Example(repeat, ("+r", "r[1].v=5", "r[2].v=7"), holdfast, javarosa, path)


_MORNING_AND_NOON = "m=2026-03-01T06:00:00 m2=2026-03-01T12:00:00"

WANTED_DIFFERENCES = {
    "Times": [
        _result("${m2} > ${m}", _MORNING_AND_NOON, "true", "false"),
        _result("(${m2} - ${m}) * 24", _MORNING_AND_NOON, "6", "0"),
        _result("${t} > '09:00'", "t=17:30:00", "true", "false"),
        _result(
            "concat(${m}, '!')", "m=2026-03-01T06:00:00", "2026-03-01T06:00:00!", "2026-03-01!"
        ),
    ],
    "Days": [
        _result("format-date(${d} + 1, '%d')", "d=2026-03-01", "02", "01"),
        _result(
            "date(decimal-date-time(${d}) + 1)",
            "d=2026-03-01",
            "2026-03-02",
            "2026-03-01",
            zone="Pacific/Auckland",
        ),
        _result("${d} > '2026-01-01'", "d=2026-03-01", "true", "false"),
    ],
    "Summer time": [
        _result("round(decimal-date-time(${d}) * 24 mod 24)", "d=2026-07-01", "6", "5"),
    ],
    "Numbers": [
        _result("0.1 + 0.2 > 0.3", "", "false", "true"),
        _result("1 div ${n}", "n=0", None, "Infinity"),
        _result("round(-2.5)", "", "-3", "-2"),
        _result("max(-2, -3)", "", "-2", "0"),
        _result("number('4,6')", "", None, "4.6"),
    ],
    "The word false": [_result("${hot} = 'false'", "n=38", "true", "false")],
    "Calculated answers": [
        Example("integer | x | x | ${n} * 2", (), True, False, "/x read_only"),
        _result("once(${n}) * 0 + ${n}", "n=1 n=2", "1", "2"),
    ],
    "Filtered choices": [
        Example("select_one kinds | x | x | | | | | size > ${n}", ("n=0", "x=a", "n=2"), "a", None)
    ],
    "Rows": [
        Example(
            "begin repeat | r | r | | position() = 1 or ${n} = ''\ninteger | v | v\nend repeat",
            ("+r", "r[2].v=7", "n=1"),
            "7",
            None,
            "/r[2]/v",
        ),
        _in_two_rows("calculate | x | | count(../../r[v = ${v}])", "1", "0"),
    ],
    "Order of work": [
        _in_two_rows("calculate | x | | sum(${r}[1]/v)", "5", "0"),
        _in_two_rows(
            "begin group | g | g\ninteger | x | x | ${v} | | ${v}\nend group",
            "7",
            None,
            "/r[2]/g/x",
        ),
    ],
}

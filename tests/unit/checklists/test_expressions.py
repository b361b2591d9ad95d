import contextlib
import itertools
import math
import random

import pytest

from holdfast.checklists.expressions.evaluate import evaluate
from holdfast.checklists.expressions.functions import FUNCTIONS
from holdfast.domain.errors import Refused


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3 - -1", 8.0),
        ("7 mod 4 div 2", 1.5),
        ("-1 div 0", -math.inf),
        ("0.1 + 0.2 = 0.3", True),
        ("1 < 2 and 'a' != 'b' or false()", True),
        ("if(selected('a bc', 'b'), 'yes', 'no')", "no"),
        ("round(2.675, 2)", 2.68),
        ("date('2026-01-31') - date('2026-01-01')", 30.0),
        ("format-date('2026-03-02', '%e %b %Y')", "2 Mar 2026"),
        ("concat('n=', 1 div 4, true())", "n=0.25true"),
        ("coalesce(0 div 0, '', 'none')", "none"),
        ("regex('AB-12', '^[A-Z]{2}-\\d+$')", True),
        ("geofence('1 1', '0 0;0 2;2 2;2 0;0 0')", True),
        pytest.param("+".join(["1"] * 5000), 5000.0, id="long-sum"),
        pytest.param("if(false(), 0, " * 100 + "1" + ")" * 100, 1.0, id="at-the-limit"),
    ],
)
def test_an_expression_gives_its_value(expression, expected):
    result = evaluate(expression)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("", "ends too soon"),
        ("1 +", "ends too soon"),
        ("1 == 2", "character 4"),
        ("__import__('os')", "not supported"),
        ("round()", "cannot take 0"),
        ("${a} + 1", "names a question"),
        ("uuid(1000000000)", "limit of 100,000"),
        ("regex('a', '(')", "cannot be read"),
        ("regex('a', '((a{999}){999}){999}')", "too large"),
        pytest.param(f"regex('{'1.' * 600}', '{'9' * 1001}')", "1,000 characters", id="literal"),
        ("regex('a', '(?R)')", "recursion"),
        pytest.param(f"regex('{'a' * 60}!', '^(a|aa)+$')", "too long", id="backtracking"),
        pytest.param("(" * 101 + "1" + ")" * 101, "limit of 100", id="brackets"),
        pytest.param("(1 or 1 and 1 = 1 < 1 + 1 * " * 99 + "1" + ")" * 99, "limit", id="ranks"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(expression, cause):
    with pytest.raises(Refused, match=cause):
        evaluate(expression)


ODD = ["''", "'é'", "0", "-1", "1e308", "1 div 0", "0 div 0", "true()", "'9999-12-31'", "'1 2;3'"]


def test_odd_arguments_give_a_value_or_a_refusal():
    chance = random.Random(3)
    for name, count, _again in itertools.product(sorted(FUNCTIONS), range(5), range(6)):
        call = f"{name}({', '.join(chance.choices(ODD, k=count))})"
        with contextlib.suppress(Refused):
            assert type(evaluate(call)) in (str, float, bool), call

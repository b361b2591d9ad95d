"""Random expressions over the questions that a generated form has so far.

They keep clear of the differences in ``wanted_differences``, and of nothing else that JavaRosa
can work out.
"""

from dataclasses import dataclass

WORDS = ("a", "b", "c", "other", "0", "1", "7", "07", "2.5", "true", "ab 12", "12345", "x123456")
DAYS = ("2026-01-15", "2026-02-09", "2026-02-10", "2026-02-11", "2026-02-28", "2026-03-01")
PATTERNS = ("[0-9]{5}", "[a-c]", "^[a-z]+", "[0-9]$", "a?7", ".*1.*", r"\d+", r"^\w+$", "")


@dataclass(frozen=True)
class Field:
    """A question, group or repeat. ``holds`` is the sort of value that it has."""

    name: str
    holds: str
    #: The groups and repeats around it, outermost first.
    around: tuple = ()
    is_asked: bool = False

    @property
    def repeats(self):
        return tuple(each for each in self.around if each.holds == "rows")

    @property
    def reference(self):
        return f"${{{self.name}}}"


class Expressions:
    """For a rule of ``origin``, reading ``fields``."""

    def __init__(self, dice, fields, origin):
        self._dice, self._fields, self._origin = dice, fields, origin
        self._is_constraint = False

    def of(self, holds, depth=2):
        return getattr(self, holds)(depth)

    def _one_of(self, *makers):
        """The first of these, in random order, that finds the questions it needs."""
        for make in self._dice.sample(makers, len(makers)):
            try:
                return make()
            except LookupError:
                continue
        raise LookupError

    def _pick(self, *choices):
        return self._dice.choice(choices)

    def within_reach(self, *holds):
        """Those with one answer as seen from the origin: outside repeats, or in its own rows."""
        own = self._origin.repeats
        return [f for f in self._fields if f.holds in holds and f.repeats == own[: len(f.repeats)]]

    def answer(self, *holds):
        field = self._pick(*self.within_reach(*holds))
        return self._pick(*[field.reference] * 4, self._absolute(field), self._relative(field))

    def _absolute(self, field):
        return "/data/" + "/".join(each.name for each in (*field.around, field))

    def _relative(self, field):
        pairs = zip(self._origin.around, field.around, strict=False)
        shared = sum(ours == theirs for ours, theirs in pairs)
        names = [each.name for each in (*field.around[shared:], field)]
        return "../" * (len(self._origin.around) - shared + 1) + "/".join(names)

    # Rows

    def _in_rows(self, *holds):
        return self._pick(*(f for f in self._fields if f.holds in holds and f.repeats))

    def _row_test(self, repeat, prefix):
        """A predicate on a row of ``repeat``, which is at ``prefix`` from the context."""
        field = self._pick(
            *(f for f in self._fields if f.around[-1:] == (repeat,) and f.holds in _ROW_TESTS)
        )
        spellings = [prefix + field.name]
        is_beside = prefix and field.around == self._origin.around
        if is_beside or not set(field.repeats) & set(self._origin.repeats):
            spellings += [field.reference] * 2
        return self._pick(*_ROW_TESTS[field.holds]).format(self._pick(*spellings))

    def rows(self):
        repeat = self._pick(*(f for f in self._fields if f.holds == "rows"))
        path = self._pick(repeat.reference, self._absolute(repeat), self._relative(repeat))
        return self._one_of(lambda: path, lambda: f"{path}[{self._row_test(repeat, '')}]")

    def column(self, *holds):
        """A question's answers in several rows."""
        field = self._in_rows(*holds)
        repeat = field.repeats[-1]
        inner = "/".join(f.name for f in (*field.around[len(repeat.around) + 1 :], field))
        up = "../" * (inner.count("/") + 1)
        rows = self._pick(repeat.reference, self._absolute(repeat), self._relative(repeat))
        whole = self._pick(field.reference, f"{rows}/{inner}")
        place = f"position() {self._sign()} 2"
        makers = [
            lambda: whole,
            lambda: f"{rows}[{self._row_test(repeat, '')}]/{inner}",
            lambda: f"{rows}[{place}]/{inner}",
            lambda: f"{whole}[{self._pick(*_ROW_TESTS[field.holds]).format('.')}]",
            lambda: f"{whole}[{self._row_test(repeat, up)}]" if up == "../" else whole,
        ]
        # In a constraint, JavaRosa takes any answer that a predicate tests for the one checked.
        return self._one_of(*makers[: 3 if self._is_constraint else None])

    def tally(self, repeat):
        """A count or sum of the rows whose answers pass a test."""
        inside = [f for f in self._fields if f.around[-1:] == (repeat,) and f.holds in _ROW_TESTS]
        if not inside:
            return f"count({repeat.reference})"
        tested = self._pick(*inside)
        test = self._pick(*_ROW_TESTS[tested.holds]).format(tested.reference)
        sums = [f"sum({f.reference}[{test}])" for f in inside if f.holds == "number"]
        return self._pick(f"count({repeat.reference}[{test}])", *sums)

    def _indexed(self, holds):
        field = self._pick(*(f for f in self._fields if f.holds == holds and len(f.repeats) == 1))
        place = self._pick("1", "2", "3", "0")
        return f"indexed-repeat({field.reference}, {field.repeats[0].reference}, {place})"

    def _position(self):
        repeat = self._pick(*self._origin.repeats)
        steps = len(self._origin.around) - len(repeat.around)
        return f"position({'/'.join(['..'] * steps)})"

    # Values

    def number(self, depth):
        def leaf():
            return self._pick("0", "1", "2", "3", "10", "0.5")

        if not depth:
            return self._one_of(*[lambda: self.answer("number", "truth")] * 3, leaf)
        inner = depth - 1
        return self._one_of(
            lambda: self.number(0),
            lambda: f"({self.number(inner)} {self._pick('+', '-', '*')} {self.number(inner)})",
            lambda: f"({self.number(inner)} {self._pick('div', 'mod')} {self._pick(2, 4)})",
            lambda: f"{self._pick('int', 'abs', 'number', '-')}({self.number(inner)})",
            lambda: f"round(abs({self.number(inner)}), {self._pick(0, 1)})",
            lambda: f"if({self.truth(inner)}, {self.number(inner)}, {self.number(inner)})",
            lambda: f"coalesce({self.answer('number')}, {self.number(inner)})",
            lambda: f"min({self.number(inner)}, {self.number(inner)})",
            lambda: f"max({self.number(inner)}, 1)",
            lambda: f"number({self._pick(self.truth, self.text)(0)})",
            lambda: f"string-length({self.answer('text', 'one', 'many')})",
            lambda: f"count-selected({self.answer('many')})",
            lambda: f"({self.day(inner)} - {self.day(inner)})",
            lambda: f"(int({self.day(0)}) mod 7)",
            lambda: f"round(decimal-date-time({self.answer('moment')}) * 24 mod 24 + 0.1)",
            lambda: f"round(decimal-time({self.answer('time', 'moment')}) * 1440)",
            lambda: f"number(selected-at({self.answer('point')}, {self._pick(0, 1, 2, 3)}))",
            lambda: f"{self._pick('sum', 'min')}({self.column('number', 'truth')})",
            lambda: f"sum({self.column('number', 'truth', 'text')})",
            lambda: f"count({self.rows()})",
            lambda: f"{self._pick('count', 'count-non-empty')}({self.column(*_ROW_TESTS)})",
            lambda: self._indexed("number"),
            self._position,
        )

    def text(self, depth):
        def leaf():
            return f"'{self._pick(*WORDS, '')}'"

        if not depth:
            return self._one_of(*[lambda: self.answer("text", "one")] * 3, leaf)
        inner = depth - 1
        return self._one_of(
            lambda: self.text(0),
            lambda: f"concat({self.text(inner)}, '_', {self.text(inner)})",
            lambda: f"concat('_', {self.answer('truth', 'day', 'many', 'number')})",
            lambda: f"substr(string({self.truth(inner)}), 0, 4)",
            lambda: f"if({self.truth(inner)}, {self.text(inner)}, {self.text(inner)})",
            lambda: f"coalesce({self.text(inner)}, {self.text(inner)})",
            lambda: f"substr({self.text(0)}, {self._pick('1', '0, 2', '-2', '1, -1')})",
            lambda: f"substring-{self._pick('before', 'after')}({self.text(0)}, {leaf()})",
            lambda: f"translate({self.text(0)}, 'ab1', 'X9')",
            lambda: f"normalize-space({self.text(inner)})",
            lambda: f"selected-at({self.answer('many')}, {self._pick(0, 1)})",
            lambda: f"format-date({self.day(inner)}, '{self._pick('%d/%m/%Y', '%a %e %b')}')",
            lambda: f"format-date-time({self.answer('moment', 'time')}, '%H:%M')",
            lambda: f"join('_', {self.column('text', 'one')})",
            lambda: f"string(instance('kinds')/root/item[name = {self._chosen()}]/shelf)",
            lambda: "jr:choice-name({0}, '{0}')".format(self._chosen()),
            lambda: self._indexed("text"),
        )

    def _chosen(self):
        return self._pick(*(f for f in self.within_reach("one") if f.is_asked)).reference

    def day(self, depth):
        def leaf():
            return self._pick("today()", f"date('{self._pick(*DAYS)}')", "date(now())")

        if not depth:
            return self._one_of(*[lambda: self.answer("day")] * 2, leaf)
        inner = depth - 1
        return self._one_of(
            lambda: self.day(0),
            lambda: f"date({self.day(inner)} + {self._pick(1, 30, -7, 0.5, 365)})",
            lambda: f"date({self.day(0)} + int({self.answer('number')}) mod 100)",
            lambda: f"date({self.answer('moment')})",
            lambda: f"date(max({self.day(0)}, {self.day(0)}))",
            lambda: f"if({self.truth(inner)}, {self.day(inner)}, {self.day(inner)})",
            lambda: f"coalesce({self.answer('day')}, {self.day(0)})",
        )

    def _sign(self):
        return self._pick("=", "!=", "<", "<=", ">", ">=")

    def truth(self, depth):
        if not depth:
            return self._one_of(
                lambda: self.answer("truth"),
                lambda: f"({self.answer('number')} {self._sign()} {self._pick(0, 1, 2, 5)})",
                lambda: f"({self.answer('one', 'text')} {self._pick('=', '!=')} {self.text(0)})",
                lambda: f"selected({self.answer('one', 'many')}, '{self._pick(*WORDS[:5])}')",
                lambda: f"boolean({self.answer(*_ROW_TESTS, 'time', 'point', 'moment')})",
                lambda: self._pick("true()", "true()", "false()"),
            )
        inner = depth - 1
        empty_or_word = self._pick("''", "null", "'0'", "'true'", "1", "0", "true()", "'2.0'")
        return self._one_of(
            lambda: self.truth(0),
            lambda: self.answer("truth"),
            lambda: f"({self.test(inner)} {self._pick('and', 'or')} {self.test(inner)})",
            lambda: f"not({self.test(inner)})",
            lambda: f"({self.number(inner)} {self._sign()} {self.number(inner)})",
            lambda: f"({self.day(inner)} {self._sign()} {self.day(inner)})",
            lambda: f"({self.answer('moment')} {self._sign()} {self.day(0)})",
            lambda: f"({self.answer(*_ROW_TESTS)} {self._pick('=', '!=')} {empty_or_word})",
            lambda: f"({self.answer('number', 'truth')} = {self.answer('text', 'one')})",
            lambda: f"regex({self.text(0)}, '{self._pick(*PATTERNS)}')",
            lambda: f"{self._pick('contains', 'starts-with', 'ends-with')}({self.text(0)}, '1')",
            lambda: f"boolean-from-string({self.answer('text', 'truth', 'number')})",
            lambda: f"checklist(1, 2, {self.test(0)}, {self.test(0)}, {self.test(0)})",
        )

    def test(self, depth):
        """What stands where a truth is wanted: often just a question."""
        return self._one_of(*[lambda: self.truth(depth)] * 3, lambda: self.answer(*_ROW_TESTS))

    def constraint(self, holds):
        own = {
            "number": lambda: f". {self._sign()} {self.number(1)}",
            "text": lambda: f"regex(., '{self._pick(*PATTERNS)}')",
            "day": lambda: f". {self._sign()} {self.day(1)}",
            "moment": lambda: f"{self._pick('.', 'date(.)')} {self._sign()} today()",
            "many": lambda: "count-selected(.) < 3 and not(selected(., 'b'))",
            "one": lambda: f". != {self.text(0)}",
            "point": lambda: "selected-at(., 3) < 10",
        }
        self._is_constraint = True
        constraint = own.get(holds, lambda: self.test(1))()
        self._is_constraint = False
        return constraint

    def choice_filter(self):
        def reference(*holds):
            return self._pick(*self.within_reach(*holds)).reference

        return self._one_of(
            lambda: f"shelf = {reference('one', 'text')}",
            lambda: f"name != {reference('one')}",
            lambda: f"size {self._sign()} {reference('number')}",
            lambda: f"selected({reference('many')}, name)",
            lambda: f"size > 1 or {reference('truth')}",
            lambda: self._pick("name != 'other'", "size < 3", "shelf = 'a'"),
        )


_ROW_TESTS = {
    "number": ("{} > 1", "{} = 0", "{} != ''"),
    "truth": ("{} = true()", "not({})", "{} = 1"),
    "text": ("{} != ''", "contains({}, '1')"),
    "one": ("{} = 'a'", "{} != 'b'"),
    "many": ("selected({}, 'a')",),
    "day": ("{} >= today()",),
}

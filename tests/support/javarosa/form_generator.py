"""Invented XLSForms, the same for the same seed."""

import random

from tests.support.javarosa.expression_generator import DAYS, Expressions, Field

CHOICES = """
list_name | name  | label   | shelf | size
kinds     | a     | Apples  | a     | 1
kinds     | b     | Bread   | a     | 2
kinds     | c     | Cheese  | b     | 3
kinds     | 0     | Nothing | c     | 0
kinds     | 1     | One     | b     | 1
kinds     | other | Another
plain     | a     | Alpha
plain     | b     | Beta
pair      | a     | Attic
pair      | b     | Basement
twins     | a     | First   | a     | 1
twins     | a     | Second  | b     | 2
twins     | b     | Third   | c     | 3
"""
SETTINGS = "form_id | allow_choice_duplicates\ngenerated | yes"
_COLUMNS = (
    *("type", "name", "label", "calculation", "relevant", "required", "constraint", "read_only"),
    *("default", "trigger", "choice_filter", "repeat_count", "parameters"),
)
#: Each type with the sort of value that it holds, and a default for it.
_TYPES = (
    *[("integer", "number", "0")] * 3,
    *[("text", "text", "7")] * 2,
    *[("select_one kinds", "one", "a")] * 2,
    *[("date", "day", DAYS[0])] * 2,
    ("decimal", "number", "2.5"),
    ("range", "number", "2"),
    ("barcode", "text", ""),
    ("select_one twins", "one", ""),
    ("select_one plain or_other", "one", ""),
    ("select_multiple kinds", "many", "a c"),
    ("rank pair", "many", ""),
    ("dateTime", "moment", ""),
    ("time", "time", ""),
    ("geopoint", "point", ""),
    ("acknowledge", "text", ""),
    ("note", "nothing", ""),
)
_WORKED_OUT = {"integer": "number", "decimal": "number", "text": "text", "date": "day"}


def generated_survey(seed):
    """A survey sheet, as a table with | between cells, that goes with CHOICES and SETTINGS."""
    generator = _FormGenerator(random.Random(seed))
    generator.add_block((), size=8)
    lines = ([row.get(column, "") for column in _COLUMNS] for row in generator.rows)
    return "\n".join(" | ".join(line).rstrip(" |") for line in (_COLUMNS, *lines))


class _FormGenerator:
    def __init__(self, dice):
        self._dice = dice
        self.rows = []
        #: What later rules may read. They read nothing further on, so that none is circular.
        self._fields = []
        self._set_at_start, self._counted = set(), set()
        self._count = 0

    def _chance(self, share):
        return self._dice.random() < share

    def _new(self, letter, holds, around, *, is_asked=False):
        self._count += 1
        field = Field(f"{letter}{self._count}", holds, around, is_asked)
        return field, Expressions(self._dice, list(self._fields), field)

    def add_block(self, around, size):
        self._add_question(around)
        for _each in range(self._dice.randint(size // 2, size)):
            if len(around) < 3 and self._chance(0.3 / (1 + len(around))):
                self._add_container(around)
            elif self._chance(0.04):
                self._add_trigger_chain(around)
            elif self._chance(0.4):
                self._add_calculation(around)
            else:
                self._add_question(around)

    def _add_container(self, around):
        kind = "repeat" if self._chance(0.65) else "group"
        field, expressions = self._new(kind[0], "rows" if kind == "repeat" else "group", around)
        row = {"type": f"begin {kind}", "name": field.name, "label": field.name}
        if self._chance(0.3):
            row["relevant"] = expressions.test(1)
        if kind == "group" and self._chance(0.2):
            row["read_only"] = self._dice.choice(["yes", expressions.test(0)])
        # pyxform gives a first row to a repeat in some of a counted repeat's rows and not others.
        if kind == "repeat" and (self._chance(0.3) or self._counted & set(around)):
            self._counted.add(field)
            counts = [f"min(3, {f.reference})" for f in expressions.within_reach("number")]
            row["repeat_count"] = self._dice.choice(["2", *counts])

        self.rows.append(row)
        self._fields.append(field)
        self.add_block((*around, field), size=4)
        inside = (f for f in self._fields if f.holds == "number" and f.around[-1:] == (field,))
        part = next(inside, None) if kind == "repeat" else None
        if part and self._chance(0.4):
            self._end_with_share(field, part)
        else:
            self.rows.append({"type": f"end {kind}"})
        if kind == "repeat" and not field.repeats and self._chance(0.5):
            tally, expressions = self._new("c", "number", around)
            formula = expressions.tally(field)
            self.rows.append({"type": "calculate", "name": tally.name, "calculation": formula})
            self._fields.append(tally)

    def _add_trigger_chain(self, around):
        rule = {}
        for _link in range(3):
            field = self._new("q", "text", around, is_asked=True)[0]
            self.rows.append({"type": "text", "name": field.name, "label": field.name, **rule})
            self._fields.append(field)
            formula = self._dice.choice(["", field.reference, f"concat({field.reference}, 'x')"])
            rule = {"trigger": field.reference, "calculation": formula}

    def _end_with_share(self, repeat, part):
        """Each row reads a total that comes after the repeat."""
        share = self._new("c", "number", (*repeat.around, repeat))[0]
        total = self._new("c", "number", repeat.around)[0]
        formula = f"if({total.reference} = 0, 0, {part.reference} div {total.reference})"
        self.rows += [
            {"type": "calculate", "name": share.name, "calculation": formula},
            {"type": "end repeat"},
            {"type": "calculate", "name": total.name, "calculation": f"sum({part.reference})"},
        ]
        self._fields.append(total)

    def _add_calculation(self, around):
        holds = self._dice.choice(["number", "number", "truth", "truth", "text", "day"])
        field, expressions = self._new("c", holds, around)
        row = {"type": "calculate", "name": field.name, "calculation": expressions.of(holds)}
        if self._chance(0.12) and holds in ("number", "text"):
            # Of a new question, since one answer that both showed it and changed it would leave
            # the result to JavaRosa's order of work.
            source = self._new("q", holds, around, is_asked=True)[0]
            kind = "integer" if holds == "number" else "text"
            self.rows.append({"type": kind, "name": source.name, "label": source.name})
            self._fields.append(source)
            row["calculation"] = f"once({source.reference})"
        elif self._chance(0.15) and holds in ("text", "day"):
            shown = {"type": "text" if holds == "text" else "date", "read_only": "yes"}
            row |= shown | {"label": field.name}
        elif self._chance(0.1) and holds == "number":
            kind = self._dice.choice(["integer", "decimal"])
            formula = f"0 + {row['calculation']}"
            row |= {"type": kind, "read_only": "yes", "label": field.name, "calculation": formula}
        if self._chance(0.2):
            row["relevant"] = expressions.test(1)
        if self._chance(0.05):
            row["constraint"] = "false()"
        self.rows.append(row)
        self._fields.append(field)

    def _asked(self, expressions, *holds):
        found = [each for each in expressions.within_reach(*holds) if each.is_asked]
        return self._dice.choice(found) if found else None

    def _add_question(self, around):
        kind, holds, default = self._dice.choice(_TYPES)
        field, expressions = self._new("q", holds, around, is_asked=holds != "nothing")
        row = {"type": kind, "name": field.name, "label": field.name}
        if kind == "range":
            row["parameters"] = "start=0 end=5 step=1"
        if self._chance(0.3):
            row["relevant"] = expressions.test(2)
        if self._chance(0.3):
            row["required"] = self._dice.choice(["yes", expressions.test(1)])
        if self._chance(0.35) and holds != "nothing":
            row["constraint"] = expressions.constraint(holds)
        if self._chance(0.08) and holds != "nothing":
            row["read_only"] = expressions.test(0)
        if kind.endswith("twins"):
            source = self._asked(expressions, "one")
            row["choice_filter"] = f"shelf = {source.reference}" if source else "size > 1"
        elif kind.endswith("kinds") and self._chance(0.4):
            row["choice_filter"] = expressions.choice_filter()
        elif kind in _WORKED_OUT and self._chance(0.45):
            row |= self._starting_value(field, kind) or self._trigger(field, kind, expressions)
        elif self._chance(0.25):
            row["default"] = default
        self.rows.append(row)
        self._fields.append(field)

    def _starting_value(self, field, kind):
        # The row that pyxform leaves in a repeat inside a row's group never gets such a default.
        around = "/".join(each.holds for each in field.around)
        if self._chance(0.65) or "rows/group/rows" in around:
            return {}
        formulas = {
            "number": ["1 + 2", "int(today()) mod 7", *["position(..)"] * _ends_in_repeat(field)],
            "text": ["concat('a', 1)", "format-date(today(), '%d')"],
            "day": ["today()", "date(today() + 20)"],
        }[field.holds]
        if not field.repeats:
            formulas += [f"${{last-saved#{field.name}}}"] * 2
        self._set_at_start.add(field.name)
        return {"default": self._dice.choice(formulas)}

    def _trigger(self, field, kind, expressions):
        """Often from a question that has a trigger itself, to make chains."""
        triggered = {row["name"] for row in self.rows if row.get("trigger")}
        # In a repeat, pyxform writes a trigger's paths as if both were in one group.
        sources = [
            each
            for each in self._fields
            if each.is_asked and (each.around == field.around or not each.repeats + field.repeats)
        ]
        if not sources:
            return {}
        source = self._dice.choice([f for f in sources if f.name in triggered] * 4 + sources)
        if source.name in self._set_at_start:
            # JavaRosa has not yet hidden or worked out anything when it fills in defaults.
            self._set_at_start.add(field.name)
            expressions = Expressions(self._dice, [], field)
        elif self._counted:
            # A trigger runs before a count has made its rows, but JavaRosa always has a first.
            first = min(map(self._fields.index, self._counted))
            expressions = Expressions(self._dice, self._fields[:first], field)
        formula = expressions.of(field.holds, 1)
        formulas = ["", f"0 + {formula}" if field.holds == "number" else formula]
        if source.holds == field.holds and field.name not in self._set_at_start:
            formulas += [source.reference] * 2
        return {"trigger": source.reference, "calculation": self._dice.choice(formulas)}


def _ends_in_repeat(field):
    return bool(field.around) and field.around[-1].holds == "rows"

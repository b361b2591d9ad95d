"""Answers that both engines take, chosen to fall on the edges of generated rules."""

from holdfast.checklists.model import QuestionKind
from tests.support.javarosa.expression_generator import DAYS, WORDS

_ANSWERS = {
    QuestionKind.TEXT: WORDS,
    QuestionKind.BARCODE: WORDS,
    QuestionKind.INTEGER: ("0", "0", "1", "2", "3", "5", "-4", "12"),
    QuestionKind.DECIMAL: ("0", "0.5", "1", "2.5", "-1.25", "7"),
    QuestionKind.DATE: DAYS,
    QuestionKind.TIME: ("00:00:00", "09:00:00", "18:00:00", "23:45:00"),
    QuestionKind.DATETIME: tuple(
        f"{day}T{hour}:00" for day in DAYS for hour in ("00:00", "00:30", "13:00", "18:00", "23:30")
    ),
    QuestionKind.GEOPOINT: ("41.5 -87.6", "-36.8 174.7 12 25", "10.25 20.5 3 4.5"),
    QuestionKind.GEOTRACE: ("1.5 2.5 0 0;1.5 3.5 0 0",),
    QuestionKind.GEOSHAPE: ("1.5 2.5 0 0;1.5 3.5 0 0;2.5 3.5 0 0;1.5 2.5 0 0",),
    QuestionKind.ACKNOWLEDGE: ("OK",),
}


def random_answer(dice, item):
    """None for a question that takes a file."""
    offered = list(dict.fromkeys(option.value for option in item.options))
    if item.value and dice.random() < 0.25:
        return ""
    if item.kind is QuestionKind.SELECT_ONE:
        return dice.choice(offered or [""])
    if item.kind is QuestionKind.SELECT_MULTIPLE:
        return " ".join(dice.sample(offered, dice.randint(0, min(3, len(offered)))))
    if item.kind is QuestionKind.RANK:
        return " ".join(dice.sample(offered, len(offered)))
    if item.kind is QuestionKind.RANGE:
        start, end, step = item.span
        return f"{start + step * dice.randint(0, int((end - start) / step)):g}"
    return dice.choice(_ANSWERS.get(item.kind, [None]))

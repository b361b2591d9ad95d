"""Numbers for a checklist's questions, and finding a question by its number or its words."""

import re

from holdfast.checklists import answers
from holdfast.checklists.evaluation_plan import plan_for
from holdfast.checklists.form import ChecklistForm
from holdfast.checklists.form_items import FormItem
from holdfast.checklists.model import CONTAINERS
from holdfast.domain.values import normalized


class QuestionNumbering:
    """Questions that judge the site keep their numbers whatever is hidden, as on paper."""

    def __init__(self, form: ChecklistForm) -> None:
        self._form = form
        self._plan = plan_for(form.checklist)
        judged = [slot for slot in self._plan.slots if answers.is_judged(slot)]
        labels = (form.checklist.words(slot.question.label) for slot in judged)
        has_own = any(re.match(r"\d+[.)]", label) for label in labels)
        self._numbers = {} if has_own else {slot: n for n, slot in enumerate(judged, 1)}

    def number_of(self, item: FormItem) -> int | None:
        place = self._plan.locate(item.key)
        return self._numbers.get(place.slot) if place else None

    def matching(self, text: str) -> list[str]:
        """The keys of shown questions with this number, or else with all of these words."""
        wanted = normalized(text)
        items = [each for each in self._form.items() if each.kind not in CONTAINERS]
        numbered = re.compile(rf"{re.escape(wanted)}(?!\d)")
        if wanted[:1].isdigit() and (
            keys := [i.key for i in items if numbered.match(str(self.number_of(i) or i.label))]
        ):
            return keys
        return [
            item.key
            for item in items
            if (
                words := normalized(
                    f"{item.label} {item.standard.citation if item.standard else ''}"
                )
            )
            and all(word in words for word in wanted.split())
        ]

"""One section's questions and their numbers. A long section is shown a page at a time."""

import re
from functools import partial
from typing import Final

from PySide6.QtCore import Qt, Signal

from holdfast.checklists.form import FillableChecklistForm
from holdfast.checklists.form_items import FormItem
from holdfast.checklists.form_redraw import FormRedrawHints
from holdfast.checklists.model import CONTAINERS, QuestionKind
from holdfast.checklists.question_numbers import QuestionNumbers
from holdfast.domain.base_types import normalized
from holdfast.ui.inspection.form_model import InspectionFormController
from holdfast.ui.inspection.question_card import GroupHeading, QuestionCard
from holdfast.ui.inspection.repeat_card import RepeatCard
from holdfast.ui.inspection.row_list_card import RepeatListCard
from holdfast.ui.inspection.table_card import RepeatTableCard
from holdfast.ui.widgets.layouts import column, held, make_ready
from holdfast.ui.widgets.responsive import WrappedTextWidget
from holdfast.ui.widgets.timers import delay_timer, pause_timer

PAGE: Final = 30
#: Enough to fill a laptop's window. The rest are made between keys.
_AT_ONCE: Final = 6
#: Longer than a held arrow key rests on a question, and shorter than a tap lasts.
_PAUSE_MS: Final = 50
_Card = QuestionCard | GroupHeading | RepeatCard


class QuestionNumbering:
    """The numbers that stand before a form's questions, and the search by number or words."""

    def __init__(self, form: FillableChecklistForm) -> None:
        self._form = form
        self._numbers = QuestionNumbers(form.checklist)

    def number_of(self, item: FormItem) -> int | None:
        return None if self._numbers.are_in_labels else self._numbers.of(item.key)

    def matching(self, text: str, open_row: str) -> list[str]:
        """The keys of shown questions with this number, or else with all of these words.

        Of a list's rows only the open one is searched, or else the first.
        """
        form, wanted = self._form, normalized(text)
        items = form.items(open_row, folded=True) if open_row else []
        for item in form.items(folded=True):
            items.append(item)
            if item.appearance == "list" and item.is_folded and not open_row:
                for row in form.outline.shown_rows(item.key)[:1]:
                    items += form.items(f"{item.key}[{row}]", folded=True)
        items = [each for each in items if each.kind not in CONTAINERS or each.is_folded]
        numbered = re.compile(rf"{re.escape(wanted)}(?!\d)")
        if wanted[:1].isdigit() and (
            keys := [i.key for i in items if numbered.match(str(self.number_of(i) or i.label))]
        ):
            return keys
        texts = {
            i.key: normalized(f"{i.label} {i.standard.citation if i.standard else ''}")
            for i in items
        }
        return [
            key for key, text in texts.items() if text and all(w in text for w in wanted.split())
        ]


class FormPane(WrappedTextWidget):
    """What stands to the right of the list of sections."""

    #: The person has gone past its end (1) or back past its start (-1).
    passed = Signal(int)

    def refresh(self, change: FormRedrawHints) -> None:
        raise NotImplementedError

    def go_to(self, field: str = "", *, last: bool = False) -> None:
        """Focus a field, as ``ValidationProblem.field`` names it, or else the first or last one."""
        raise NotImplementedError


def _is_stop(item: FormItem) -> bool:
    if item.is_folded:
        return True
    if item.kind in CONTAINERS:
        return item.kind is QuestionKind.REPEAT and not (item.row or item.read_only)
    return not item.read_only


def _as_listed(items: list[FormItem], section: str) -> list[FormItem]:
    """A repeat's own heading, which adds a row, goes after its rows."""
    listed: list[FormItem] = []
    around: list[FormItem] = []
    for item in items:
        while around and item.depth <= around[-1].depth:
            if item.row and item.key.startswith(f"{around[-1].key}["):
                break
            listed.append(around.pop())
        if item.kind is QuestionKind.REPEAT and not (item.row or item.is_folded):
            around.append(item)
        elif (
            item.kind is not QuestionKind.GROUP or item.hint or (item.label and item.key != section)
        ):
            listed.append(item)
    listed += reversed(around)
    return [
        each
        for each in listed
        if each.kind is not QuestionKind.REPEAT or each.row or _is_stop(each)
    ]


class QuestionsPane(FormPane):
    #: Another page of the section is shown.
    turned = Signal()
    #: Go to a field that may be on another pane.
    wanted = Signal(str)

    def __init__(
        self, filling: InspectionFormController, section: str, numbering: QuestionNumbering
    ) -> None:
        """``section`` may be the key of a list's row."""
        super().__init__()
        # Growing, it paints only what is new.
        self.setAttribute(Qt.WidgetAttribute.WA_StaticContents)
        self._filling, self._section, self._numbering = filling, section, numbering
        self.items = self._list({})
        self.page = 0
        self.cards: dict[str, _Card] = {}
        self._body = column(gap=6, on=self)
        self._later = delay_timer(self, 0, lambda: self._build(len(self.cards) + 1))
        #: Out of sight: the card that the next answer is likeliest to bring up.
        self._spare: _Card | None = None
        self._pause = pause_timer(self, _PAUSE_MS, self._prepare)

    @property
    def pages(self) -> int:
        return max(1, -(-len(self.items) // PAGE))

    def refresh(self, change: FormRedrawHints) -> None:
        with held(self._body):
            self._refresh(change)

    def _refresh(self, change: FormRedrawHints) -> None:
        if change.layout:
            unchanged = self.items.keys() - change.keys if change.names_all else ()
            self._lay_out({key: self.items[key] for key in unchanged})
        else:
            for key in change.keys & self.items.keys():
                self.items[key] = self._filling.form.item(key)
        has_earlier = bool(self._filling.form.earlier)
        for key, card in self.cards.items():
            item = self.items[key]
            if isinstance(card, RepeatCard):
                card.refresh(change)
            elif key in change.keys or (card.item is not item and card.item != item):
                card.show_item(item)
            elif (change.findings or change.readings) and isinstance(card, QuestionCard):
                card.show_findings()
            if has_earlier and "[" in key and isinstance(card, QuestionCard):
                card.show_last_visit()

    def prepare_soon(self) -> None:
        """While the person reads a question, make what their answer may bring up."""
        self._pause.start()

    def _prepare(self) -> None:
        card = next((c for c in self.cards.values() if c.isAncestorOf(self.focusWidget())), None)
        if not isinstance(card, QuestionCard):
            return
        card.prepare()
        form = self._filling.form
        for item in map(form.item, form.hidden_behind(card.item.key)[:1]):
            if item.is_folded:
                continue
            spare = self._card(item)
            make_ready(spare, self.width())
            if self._spare:
                self._spare.deleteLater()
            self._spare = spare

    def go_to(self, field: str = "", *, last: bool = False) -> None:
        kind, _dot, name = field.partition(".")
        finding = self._filling.finding(name.partition(".")[0]) if kind == "findings" else None
        key = finding.question if finding else name
        if holder := self._folded_around(key):
            card = self._focus(holder)
            assert isinstance(card, RepeatCard)
            card.go_to(key)
            return
        if key not in self.items:
            self.turn_to(self.pages - 1 if last else 0, last=last)
            return
        card = self._focus(key)
        if isinstance(card, QuestionCard) and finding and card.findings:
            card.findings.cards.get(finding.id, card).setFocus()

    def insist(self, key: str) -> None:
        """Have a question say what is wrong with its answer."""
        card = self.cards.get(self._folded_around(key) or key)
        if isinstance(card, QuestionCard):
            card.insist()
        elif isinstance(card, RepeatTableCard):
            card.insist(key)

    def go_to_unanswered(self) -> None:
        """To the first that must be answered or judges the site, or else to the first of any."""
        waiting = [item for item in self.items.values() if _is_stop(item) and not item.value]
        first = min(waiting, key=lambda item: not (item.required or item.standard), default=None)
        self.go_to(f"answers.{first.key}" if first else "")

    def _folded_around(self, key: str) -> str:
        folded = (each.key for each in self.items.values() if each.is_folded)
        return next((each for each in folded if key.startswith(f"{each}[")), "")

    def turn_to(self, page: int, *, last: bool = False) -> None:
        self.show_page(page)
        if stops := [key for key in self._on_page() if _is_stop(self.items[key])]:
            self._focus(stops[-1 if last else 0])

    def _list(self, unchanged: dict[str, FormItem]) -> dict[str, FormItem]:
        items = self._filling.form.items(self._section, folded=True, unchanged=unchanged)
        return {item.key: item for item in _as_listed(items, self._section)}

    def _on_page(self) -> list[str]:
        return list(self.items)[self.page * PAGE : (self.page + 1) * PAGE]

    def show_page(self, page: int) -> None:
        turned, self.page = page != self.page, page
        wanted = self._on_page()
        for key in self.cards.keys() - set(wanted):
            card = self.cards.pop(key)
            self._body.removeWidget(card)
            card.hide()
            card.deleteLater()
        made = [place for place, key in enumerate(wanted, 1) if key in self.cards]
        self._build(max([_AT_ONCE, *made]))
        if turned:
            self.turned.emit()

    def _lay_out(self, unchanged: dict[str, FormItem]) -> None:
        self.items = self._list(unchanged)
        page, focus = min(self.page, self.pages - 1), self.focusWidget()
        for place, key in enumerate(self.items):
            if focus and key in self.cards and self.cards[key].isAncestorOf(focus):
                page = place // PAGE
        self.show_page(page)

    def _build(self, count: int) -> None:
        wanted = self._on_page()
        for place, key in enumerate(wanted[:count]):
            if key not in self.cards:
                card = self.cards[key] = self._card(self.items[key])
                self._body.insertWidget(place, card)
                card.show()
        if len(self.cards) < len(wanted):
            self._later.start()

    def _card(self, item: FormItem) -> _Card:
        if self._spare and self._spare.item == item:
            card, self._spare = self._spare, None
            return card
        card = self._new_card(item)
        card.hide()
        return card

    def _new_card(self, item: FormItem) -> _Card:
        if item.is_folded:
            kind = RepeatTableCard if item.appearance == "table" else RepeatListCard
            repeat = kind(self._filling, item, self, titled=item.key != self._section)
            repeat.step.connect(partial(self._step, item.key))
            if isinstance(repeat, RepeatListCard):
                repeat.opened.connect(lambda key: self.wanted.emit(f"answers.{key}"))
            return repeat
        if item.kind in CONTAINERS:
            heading = GroupHeading(self._filling, item)
            heading.setParent(self)
            heading.row_added.connect(partial(self._step, by=1))
            return heading
        card = QuestionCard(self._filling, item, self._numbering.number_of(item), self)
        card.step.connect(partial(self._step, item.key))
        card.wanted.connect(self.wanted)
        return card

    def _focus(self, key: str) -> _Card:
        page, place = divmod(list(self.items).index(key), PAGE)
        if page != self.page or not self.cards:
            self.show_page(page)
        self._build(place + 1)
        card = self.cards[key]
        if isinstance(card, RepeatCard):
            card.go_to()
        else:
            card.setFocus(Qt.FocusReason.TabFocusReason)
        return card

    def _step(self, key: str, by: int) -> None:
        keys = list(self.items)[::by]
        beyond = keys[keys.index(key) + 1 :] if key in self.items else []
        if stop := next((each for each in beyond if _is_stop(self.items[each])), None):
            self._focus(stop)
        else:
            self.passed.emit(by)

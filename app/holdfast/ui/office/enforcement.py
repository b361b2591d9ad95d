"""The Office's tab for enforcement: the rule that flags a site, and the ladder of steps."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from holdfast.domain import enforcement_settings as enforcement
from holdfast.domain.base_types import clean_text
from holdfast.domain.content import SEVERITY_NAMES
from holdfast.domain.enforcement_settings import LadderStep, LadderStepKind, SiteFlagRule
from holdfast.i18n import _
from holdfast.reports.case_text import flag_rule_words, ladder_step_words
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.laptop import ChangeTopic
from holdfast.services.office.enforcement_admin import letter_fields, save_ladder
from holdfast.services.office.office_settings import change_settings
from holdfast.ui.context import ScreenContext
from holdfast.ui.frame.auto_reload import keep_current
from holdfast.ui.frame.office_jobs import ask_first, submit
from holdfast.ui.notices.amount_edit import AmountEdit
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.card import Card
from holdfast.ui.widgets.dialogs import FormDialog, field
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.inputs import NumberInput, days_unit
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, panel, row
from holdfast.ui.widgets.page import scrolling


class EnforcementTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context, self._rule = context, SiteFlagRule()
        self._ladder: tuple[LadderStep, ...] = ()
        self._rule_words, self._steps = labels.body(), column(gap=16)
        flags = Card(_("Flagged sites"), actions=[button(_("Change the rule…"), self._ask_rule)])
        flags.add(self._rule_words, labels.muted(_("A flag only proposes a case to a supervisor.")))
        add = button(_("Add a step…"), partial(self._ask_step, None), icon="plus")
        ladder = Card(_("Steps of a case"), actions=[add])
        ladder.add(self._steps)
        column(scrolling(panel(flags, ladder, None)), on=self)
        keep_current(self, context, [ChangeTopic.OFFICE], read_directory, self._show)

    def _show(self, directory: OfficeDirectory) -> None:
        self._rule = directory.settings.flag_rule
        self._rule_words.setText(flag_rule_words(self._rule))
        ladder = enforcement.ladder_or_usual(directory.settings.ladder)
        if ladder == self._ladder:
            return
        self._ladder = ladder
        layouts.clear(self._steps)
        for place, step in enumerate(ladder, start=1):
            about = labels.strong(f"{place}. {step.name}"), labels.muted(ladder_step_words(step))
            buttons = (
                button(text, partial(ask, step), kind="quiet", name=f"{text} {step.name}")
                for text, ask in (
                    (_("Change…"), self._ask_step),
                    (_("Remove…"), self._ask_to_remove),
                )
            )
            head = row(StretchedLayoutItem(column(*about, gap=0)), *buttons, gap=0)
            self._steps.addLayout(column(head, labels.body(step.letter_text), gap=4))

    def _ask_rule(self) -> None:
        def number(label: str, value: int, least: int, most: int, hint: str = "") -> NumberInput:
            box = dialog.add_field(label, NumberInput(least, most, ""), hint)
            box.setValue(value)
            return box

        def save() -> None:
            counts = {"times": times.value(), "days": days.value(), "failures": failures.value()}
            changes = {"flag_rule": SiteFlagRule(severity=severity.value(), **counts)}
            job = partial(change_settings, self._context.laptop, changes)
            submit(self._context, dialog, job, _("Saved."))

        rule, most, never = self._rule, enforcement.MOST_TIMES, _("0 for never.")
        dialog = FormDialog(self, _("When to flag a site"), _("Save"), on_submit=save)
        times = number(_("Visits with the same finding"), rule.times, 0, most, never)
        levels = [(key, _(name)) for key, name in SEVERITY_NAMES.items()]
        severity = dialog.add_field(_("At least this severe"), DropDown("", levels))
        severity.pick(rule.severity)
        days = number(_("Days to look back"), rule.days, 1, enforcement.MOST_DAYS)
        failures = number(_("Failed visits in a row"), rule.failures, 0, most, never)
        dialog.open()

    def _ask_step(self, old: LadderStep | None) -> None:
        def switch() -> None:
            usual = LadderStep(name="", kind=kind.value())
            title.setPlaceholderText(usual.title_text)
            letter.setPlaceholderText(usual.letter_text)
            fine.setVisible(usual.kind is LadderStepKind.FINE)

        def save() -> None:
            words = {"name": name.text(), "title": title.text(), "letter": letter.toPlainText()}
            new = LadderStep.from_input(
                **{key: clean_text(text).strip() for key, text in words.items()},
                kind=kind.value(),
                days=days.value(),
                amount=amount.value() or 0,
                currency=currency.text().strip().upper(),
            )
            steps = [*others[: place.value()], new, *others[place.value() :]]
            job = partial(save_ladder, self._context.laptop, seen, steps)
            submit(self._context, dialog, job, _("Saved."))

        seen, step = self._ladder, old or LadderStep(name="")
        others = [each for each in seen if each != old]
        heading = _("Change the step") if old else _("Add a step")
        dialog = FormDialog(self, heading, _("Save"), on_submit=save, width=640)
        name, days = QLineEdit(step.name), NumberInput(0, enforcement.MOST_DAYS, days_unit)
        kind = DropDown("", [(key, _(text)) for key, text in enforcement.STEP_KIND_NAMES.items()])
        after = [_("After {step}").format(step=each.name) for each in others]
        place = DropDown("", enumerate((_("First"), *after)))
        amount, currency = AmountEdit(), QLineEdit(step.currency)
        kind.pick(step.kind)
        place.pick(seen.index(old) if old else len(others))
        days.setValue(step.days)
        amount.set_value(step.amount or None, "")
        fine = panel(row(field(_("Usual amount"), amount), field(_("Currency"), currency)))
        dialog.add(row(field(_("Name"), name), field(_("Kind"), kind)))
        dialog.add(
            row(field(_("Place among the steps"), place), field(_("Usual notice"), days)), fine
        )
        title = dialog.add_field(_("Letter's title"), QLineEdit(step.title))
        hint = _("Leave it empty for Holdfast's own. These are filled in: {names}.")
        letter = QPlainTextEdit(step.letter)
        dialog.add_field(_("Letter"), letter, hint.format(names=letter_fields()))
        switch()
        kind.currentIndexChanged.connect(switch)
        kind.currentIndexChanged.connect(dialog.fit)
        dialog.open()

    def _ask_to_remove(self, old: LadderStep) -> None:
        title = _("Remove {name}?").format(name=old.name)
        text = _("Cases in which it was taken keep it.")
        dialog = FormDialog(self, title, _("Remove"), text=text, danger=True)
        steps = [each for each in self._ladder if each != old]
        job = partial(save_ladder, self._context.laptop, self._ladder, steps)
        ask_first(self._context, dialog, job, _("Saved."))

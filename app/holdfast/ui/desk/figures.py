"""The Figures tab: choose a period, read the figures, look behind them, and save them."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDate, QLocale
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from holdfast.domain.content import Verdict
from holdfast.domain.errors import Refused
from holdfast.domain.figures.periods import PRESET_NAMES, PeriodPreset
from holdfast.domain.job_progress import ProgressReporter
from holdfast.i18n import _
from holdfast.services.laptop import ChangeTopic, Laptop
from holdfast.services.supervising.figures import saving, tables
from holdfast.services.supervising.figures.counting import (
    FigureSelection,
    OfficeFigures,
    Report,
    count_figures,
)
from holdfast.services.supervising.figures.tables import FigureLine, FigureTable
from holdfast.ui.context import ScreenContext
from holdfast.ui.desk.bar_chart import BarChart, ChartBar, ChartSeries
from holdfast.ui.desk.figure_views import FigureCard, FigureDetailPage
from holdfast.ui.desk.list_base import offer_teams
from holdfast.ui.frame.office_jobs import follow_directory
from holdfast.ui.record.status_style import verdict_status
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.date_edit import DateEdit
from holdfast.ui.widgets.drop_down import DropDown
from holdfast.ui.widgets.file_dialogs import ask_where
from holdfast.ui.widgets.layouts import StretchedLayoutItem, column, panel, row
from holdfast.ui.widgets.narrow_layouts import WrappingRow
from holdfast.ui.widgets.page import PageStack, scrolling
from holdfast.ui.widgets.timers import delay_timer

_Save = Callable[[Laptop, OfficeFigures, Path, Report], None]
_TOPICS = frozenset({ChangeTopic.INSPECTIONS, ChangeTopic.SITES, ChangeTopic.OFFICE})


class FiguresTab(QWidget):
    """Figures stay still while they are read, so that what is saved is what was seen."""

    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._figures: OfficeFigures | None = None
        self._counting: ProgressReporter | None = None
        self._outdated = True
        self._again = button(_("Count again"), self._count)
        self._notice, self._about = Banner(actions=[self._again]), labels.muted()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(_("Counting…"))
        waiting = labels.muted(_("Counting…"), wrap=False), StretchedLayoutItem(self._bar)
        self._progress = panel(row(*waiting, button(_("Cancel"), self._cancel)))
        self._cards = column()
        content = StretchedLayoutItem(scrolling(panel(self._about, self._cards, None)))
        self._overview = panel(self._make_toolbar(), self._notice, self._progress, content)
        self._pages = PageStack()
        self._pages.addWidget(self._overview)
        column(StretchedLayoutItem(self._pages), on=self)
        for each in (self._team, self._district, *self._days):
            each.hide()
        self._tick = delay_timer(self, 100, self._show_progress)
        follow_directory(self, context, partial(offer_teams, self._team))
        context.worker.changed.connect(self._on_change)

    def _make_toolbar(self) -> WrappingRow:
        presets = [(key, _(name)) for key, name in PRESET_NAMES.items()]
        self._period = DropDown(_("Period"), [*presets, ("", _("Other dates"))])
        self._team, self._district = DropDown(_("Team"), [("", "")]), DropDown(_("District"))
        self._days = DateEdit(date.today()), DateEdit(date.today())
        for edit, name in zip(self._days, (_("First day"), _("Last day")), strict=True):
            edit.setAccessibleName(name)
            edit.setKeyboardTracking(False)
            edit.setMinimumWidth(165)
            edit.dateChanged.connect(self._count)
        self._team.currentIndexChanged.connect(lambda: self._district.offer([]))
        for picker in (self._period, self._team, self._district):
            picker.setMinimumWidth(180)
            picker.currentIndexChanged.connect(self._count)
        self._savers = (
            button(_("Save workbook…"), partial(self._save, saving.save_workbook, "xlsx")),
            button(_("Save PDF…"), partial(self._save, saving.save_pdf, "pdf")),
        )
        choices = (self._period, *self._days, self._team, self._district)
        return WrappingRow(*choices, None, *self._savers, gap=8)

    def showEvent(self, event: QShowEvent) -> None:
        if self._outdated and self._pages.currentWidget() is self._overview:
            self._count()

    def _on_change(self, topics: frozenset[ChangeTopic]) -> None:
        if topics & _TOPICS:
            self._outdated = True
            if not self.isVisible() and self._pages.currentWidget() is self._overview:
                # They are counted afresh when next shown, and a city's rows are large.
                self._stop("")
            elif self._figures:
                self._say_outdated()

    def _say_outdated(self) -> None:
        self._notice.say(_("Records have changed since these were counted."), StatusTone.INFO)

    def _count(self) -> None:
        preset = self._period.value()
        for edit in self._days:
            edit.setVisible(not preset)
        since, until = (None if preset else edit.value() for edit in self._days)
        where = self._team.value(), self._district.value() or ""
        wanted = FigureSelection(preset or PeriodPreset.ALL, since, until, *where)
        self._stop("")
        self._outdated, laptop = False, self._context.laptop

        def count(report: Report) -> tuple[OfficeFigures, list[FigureTable]]:
            figures = count_figures(laptop, wanted, report)
            return figures, tables.figure_tables(figures)

        def counted(result: tuple[OfficeFigures, list[FigureTable]]) -> None:
            if self._counting is job:
                self._show(*result)

        def refused(why: Refused) -> None:
            if self._counting is job:
                self._stop(why.message)

        job = self._context.worker.run_long(count, then=counted, owner=self, failed=refused)
        self._counting = job
        self._progress.show()
        self._show_progress()

    def _cancel(self) -> None:
        self._stop(_("Counting was cancelled."))
        self._again.setFocus()

    def _stop(self, why: str) -> None:
        """Figures of another period must not stay under the one that is chosen."""
        if self._counting:
            self._counting.cancel()
        self._counting = self._figures = None
        self._progress.hide()
        self._notice.say(why, StatusTone.WARNING)
        self._about.clear()
        layouts.clear(self._cards)
        for each in self._savers:
            each.setEnabled(False)

    def _show_progress(self) -> None:
        if self._counting:
            done, total, _text = self._counting.latest
            self._bar.setMaximum(total)
            self._bar.setValue(done)
            self._tick.start()

    def _show(self, figures: OfficeFigures, shown: list[FigureTable]) -> None:
        self._stop("")
        self._figures = figures
        self._district.offer([("", _("All districts")), *((d, d) for d in figures.districts)])
        self._district.setVisible(bool(figures.districts))
        if self._period.value():
            period = figures.period
            for edit, day in zip(self._days, (period.since, period.until), strict=True):
                edit.blockSignals(True)
                edit.set_value(day)
                edit.blockSignals(False)
        about = [f"{tables.period_words(figures)}.", tables.scope_words(figures)]
        if not figures.rows.visits and self._period.value() is not PeriodPreset.ALL:
            about.append(_("No visit was made in this period. For older ones, choose All dates."))
        self._about.setText(" ".join(about))
        for figure in shown:
            charts = [_verdict_chart(figures)] if figure.key == "Visits" and figure.rows else []
            self._cards.addWidget(FigureCard(self._context, figure, self._show_rows, *charts))
        for each in self._savers:
            each.setEnabled(True)
        if self._outdated:
            self._say_outdated()

    def _show_rows(self, figure: FigureTable, line: FigureLine | None) -> None:
        def back() -> None:
            self._pages.removeWidget(page)
            page.deleteLater()
            (self._overview.focusWidget() or self._period).setFocus()

        if self._pages.currentWidget() is self._overview:
            page = FigureDetailPage(self._context, figure, line, back)
            self._pages.setCurrentIndex(self._pages.addWidget(page))
            page.setFocus()

    def _save(self, save: _Save, suffix: str) -> None:
        def write(shown: OfficeFigures, path: Path) -> None:
            self._context.worker.run_long(
                partial(save, self._context.laptop, shown, path),
                title=_("Exporting"),
                then=lambda _none: go.toast(_("Saved {file}.").format(file=path.name)),
                owner=self,
            )

        if figures := self._figures:
            go, name = self._context.go, f"{_('Figures')} {tables.period_words(figures)}"
            ask_where(self, name, suffix, partial(write, figures))


def _verdict_chart(figures: OfficeFigures) -> BarChart:
    series = [ChartSeries(each.text, each.tone) for each in map(verdict_status, Verdict)]
    bars = [
        ChartBar(_month(key), tuple(sum(v.verdict is each for v in visits) for each in Verdict))
        for key, visits in figures.groups.visits.items()
    ]
    return BarChart(_("Verdicts over time"), series, bars)


def _month(key: str) -> str:
    year, _dash, month = key.partition("-")
    return QLocale().toString(QDate(int(year), int(month), 1), "MMM") if month else year

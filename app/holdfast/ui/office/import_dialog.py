"""An import, previewed until it reads right and then made."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QFileDialog,
    QHeaderView,
    QProgressBar,
    QTableView,
    QTabWidget,
    QWidget,
)

from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind, authority_lacking
from holdfast.files.atomic import write_file
from holdfast.i18n import N_, _
from holdfast.services.directory import OfficeDirectory, read_directory
from holdfast.services.imports import history_import, people_import, site_import
from holdfast.services.imports.import_summary import ImportSummary, columns_in
from holdfast.spreadsheets.mapping import ImportMapping
from holdfast.spreadsheets.writers import ExportSheet, csv_bytes
from holdfast.ui import formats
from holdfast.ui.context import ScreenContext
from holdfast.ui.office.import_choices import ImportChoices
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets import labels, layouts
from holdfast.ui.widgets.banner import Banner
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import Dialog
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.file_dialogs import ask_files, ask_where
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.page import scrolling
from holdfast.ui.widgets.progress_dialog import JobCancelled, ProgressReporter
from holdfast.ui.widgets.table import Table, TableColumn

Rows = Sequence[tuple[str, ...]]


@dataclass(frozen=True)
class ImportKind:
    title: str
    fields: Sequence[str]


SITES: Final = ImportKind(N_("Import sites"), site_import.SITE_COLUMNS)
HISTORY: Final = ImportKind(N_("Import past inspections"), history_import.FIELDS)
PEOPLE: Final = ImportKind(N_("Import people"), people_import.FIELDS)

#: In place of the refusals that name a command's options.
_IN_THE_WINDOW: Final = {
    "columns": N_("Some columns were not recognised. Choose the column for each field."),
    "date-order": N_("The dates do not show for certain which is day and which month. Set Dates."),
}


def start(
    subject: ImportKind,
    context: ScreenContext,
    parent: QWidget,
    then: Callable[[], object] = lambda: None,
) -> None:
    def chosen(paths: list[Path]) -> None:
        dialog = ImportDialog(context, parent, subject, paths)
        dialog.finished.connect(lambda: then())
        dialog.open()

    kinds = _("Spreadsheets and data") + " (*.csv *.tsv *.txt *.xls* *.ods *.json *.geojson *.zip)"
    modes = QFileDialog.FileMode
    mode = modes.ExistingFiles if subject is HISTORY else modes.ExistingFile
    ask_files(parent, _(subject.title), kinds, chosen, mode)


class ImportDialog(Dialog):
    def __init__(
        self, context: ScreenContext, parent: QWidget, subject: ImportKind, paths: list[Path]
    ) -> None:
        super().__init__(parent, _(subject.title), 1240)
        self.setMinimumHeight(min(640, self.room().height()))
        self._context, self._subject, self._paths = context, subject, paths
        self._progress: ProgressReporter | None = None
        self._lists: list[tuple[str, Rows]] = []
        self._choices = ImportChoices(
            subject.fields, dates=subject is HISTORY, teams=subject is not PEOPLE
        )
        self._choices.changed.connect(self._choices_changed)
        self._pause = QTimer(self, singleShot=True, interval=350)
        self._pause.timeout.connect(self._preview)
        self._banner = Banner()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(_("Reading the file"))
        self._figures = QWidget()
        self._tabs = QTabWidget()
        self._side = scrolling(self._choices)
        self._side.setFixedWidth(min(410, self.minimumWidth() * 2 // 5))
        self._findings = column(self._banner, self._bar, self._figures)
        self._findings.addWidget(self._tabs, 1)
        self._save = button(_("Save this list…"), self._save_list, kind="quiet")
        self._close = button(_("Cancel"), self.reject)
        self._import = button(_("Import"), self._make, kind="primary")
        files = labels.muted(", ".join(path.name for path in paths))
        self.body.addLayout(row(self._side, self._findings, gap=20), 1)
        buttons = row(files, self._save, self._close, self._import)
        buttons.setStretch(0, 1)
        layouts.add(self.body, buttons)
        self._save.hide()
        self._import.setEnabled(False)
        ticking = QTimer(self)
        ticking.timeout.connect(self._show_progress)
        ticking.start(100)
        context.worker.run(partial(read_directory, context.laptop), then=self._begin, owner=self)

    def done(self, result: int) -> None:
        self._stop_preview()
        super().done(result)

    def _begin(self, directory: OfficeDirectory) -> None:
        self._choices.team.offer(
            (team.name, team.name)
            for team in directory.teams.values()
            if not authority_lacking(OperationKind.IMPORT_SITES, directory.me, team.id)
        )
        self._preview()

    def _job(self, *, dry_run: bool) -> Callable[..., ImportSummary]:
        choices, laptop = self._choices, self._context.laptop
        order, team = choices.date_order.value(), choices.team.value() or ""
        chosen = {"columns": choices.mapping, "results": choices.verdicts, "date_order": order}
        mapping = ImportMapping.model_validate(chosen)
        if self._subject is HISTORY:
            history = partial(history_import.import_history, laptop, self._paths, mapping)
            return partial(history, public=choices.public.value(), team=team, dry_run=dry_run)
        if self._subject is SITES:
            sites = partial(site_import.import_sites, laptop, self._paths[0], mapping)
            return partial(sites, team=team, dry_run=dry_run)
        people = partial(people_import.import_people, laptop, self._paths[0], mapping)
        return partial(people, dry_run=dry_run)

    def _choices_changed(self) -> None:
        self._stop_preview()
        self._import.setEnabled(False)
        self._pause.start()

    def _stop_preview(self) -> None:
        self._pause.stop()
        if self._progress:
            self._progress.cancel()

    def _preview(self, news: str = "") -> None:
        def read(report: ProgressReporter) -> ImportSummary | tuple[Refused, list[str]]:
            try:
                return job(report=report)
            except Refused as refused:
                return refused, columns_in(paths)

        def arrived(found: ImportSummary | tuple[Refused, list[str]]) -> None:
            if progress.cancelled:
                return
            self._bar.hide()
            if isinstance(found, ImportSummary):
                self._show_preview(found, news)
            else:
                self._choices.show_columns(found[1], None)
                self._fail(found[0])

        job, paths = self._job(dry_run=True), self._paths
        self._import.setEnabled(False)
        self._banner.say(_("Reading the file…"), StatusTone.INFO)
        self._bar.show()
        worker = self._context.worker
        progress = self._progress = worker.run_long(
            read, then=arrived, owner=self, failed=self._fail
        )

    def _show_progress(self) -> None:
        if self._progress and self._bar.isVisible():
            done, total, _text = self._progress.latest
            self._bar.setMaximum(total)
            self._bar.setValue(done)

    def _fail(self, refused: Refused) -> None:
        words = _IN_THE_WINDOW.get(refused.code)
        self._bar.hide()
        self._banner.say(_(words) if words else refused.message, StatusTone.DANGER)

    def _show_preview(self, summary: ImportSummary, news: str) -> None:
        available = (name for table in summary.tables for name in table.available_columns)
        self._choices.show_columns(available, summary.columns)
        self._choices.show_results(summary.results)
        self._show(summary)
        changes = any(summary.counts.get(key) for key in ("created", "updated", "sites_created"))
        # Those that the office has already are given the chosen mark.
        changes |= self._choices.public.value() is not None
        marks = {True: _("The results will be public."), False: _("The results will be private.")}
        if news:
            self._banner.say(news, StatusTone.WARNING)
        elif changes:
            text = _("This is a preview. Nothing changes until you import.")
            if summary.public is not None:
                text += " " + marks[summary.public]
            self._banner.say(text, StatusTone.INFO)
        else:
            self._banner.say(
                _("The office already has everything in this file."), StatusTone.SUCCESS
            )
        # People added by a run that broke off may still lack their passwords.
        self._import.setEnabled(changes or self._subject is PEOPLE)

    def _make(self) -> None:
        def run(report: ProgressReporter) -> ImportSummary | None:
            try:
                return job(report=report)
            except JobCancelled:
                return None

        job = self._job(dry_run=False)
        self._context.worker.run_long(
            run, title=_("Importing"), then=self._made, owner=self, failed=self._fail
        )

    def _made(self, summary: ImportSummary | None) -> None:
        if summary is None:
            self._preview(_("Stopped. What was sent stays; importing again adds only the rest."))
            return
        self._show(summary)
        self._side.hide()
        self._import.hide()
        self._close.setText(_("Close"))
        self._close.setAccessibleName(_("Close"))
        self._close.setFocus()
        if summary.passwords:
            text = _("Imported. Save or note the first passwords now: they are not shown again.")
            self._banner.say(text, StatusTone.WARNING)
        else:
            self._banner.say(_("Imported. Other laptops get it as they sync."), StatusTone.SUCCESS)

    def _show(self, summary: ImportSummary) -> None:
        figures = QWidget()
        tiles = row(gap=22, on=figures)
        for name, figure in summary.figures():
            words = labels.heading(figure, wrap=False), labels.muted(name)
            tiles.addLayout(column(*words, None, gap=0))
        self._findings.replaceWidget(self._figures, figures)
        self._figures.deleteLater()
        self._figures = figures
        skipped = [(each.file, str(each.row), each.reason) for each in summary.skipped]
        counted: list[tuple[str, Rows]] = [
            (_("First passwords"), [(_("Name"), _("Password")), *summary.passwords.items()]),
            (_("Skipped rows"), [(_("File"), _("Row"), _("Reason")), *skipped]),
            (_("Warnings"), [(_("Warning"),), *((each,) for each in summary.warnings)]),
        ]
        self._lists = [
            (f"{name} ({formats.number(len(rows) - 1)})", rows)
            for name, rows in counted
            if rows[1:]
        ]
        self._lists.insert(bool(summary.passwords), (_("Sample"), summary.sample))
        while page := self._tabs.widget(0):
            self._tabs.removeTab(0)
            page.deleteLater()
        for name, rows in self._lists:
            self._tabs.addTab(self._table(name, rows), name)
        self._save.show()

    def _table(self, name: str, rows: Rows) -> QWidget:
        columns = [
            TableColumn[tuple[str, ...]](title, partial(_cell, place))
            for place, title in enumerate(rows[0])
        ]
        empty = EmptyState("table-off", _("No row could be read"), _("Check the columns."))
        table = Table(self._context.worker, name, columns, empty, key=id)
        if rows is not self._lists[0][1] and isinstance(table.view, QTableView):
            table.view.setWordWrap(True)
            table.view.verticalHeader().setSectionResizeMode(
                QHeaderView.ResizeMode.ResizeToContents
            )
        table.load(lambda offset, limit: rows[1 + offset : 1 + offset + limit])
        return table

    def _save_list(self) -> None:
        def write(path: Path) -> None:
            data = codecs.BOM_UTF8 + csv_bytes(ExportSheet(name, list(rows[0]), rows[1:]))
            self._context.worker.run(partial(write_file, path, data), owner=self)

        name, rows = self._lists[self._tabs.currentIndex()]
        ask_where(self, name, "csv", write)


def _cell(place: int, cells: tuple[str, ...]) -> str:
    return cells[place]

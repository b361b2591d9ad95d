"""The office's checklists: try out, publish and retire."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from holdfast.checklists.compiler import CompiledChecklist, compile_checklist
from holdfast.checklists.model import Checklist
from holdfast.domain.values import normalized
from holdfast.i18n import _, ngettext
from holdfast.services.directory import ChecklistSummary, OfficeDirectory
from holdfast.services.office import publishing
from holdfast.ui.context import ScreenContext
from holdfast.ui.office.jobs import follow_directory, submit
from holdfast.ui.theme import StatusTone
from holdfast.ui.widgets.buttons import button
from holdfast.ui.widgets.dialogs import FormDialog
from holdfast.ui.widgets.empty_state import EmptyState
from holdfast.ui.widgets.file_dialogs import ask_files
from holdfast.ui.widgets.labels import muted
from holdfast.ui.widgets.layouts import column, row
from holdfast.ui.widgets.pill import PillStatus
from holdfast.ui.widgets.table import Table, TableColumn


class _Version(NamedTuple):
    heading: ChecklistSummary
    current: bool
    public: bool

    def status(self) -> PillStatus:
        if self.heading.retired:
            return PillStatus(_("Retired"), StatusTone.NEUTRAL, "archive-outline")
        if self.current:
            return PillStatus(_("In use"), StatusTone.SUCCESS)
        return PillStatus(_("Superseded"), StatusTone.NEUTRAL, "history")


class ChecklistsTab(QWidget):
    def __init__(self, context: ScreenContext) -> None:
        super().__init__()
        self._context = context
        self._public: tuple[str, ...] = ()
        columns = [
            TableColumn[_Version](_("Checklist"), lambda each: each.heading.title),
            TableColumn[_Version](_("Short name"), lambda each: each.heading.form_id),
            TableColumn[_Version](_("Version"), lambda each: each.heading.version),
            TableColumn[_Version](
                _("Results"), lambda v: _("Public") if v.public else _("Private")
            ),
            TableColumn[_Version](_("State"), _Version.status),
        ]
        hint = _("Add one from an XLSForm or a spreadsheet.")
        empty = EmptyState("clipboard-list-outline", _("No checklists yet"), hint)
        self.table = Table(
            context.worker, _("Checklists"), columns, empty, key=lambda each: each.heading.id
        )
        self.table.opened.connect(self._try_selected)
        self.table.selection_changed.connect(self._follow_selection)
        self._try = button(_("Try out"), self._try_selected)
        self._retire = button(_("Retire"), self._ask_to_retire)
        self._revive = button(_("Publish again"), self._publish_selected)
        about = muted(
            _("A checklist is an XLSForm, or a sheet with a question on each row. ")
            + _("Inspections keep the version that they were started with.")
        )
        top = row(about, button(_("Add from a file…"), self._choose, icon="plus", kind="primary"))
        column(top, self.table, row(self._try, self._retire, self._revive, None), on=self)
        self._follow_selection()
        follow_directory(self, context, self._show)

    def _show(self, directory: OfficeDirectory) -> None:
        current = directory.current_checklists()
        self._public = directory.settings.public.checklists
        versions = [
            _Version(each, each in current, each.form_id in self._public)
            for each in reversed(directory.checklists.values())
        ]
        self.table.set_rows(
            sorted(versions, key=lambda v: (not v.current, normalized(v.heading.title)))
        )

    def _follow_selection(self) -> None:
        chosen = self.table.selected()
        self._try.setEnabled(bool(chosen))
        self._retire.setEnabled(any(not each.heading.retired for each in chosen))
        self._revive.setEnabled(any(each.heading.retired for each in chosen))

    def _read_selected(self) -> partial[Checklist]:
        key = self.table.selected()[0].heading.id
        return partial(publishing.published_checklist, self._context.laptop, key)

    def _try_selected(self) -> None:
        self._context.worker.run(self._read_selected(), then=partial(_try_out, self), owner=self)

    def _publish_selected(self) -> None:
        self._context.worker.run(
            self._read_selected(),
            then=lambda found: self._offer(CompiledChecklist(found)),
            owner=self,
        )

    def _choose(self) -> None:
        def check(paths: list[Path]) -> None:
            self._context.worker.run_long(
                lambda _progress: compile_checklist(paths[0]),
                title=_("Checking the checklist"),
                then=self._offer,
                owner=self,
                cancellable=False,
            )

        ask_files(self, _("Add a checklist"), _("Workbooks") + " (*.xls* *.ods *.csv)", check)

    def _offer(self, compiled: CompiledChecklist) -> None:
        checklist, context = compiled.checklist, self._context
        text = ngettext(
            "Version {version}, with {n} question. Try it out, then publish it to every laptop.",
            "Version {version}, with {n} questions. Try it out, then publish it to every laptop.",
            checklist.question_count,
        ).format(version=checklist.version, n=checklist.question_count)
        dialog = FormDialog(self, checklist.title, _("Publish"), text=text, width=560)
        public = QCheckBox(_("Its approved results are public"))
        was_public = checklist.form_id in self._public
        public.setChecked(was_public)
        dialog.add(public)

        def publish() -> None:
            mark = None if public.isChecked() == was_public else public.isChecked()
            job = partial(publishing.publish_checklist, context.laptop, checklist, mark)
            submit(context, dialog, job, lambda published: context.go.toast(published.message))

        dialog.on_submit = publish
        if compiled.warnings:
            warnings = QPlainTextEdit("\n\n".join(compiled.warnings), readOnly=True)
            dialog.add_field(_("Warnings"), warnings)
        try_out = button(_("Try out"), partial(_try_out, dialog, checklist), icon="play-outline")
        dialog.add(row(try_out, None))
        dialog.open()

    def _ask_to_retire(self) -> None:
        heading, current, _public = self.table.selected()[0]
        in_use = [
            each
            for each in self.table.rows()
            if each.heading.form_id == heading.form_id and not each.heading.retired
        ]
        text = _("Inspections that were started with it can still be finished.")
        if current and len(in_use) > 1:
            text += " " + _("New ones will use the version before it.")
        title = _("Retire {title}, version {version}?")
        title = title.format(title=heading.title, version=heading.version)
        laptop = self._context.laptop
        job = partial(publishing.retire_checklist, laptop, heading.form_id, heading.version)
        dialog = FormDialog(self, title, _("Retire"), text=text)
        done = _("Retired {name}.").format(name=heading.title)
        dialog.on_submit = partial(submit, self._context, dialog, job, done)
        dialog.open()


def _try_out(parent: QWidget, checklist: Checklist) -> None:
    from holdfast.ui.inspection.checklist_preview import ChecklistPreview

    ChecklistPreview(checklist, parent).open()

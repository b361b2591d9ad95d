"""Writing an inspection's draft. None of this needs a link."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from holdfast.checklists.command_line_answers import apply_answers, key_for
from holdfast.checklists.form import FillableChecklistForm
from holdfast.checklists.model import Checklist, QuestionKind
from holdfast.cli import arguments
from holdfast.cli.output import CommandResult, paragraphs, progress
from holdfast.cli.unlocking import unlocked
from holdfast.domain.base_types import clean_text
from holdfast.domain.content import Finding, InspectionContent, VisitScope
from holdfast.domain.errors import Refused, WrongUsage
from holdfast.domain.records import ROUTINE, InspectionPhase
from holdfast.domain.wrong_clock import with_times
from holdfast.i18n import _, ngettext
from holdfast.services.directory import read_directory
from holdfast.services.inspecting import (
    checklist_upgrade,
    drafting,
    photos_and_comments,
    reinspections,
)
from holdfast.services.inspecting.last_visit import last_findings
from holdfast.services.inspecting.submitting import missing_for_submission
from holdfast.services.laptop import Laptop

VisitTime = Annotated[
    str | None, Option(metavar="TIME", help=_("Correct it: 14:30, or 2026-03-31T14:30."))
]


def start(
    site: arguments.SiteName, checklist: arguments.FormId, purpose: arguments.Purpose = ROUTINE
) -> CommandResult:
    with unlocked() as laptop:
        return _begun(laptop, drafting.start_inspection(laptop, site, checklist, purpose))


def re_inspect(inspection: arguments.InspectionId) -> CommandResult:
    with unlocked() as laptop:
        return _begun(laptop, reinspections.start_reinspection(laptop, inspection))


def move(
    inspection: arguments.InspectionId,
    yes: Annotated[bool, Option("--yes", help=_("Move it, and not only list."))] = False,
) -> CommandResult:
    with unlocked() as laptop:
        plan = checklist_upgrade.plan_move(laptop, inspection)
        now = checklist_upgrade.move_draft(laptop, inspection, plan) if yes else inspection
    left, version = plan.left_behind, plan.version.version
    lines = [f"  {each.label}: {each.answer}. {each.reason}" for each in left]
    done = _("Moved to version {version}.")
    ending = done if yes else _("Add --yes to move it to version {version}.")
    lost = "\n".join([_("Answers that do not carry:"), *lines]) if left else ""
    return CommandResult(
        {"id": now, "moved": yes, "version": version, "left_behind": list(map(asdict, left))},
        paragraphs(lost, ending.format(version=version)),
    )


def _begun(laptop: Laptop, inspection: str) -> CommandResult:
    title = drafting.open_sheet(laptop, inspection).basis.title
    text = _("Started {title} as {id}.").format(title=title, id=inspection)
    return CommandResult({"id": inspection}, text)


def edit(
    inspection: arguments.InspectionId,
    verdict: arguments.VerdictOption = None,
    verdict_reason: arguments.VerdictReason = None,
    notes: arguments.Notes = None,
    answers: arguments.Answers = None,
    reason: Annotated[
        str | None, Option(metavar="TEXT", help=_("Why the site was not inspected."))
    ] = None,
    office_notes: Annotated[
        str | None, Option(metavar="TEXT", help=_("Notes that no report shows."))
    ] = None,
    follow_up: Annotated[
        date | None, Option(parser=arguments.day, metavar="DATE", help=_("When to come back."))
    ] = None,
    remove_row: Annotated[
        str | None, Option(metavar="NAME[N]", help=_("Delete a row, before answering."))
    ] = None,
    rest_compliant: Annotated[
        bool, Option("--rest-compliant", help=_("Mark what is unanswered as compliant."))
    ] = False,
    scope: Annotated[
        VisitScope | None,
        Option(case_sensitive=False, help=_("How much a re-inspection or complaint visit asks.")),
    ] = None,
    time_in: VisitTime = None,
    time_out: VisitTime = None,
) -> CommandResult:
    fields = given(verdict=verdict, verdict_reason=verdict_reason, notes=notes, reason=reason)
    fields |= given(office_notes=office_notes, follow_up=follow_up, scope=scope)
    if not (fields or answers or remove_row or rest_compliant or time_in or time_out):
        raise WrongUsage(_("Say what to change. See “holdfast inspections edit --help”."))

    def change(form: FillableChecklistForm) -> InspectionContent:
        if form.clock and (time_in or time_out):
            now = form.clock()
            began = _moment(time_in, form.content.time_in or now)
            ended = _moment(time_out, began or form.content.time_in or now)
            form.load(with_times(form.content, began, ended, now))
        if remove_row:
            _remove_row(form, remove_row)
        content = answered(form, fields, answers)
        if not rest_compliant:
            return content
        form = FillableChecklistForm(
            form.checklist, content, earlier=form.earlier, clock=form.clock
        )
        form.mark_rest_compliant()
        return form.content

    with unlocked() as laptop:
        if rest_compliant and not read_directory(laptop).settings.mark_rest_compliant:
            raise Refused("not-allowed", _("Your office asks for each question to be answered."))
        return saved(inspection, *change_form(laptop, inspection, change))


def _moment(text: str | None, near: datetime) -> datetime | None:
    """A typed time. Without a day or a zone, it takes those of ``near``."""
    if text is None:
        return None
    text = text.strip()
    try:
        if re.fullmatch(r"\d?\d:\d\d", text):
            return datetime.combine(near.date(), time.fromisoformat(text.zfill(5)), near.tzinfo)
        if ":" in text:
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=near.tzinfo)
    except ValueError:
        pass
    raise WrongUsage(_("Give a time as 14:30, or as 2026-03-31T14:30."))


def given(**fields: object) -> dict[str, object]:
    """The options that were on the line."""
    return {
        name: clean_text(value) if type(value) is str else value
        for name, value in fields.items()
        if value is not None
    }


def answered(
    form: FillableChecklistForm, fields: Mapping[str, object], answers: list[str] | None
) -> InspectionContent:
    result = apply_answers(
        form.checklist,
        form.content.replace(**fields),
        answers or (),
        earlier=form.earlier,
        clock=form.clock,
    )
    for warning in result.warnings:
        progress(warning)
    return result.content


def _remove_row(form: FillableChecklistForm, name: str) -> None:
    repeat, _bracket, number = name.removesuffix("]").rpartition("[")
    key = key_for(form, repeat) if repeat else ""
    rows = {str(n): row for n, row in enumerate(form.content.answers.get(key, "").split(), 1)}
    if number not in rows:
        message = _("There is no row {name}. Name one as rooms[2].").format(name=name)
        raise WrongUsage(message)
    form.remove_row(key, rows[number])


def numbered_finding(form: FillableChecklistForm, number: int) -> Finding:
    findings = form.findings()
    if not 1 <= number <= len(findings):
        message = _("There is no finding {number}. “holdfast inspections show” lists them.")
        raise WrongUsage(message.format(number=number))
    return findings[number - 1]


def attach(
    inspection: arguments.InspectionId,
    paths: Annotated[list[Path], Argument(metavar="PHOTO...")],
    caption: Annotated[str, Option(metavar="TEXT")] = "",
    question: Annotated[
        str | None, Option(metavar="NAME", help=_("Answer this question with the one file."))
    ] = None,
    number: Annotated[
        int | None, Option("--finding", metavar="NUMBER", help=_("Put them on this finding."))
    ] = None,
) -> CommandResult:
    """After submitting, photos go as evidence beside the signed content."""
    if question and (len(paths) > 1 or number is not None):
        raise WrongUsage(_("With --question, give one file and no --finding."))
    with unlocked() as laptop:
        sheet = drafting.open_sheet(laptop, inspection)
        form = FillableChecklistForm(sheet.checklist, sheet.content)
        target = None if number is None else numbered_finding(form, number)
        kind = form.item(key_for(form, question)).kind if question else QuestionKind.IMAGE
        is_picture = kind in (QuestionKind.IMAGE, QuestionKind.SIGNATURE)
        store = (
            photos_and_comments.store_photo_file
            if is_picture
            else photos_and_comments.store_attachment
        )
        photos = [store(laptop, path) for path in paths]
        photos = [photo.from_input(**dict(photo) | given(caption=caption)) for photo in photos]

        def change(form: FillableChecklistForm) -> InspectionContent:
            if question:
                form.attach(key_for(form, question), photos[0])
            elif target:
                # Read again, since the open form may have added one while these were stored.
                had = [p for f in form.content.findings if f.id == target.id for p in f.photos]
                new = {p.sha256: p for p in photos if all(p.sha256 != old.sha256 for old in had)}
                form.change_finding(target.id, photos=(*had, *new.values()))
            return form.content

        if question or (
            target and (sheet.standing.draft or sheet.basis.phase is InspectionPhase.OPEN)
        ):
            change_form(laptop, inspection, change)
        elif target:
            for photo in photos:
                photos_and_comments.add_evidence(laptop, inspection, photo=photo, finding=target.id)
        else:
            photos_and_comments.attach_photos(laptop, inspection, photos)
    text = ngettext("Attached {count} file.", "Attached {count} files.", len(photos))
    return CommandResult(
        {"id": inspection, "photos": [{"sha256": photo.sha256} for photo in photos]},
        text.format(count=len(photos)),
    )


def change_form(
    laptop: Laptop, inspection: str, change: Callable[[FillableChecklistForm], InspectionContent]
) -> tuple[Checklist, InspectionContent]:
    with laptop.write() as work:
        sheet = drafting.sheet_of(laptop, work, inspection)
        earlier = last_findings(laptop, work, sheet.standing)
        opened = partial(FillableChecklistForm, earlier=earlier, clock=sheet.stamp.now)
        content = drafting.change_draft(
            laptop, work, inspection, lambda checklist, draft: change(opened(checklist, draft))
        )
        return sheet.checklist, opened(sheet.checklist, content).as_if_ended()


def saved(inspection: str, checklist: Checklist, content: InspectionContent) -> CommandResult:
    missing = missing_for_submission(checklist, content)
    lines = [f"  {each.message}" for each in missing[:5]]
    if more := len(missing[5:]):
        lines.append("  " + _("And {count} more.").format(count=more))
    to_do = "\n".join([_("Before it can be submitted:"), *lines]) if missing else ""
    problems = [{"field": p.field, "message": p.message} for p in missing]
    return CommandResult(
        {"id": inspection, "missing": problems}, paragraphs(_("Saved on this device."), to_do)
    )

"""Publishing and retiring checklists. Each needs a live link."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from holdfast.checklists.authoring import question_matching
from holdfast.checklists.authoring.version_diff import ChecklistChange, changes_between
from holdfast.checklists.model import Checklist
from holdfast.domain import limits
from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.files.limited_read import read_or_refuse
from holdfast.i18n import _
from holdfast.protocol import operations as payloads
from holdfast.protocol.admin_api import OriginalWorkbook
from holdfast.services.directory import (
    ChecklistSummary,
    OfficeDirectory,
    directory_of,
    find_checklist,
    read_directory,
)
from holdfast.services.enqueue import NewOperation, require_allowed
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import live_link, perform, raise_first, send_acts
from holdfast.services.syncing import refresh
from holdfast.sync.rounds import Syncer


@dataclass(frozen=True)
class ChecklistPublishPreview:
    """What publishing a checklist would do, as far as this laptop knows."""

    #: With each question that is an earlier rule under that rule's name.
    checklist: Checklist
    #: It cannot be published until these are answered.
    doubts: tuple[question_matching.UncertainRuleMatch, ...]
    in_use: ChecklistSummary | None
    #: Since the version in use.
    changes: tuple[ChecklistChange, ...]
    is_public: bool


@dataclass(frozen=True)
class PublishResult:
    key: str
    #: False if the office had this very version in use already.
    changed: bool
    message: str
    public: bool


class UncertainRuleMatchError(Refused):
    """Its message asks each question, with the command's options that answer it."""

    def __init__(self, doubts: tuple[question_matching.UncertainRuleMatch, ...]) -> None:
        lines = [_("Nothing was published. Say which rule each of these is, and publish again.")]
        for doubt in doubts:
            rule = doubt.rule
            lines += ["", _("Is “{wording}” an earlier rule?").format(wording=rule.wording)]
            for old in doubt.candidates:
                answer = _("It is “{wording}”:").format(wording=old.wording)
                lines.append(f"  {answer} --same {rule.name}={old.name}")
            lines.append(f"  {_('It is a new rule:')} --new {rule.name}")
        super().__init__("rule-in-doubt", "\n".join(lines))


def read_workbook(path: Path) -> OriginalWorkbook:
    data = read_or_refuse(path, limits.CHECKLIST_BYTES)
    return OriginalWorkbook(name=clean_text(path.name), data=data)


def plan_publication(
    laptop: Laptop,
    checklist: Checklist,
    answers: question_matching.RuleAnswers | None = None,
    *,
    edited: bool = False,
) -> ChecklistPublishPreview:
    with laptop.read() as work:
        directory = directory_of(work)
        in_use = _in_use(directory, checklist.form_id)
        versions = (c for c in directory.checklists.values() if c.form_id == checklist.form_id)
        ordered = sorted(versions, key=lambda each: each == in_use)
        earlier = [laptop.checklist(work, each.id) for each in ordered]
    # The same file again needs no second answer to what was asked the first time.
    again = (c for c in earlier if c.version == checklist.version)
    if published := next(
        (c for c in again if question_matching.differs_only_in_names(checklist, c)), None
    ):
        checklist, doubts = published, tuple[question_matching.UncertainRuleMatch, ...]()
    else:
        match = question_matching.match_rules(checklist, earlier, answers, edited=edited)
        checklist, doubts = match.checklist, match.doubts
    changes = changes_between(earlier[-1], checklist) if in_use and not doubts else ()
    is_public = checklist.form_id in directory.settings.public.checklists
    return ChecklistPublishPreview(checklist, doubts, in_use, tuple(changes), is_public)


def publish_checklist(
    laptop: Laptop,
    checklist: Checklist,
    public: bool | None = None,
    *,
    answers: question_matching.RuleAnswers | None = None,
    workbook: OriginalWorkbook | None = None,
) -> PublishResult:
    """Publish a version. With ``public`` None it keeps its form's mark; a new form is private."""
    with live_link(laptop) as syncer:
        _catch_up(laptop, syncer)
        plan = plan_publication(laptop, checklist, answers)
        return _publish(laptop, syncer, plan, public, workbook)


def publish_planned(
    laptop: Laptop,
    plan: ChecklistPublishPreview,
    public: bool | None,
    workbook: OriginalWorkbook | None,
) -> PublishResult:
    """Publish what a person was shown, unless the version that it was compared with has changed."""
    with live_link(laptop) as syncer:
        _catch_up(laptop, syncer)
        in_use = _in_use(read_directory(laptop), plan.checklist.form_id)
        # It is this very one if an earlier try arrived and its answer was lost.
        if in_use != plan.in_use and not (in_use and in_use.id == _key_of(plan.checklist)):
            message = _(
                "Someone has just published or retired a version of this checklist. Cancel, and "
                "publish again to see what yours would change."
            )
            raise Refused("changed", message)
        return _publish(laptop, syncer, plan, public, workbook)


def _catch_up(laptop: Laptop, syncer: Syncer) -> None:
    require_allowed(OperationKind.PUBLISH_CHECKLIST, laptop.account().me)
    syncer.pull_everything()


def _in_use(directory: OfficeDirectory, form_id: str) -> ChecklistSummary | None:
    return next((c for c in directory.current_checklists() if c.form_id == form_id), None)


def _key_of(checklist: Checklist) -> str:
    return hashlib.sha256(checklist.to_json().encode()).hexdigest()


def _upload(laptop: Laptop, syncer: Syncer, data: bytes) -> str:
    """A copy stays in the vault, to publish again in an office that a restore sets back."""
    with laptop.write() as work:
        sha256 = work.files.put(data, laptop.clock.now(), delivered=True)
    syncer.uploader.upload_bytes(sha256, data)
    return sha256


def _publish(
    laptop: Laptop,
    syncer: Syncer,
    plan: ChecklistPublishPreview,
    public: bool | None,
    workbook: OriginalWorkbook | None,
) -> PublishResult:
    if plan.doubts:
        raise UncertainRuleMatchError(plan.doubts)
    checklist, key, directory = plan.checklist, _key_of(plan.checklist), read_directory(laptop)
    versions = directory.checklists
    was_public = checklist.form_id in directory.settings.public.checklists
    changed = key not in versions or versions[key].retired
    if changed:
        payload = payloads.PublishChecklistPayload(
            checklist=_upload(laptop, syncer, checklist.to_json().encode())
        )
        if workbook:
            uploaded = payloads.UploadedWorkbook(
                name=workbook.name, sha256=_upload(laptop, syncer, workbook.data)
            )
            payload = payload.replace(workbook=uploaded)
        act = NewOperation(OperationKind.PUBLISH_CHECKLIST, payload, subtitle=checklist.title)
        raise_first(send_acts(laptop, syncer, [act]))
    public = was_public if public is None else public
    if public != was_public:
        mark = payloads.PublicSettingsPayload(checklists={checklist.form_id: public})
        act = NewOperation(OperationKind.MARK_PUBLIC, mark, subtitle=checklist.title)
        raise_first(send_acts(laptop, syncer, [act]))
    in_use = [c for c in versions.values() if c.form_id == checklist.form_id]
    later = in_use[in_use.index(versions[key]) + 1 :] if key in versions else []
    newest = next((each.version for each in reversed(later) if not each.retired), None)
    if newest:
        message = _("{title}, version {version}, is published. New inspections use {newest}.")
    elif changed:
        message = _("Published {title}, version {version}. Laptops get it as they sync.")
    else:
        message = _("{title}, version {version}, was already published.")
    words = {"title": checklist.title, "version": checklist.version, "newest": newest}
    mark_words = _("Its approved results are public.") if public else _("Its results are private.")
    return PublishResult(key, changed, f"{message.format(**words)} {mark_words}", public)


def retire_checklist(
    laptop: Laptop, form_id: str, version: str | None = None
) -> list[ChecklistSummary]:
    """Retire every version, or only one, so that the one before it is used again."""
    refresh(laptop)
    directory = read_directory(laptop)
    form_id = find_checklist(directory, form_id).form_id
    in_use = [c for c in directory.checklists.values() if c.form_id == form_id and not c.retired]
    chosen = [c for c in in_use if version is None or normalized(c.version) == normalized(version)]
    if not chosen:
        message = _("{form} has no version {version} in use. It has: {versions}.")
        versions = ", ".join(each.version for each in in_use)
        raise Refused("not-found", message.format(form=form_id, version=version, versions=versions))
    retirements = ((payloads.ChecklistVersionPayload(checklist=c.id), c.title) for c in chosen)
    kind = OperationKind.RETIRE_CHECKLIST
    perform(laptop, *(NewOperation(kind, each, subtitle=title) for each, title in retirements))
    return chosen


def published_checklist(laptop: Laptop, key: str) -> Checklist:
    with laptop.read() as work:
        return laptop.checklist(work, key)


def find_version(laptop: Laptop, form_id: str, version: str | None = None) -> ChecklistSummary:
    """The version named, or else the one in use, or else the last that was retired."""
    directory = read_directory(laptop)
    every = directory.checklists.values()
    own = [each for each in every if normalized(each.form_id) == normalized(form_id)]
    own = own or [find_checklist(directory, form_id)]
    if version is None:
        return _in_use(directory, own[-1].form_id) or own[-1]
    if found := next((c for c in own if normalized(c.version) == normalized(version)), None):
        return found
    message = _("{form} has no version {version}. It has: {versions}.")
    versions = ", ".join(each.version for each in own)
    raise Refused("not-found", message.format(form=form_id, version=version, versions=versions))

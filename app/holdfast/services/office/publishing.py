"""Publishing and retiring checklists. Each needs a live link."""

import hashlib
from dataclasses import dataclass

from holdfast.checklists.model import Checklist
from holdfast.domain.errors import Refused
from holdfast.domain.operations import OperationKind
from holdfast.domain.values import normalized
from holdfast.i18n import _
from holdfast.protocol.operations import ChecklistVersionPayload, PublicChange
from holdfast.services.directory import ChecklistSummary, find_checklist, read_directory
from holdfast.services.enqueue import NewOperation, require_allowed
from holdfast.services.laptop import Laptop
from holdfast.services.online_actions import live_link, perform, raise_first, send_acts
from holdfast.services.syncing import refresh


@dataclass(frozen=True)
class PublishResult:
    key: str
    #: False if the office had this very version in use already.
    changed: bool
    message: str
    public: bool


def publish_checklist(
    laptop: Laptop, checklist: Checklist, public: bool | None = None
) -> PublishResult:
    """With ``public`` None, it stays as its earlier versions were marked. A new one is private."""
    definition = checklist.to_json().encode()
    key = hashlib.sha256(definition).hexdigest()
    with live_link(laptop) as syncer:
        require_allowed(OperationKind.PUBLISH_CHECKLIST, laptop.account().me)
        syncer.pull_everything()
        directory = read_directory(laptop)
        versions, was_public = (
            directory.checklists,
            checklist.form_id in directory.settings.public.checklists,
        )
        changed = key not in versions or versions[key].retired
        if changed:
            syncer.uploader.upload_bytes(key, definition)
            payload = ChecklistVersionPayload(checklist=key)
            act = NewOperation(OperationKind.PUBLISH_CHECKLIST, payload, subtitle=checklist.title)
            raise_first(send_acts(laptop, syncer, [act]))
        public = was_public if public is None else public
        if public != was_public:
            mark = PublicChange(checklists={checklist.form_id: public})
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
    """Every version, or only one, so that the one before it is used again."""
    refresh(laptop)
    directory = read_directory(laptop)
    form_id = find_checklist(directory, form_id).form_id
    in_use = [c for c in directory.checklists.values() if c.form_id == form_id and not c.retired]
    chosen = [c for c in in_use if version is None or normalized(c.version) == normalized(version)]
    if not chosen:
        message = _("{form} has no version {version} in use. It has: {versions}.")
        versions = ", ".join(each.version for each in in_use)
        raise Refused("not-found", message.format(form=form_id, version=version, versions=versions))
    acts = (
        NewOperation(
            OperationKind.RETIRE_CHECKLIST,
            ChecklistVersionPayload(checklist=each.id),
            subtitle=each.title,
        )
        for each in chosen
    )
    perform(laptop, *acts)
    return chosen


def published_checklist(laptop: Laptop, key: str) -> Checklist:
    with laptop.read() as work:
        return laptop.checklist(work, key)

"""The outbox, and each way forward from an item in it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Final

from typer import Argument, Option

from holdfast.cli.arguments import SiteName, Yes
from holdfast.cli.output import CommandResult, facts, fields_of, paragraphs, table
from holdfast.cli.unlocking import unlocked, unlocked_for_own_work
from holdfast.domain.errors import Refused, WrongUsage
from holdfast.domain.outbox_views import VIEW_NAMES, OutboxView
from holdfast.i18n import _
from holdfast.services.delivery import actions, outbox
from holdfast.services.delivery.explanations import OutboxAction
from holdfast.services.delivery.outbox import OutboxDisplayRow
from holdfast.services.devices import own_work_export, unsent_work
from holdfast.services.laptop import Laptop

ItemId = Annotated[str, Argument(metavar="ID", help=_("The item's id, or its inspection's."))]

#: The command for each thing that an item offers.
WAYS_FORWARD: Final = {
    OutboxAction.OPEN: "inspections show {key}",
    OutboxAction.REVIEW: "review show {key}",
    OutboxAction.SIGN_IN: "login {address}",
    OutboxAction.RECALL: "inspections recall {key}",
    OutboxAction.EXPORT: "outbox export {key} FILE",
    OutboxAction.CANCEL: "outbox cancel {id}",
    OutboxAction.WAIVE: "outbox waive {key} --yes",
    OutboxAction.TRY_AGAIN: "outbox try-again {key}",
    OutboxAction.SEND_ANEW: "outbox send-anew {key}",
    OutboxAction.REATTACH: "outbox reattach {key} --site SITE",
    OutboxAction.REOPEN_DRAFT: "outbox reopen {key}",
    OutboxAction.MOVE_TO_NEW_INSPECTION: "outbox move {key}",
    OutboxAction.LEAVE_FOR_SUPERVISOR: "outbox leave {key}",
    OutboxAction.KEEP_OFFICE_VERSION: "outbox keep-office {key} --yes",
    OutboxAction.DISCARD: "outbox discard {key} --yes",
}


def list_items(
    view: Annotated[OutboxView | None, Option(case_sensitive=False)] = None,
    limit: Annotated[int | None, Option(min=0, max=10**9, metavar="N")] = None,
) -> CommandResult:
    with unlocked_for_own_work() as laptop:
        items, address = outbox.list_items(laptop, view, limit), laptop.account().address
        if laptop.account().me.disabled:
            items = [item for item in items if item.view is not OutboxView.DELIVERED]
    sections = []
    for each in OutboxView:
        if listed := [item for item in items if item.view is each]:
            lines = (
                f"  {_line(item.title)}  {item.id}\n    {_line(item.explanation)}"
                for item in listed
            )
            sections.append("\n".join([f"{_(VIEW_NAMES[each])} ({len(listed)})", *lines]))
    return CommandResult(
        [_document(item, address) for item in items], paragraphs(*sections) or _("Nothing is here.")
    )


def _line(text: str) -> str:
    return " ".join(text.split())


def show(item: ItemId) -> CommandResult:
    with unlocked_for_own_work() as laptop:
        unsent_work.require_enabled(laptop, unless=unsent_work.is_unsent(laptop, item))
        found, address = _find(laptop, item), laptop.account().address
        operations = outbox.item_details(laptop, item)
    details = [
        {
            **fields_of(each, "id title state outcome"),
            "code": each.code or None,
            **fields_of(each, "attempts fingerprint receipt"),
            "timeline": [{"at": at, "event": event} for at, event in each.timeline],
        }
        for each in operations
    ]
    rows = [(o.id, o.captured_at, o.title, o.state, o.outcome) for o in operations]
    text = paragraphs(
        _standing(found, address),
        table((_("Operation"), _("Made"), _("What"), _("State"), _("Outcome")), rows),
    )
    return CommandResult(_document(found, address) | {"operations": details}, text)


def cancel(item: ItemId) -> CommandResult:
    """What was written becomes a draft again. If it may have left, the next sync asks."""
    with unlocked() as laptop:
        done = actions.cancel(laptop, item)
    asked = _("It may already have arrived. The next sync asks the office, and cancels it if not.")
    taken_back = _("Taken back. The next sync makes sure that the office has no copy.")
    return CommandResult({"id": item, "cancelled": done}, taken_back if done else asked)


def waive(item: ItemId, yes: Yes = False) -> CommandResult:
    _confirm(yes, _("The office may have this already, and sending it again could repeat it."))
    return _remedied(item, actions.waive)


def try_again(item: ItemId) -> CommandResult:
    return _remedied(item, actions.try_again)


def send_anew(item: ItemId) -> CommandResult:
    return _remedied(item, actions.send_anew)


def reattach(item: ItemId, site: SiteName) -> CommandResult:
    """That site keeps its own details. Any entered or corrected for the other one are dropped."""
    return _remedied(item, lambda laptop, key: actions.reattach(laptop, key, site))


def reopen(item: ItemId) -> CommandResult:
    return _remedied(item, actions.reopen_draft)


def leave(item: ItemId) -> CommandResult:
    return _remedied(item, actions.leave_for_supervisor)


def keep_office(item: ItemId, yes: Yes = False) -> CommandResult:
    _confirm(yes, _("This gives up your own version."))
    return _remedied(item, actions.keep_office_version)


def discard(item: ItemId, yes: Yes = False) -> CommandResult:
    _confirm(yes, _("This deletes the work from this laptop, and may leave no copy."))
    with unlocked() as laptop:
        actions.discard(laptop, item)
    return CommandResult({"id": item}, _("Discarded."))


def move(
    item: ItemId,
    site: Annotated[
        str | None, Option("--site", metavar="SITE", help=_("If not the same site."))
    ] = None,
) -> CommandResult:
    with unlocked() as laptop:
        inspection = actions.move_to_new_inspection(laptop, item, site)
    text = _("It is now the draft of {id}. Check it, then submit it.").format(id=inspection)
    return CommandResult({"id": inspection}, text)


def export(item: ItemId, file: Annotated[Path, Argument(metavar="FILE")]) -> CommandResult:
    with unlocked_for_own_work() as laptop:
        own_work_export.export_item(laptop, _find(laptop, item).key, file)
    return _exported(file)


def export_lost(file: Annotated[Path, Argument(metavar="FILE")]) -> CommandResult:
    with unlocked() as laptop:
        own_work_export.export_lost_records(laptop, file)
    return _exported(file)


def _exported(file: Path) -> CommandResult:
    text = _("Wrote {file}. It is not encrypted, so keep it safe.").format(file=file)
    return CommandResult({"file": file.resolve()}, text)


def _confirm(yes: bool, danger: str) -> None:
    if not yes:
        raise WrongUsage(_("{danger} Add --yes to go on.").format(danger=danger))


def _find(laptop: Laptop, item: str) -> OutboxDisplayRow:
    if found := outbox.find_item(laptop, item):
        return found
    message = _("The outbox has no item {id}. See “holdfast outbox list”.").format(id=item)
    raise Refused("not-found", message)


def _remedied(item: str, remedy: Callable[[Laptop, str], object]) -> CommandResult:
    """Apply it, and say where the item is now."""
    with unlocked() as laptop:
        key = _find(laptop, item).key
        remedy(laptop, key)
        now, address = outbox.find_item(laptop, key), laptop.account().address
    if now is None:
        return CommandResult({"id": item, "view": None}, _("Done."))
    return CommandResult(_document(now, address), _standing(now, address))


def _commands(item: OutboxDisplayRow, address: str) -> list[str]:
    lines = (WAYS_FORWARD[action] for action in item.actions)
    return ["holdfast " + line.format(id=item.id, key=item.key, address=address) for line in lines]


def _standing(item: OutboxDisplayRow, address: str) -> str:
    return facts(
        (_("Item"), item.title),
        (_("Where"), _(VIEW_NAMES[item.view])),
        (_("Why"), "\n".join([item.explanation, *item.dependants])),
        (_("You can"), "\n".join(_commands(item, address))),
    )


def _document(item: OutboxDisplayRow, address: str) -> dict[str, object]:
    return {
        **fields_of(item, "id inspection title view state outcome disposition certainty"),
        **fields_of(item, "explanation kind at dependants duplicate_of"),
        "commands": _commands(item, address),
    }

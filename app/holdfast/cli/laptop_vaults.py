"""The vaults on this laptop. None of this needs the office, apart from an IT sign-in."""

from contextlib import ExitStack
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import Annotated

from typer import Argument, Option

from holdfast.cli import passwords
from holdfast.cli.arguments import File, InspectionId, Yes
from holdfast.cli.dispatch import error_document, exit_status
from holdfast.cli.output import CommandResult, fields_of, paragraphs, table
from holdfast.cli.unlocking import unlocked, unlocked_for_own_work
from holdfast.domain.base_types import normalized
from holdfast.domain.errors import Refused, WrongUsage
from holdfast.i18n import _, ngettext
from holdfast.services import vault_cleanup
from holdfast.services.devices import (
    bundle_import,
    colleague_bundles,
    diagnostics,
    hand_over,
    ordered_wipes,
    own_work_export,
    proxy_setting,
    set_aside_drafts,
    unlock_methods,
    wiping,
)
from holdfast.services.devices.hand_over_casework import unsent_casework
from holdfast.services.devices.unsent_visits import OTHER_VERSIONS, unfinished_work
from holdfast.services.hosted.keyholders import wipe_warning
from holdfast.services.inspecting.drafting import open_sheet
from holdfast.services.joining import sign_in
from holdfast.services.laptop import Laptop
from holdfast.services.vaults import LaptopFolder, VaultFolder, VaultLabel, list_vaults

User = Annotated[str, Argument(metavar="USER", help=_("The vault's owner, or its folder."))]
Source = Annotated[
    str,
    Argument(
        metavar="USER",
        help=_("The vault's owner or folder, or a .holdfast file that IT sealed for you."),
    ),
]
VersionId = Annotated[str, Argument(metavar="ID", help=_("From “device versions”."))]
KeyOption = Annotated[
    Path | None,
    Option("--recovery-key", metavar="FILE", help=_("The office's, in place of a password.")),
]


def list_here() -> CommandResult:
    vaults = list_vaults(LaptopFolder.default())
    rows = [
        (
            label.user,
            label.office_name,
            _("unknown") if label.unsent is None else label.unsent,
            _moment(label.oldest),
            _moment(label.last_sync),
            _("Exported") if label.exported else "",
        )
        for _folder, label in vaults
    ]
    headings = (_("Person"), _("Office"), _("Unsent"), _("Oldest"), _("Last sync"), "")
    return CommandResult(
        [_vault_document(folder, label) for folder, label in vaults],
        table(headings, rows, _("Nobody has a vault on this laptop.")),
    )


def export(
    user: User,
    file: File,
    recovery_key: KeyOption = None,
    readable: Annotated[
        bool, Option("--readable", help=_("A ZIP that anyone can read. It cannot be imported."))
    ] = False,
) -> CommandResult:
    folder = LaptopFolder.default().find(user)
    owner = folder.read_label().user
    way_in = _way_in(owner, recovery_key)
    write = own_work_export.export_readable if readable else own_work_export.export_sealed
    with unlock_methods.opened(folder, way_in) as laptop:
        exported = write(laptop, file, way_in.name(owner))
    return CommandResult(asdict(exported), exported.in_words())


def import_bundle(file: File, recovery_key: KeyOption = None) -> CommandResult:
    """If the password has changed since the export, give the old one as HOLDFAST_OLD_PASSWORD."""
    home = LaptopFolder.default()
    way_in = _way_in(bundle_import.inspect_bundle(home, file).user, recovery_key)
    old = passwords.old_password()
    imported = bundle_import.import_bundle(
        home, file, unlock_methods.OwnersPassword(old) if old else way_in, into_vault=way_in
    )
    return CommandResult(asdict(imported), imported.in_words())


def wipe(
    user: User,
    yes: Yes = False,
    recovery_key: KeyOption = None,
    discard_unsent: Annotated[
        bool, Option("--discard-unsent", help=_("Destroy work that has no other copy."))
    ] = False,
) -> CommandResult:
    """It takes the owner's password, the recovery key, or the name and password of IT staff."""
    if not yes:
        raise WrongUsage(_("A wipe cannot be undone. Add --yes to confirm it."))
    folder = LaptopFolder.default().find(user)
    owner, me = folder.read_label().user, passwords.named_user()
    authority: unlock_methods.WayIn | unlock_methods.ItStaffCredentials
    if me and not recovery_key and not _is_me(owner):
        authority = unlock_methods.ItStaffCredentials(me, passwords.password(me))
    else:
        authority = _way_in(owner, recovery_key)
    of_office = wipe_warning(folder)
    label = wiping.wipe(folder, authority, discard_unsent=discard_unsent)
    text = _("{user}'s vault is wiped.").format(user=label.user)
    return CommandResult({"user": label.user, "wiped": True}, paragraphs(text, of_office))


def check_in() -> CommandResult:
    """It needs no password, so it can be run on a schedule."""
    done = ordered_wipes.check_in(LaptopFolder.default())
    in_use = [folder.read_label().user for folder in done.in_use]
    document: dict[str, object] = {"wiped": done.wiped, "in_use": in_use}
    text = done.in_words() or _("No wipe is ordered for this laptop.")
    if done.problem:
        document["error"] = error_document(done.problem)
        text = paragraphs(done.in_words(), done.problem.message)
    return CommandResult(document, text, exit_status(done.problem) if done.problem else 0)


def seal_for(
    colleague: Annotated[str, Argument(metavar="COLLEAGUE", help=_("Who is to take the work."))],
    bundle: Annotated[Path, Argument(metavar="BUNDLE", help=_("From “device fetch” or “export”."))],
    file: File,
    recovery_key: Annotated[Path, Option("--recovery-key", metavar="FILE")],
) -> CommandResult:
    """Run it as IT or an admin, at your own machine. The colleague then needs no key."""
    key = unlock_methods.RecoveryKey.read(recovery_key)
    with unlocked() as laptop:
        made = colleague_bundles.seal_for_colleague(laptop, bundle, key, colleague, file)
    return CommandResult(asdict(made), made.in_words())


def drafts(user: Source, recovery_key: KeyOption = None) -> CommandResult:
    with ExitStack() as stack:
        found = hand_over.work_to_hand_over(_open_theirs(stack, user, recovery_key))
    rows = [(each.id, each.title, each.written_at) for each in found]
    return _draft_list(rows, _("This vault holds no unsent inspection."))


def take_over(
    user: Source, inspection: InspectionId, recovery_key: KeyOption = None
) -> CommandResult:
    """Run it as the colleague who takes the draft."""
    with unlocked() as mine, ExitStack() as stack:
        theirs = _open_theirs(stack, user, recovery_key, mine)
        is_casework = any(each.id == inspection for each in unsent_casework(theirs))
        has_others = any(each.others for each in unfinished_work(theirs) if each.id == inspection)
        taken = hand_over.hand_over(theirs, inspection, mine)
        if is_casework:
            return CommandResult({"id": taken}, _("It goes to the office with your next sync."))
        is_draft = open_sheet(mine, taken).standing.draft
    text = (
        _("It is now your draft {id}. Check it, then sign and submit it.")
        if is_draft
        else _("Its comments, photos and reports go to {id} with your next sync.")
    )
    others = _(OTHER_VERSIONS) if has_others else ""
    return CommandResult({"id": taken}, paragraphs(text.format(id=taken), others))


def old_drafts() -> CommandResult:
    """Keep one with “device keep-draft”, or use “outbox export” or “outbox discard”."""
    with unlocked_for_own_work() as laptop:
        found = vault_cleanup.old_drafts(laptop)
    rows = [(each.inspection, each.title, each.saved_at) for each in found]
    return _draft_list(rows, _("No draft is old."))


def keep_draft(inspection: InspectionId) -> CommandResult:
    with unlocked() as laptop:
        vault_cleanup.keep_draft(laptop, inspection)
    return CommandResult({"id": inspection}, _("Kept. It comes up again if it stays untouched."))


def list_versions() -> CommandResult:
    """Take one with “device use-version”, or drop it with “device delete-version”."""
    with unlocked_for_own_work() as laptop:
        found = set_aside_drafts.list_versions(laptop)
    shown = (
        paragraphs(
            f"{each.id}  {each.title}",
            f"{_('Other version')}:\n{indent(each.text, '  ')}",
            f"{_('In use')}:\n{indent(each.text_in_use or _('There is no draft.'), '  ')}",
        )
        for each in found
    )
    return CommandResult(
        [asdict(each) for each in found], paragraphs(*shown) or _("Nothing is set aside")
    )


def use_version(version: VersionId) -> CommandResult:
    with unlocked() as laptop:
        set_aside_drafts.use_version(laptop, version)
    return CommandResult(
        {"id": version}, _("It is now in use. Whatever it displaced is set aside.")
    )


def delete_version(version: VersionId, yes: Yes = False) -> CommandResult:
    if not yes:
        raise WrongUsage(_("Deleting a version cannot be undone. Add --yes to confirm it."))
    with unlocked() as laptop:
        set_aside_drafts.delete_version(laptop, version)
    return CommandResult({"id": version}, _("Deleted."))


def proxy(
    choice: Annotated[
        str | None, Argument(metavar="[CHOICE]", help=_("system, none, or a proxy's address."))
    ] = None,
) -> CommandResult:
    if choice is not None:
        proxy_setting.choose_proxy(LaptopFolder.default(), choice)
    shown = proxy_setting.shown_proxy(LaptopFolder.default())
    return CommandResult({"proxy": shown}, _("Proxy: {choice}").format(choice=shown))


def free_space() -> CommandResult:
    with unlocked_for_own_work() as laptop:
        freed = vault_cleanup.free_space(laptop)
    text = ngettext("{n:,} byte freed.", "{n:,} bytes freed.", freed)
    return CommandResult({"freed": freed}, text.format(n=freed))


def write_diagnostics(
    file: File,
    unlock: Annotated[
        bool, Option("--unlock", help=_("Also count your outbox and check your vault."))
    ] = False,
) -> CommandResult:
    if unlock:
        with unlocked_for_own_work() as laptop:
            diagnostics.write_diagnostics(LaptopFolder.default(), file, laptop)
    else:
        diagnostics.write_diagnostics(LaptopFolder.default(), file)
    return CommandResult(
        {"file": file}, _("Written to {file}. It holds no content.").format(file=file)
    )


def remember() -> CommandResult:
    return _set_remembered(True, _("The system's keyring now opens your vault."))


def forget() -> CommandResult:
    return _set_remembered(False, _("Your vault now needs your password."))


def _set_remembered(remembered: bool, text: str) -> CommandResult:
    with unlocked_for_own_work() as laptop:
        sign_in.remember_on_this_laptop(laptop, remembered)
    return CommandResult({"remembered": remembered}, text)


def _is_me(owner: str) -> bool:
    return normalized(passwords.named_user() or owner) == normalized(owner)


def _way_in(owner: str, recovery_key: Path | None) -> unlock_methods.WayIn:
    if recovery_key:
        return unlock_methods.RecoveryKey.read(recovery_key)
    if not _is_me(owner):
        message = _("This is {user}'s work. Only they can open it, or IT with --recovery-key.")
        raise Refused("not-yours", message.format(user=owner))
    return unlock_methods.OwnersPassword(passwords.password(owner))


def _open_theirs(
    stack: ExitStack, source: str, recovery_key: Path | None, mine: Laptop | None = None
) -> Laptop:
    if source.lower().endswith(".holdfast") or Path(source).name != source:
        mine = mine or stack.enter_context(unlocked())
        return stack.enter_context(colleague_bundles.opened_for(mine, Path(source)))
    folder = LaptopFolder.default().find(source)
    way_in = _way_in(folder.read_label().user, recovery_key)
    return stack.enter_context(unlock_methods.opened(folder, way_in))


def _draft_list(rows: list[tuple[str, str, datetime]], empty: str) -> CommandResult:
    return CommandResult(
        [dict(zip(("id", "title", "saved_at"), row, strict=True)) for row in rows],
        table((_("Id"), _("Inspection"), _("Last changed")), rows, empty),
    )


def _vault_document(folder: VaultFolder, label: VaultLabel) -> dict[str, object]:
    return {
        **fields_of(label, "user unsent oldest last_sync exported"),
        "office": label.office_name or None,
        "device": label.device or None,
        "folder": folder.path.name,
        "bytes": folder.size(),
    }


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None

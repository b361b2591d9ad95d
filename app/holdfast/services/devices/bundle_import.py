"""Bringing a sealed bundle into its owner's vault, which is made if this laptop has none."""

from pathlib import Path
from typing import BinaryIO

from holdfast.bundles import envelope, sealed
from holdfast.bundles.envelope import BundleHeader
from holdfast.bundles.sealed import BundleImportResult
from holdfast.bundles.verified_write import Progress, no_progress
from holdfast.domain.errors import Refused, reworded, unreadable_file
from holdfast.i18n import _
from holdfast.services.devices.own_work_export import note_copy
from holdfast.services.devices.unlock_methods import WayIn
from holdfast.services.joining.recovery_and_log_upload import follow_office
from holdfast.services.laptop import Laptop, SignedInAccount
from holdfast.vault.device_log import DeviceEventKind
from holdfast.vault.folders import LaptopFolder, VaultFolder
from holdfast.vault.keyfile import KeyFile
from holdfast.vault.keys import VaultKeys
from holdfast.vault.vault import Vault

__all__ = ["BundleHeader", "BundleImportResult"]


def inspect_bundle(home: LaptopFolder, path: Path) -> BundleHeader:
    """A bundle's header, which says whose it is and needs no key. Refuses another office's."""
    with open_bundle(path) as file:
        return _heading(home, file)


def import_bundle(
    home: LaptopFolder,
    path: Path,
    way_in: WayIn,
    *,
    into_vault: WayIn | None = None,
    progress: Progress = no_progress,
) -> BundleImportResult:
    """Import a bundle. ``into_vault`` opens its owner's vault here, if ``way_in`` does not."""
    with open_bundle(path) as file:
        heading = _heading(home, file)
        if heading.sealed_for:
            raise needs_its_colleague(heading)
        key = key_of_bundle(heading, way_in)
        # To its end before anything is written, so that a bad bundle changes nothing.
        account = sealed.verify(file, key, lambda done, total: progress(done, 2 * total))
        folder = home.folder_for(account.office.id, account.me.id)
        with _owners_vault(folder, heading, key, account, into_vault or way_in) as laptop:
            now = laptop.clock.now()
            with laptop.write() as work:
                imported = sealed.absorb(
                    work, file, key, now, lambda done, total: progress(total + done, 2 * total)
                )
            note_copy(
                laptop, DeviceEventKind.IMPORT, [], way_in.name(""), str(path.absolute().parent)
            )
    return imported


def needs_its_colleague(heading: BundleHeader) -> Refused:
    message = _(
        "This bundle is sealed for {colleague}. They open it once they have unlocked: "
        "This laptop → Import a bundle, or “holdfast device drafts FILE”."
    )
    return Refused("not-yours", message.format(colleague=heading.sealed_for))


def open_bundle(path: Path) -> BinaryIO:
    if path.is_fifo():
        message = _("A bundle is read twice, so it cannot come from a pipe. Save it as a file.")
        raise Refused("not-a-bundle", message)
    try:
        return path.open("rb")
    except OSError as error:
        raise unreadable_file(path, error) from None


def _heading(home: LaptopFolder, file: BinaryIO) -> BundleHeader:
    heading = envelope.read_heading(file)[0]
    offices = {folder.read_label().office for folder in home.folders()} - {""}
    if offices and heading.office not in offices:
        message = _(
            "This bundle belongs to another office, {office}. Nothing was changed. "
            "Import it on one of that office's laptops."
        )
        raise Refused("different-office", message.format(office=heading.office_name))
    return heading


def key_of_bundle(heading: BundleHeader, way_in: WayIn) -> bytes:
    message = _(
        "That password does not open this bundle. Nothing was changed. "
        "Use the one that {user} had when it was made, or the office's recovery key."
    )
    try:
        with reworded("wrong-password", message.format(user=heading.user)):
            return way_in.key_in(heading.keys())
    except Refused as refused:
        raise (envelope.altered() if refused.code == "damaged-keys" else refused) from None


def _owners_vault(
    folder: VaultFolder, heading: BundleHeader, key: bytes, account: SignedInAccount, way_in: WayIn
) -> Laptop:
    if not folder.exists():
        VaultKeys(folder).create_from(heading.keys())
    keys = KeyFile.read(folder.keys)
    if keys.key_id != heading.key_id:
        other = _(
            "That password opens the bundle, but {user}'s vault on this laptop has another. "
            "Nothing was changed. Unlock that vault, and import it from there."
        )
        with reworded("wrong-password", other.format(user=heading.user)):
            key = way_in.key_in(keys)
    laptop = Laptop(Vault(folder, key))
    try:
        with laptop.write() as work:
            if not work.facts.has_account():
                # A device of its own, or signing in here would sign the other laptop out.
                work.facts.set_account(account.replace(device=laptop.clock.new_id()))
                work.witness.renew()
        follow_office(laptop)
    except BaseException:
        laptop.vault.close()
        raise
    return laptop

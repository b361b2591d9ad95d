"""Destroying a vault: the keys first, so that whatever else survives cannot be read."""

import shutil
from contextlib import suppress

from holdfast.domain.errors import Refused
from holdfast.files.busy_files import delete_file
from holdfast.vault import device_log, hosted_office_key, system_keyring
from holdfast.vault.disk_reserve import DiskReserve
from holdfast.vault.folders import LaptopFolder, VaultFolder
from holdfast.vault.keyfile import KeyFile
from holdfast.vault.map_folder import delete_unused_maps
from holdfast.vault.open_lock import DOOR, alone
from holdfast.vault.safe_file_writes import disk_errors, replace_file


def destroy(folder: VaultFolder, line: device_log.DeviceEvent) -> None:
    """Inside ``alone``. Once the line is on disk the wipe is decided, and any start finishes it."""
    hosted_office_key.require_another_way_in(folder)
    DiskReserve(folder).backing(lambda: replace_file(folder.wiping, line.to_bytes()))
    _carry_out(folder)


def finish_interrupted(folder: VaultFolder) -> None:
    # If it cannot be done now, the mark stays and the vault stays shut.
    with suppress(Refused), alone(folder):
        if folder.wiping.exists():
            _carry_out(folder)


def remove_abandoned(folder: VaultFolder, home: LaptopFolder) -> None:
    """Remove a temporary vault that nothing has open. Its log is added to that of ``home``."""
    with suppress(Refused):
        with alone(folder):
            device_log.copy(folder.home, home)
        shutil.rmtree(folder.home.path, ignore_errors=True)


def _carry_out(folder: VaultFolder) -> None:
    with disk_errors():
        _destroy_keys(folder)
        for path in folder.path.iterdir():
            if path.name not in (DOOR, folder.wiping.name):
                delete_file(path)
        device_log.append(folder.home, folder.wiping.read_bytes())
        delete_file(folder.wiping)
        delete_unused_maps(folder.home)
    # Windows will not delete a lock that is held, so there ``alone`` does this as it ends.
    with suppress(OSError):
        (folder.path / DOOR).unlink()
        folder.path.rmdir()


def _destroy_keys(folder: VaultFolder) -> None:
    with suppress(Refused):
        keys = KeyFile.read(folder.keys)
        if "keyring" in keys.slots:
            system_keyring.discard(keys.key_id)
    for start in (folder.keys.name, hosted_office_key.FILE_PREFIX):
        for path in folder.path.glob(f"{start}*"):
            hosted_office_key.overwrite_and_delete(path)

"""Whose vaults are on this laptop. The Unlock screen waits for this, so it imports little."""

from typing import Final

from holdfast.vault.folders import LaptopFolder, VaultFolder, VaultLabel
from holdfast.vault.keyfile import KeyFile

__all__ = [
    "UNPACKED_PREFIX",
    "LaptopFolder",
    "VaultFolder",
    "VaultLabel",
    "finish_wipes",
    "is_remembered",
    "list_vaults",
]

#: Begins the name of a folder that holds a colleague's bundle, as a vault, while it is read.
UNPACKED_PREFIX: Final = "unpacked-"


def list_vaults(home: LaptopFolder) -> list[tuple[VaultFolder, VaultLabel]]:
    return [(folder, folder.read_label()) for folder in home.folders()]


def is_remembered(folder: VaultFolder) -> bool:
    """Its owner has asked the system's keyring to open it."""
    return "keyring" in KeyFile.read(folder.keys).slots


def finish_wipes(home: LaptopFolder) -> None:
    """Carry out any wipe that was cut short, and remove what a crash left of an opened bundle.

    Every command does this first, as the window does.
    """
    for mark in home.path.glob("vaults/*/wiping.json"):
        from holdfast.vault.wipe import finish_interrupted

        finish_interrupted(VaultFolder(mark.parent))
    for database in home.path.glob(f"{UNPACKED_PREFIX}*/vaults/*/vault.db"):
        from holdfast.vault.wipe import remove_abandoned

        remove_abandoned(VaultFolder(database.parent), home)

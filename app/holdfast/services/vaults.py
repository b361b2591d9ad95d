"""Whose vaults are on this laptop. The Unlock screen waits for this, so it imports little."""

from holdfast.vault.home import LaptopFolder, VaultFolder
from holdfast.vault.vault_label import VaultLabel

__all__ = ["LaptopFolder", "VaultFolder", "VaultLabel", "is_remembered", "list_vaults"]


def list_vaults(home: LaptopFolder) -> list[tuple[VaultFolder, VaultLabel]]:
    return [(folder, folder.read_label()) for folder in home.folders()]


def is_remembered(folder: VaultFolder) -> bool:
    """Its owner has asked the system's keyring to open it."""
    from holdfast.vault.keys import VaultKeys

    return "keyring" in VaultKeys(folder).ways_in()

"""Where a laptop keeps its vaults. The Unlock screen waits for this, so it imports little."""

import hashlib
import json
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from functools import cached_property, lru_cache
from math import inf
from pathlib import Path

from platformdirs import site_data_path, user_data_path

from holdfast.domain.errors import Refused
from holdfast.files.busy_files import read_when_free
from holdfast.i18n import _
from holdfast.vault.safe_file_writes import chosen_laptop_folder, replace_file


@dataclass(frozen=True)
class VaultLabel:
    #: The name that the person signs in with.
    user: str
    #: The ids of the person and of their office.
    person: str = ""
    office: str = ""
    office_name: str = ""
    address: str = ""
    #: None means in doubt: assume that there is unsent work.
    unsent: int | None = None
    oldest: str | None = None
    last_sync: str | None = None
    #: What the office calls this vault.
    device: str = ""
    #: All that is unsent has been exported as it now stands.
    exported: bool = False

    @property
    def may_hold_unsent_work(self) -> bool:
        return self.unsent != 0

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()

    # Every autosave reads the label, and it seldom changes.
    @classmethod
    @lru_cache(maxsize=1)
    def from_bytes(cls, data: bytes) -> "VaultLabel":
        """Raises ValueError unless every field is there and of its type."""
        stored = json.loads(data)
        if not isinstance(stored, dict):
            raise ValueError("not a label")
        for field in fields(cls):
            if not isinstance(stored.get(field.name, ...), field.type):  # type: ignore[arg-type]
                raise ValueError(field.name)
        return cls(**{field.name: stored[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class VaultFolder:
    """One person's files for one office."""

    path: Path

    @property
    def database(self) -> Path:
        return self.path / "vault.db"

    @property
    def keys(self) -> Path:
        return self.path / "keys.json"

    @cached_property
    def label(self) -> Path:
        return self.path / "label.json"

    @property
    def sender_lock(self) -> Path:
        return self.path / "sender.lock"

    @property
    def next_sender_lock(self) -> Path:
        """Held by whoever is waiting for ``sender_lock``."""
        return self.path / "next-sender.lock"

    @property
    def wiping(self) -> Path:
        """Present from the moment that a wipe is decided until it is finished."""
        return self.path / "wiping.json"

    @property
    def home(self) -> "LaptopFolder":
        return LaptopFolder(self.path.parent.parent)

    def exists(self) -> bool:
        """Half a vault counts, so that nothing is ever made over it."""
        return self.keys.exists() or self.database.exists()

    def size(self) -> int:
        total = 0
        for path in self.path.glob("*.db*"):
            # The write-ahead log goes when the last process closes the vault.
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def has_lost_its_database(self) -> bool:
        """Only a vault that has been written to has a device on its label."""
        empty = not self.database.exists() or not self.database.stat().st_size
        return empty and bool(self.read_label().device)

    def read_label(self) -> VaultLabel:
        """A vault without a readable label is in doubt, and goes by its folder's name."""
        try:
            return VaultLabel.from_bytes(read_when_free(self.label))
        except (OSError, ValueError):
            return VaultLabel(user=self.path.name)

    def earlier_namesakes(self) -> list["VaultFolder"]:
        """If this is the vault in use under its owner's name, the others of that name."""
        label = self.read_label()
        named = self.home.named(label.office, label.user)
        return named[1:] if named[:1] == [self] else []

    def is_of_an_earlier_account(self) -> bool:
        label = self.read_label()
        return self in self.home.named(label.office, label.user)[1:]

    def write_label(self, label: VaultLabel) -> None:
        replace_file(self.label, label.to_bytes())


@dataclass(frozen=True)
class LaptopFolder:
    path: Path

    @classmethod
    def default(cls) -> "LaptopFolder":
        if chosen := chosen_laptop_folder():
            return cls(chosen)
        own = user_data_path("Holdfast", appauthor=False, roaming=False)
        # Vaults from before IT set up the machine's folder must not drop out of sight.
        in_use = any(own.glob("vaults/*/keys.json"))
        return cls(machine_folder() if machine_folder().is_dir() and not in_use else own)

    @property
    def log(self) -> Path:
        return self.path / "log.jsonl"

    @property
    def proxy_file(self) -> Path:
        return self.path / "proxy"

    def proxy(self) -> str:
        """IT's choice of proxy for this laptop; empty if they made none."""
        return self.proxy_file.read_text(encoding="utf-8") if self.proxy_file.exists() else ""

    def folder_for(self, office_id: str, person_id: str) -> VaultFolder:
        # Ids may hold characters that Windows forbids, or differ only in case.
        digest = hashlib.sha256(f"{office_id}\x00{person_id}".encode()).hexdigest()
        folder = VaultFolder(self.path / "vaults" / f"vault-{digest[:16]}")
        if folder.exists():
            return folder
        # A vault stays in its folder when it goes over to an account that was added again.
        labels = ((each, each.read_label()) for each in self.folders())
        own = (each for each, at in labels if (at.office, at.person) == (office_id, person_id))
        return next(own, folder)

    def named(self, office_id: str, user: str) -> list[VaultFolder]:
        """An office's vaults under one name: the one in use, then those of accounts that it lost.

        An office has one account of a name, so only one of them can still sync.
        """
        labels = {folder: folder.read_label() for folder in self.folders()}
        return [
            folder
            for folder, label in labels.items()
            if label.office == office_id and _folded(label.user) == _folded(user)
        ]

    def folders(self) -> list[VaultFolder]:
        """Every vault here, by its owner's name. One whose wipe was decided is none."""
        found = (VaultFolder(path) for path in sorted(self.path.glob("vaults/*")))
        labels = {f: f.read_label() for f in found if f.exists() and not f.wiping.exists()}
        return sorted(labels, key=lambda f: (_folded(labels[f].user), -_recency(labels[f])))

    def is_shared(self) -> bool:
        """People of more than one name have a vault here."""
        return len({_folded(folder.read_label().user) for folder in self.folders()}) > 1

    def find(self, user: str | None) -> VaultFolder:
        """The vault of a person, or in a folder, of this name; with no name, the only vault."""
        labels = {folder: folder.read_label() for folder in self.folders()}
        if not labels:
            raise Refused(
                "no-vault", _("Nobody has signed in on this laptop yet. Use “holdfast login”.")
            )
        matches = [
            folder
            for folder, label in labels.items()
            if user is None or _folded(user) in (_folded(label.user), folder.path.name)
        ]
        earlier = {each for folder in matches for each in folder.earlier_namesakes()}
        matches = [folder for folder in matches if folder not in earlier]
        if len(matches) == 1:
            return matches[0]
        if matches:
            message = _("There is more than one vault to choose from. Name one of these: {names}.")
            names = _choices({folder: labels[folder] for folder in matches})
            raise Refused("which-vault", message.format(names=names))
        message = _("{user} has no vault on this laptop. Sign in, or name one of these: {names}.")
        raise Refused("no-vault", message.format(user=user, names=_choices(labels)))


def machine_folder() -> Path:
    """Every system account uses this folder, if IT has made it."""
    if sys.platform == "linux":
        return Path("/var/lib/holdfast-laptop")
    return site_data_path("Holdfast", appauthor=False)


def _recency(label: VaultLabel) -> float:
    """One that has never synced has only just been made."""
    try:
        return datetime.fromisoformat(label.last_sync or "").timestamp()
    except ValueError:
        return inf


def _choices(labels: dict[VaultFolder, VaultLabel]) -> str:
    users = [_folded(label.user) for label in labels.values()]
    names = []
    for folder, label in labels.items():
        if label.user == folder.path.name:
            names.append(_("{folder} (its label cannot be read)").format(folder=label.user))
        elif users.count(_folded(label.user)) > 1:
            names.append(f"{folder.path.name} ({label.user}, {label.office_name})")
        else:
            names.append(label.user)
    return ", ".join(names)


def _folded(name: str) -> str:
    # As ``normalized``, whose module would bring in pydantic.
    return " ".join(name.casefold().split())

"""The ways into a vault. Each wraps the same random key, so changing one rewrites no content."""

import hmac
import secrets
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Final

from argon2.low_level import Type, hash_secret_raw
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from holdfast.domain.base_types import normalize_password
from holdfast.domain.errors import Refused
from holdfast.files.atomic import remove_unfinished
from holdfast.i18n import _
from holdfast.vault import system_keyring
from holdfast.vault.folders import VaultFolder
from holdfast.vault.keyfile import KeyFile, Slot, damaged_keys, key_id
from holdfast.vault.safe_file_writes import disk_errors, file_mode, make_private_folder

KEY_BYTES: Final = 32
#: RFC 9106's choice for machines that cannot spare gigabytes. A slot keeps the cost it was made at.
ARGON2_COST: Final = {"time_cost": 3, "memory_cost": 64 * 1024, "parallelism": 4}
#: A bundle brings its own slots, and one that asked for more could keep a laptop busy for years.
_HIGHEST_COST: Final = {"time_cost": 10, "memory_cost": 1024 * 1024, "parallelism": 16}
_NEXT_PASSWORD: Final = "next-password"


def new_key() -> bytes:
    return secrets.token_bytes(KEY_BYTES)


class VaultKeys:
    def __init__(self, folder: VaultFolder) -> None:
        self._folder = folder

    def create(self, key: bytes, password: str) -> None:
        file = KeyFile(key_id(key))
        file.put("password", _password_slot(key, password))
        self.create_from(file)

    def create_from(self, file: KeyFile) -> None:
        with self._only_writer():
            if self._folder.exists():
                message = _("You already have a vault on this laptop. Unlock it instead.")
                raise Refused("vault-exists", message)
            file.write(self._folder.keys)

    def unlock(self, password: str) -> bytes:
        return key_by_password(KeyFile.read(self._folder.keys), password)

    def set_password(self, key: bytes, password: str) -> None:
        self._put(key, "password", _password_slot(key, password), instead_of=_NEXT_PASSWORD)

    def offer_password(self, key: bytes, password: str) -> None:
        """Let a second password in while the office is asked to change to it."""
        self._put(key, _NEXT_PASSWORD, _password_slot(key, password))

    def has_offered_password(self) -> bool:
        return _NEXT_PASSWORD in self.ways_in()

    def password_salt(self) -> str | None:
        """Another each time that the password is set. None while two passwords open the vault."""
        slot = self._slot("password")
        return str(slot["salt"]) if slot and not self.has_offered_password() else None

    def withdraw_password(self) -> None:
        self._remove(_NEXT_PASSWORD)

    def remember(self, key: bytes) -> None:
        """Add a keyring slot. The keyring's secret is useless if it roams, or after a wipe."""
        if self._folder.home.is_shared():
            message = _("Someone else has a vault on this laptop, so yours needs its password.")
            raise Refused("not-allowed", message)
        name = self._read_for(key).key_id
        secret = system_keyring.load(name) or secrets.token_urlsafe(KEY_BYTES)
        system_keyring.store(name, secret)
        self._put(key, "keyring", _wrap(key, _derive(secret)))

    def forget(self) -> None:
        """Remove the keyring's slot, even when the keyring cannot be reached."""
        if file := self._remove("keyring"):
            system_keyring.discard(file.key_id)

    def ways_in(self) -> set[str]:
        return set(KeyFile.read(self._folder.keys).slots)

    def from_keyring(self) -> bytes | None:
        """The key, or None whatever is wrong: the password comes next, and names any damage."""
        try:
            file = KeyFile.read(self._folder.keys)
            slot = file.slot("keyring")
            if slot and self._folder.home.is_shared():
                self.forget()
                return None
        except Refused:
            return None
        if slot is None or not (secret := system_keyring.load(file.key_id)):
            return None
        return _unwrap(slot, _derive(secret))

    def set_office_secret(self, key: bytes, secret: str | bytes) -> None:
        """``secret`` must be long and random: unlike a password, it is not stretched."""
        self._put(key, "office", _wrap(key, _derive(secret)))

    def unlock_with_office_secret(self, secret: str | bytes) -> bytes:
        slot = self._slot("office")
        key = slot and _unwrap(slot, _derive(secret))
        if not key:
            message = _(
                "The office cannot open this vault. Your work is safe. "
                "Use the password that you last used here, or ask IT to recover it."
            )
            raise Refused("wrong-secret", message)
        return key

    @property
    def recovery_public_key(self) -> str | None:
        slot = self._slot("recovery")
        return slot.get("public_key") if slot else None

    def set_recovery(self, key: bytes, public_key: str) -> None:
        self._put(key, "recovery", recovery_slot(key, public_key))

    def _slot(self, name: str) -> Slot | None:
        return KeyFile.read(self._folder.keys).slot(name)

    def _read_for(self, key: bytes) -> KeyFile:
        """The key file, if it is this key's. Wrapping another would shut the owner out."""
        file = KeyFile.read(self._folder.keys)
        if file.key_id != key_id(key):
            message = _("The key file does not match this vault. Nothing was changed. Ask IT.")
            raise Refused("wrong-key", message)
        return file

    def _put(self, key: bytes, name: str, slot: Slot, instead_of: str = "") -> None:
        with self._only_writer():
            file = self._read_for(key)
            file.put(name, slot)
            file.slots.pop(instead_of, None)
            file.write(self._folder.keys)

    def _remove(self, name: str) -> KeyFile | None:
        """None if there was no such slot."""
        with self._only_writer():
            file = KeyFile.read(self._folder.keys)
            if file.slots.pop(name, None) is None:
                return None
            file.write(self._folder.keys)
            return file

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        from filelock import FileLock

        with disk_errors():
            make_private_folder(self._folder.path)
            with FileLock(
                self._folder.path / "keys.lock", timeout=30, mode=file_mode(self._folder.path)
            ):
                remove_unfinished(self._folder.keys)
                yield


@contextmanager
def _malformed_is_damage() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError):
        raise damaged_keys() from None


@_malformed_is_damage()
def key_by_password(file: KeyFile, password: str) -> bytes:
    for name in ("password", _NEXT_PASSWORD):
        if slot := file.slot(name):
            stretched = _stretch(password, b64decode(slot["salt"]), slot["argon2id"])
            if key := _unwrap(slot, stretched):
                return key
    message = _(
        "That password does not open this vault. Try again. If the office has reset it, "
        "sign in with the new one while you have a connection."
    )
    raise Refused("wrong-password", message)


@_malformed_is_damage()
def key_by_recovery(file: KeyFile, private_key_text: str) -> bytes:
    """The vault's key, from a private key alone or a whole age identity file."""
    import pyrage

    slot = file.slot("recovery")
    if slot is None:
        message = _("This vault has no recovery key. Only its owner can open it.")
        raise Refused("no-recovery", message)
    words = private_key_text.replace("\ufeff", " ").upper().split()
    try:
        identities = [
            pyrage.x25519.Identity.from_str(word)
            for word in words
            if word.startswith("AGE-SECRET-KEY-")
        ]
        return bytes(pyrage.decrypt(b64decode(slot["wrapped"]), identities))
    except (pyrage.IdentityError, pyrage.DecryptError):
        message = _(
            "That recovery key does not open this vault. Nothing was changed. "
            "Use the private key that belongs to {public_key}."
        )
        raise Refused("wrong-recovery-key", message.format(public_key=slot["public_key"])) from None


def recovery_slot(key: bytes, public_key: str) -> Slot:
    import pyrage

    try:
        recipient = pyrage.x25519.Recipient.from_str(public_key.strip())
    except pyrage.RecipientError:
        message = _("The office's recovery key is not an age public key. Tell IT.")
        raise Refused("bad-recovery-key", message) from None
    return {"public_key": str(recipient), "wrapped": _text(pyrage.encrypt(key, [recipient]))}


def colleague_slot(key: bytes, name: str, salt: str, by_vault: Mapping[str, str]) -> Slot:
    """A bundle's key, wrapped with a secret for each of a colleague's vaults."""
    vaults = {vault: _wrap(key, _derive(secret)) for vault, secret in by_vault.items()}
    return {"name": name, "salt": salt, "vaults": vaults}


@_malformed_is_damage()
def key_by_colleague_slot(
    file: KeyFile, vault: str, secret_for_salt: Callable[[str], str]
) -> bytes | None:
    """None if the bundle was not sealed for this vault."""
    slot = file.slot("colleague")
    if slot is None or vault not in slot["vaults"]:
        return None
    return _unwrap(slot["vaults"][vault], _derive(secret_for_salt(slot["salt"])))


def office_secret(key: bytes) -> str:
    """The secret that is left with the office. It can be derived from the key at any time."""
    return hmac.new(key, b"holdfast office secret", "sha256").hexdigest()


def _password_slot(key: bytes, password: str) -> Slot:
    salt = secrets.token_bytes(16)
    wrapped = _wrap(key, _stretch(password, salt, ARGON2_COST))
    return {"argon2id": dict(ARGON2_COST), "salt": _text(salt), **wrapped}


def _stretch(password: str, salt: bytes, cost: dict[str, int]) -> bytes:
    in_bounds = all(1 <= cost[name] <= most for name, most in _HIGHEST_COST.items())
    if not in_bounds or cost["memory_cost"] < 8 * cost["parallelism"] or len(salt) < 8:
        raise damaged_keys()
    typed = normalize_password(password).encode(errors="surrogatepass")
    return hash_secret_raw(typed, salt, hash_len=KEY_BYTES, type=Type.ID, **cost)


def _derive(secret: str | bytes) -> bytes:
    material = secret.encode() if isinstance(secret, str) else secret
    return HKDF(SHA256(), KEY_BYTES, salt=None, info=b"holdfast wrapping key").derive(material)


def _wrap(key: bytes, wrapping_key: bytes) -> Slot:
    nonce = secrets.token_bytes(12)
    return {"nonce": _text(nonce), "wrapped": _text(AESGCM(wrapping_key).encrypt(nonce, key, None))}


def _unwrap(slot: Slot, wrapping_key: bytes) -> bytes | None:
    nonce, wrapped = b64decode(slot["nonce"]), b64decode(slot["wrapped"])
    try:
        return AESGCM(wrapping_key).decrypt(nonce, wrapped, None)
    except InvalidTag:
        return None


def _text(data: bytes) -> str:
    return b64encode(data).decode()

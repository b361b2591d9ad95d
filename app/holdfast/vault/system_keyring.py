"""The operating system's own store of secrets, and never any other backend."""

from typing import TYPE_CHECKING, Final

from holdfast.domain.errors import Refused
from holdfast.i18n import _

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SERVICE: Final = "Holdfast"
_ENCRYPTED: Final = {
    f"keyring.backends.{name}"
    for name in ("SecretService", "libsecret", "kwallet", "macOS", "Windows")
}

# Backends pass on whatever D-Bus or the system throws, hence the wide catches below.


def load(name: str) -> str | None:
    try:
        return _backend().get_password(SERVICE, name)
    except Exception:
        return None


def store(name: str, secret: str) -> None:
    try:
        _backend().set_password(SERVICE, name, secret)
    except Exception as error:
        message = _("This computer's keyring is missing or locked. Your password still works.")
        raise Refused("no-keyring", message) from error


def discard(name: str) -> bool:
    try:
        _backend().delete_password(SERVICE, name)
    except Exception:
        return False
    return True


def _backend() -> "KeyringBackend":
    import keyring
    from keyring.errors import NoKeyringError

    chosen = keyring.get_keyring()
    chain: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    for backend in chain:
        if any(kind.__module__ in _ENCRYPTED for kind in type(backend).__mro__):
            return backend
    raise NoKeyringError

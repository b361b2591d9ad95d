"""What a new password or passphrase must be. Laptops and the office apply the same rule."""

import re
import threading
from typing import Final

from holdfast.domain.base_types import normalize_password
from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.protocol.messages import PASSWORD_CHARACTERS
from holdfast.protocol.refusals import refusal

#: Where zxcvbn begins to call a password safe from guessing offline, as a stolen vault's can be.
_LEAST_GUESSES: Final = 10**8
#: zxcvbn's time grows steeply with length.
_CHARACTERS_JUDGED: Final = 32
#: zxcvbn keeps the words that it is given in a global.
_JUDGING: Final = threading.Lock()


def require_good_password(password: str, owner: str) -> None:
    """Refuse one that is short, common, or little more than its ``owner``'s name."""
    if len(password) < PASSWORD_CHARACTERS:
        raise refusal("weak-password")
    typed = normalize_password(password)
    names = re.findall(r"[^\W_]{3,}", normalize_password(owner).lower())
    besides_name = typed.lower()
    for name in names:
        besides_name = besides_name.replace(name, "")
    if len(besides_name) < min(len(typed), PASSWORD_CHARACTERS):
        cause = _("That password is little more than its owner's name.")
    elif _guesses(typed, [owner, *names, "holdfast"]) < _LEAST_GUESSES:
        cause = _("That password is too common, or too easy to guess.")
    else:
        return
    raise Refused("weak-password", f"{cause} {_('Try three or four unrelated words.')}")


def _guesses(password: str, known_words: list[str]) -> float:
    # Its lists take a tenth of a second to load, and signing in does not need them.
    from zxcvbn import zxcvbn

    with _JUDGING:
        return float(zxcvbn(password[:_CHARACTERS_JUDGED], known_words)["guesses"])

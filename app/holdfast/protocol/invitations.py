"""An invitation: all that a laptop needs to know its office. It holds no secret."""

import base64
import re
import zlib
from typing import Annotated, Final

from pydantic import StringConstraints

from holdfast.domain.base_types import FrozenModel, Id, Name
from holdfast.domain.errors import Refused
from holdfast.i18n import _

_START: Final = "holdfast-invitation."
_WHOLE: Final = re.compile(rf"{re.escape(_START)}([A-Za-z0-9_-]+)")
_LARGEST: Final = 16 * 1024

#: A certificate in DER, as URL-safe base64.
Der = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_=-]*$", max_length=8000)]


class SelfSignedCertificate(FrozenModel):
    #: Empty unless the office has made one.
    certificate: Der = ""


class Invitation(FrozenModel):
    address: Name
    office: Id
    recovery_public_key: Name
    #: If given, the only certificate that is trusted at this address.
    certificate: Der = ""

    def to_text(self) -> str:
        packed = base64.urlsafe_b64encode(zlib.compress(self.to_json().encode(), 9))
        return _START + packed.decode().rstrip("=")

    @classmethod
    def in_text(cls, text: str) -> "Invitation | None":
        """None if it is not meant as one. Mail may have wrapped and quoted its lines."""
        joined = re.sub(r"[\s>\u200b\u00ad]", "", text)
        if not (found := _WHOLE.search(joined)):
            return None
        try:
            # Words that follow it may be joined on, and the packing knows where it ends.
            data, unpacker = found[1] + "AAA", zlib.decompressobj()
            packed = base64.urlsafe_b64decode(data[: len(data) // 4 * 4])
            document = unpacker.decompress(packed, _LARGEST)
            if unpacker.eof:
                return cls.model_validate_json(document)
        except (ValueError, zlib.error):
            pass
        message = _("This invitation is cut short or altered. Copy the whole of it again.")
        raise Refused("bad-invitation", message)

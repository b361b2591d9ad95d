"""How a locked office answers. It has no key, so it can neither name itself nor speak TLS."""

from typing import Final

#: On a plain HTTP reply.
LOCKED_HEADER: Final = "Holdfast-Locked"
#: A fatal ``certificate_unobtainable`` alert (RFC 6066), which no network filter sends.
LOCKED_ALERT: Final = bytes([21, 3, 3, 0, 2, 2, 111])
#: What OpenSSL calls that alert.
LOCKED_ALERT_REASON: Final = "TLSV1_CERTIFICATE_UNOBTAINABLE"

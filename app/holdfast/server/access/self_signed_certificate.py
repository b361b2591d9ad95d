"""The certificate that an office makes for itself. Laptops trust it through an invitation."""

import base64
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from filelock import FileLock

from holdfast.domain.errors import Refused
from holdfast.files.atomic import write_durably
from holdfast.i18n import _
from holdfast.server.config import CERTIFICATE_FILE
from holdfast.server.secret_settings import rekey_certificate


def ensure(folder: Path, key: bytes | None = None) -> Path:
    """The key and certificate. They are made once, as new ones would shut every laptop out."""
    path = folder / CERTIFICATE_FILE
    with FileLock(path.with_suffix(".lock"), timeout=30, mode=0o600):
        if not path.exists():
            write_durably(path, rekey_certificate(_make(), None, key))
    return path


def public_part(folder: Path) -> str:
    """As an invitation carries it; empty if the office has made none."""
    path = folder / CERTIFICATE_FILE
    if not path.exists():
        return ""
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except ValueError:
        message = _("The office's {file} is damaged. Put it back from a backup.")
        raise Refused("invalid", message.format(file=CERTIFICATE_FILE)) from None
    return base64.urlsafe_b64encode(certificate.public_bytes(serialization.Encoding.DER)).decode()


def _make() -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Holdfast office")])
    # It is trusted for being this very one, so no date or wrong clock should end that.
    dates = datetime(1970, 1, 2, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *dates)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return private + certificate.public_bytes(pem)

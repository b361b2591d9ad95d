"""Sending again a photo that a restore lost, where only a colleague's revision still names it.

That colleague built on this laptop's work and never had the bytes. Once the work itself is given
up, no operation of this laptop's owes the photo.
"""

from holdfast.domain.errors import suppress_refusal
from holdfast.sync.session import SyncSession
from holdfast.sync.uploader import FileUploader


def send_lost_photos(session: SyncSession, uploader: FileUploader) -> None:
    vault = session.vault
    with vault.read() as work:
        found = work.files.once_added(work.facts.awaited_files() or ())
    for sha256, inspection in found:
        with vault.read() as work:
            data = work.files.read(sha256) or b""
        with suppress_refusal("not-found"):
            session.link.send("PUT", f"/uploads/{sha256}/for/{inspection}", session.credentials())
            uploader.upload_bytes(sha256, data)
            with vault.write() as work:
                work.files.set_uploaded(sha256, len(data), delivered=True)
                if awaited := work.facts.awaited_files():
                    work.facts.set_awaited_files(tuple(each for each in awaited if each != sha256))

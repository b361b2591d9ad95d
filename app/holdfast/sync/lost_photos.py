"""Sending a photo that the office lacks, although no operation of this laptop's owes it.

A restore lost it, and only a colleague's revision, built on work that was given up here, still
names it. Or the laptop's folder was put back to before the operation that named it was made.
"""

from holdfast.domain.errors import suppress_refusal
from holdfast.sync.session import SyncSession
from holdfast.sync.uploader import FileUploader


def send_lost_photos(session: SyncSession, uploader: FileUploader) -> None:
    vault = session.vault
    with vault.read() as work:
        found = work.files.once_added(work.facts.awaited_files() or (), work.facts.account().me.id)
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

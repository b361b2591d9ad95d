"""Upload: files go by hash, in chunks, resuming at the office's offset."""

from collections.abc import Callable
from functools import partial
from typing import Final

from holdfast.domain import limits
from holdfast.domain.errors import Refused
from holdfast.domain.link_state import LinkState
from holdfast.domain.outbox import OutboxState
from holdfast.i18n import _
from holdfast.protocol.messages import OperationDecision, UploadStatus
from holdfast.sync.link import LinkFault, OfficeConnection, RequestTooLarge, ServerDiskFull
from holdfast.sync.pacing import AdaptiveBatchSize
from holdfast.sync.request_body import pack
from holdfast.sync.session import SyncSession
from holdfast.sync.upload_turn import UploadTurn
from holdfast.vault.files import PendingUpload

#: An office that answers a chunk sooner than this leaves the link no idle time worth filling.
_NEARBY_SECONDS: Final = 0.05
#: Any slower, and two chunks that shared the link could both miss their deadline.
_BYTES_A_SECOND_FOR_TWO: Final = 48 * 1024


def _chunk_allowance() -> AdaptiveBatchSize:
    return AdaptiveBatchSize(least=8 * 1024, most=limits.CHUNK_BYTES)


def _with_next_step(fault: RequestTooLarge) -> RequestTooLarge:
    if fault.reason is None:
        return fault
    message = _(
        "A photo or file is over a size limit of the office's server, and stays on this laptop. "
        "Other work is sent. Export it from the outbox, or ask IT to update the server."
    )
    return RequestTooLarge(Refused(fault.reason.code, message))


class FileUploader:
    """Sends files, two at a time on a distant link, so that it is never idle for a reply."""

    def __init__(self, session: SyncSession) -> None:
        self._session = session
        self._chunk = _chunk_allowance()
        #: The file that was on its way when the link last failed without moving it at all.
        self._suspect: str | None = None
        #: Whether the latest chunk showed that a second connection would gain time.
        self._has_room_for_two = False
        #: Why the last turn passed over a file, although the link works.
        self.turned_away: LinkFault | None = None

    def upload_owed(self, *, briefly: bool = False) -> bool:
        """Upload the files that the office lacks. True if the turn ended with more to send."""
        self.turned_away, self._has_room_for_two = None, False
        with self._session.vault.read() as work:
            owed = {file.sha256: file for file in work.files.owed()}
        files = sorted(owed.values(), key=lambda file: file.sha256 == self._suspect)
        turn = UploadTurn(self._session, files, briefly=briefly)
        turn.run(partial(self._send_files, turn))
        return turn.gave_way

    def upload_awaited(self, sent: set[str]) -> bool:
        """Upload a file that a decision was turned back for, as after a restore. True if one went.

        ``sent`` gathers those that this round has uploaded, so that none goes twice.
        """
        with self._session.vault.read() as work:
            waiting = work.outbox.in_state(OutboxState.QUEUED)
            answers = (e.answer for e in waiting if e.online_only and e.is_turned_back)
            lacking = {OperationDecision.model_validate_json(a).about for a in answers if a}
            sha256 = min(work.files.present(filter(None, lacking - sent)), default=None)
            data = work.files.read(sha256) if sha256 else None
        if not (sha256 and data):
            return False
        sent.add(sha256)
        try:
            self.upload_bytes(sha256, data)
        except (Refused, RequestTooLarge, ServerDiskFull):
            # It holds up no photo and no pull. The decision comes up for review after a day.
            return False
        return True

    def _send_files(self, turn: UploadTurn, link: OfficeConnection) -> None:
        while file := turn.next_file():
            before = self._session.progress
            try:
                self._upload_stored(link, file, turn)
            except Refused as refusal:
                # The office will not take this one now. It stays owed and holds up no other.
                if refusal.code not in ("not-found", "not-yours", "hash-mismatch"):
                    raise
            except RequestTooLarge as fault:
                self.turned_away = _with_next_step(fault)
            except ServerDiskFull as fault:
                self.turned_away, self._suspect = fault, file.sha256
                turn.end()
            except LinkFault:
                self._suspect = file.sha256 if self._session.progress == before else None
                raise

    def _upload_stored(self, link: OfficeConnection, file: PendingUpload, turn: UploadTurn) -> None:
        vault = self._session.vault

        def piece(offset: int, length: int) -> bytes:
            with vault.read() as work:
                return work.files.piece(file.sha256, offset, length)

        def arrived(upload: UploadStatus) -> bool:
            with vault.write() as work:
                work.files.set_uploaded(file.sha256, upload.offset, delivered=upload.complete)
            if self._has_room_for_two:
                turn.add_second_connection(partial(self._send_files, turn))
            return upload.complete or turn.goes_on()

        self._upload(link, file.sha256, file.size, piece, arrived)

    def upload_bytes(
        self, sha256: str, data: bytes, progress: Callable[[int], object] = lambda _offset: None
    ) -> None:
        """Upload a checklist, logo or map, which must be there before the operation naming it."""

        def arrived(upload: UploadStatus) -> bool:
            progress(upload.offset)
            return True

        link = self._session.link
        self._upload(link, sha256, len(data), lambda at, length: data[at : at + length], arrived)

    def _upload(
        self,
        link: OfficeConnection,
        sha256: str,
        size: int,
        piece: Callable[[int, int], bytes],
        arrived: Callable[[UploadStatus], bool],
    ) -> None:
        """To the end, unless ``arrived`` asks to stop."""
        session, path = self._session, f"/uploads/{sha256}"
        upload = UploadStatus(offset=0, complete=False)
        if size > self._chunk.size:
            upload = link.ask(UploadStatus, "GET", path, session.credentials())
            arrived(upload)
        while not upload.complete:
            before = upload.offset
            upload = self._put(link, path, size, before, piece)
            if upload.offset == before and not upload.complete:
                raise LinkFault(LinkState.BUSY)
            session.progress += 1
            if not arrived(upload):
                return

    def _put(
        self,
        link: OfficeConnection,
        path: str,
        size: int,
        offset: int,
        piece: Callable[[int, int], bytes],
    ) -> UploadStatus:
        clock = self._session.clock
        while True:
            chunk, began = piece(offset, self._chunk.size), clock.monotonic()
            try:
                credentials, where = self._session.credentials(), {"offset": offset, "size": size}
                upload = link.ask(UploadStatus, "PUT", path, credentials, pack(chunk), params=where)
            except RequestTooLarge:
                if not self._chunk.refused(len(chunk)):
                    # Smaller chunks did not help, so the other files need not go in them.
                    self._chunk = _chunk_allowance()
                    raise
            except LinkFault:
                self._chunk.failed(len(chunk))
                raise
            else:
                self._chunk.worked()
                seconds, longest = clock.monotonic() - began, len(chunk) / _BYTES_A_SECOND_FOR_TWO
                self._has_room_for_two = _NEARBY_SECONDS < seconds < longest
                return upload

"""The laptop's log of exports, imports, hand-overs and wipes. It outlives every vault."""

import json
import platform
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum

from holdfast.files.atomic import flush_file
from holdfast.vault.folders import LaptopFolder, VaultLabel
from holdfast.vault.safe_file_writes import create_private, disk_errors, make_private_folder


class DeviceEventKind(StrEnum):
    SEALED_EXPORT = "sealed-export"
    READABLE_EXPORT = "readable-export"
    RECORDS_EXPORT = "records-export"
    REPORT_EXPORT = "report-export"
    NOTICE_EXPORT = "notice-export"
    PACKET_EXPORT = "packet-export"
    RELEASE_EXPORT = "release-export"
    FILE_EXPORT = "file-export"
    AUDIT_EXPORT = "audit-export"
    IMPORT = "import"
    HAND_OVER = "hand-over"
    WIPE = "wipe"
    ORDERED_WIPE = "ordered-wipe"


@dataclass(frozen=True)
class DeviceEvent:
    """One line of the log. It never holds content, and a site's name is content."""

    at: str
    event: str
    user: str
    office: str
    device: str
    by: str
    detail: str = ""
    laptop_name: str = field(default_factory=platform.node)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    #: How many records or items an export held.
    count: int | None = None

    @classmethod
    def about(
        cls, label: VaultLabel, deed: DeviceEventKind, at: datetime, by: str, detail: str = ""
    ) -> "DeviceEvent":
        whose = (label.user, label.office, label.device)
        return cls(at.isoformat(), deed.value, *whose, by, detail[-500:])

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def append(home: LaptopFolder, line: bytes) -> None:
    with disk_errors():
        make_private_folder(home.path)
        create_private(home.log)
        with home.log.open("ab") as file:
            # The line break comes first, so a line that a crash cut short spoils no other.
            file.write(b"\n" + line)
            flush_file(file)


def read(home: LaptopFolder) -> list[DeviceEvent]:
    """The log, oldest first, with any line that a crash wrote twice read once."""
    lines: dict[str, DeviceEvent] = {}
    with disk_errors():
        for text in home.log.read_bytes().splitlines() if home.log.exists() else ():
            with suppress(ValueError, TypeError):
                line = DeviceEvent(**json.loads(text))
                datetime.fromisoformat(line.at)
                lines[line.id] = line
    return list(lines.values())


def copy(source: LaptopFolder, target: LaptopFolder) -> None:
    """Add one folder's log to another's."""
    for line in read(source):
        append(target, line.to_bytes())

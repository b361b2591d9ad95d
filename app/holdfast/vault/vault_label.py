"""What can be known of a vault without its key: whose it is, and whether work is unsent."""

import json
from dataclasses import asdict, dataclass, fields


@dataclass(frozen=True)
class VaultLabel:
    #: The name that the person signs in with.
    user: str
    #: The ids of the person and of their office.
    person: str = ""
    office: str = ""
    office_name: str = ""
    address: str = ""
    #: None means in doubt: assume that there is unsent work.
    unsent: int | None = None
    oldest: str | None = None
    last_sync: str | None = None
    #: What the office calls this vault.
    device: str = ""
    #: All that is unsent has been exported as it now stands.
    exported: bool = False

    @property
    def may_hold_unsent_work(self) -> bool:
        return self.unsent != 0

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "VaultLabel":
        """Raises ValueError unless every field is there and of its type."""
        stored = json.loads(data)
        if not isinstance(stored, dict):
            raise ValueError("not a label")
        for field in fields(cls):
            if not isinstance(stored.get(field.name, ...), field.type):  # type: ignore[arg-type]
                raise ValueError(field.name)
        return cls(**{field.name: stored[field.name] for field in fields(cls)})

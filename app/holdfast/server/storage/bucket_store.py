"""The office's files in an S3-compatible bucket, which servers on several machines can share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from obstore.exceptions import BaseError
from obstore.store import S3Store

from holdfast.proxies import is_loopback
from holdfast.server.config import BucketConfig
from holdfast.server.storage.database import StorageBusy, StorageFull
from holdfast.server.storage.file_store import is_hash

if TYPE_CHECKING:
    from obstore.store import ClientConfig


class S3FileStore:
    def __init__(self, bucket: BucketConfig) -> None:
        options: ClientConfig = {
            "allow_http": bucket.endpoint.startswith("http:"),
            "connect_timeout": "2s",
            "timeout": "30s",
        }
        if is_loopback(host := urlsplit(bucket.endpoint).hostname or ""):
            # Only naming a proxy stops the library from taking the system's. This one is not used.
            options["proxy_url"], options["proxy_excludes"] = bucket.endpoint, host
        self._store = S3Store(
            bucket.bucket,
            prefix=bucket.prefix or None,
            endpoint=bucket.endpoint,
            region=bucket.region,
            access_key_id=bucket.access_key,
            secret_access_key=bucket.secret_key,
            client_options=options,
            # A laptop is waiting, and will try again by itself.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
        )

    def size(self, sha256: str) -> int | None:
        with _reaching():
            try:
                return self._store.head(sha256)["size"]
            except FileNotFoundError:
                return None

    def read(self, sha256: str) -> bytes:
        with _reaching():
            return bytes(self._store.get(sha256).bytes())

    def put(self, sha256: str, data: bytes) -> None:
        with _reaching():
            self._store.put(sha256, data, use_multipart=False)

    def hashes(self) -> Iterator[str]:
        with _reaching():
            for page in self._store.list(chunk_size=1000):
                yield from filter(is_hash, (each["path"] for each in page))


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        # The library gives the status only within its message.
        raise (StorageFull if "507 Insufficient Storage" in str(error) else StorageBusy) from error

"""What a server process counts as it works. No label holds anyone's words or ids."""

from typing import Final

from prometheus_client import CollectorRegistry, Counter, Histogram

#: Where worker processes keep their counts, so that any one of them can report for all.
SHARED_FOLDER: Final = "PROMETHEUS_MULTIPROC_DIR"
REGISTRY: Final = CollectorRegistry()

_SECONDS: Final = (0.005, 0.025, 0.1, 0.5, 2, 10)

REQUESTS: Final = Counter(
    "holdfast_requests", "Requests answered.", ["route", "status"], registry=REGISTRY
)
REQUEST_SECONDS: Final = Histogram(
    "holdfast_request_seconds", "Time to answer.", ["route"], registry=REGISTRY, buckets=_SECONDS
)
WRITE_SECONDS: Final = Histogram(
    "holdfast_write_seconds", "Time in a write transaction.", registry=REGISTRY, buckets=_SECONDS
)

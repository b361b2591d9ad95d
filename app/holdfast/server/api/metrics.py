"""The office's figures for Prometheus."""

import os
import secrets
from collections.abc import Iterator
from datetime import datetime
from typing import Final

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from holdfast.protocol.refusals import refusal
from holdfast.server import metrics
from holdfast.server.api.dependencies import new_router
from holdfast.server.api.middleware import Bearer, ThisOffice
from holdfast.server.office import Office
from holdfast.server.storage import tables
from holdfast.server.storage.database import StorageBusy
from holdfast.server.storage.file_store import NO_BYTES
from holdfast.server.storage.history import BACKUP_MADE

metrics_router: Final = new_router()


@metrics_router.get("/metrics", response_class=Response)
def read_metrics(office: ThisOffice, bearer: Bearer) -> Response:
    """For the `metrics_token` of office.toml, which works while the database is down."""
    token = office.config.metrics_token
    if token is None:
        raise refusal("not-found")
    if bearer is None or not secrets.compare_digest(bearer.credentials.encode(), token.encode()):
        raise refusal("sign-in")
    counted = metrics.REGISTRY
    if metrics.SHARED_FOLDER in os.environ:
        counted = CollectorRegistry()
        MultiProcessCollector(counted)  # type: ignore[no-untyped-call]
    text = generate_latest(counted) + generate_latest(_Gauges(office))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


class _Gauges(Collector):
    def __init__(self, office: Office) -> None:
        self._office = office

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, probe in (("database", self._of_records), ("file_store", self._of_files)):
            up = 1
            try:
                yield from probe()
            except StorageBusy:
                up = 0
            yield GaugeMetricFamily(f"holdfast_{name}_up", "1 if it answers.", up)

    def _of_files(self) -> list[GaugeMetricFamily]:
        self._office.files.size(NO_BYTES)
        return []

    def _of_records(self) -> list[GaugeMetricFamily]:
        events, state = tables.events.c, tables.notices.c.state
        backups = select(events.at).filter_by(kind=BACKUP_MADE).order_by(events.id.desc())
        notices = GaugeMetricFamily("holdfast_notices", "Notices in each state.", labels=["state"])
        with self._office.database.reading() as connection:
            position = connection.execute(select(tables.counter.c.position)).scalar_one()
            backed_up = connection.scalar(backups.limit(1))
            for name, count in connection.execute(select(state, func.count()).group_by(state)):
                notices.add_metric([name], count)
        when = datetime.fromisoformat(backed_up).timestamp() if backed_up else 0
        return [
            GaugeMetricFamily("holdfast_history_position", "Rises with each change.", position),
            GaugeMetricFamily("holdfast_last_backup_timestamp_seconds", "0 if never.", when),
            notices,
        ]

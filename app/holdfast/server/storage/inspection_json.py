"""An inspection's stored JSON, laid out so that the feed can cut a revision without parsing it."""

import json
from collections.abc import Collection, Mapping

from pydantic_core import to_json

from holdfast.domain.records import Inspection


def write_inspection(
    inspection: Inspection,
    step_devices: Mapping[str, str],
    just_sent: Collection[str],
    position: int,
) -> tuple[str, str]:
    """The record, and the spans of content in it that some device has already.

    A step that was just sent counts from the record's ``position``. Its own comes before all the
    records of its batch, so a reader who takes those in pages has passed it after the first.
    """
    record = inspection.to_json_without("steps")[:-1] + ',"steps":['
    spans = []
    for step in inspection.steps:
        record += step.to_json_without("content")[:-1]
        if step.content is not None:
            start = len(record)
            record += ',"content":' + step.content.to_json()
            if device := step_devices.get(step.id):
                since = position if step.id in just_sent else step.position
                spans.append((step.id, step.author, device, since, start, len(record)))
        record += "},"
    return record[:-1] + "]}", to_json(spans).decode() if spans else ""


def step_devices_in(spans: str) -> dict[str, str]:
    return {span[0]: span[2] for span in json.loads(spans)} if spans else {}


def without_own_content(
    record: str, spans: str, reader: str, device: str, after: int
) -> tuple[str, list[str]]:
    """The record less what this device sent since its cursor, and the ids of those steps."""
    if device not in spans:
        return record, []
    left_out = []
    for step, author, sent_from, position, start, stop in reversed(json.loads(spans)):
        if author == reader and sent_from == device and position > after:
            record = record[:start] + record[stop:]
            left_out.append(step)
    return record, left_out[::-1]

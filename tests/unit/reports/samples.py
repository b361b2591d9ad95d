"""An invented inspection of an invented café."""

import hashlib
import math
from datetime import date, datetime, timedelta, timezone
from io import BytesIO

from PIL import Image

from holdfast.domain.content import Finding, InspectionContent, Photo, Signature, SiteAsSeen
from holdfast.reports.model import Report, ReportAnswer

ARRIVAL = datetime(2026, 3, 9, 23, 5, tzinfo=timezone(timedelta(hours=-6)))
SCRAWL = " ".join(
    f"{int(40 + 3 * t + 26 * math.cos(t / 3))},{int(110 + (70 - t / 2) * math.sin(t / 3))}"
    for t in range(110)
)


def jpeg(colour, size=(400, 300)):
    out = BytesIO()
    Image.new("RGB", size, colour).save(out, "JPEG")
    return out.getvalue()


def photo_of(data, caption=""):
    return Photo(sha256=hashlib.sha256(data).hexdigest(), caption=caption)


def signed(content, name="Ada Okafor", *others):
    fingerprint = content.fingerprint()
    signatures = [{"name": name, "drawing": f"{SCRAWL};420,150"}, *others]
    return content.replace(
        signatures=tuple(
            Signature(fingerprint=fingerprint, signed_at=content.time_out, **each)
            for each in signatures
        )
    )


FRIDGE = jpeg("teal")
CONTENT = InspectionContent(
    time_in=ARRIVAL,
    time_out=ARRIVAL + timedelta(minutes=50),
    verdict="violation",
    notes="The kitchen was busy and mostly in good order.",
    office_notes="Owner may contest this.",
    follow_up=date(2026, 3, 16),
    findings=(
        Finding(id="soap", title="Hand basins have soap", corrected_on_site=True),
        Finding(
            id="cold",
            title="Cold food is kept cold",
            citation="Harbour Food Rules 4.2",
            severity="critical",
            text="Cooked chicken in the walk-in fridge was at 11 °C.",
            correct_by=date(2026, 3, 12),
            repeat=True,
            photos=(photo_of(FRIDGE, "Walk-in fridge"),),
        ),
        Finding(
            id="drain", title="Drains run freely", text="Sewage is backing up.", severity="imminent"
        ),
        Finding(id="door", title="Doors keep pests out", carried_from="old", corrected=False),
        Finding(id="lamp", title="Lamps are shielded", carried_from="older", corrected=True),
    ),
)


def sample(**changes):
    fields = {
        "office_name": "Port Ellery Environmental Health",
        "letterhead": "4 Customs Quay, Port Ellery\ninspections@port-ellery.example",
        "site": SiteAsSeen(
            name="The Copper Kettle", address="18 Rope Walk, Port Ellery", reference="00412"
        ),
        "content": signed(CONTENT),
        "checklist_title": "Food premises",
        "inspector": "Ada Okafor",
        "score": "71 of 100",
        "answers": [ReportAnswer("Storage", "Fridge temperature", "11")],
        "photos": {photo_of(FRIDGE).sha256: FRIDGE},
        "revision": 1,
    }
    return Report(**fields | changes)

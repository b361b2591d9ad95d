"""Invented photos, added to inspections as the form adds them."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO
from itertools import count, cycle, islice
from typing import Final

from benchmark_report import camera_jpeg, shifted
from PIL import Image

from holdfast.services.inspecting import photos_and_comments
from holdfast.services.laptop import Laptop

#: Each photo is the one picture moved by another number of pixels, so that no two are alike.
_SHIFTS: Final = count(1)


@cache
def _picture() -> Image.Image:
    return Image.open(BytesIO(camera_jpeg()))


def attach_photos(laptop: Laptop, inspections: Sequence[str], photos: int) -> dict[str, bytes]:
    """Share this many among the inspections. Returns what the vault keeps, by hash."""
    kept = {}
    for inspection in islice(cycle(inspections), photos):
        photo = photos_and_comments.store_photo(laptop, shifted(_picture(), next(_SHIFTS)))
        photos_and_comments.attach_photos(laptop, inspection, [photo])
        kept[photo.sha256] = photos_and_comments.fetch_file(laptop, photo.sha256)
    return kept

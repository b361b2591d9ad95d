"""Turns what a camera or the clipboard gives into the photo that is kept. All in memory."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Final

from PIL import ExifTags, Image

from holdfast.photos import jpeg
from holdfast.photos.capture_time import capture_time
from holdfast.photos.decoding import opened, upright

QUALITY: Final = 85


@dataclass(frozen=True)
class PreparedPhoto:
    data: bytes = field(repr=False)
    sha256: str
    media_type: str
    width: int
    height: int
    #: From the metadata that ``data`` no longer holds.
    taken_at: datetime | None

    @classmethod
    def of_jpeg(
        cls, data: bytes, size: tuple[int, int], taken_at: datetime | None
    ) -> "PreparedPhoto":
        return cls(data, hashlib.sha256(data).hexdigest(), "image/jpeg", *size, taken_at)


def prepare_photo(data: bytes, long_side: int = 2048) -> PreparedPhoto:
    """An upright JPEG no larger than ``long_side``, without metadata."""
    with opened(data) as image:
        taken_at = capture_time(image)
        if _needs_no_change(image, long_side):
            # Only decoding all of it shows that it is whole.
            image.load()
            return PreparedPhoto.of_jpeg(jpeg.without_metadata(data), image.size, taken_at)
        pixels = upright(image, long_side)
    return PreparedPhoto.of_jpeg(jpeg.encode(pixels, QUALITY), pixels.size, taken_at)


def thumbnail(data: bytes, size: int) -> bytes:
    """A JPEG that fits a square of this many pixels."""
    with opened(data) as image:
        pixels = upright(image, size)
    return jpeg.encode(pixels, QUALITY)


def _needs_no_change(image: Image.Image, long_side: int) -> bool:
    return (
        image.format in ("JPEG", "MPO")
        and image.mode in ("RGB", "L")
        and max(image.size) <= long_side
        and image.getexif().get(ExifTags.Base.Orientation) not in range(2, 9)
    )

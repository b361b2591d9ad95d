"""When a camera says that it took a picture."""

from contextlib import suppress
from datetime import datetime

from PIL import ExifTags, Image


def capture_time(image: Image.Image) -> datetime | None:
    """By the camera's clock, with a zone only if it gives one. None if it says nothing usable."""
    with suppress(ValueError, OSError, SyntaxError, TypeError):
        tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
        written = str(tags.get(ExifTags.Base.DateTimeOriginal)).strip("\0 ")
        taken = datetime.strptime(written, "%Y:%m:%d %H:%M:%S")
        with suppress(ValueError):
            offset = str(tags.get(ExifTags.Base.OffsetTimeOriginal)).strip("\0 ")
            taken = taken.replace(tzinfo=datetime.strptime(offset, "%z").tzinfo)
        return taken if 1900 < taken.year < 9000 else None
    return None

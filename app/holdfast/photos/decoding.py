"""Reads a picture by its content, whatever its file is called, or says what to do about it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Final

from PIL import Image, ImageOps, UnidentifiedImageError

from holdfast.domain import limits
from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.photos import heic

#: Pillow knows many more, some of which it reads by running other programs.
_FORMATS: Final = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")

# Pillow's own limit is lower, and would warn of photos that we accept.
Image.MAX_IMAGE_PIXELS = limits.PHOTO_PIXELS
# What it would still warn of is refused below, in words for people.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """The picture, not yet decoded. Damage met inside the block is refused too."""
    if len(data) > limits.FILE_BYTES:
        message = _("This file is larger than the limit of {limit} MB. Attach a smaller copy.")
        raise Refused("too-large", message.format(limit=limits.FILE_BYTES // limits.MB))
    try:
        readable = heic.as_tiff(data) if heic.is_heic(data) else data
        with Image.open(BytesIO(readable), formats=_FORMATS) as image:
            if image.width * image.height > limits.PHOTO_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        message = _("This photo has more than {limit} megapixels. Attach a smaller copy.")
        limit = limits.PHOTO_PIXELS // 1_000_000
        raise Refused("too-large", message.format(limit=limit)) from None
    except UnidentifiedImageError:
        message = _(
            "This file is not a photo that Holdfast can read. "
            "Copy it from the camera again, or save it as JPEG, PNG or HEIC."
        )
        raise Refused("not-a-photo", message) from None
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError):
        message = _(
            "This photo is cut off or damaged. Copy it from the camera again, or take another."
        )
        raise Refused("damaged-photo", message) from None


def upright(image: Image.Image, long_side: int | None = None) -> Image.Image:
    """Plain RGB pixels the right way up, scaled down if need be, with only their colour profile."""
    if long_side and max(image.size) > long_side:
        # A JPEG decodes several times faster at a half, a quarter or an eighth of its size.
        scale = long_side / max(image.size)
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image.load()
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
    pixels = _on_white(ImageOps.exif_transpose(image))
    if long_side:
        pixels.thumbnail((long_side, long_side), Image.Resampling.LANCZOS)
    pixels.info = {"icc_profile": profile}
    return pixels


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        # Converting would clip sixteen bits to eight, not scale them.
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")

"""Arrows and rings drawn on a photo.

Points are (x, y) as fractions of the upright photo's width and height, from its top left.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from PIL import Image, ImageDraw

from holdfast.photos import jpeg
from holdfast.photos.decoding import opened, upright
from holdfast.photos.prepare import PreparedPhoto

Point = tuple[float, float]

#: Red edged with white shows on any background, and when printed in grey.
_INKS: Final = (("#ffffff", 1.8), ("#e11d2e", 1.0))
#: Pillow does not smooth edges, so marks are drawn this large and then scaled to the photo.
_CANVAS: Final = 4096
_STROKE: Final = _CANVAS / 150


@dataclass(frozen=True)
class ArrowMark:
    tail: Point
    tip: Point


@dataclass(frozen=True)
class RingMark:
    """The ellipse inside the box that was dragged from one corner to the other."""

    corner: Point
    opposite: Point


Mark = ArrowMark | RingMark


def mark_up(data: bytes, marks: Sequence[Mark]) -> PreparedPhoto:
    with opened(data) as image:
        pixels = upright(image)
    scale = _CANVAS / max(pixels.size)
    canvas = (math.ceil(pixels.width * scale), math.ceil(pixels.height * scale))
    for colour, weight in _INKS:
        mask = Image.new("L", canvas)
        pen = ImageDraw.Draw(mask)
        for mark in marks:
            if isinstance(mark, ArrowMark):
                _arrow(pen, _on(canvas, mark.tail), _on(canvas, mark.tip), _STROKE * weight)
            else:
                _ring(pen, _on(canvas, mark.corner), _on(canvas, mark.opposite), _STROKE * weight)
        pixels.paste(colour, mask=mask.resize(pixels.size, Image.Resampling.BILINEAR))
    # Finer than usual, because these pixels have been compressed once already.
    return PreparedPhoto.of_jpeg(jpeg.encode(pixels, quality=92), pixels.size)


def _on(canvas: tuple[int, int], point: Point) -> Point:
    x, y = (min(max(fraction, 0.0), 1.0) for fraction in point)
    return x * canvas[0], y * canvas[1]


def _arrow(pen: ImageDraw.ImageDraw, tail: Point, tip: Point, width: float) -> None:
    back = math.atan2(tail[1] - tip[1], tail[0] - tip[0])
    barbs = [
        (tip[0] + 7 * _STROKE * math.cos(angle), tip[1] + 7 * _STROKE * math.sin(angle))
        for angle in (back - 0.5, back + 0.5)
    ]
    for end in (tail, *barbs):
        pen.line([end, tip], fill=255, width=round(width))
    for end in (tail, tip, *barbs):
        pen.circle(end, width / 2, fill=255)


def _ring(pen: ImageDraw.ImageDraw, corner: Point, opposite: Point, width: float) -> None:
    (left, right), (top, bottom) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
    half = width / 2
    box = (left - half, top - half, right + half, bottom + half)
    pen.ellipse(box, outline=255, width=round(width))

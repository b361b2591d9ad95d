"""Points, lines and shapes, written "latitude longitude altitude accuracy" and joined by ;."""

import math
from itertools import pairwise
from typing import Final

Point = tuple[float, float]
_EARTH_METRES: Final = 6_378_100


def read_points(text: str) -> list[Point]:
    """No points at all if any is not a place on Earth."""
    points = []
    for part in filter(str.strip, text.split(";")):
        try:
            latitude, longitude, *rest = map(float, part.split())
        except ValueError:
            return []
        on_earth = abs(latitude) <= 90 and abs(longitude) <= 180
        if not (on_earth and len(rest) <= 2 and all(map(math.isfinite, rest))):
            return []
        points.append((latitude, longitude))
    return points


def _metres(start: Point, end: Point) -> float:
    north, south = math.radians(start[0]), math.radians(end[0])
    across = math.sin(math.radians(end[1] - start[1]) / 2) ** 2
    half_chord = math.sin((south - north) / 2) ** 2 + math.cos(north) * math.cos(south) * across
    return 2 * _EARTH_METRES * math.asin(min(1, math.sqrt(half_chord)))


def distance(points: list[Point]) -> float:
    return float(round(sum(_metres(*pair) for pair in pairwise(points)), 2))


def area(points: list[Point]) -> float:
    """Square metres on a round Earth. The shape is closed if it was left open."""
    ring = [(math.radians(north), math.radians(east)) for north, east in points + points[:1]]
    strips = (
        math.remainder(end[1] - start[1], math.tau) * (math.sin(start[0]) + math.sin(end[0]))
        for start, end in pairwise(ring)
    )
    return round(abs(math.fsum(strips)) * _EARTH_METRES**2 / 2, 2)


def is_inside(point: list[Point], shape: list[Point]) -> bool:
    if len(point) != 1 or len(shape) < 4 or shape[0] != shape[-1]:
        return False
    y, x = point[0]
    crossings = sum(
        (y1 > y) != (y2 > y) and x < x1 + (y - y1) * (x2 - x1) / (y2 - y1)
        for (y1, x1), (y2, x2) in pairwise(shape)
    )
    return crossings % 2 == 1

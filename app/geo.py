"""Distances and boxes on the globe. Positions are always lon, lat in WGS 84 degrees."""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from app.arrays import Bools, Floats

EARTH_RADIUS_M = 6_371_008.8
METRES_PER_DEGREE = EARTH_RADIUS_M * np.pi / 180


@register_jitable
def distance_m[Degrees: (float, Floats)](
    lon1: Degrees, lat1: Degrees, lon2: Degrees, lat2: Degrees
) -> Degrees:
    """Great-circle distance. Takes numbers or arrays, in Python and inside kernels."""
    across = np.sin(np.radians(lon2 - lon1) / 2) ** 2
    up = np.sin(np.radians(lat2 - lat1) / 2) ** 2
    haversine = up + np.cos(np.radians(lat1)) * np.cos(np.radians(lat2)) * across
    return 2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(haversine, 1.0)))  # type: ignore[no-any-return]


def to_cartesian(lon: Floats, lat: Floats) -> Floats:
    """Earth-centred metres, for k-d trees and means that hold across the antimeridian."""
    east, north = np.radians(lon), np.radians(lat)
    ring = np.cos(north)
    unit = np.column_stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)])
    return np.asarray(EARTH_RADIUS_M * unit)


def from_cartesian(points: Floats) -> tuple[Floats, Floats]:
    """The lon and lat under each earth-centred point."""
    x, y, z = points.T
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


class Position(NamedTuple):
    lon: float
    lat: float


class Box(NamedTuple):
    """A map view. West above east crosses the antimeridian."""

    west: float = -180.0
    south: float = -90.0
    east: float = 180.0
    north: float = 90.0

    @classmethod
    def wrapped(cls, west: float, south: float, east: float, north: float) -> Box:
        """From edges that may run past the antimeridian or a pole."""
        south, north = max(float(south), -90.0), min(float(north), 90.0)
        if east - west >= 360:
            return cls(south=south, north=north)
        return cls(math.remainder(west, 360), south, math.remainder(east, 360), north)

    def contains(self, lon: Floats, lat: Floats) -> Bools:
        from_west, to_east = lon >= self.west, lon <= self.east
        across = from_west & to_east if self.west <= self.east else from_west | to_east
        return across & (lat >= self.south) & (lat <= self.north)


class Circle(NamedTuple):
    lon: float
    lat: float
    radius_m: float

    @property
    def box(self) -> Box:
        """A box around it."""
        up = self.radius_m / METRES_PER_DEGREE
        widest = abs(self.lat) + up
        across = up / math.cos(math.radians(widest)) if widest < 90 else 180
        return Box.wrapped(self.lon - across, self.lat - up, self.lon + across, self.lat + up)

"""From the shifted coordinates of Chinese map services back to WGS 84."""

import numpy as np

from app.arrays import Floats
from app.formats.batches import Datum

# GCJ-02 is defined on the Krasovsky ellipsoid.
_SEMI_MAJOR_AXIS_M = 6_378_245.0
_ECCENTRICITY_SQUARED = 0.006_693_421_622_965_943


def to_wgs84(lon: Floats, lat: Floats, datum: Datum) -> tuple[Floats, Floats]:
    """The positions converted, to well within a metre."""
    # The services shift nothing abroad; this is their own rough test of what is.
    shifted = (lon > 72.004) & (lon < 137.8347) & (lat > 0.8293) & (lat < 55.8271)
    given = (lon + 1j * lat)[shifted]
    if datum == "bd09":
        given = _bd09_to_gcj02(given)
    # The shift has no closed inverse, but changes so slowly that iteration settles at once.
    true = given
    for _ in range(3):
        east, north = _gcj02_shift(true.real, true.imag)
        true = given - (east + 1j * north)
    lon, lat = lon.copy(), lat.copy()
    lon[shifted], lat[shifted] = true.real, true.imag
    return lon, lat


def _bd09_to_gcj02(position: np.ndarray) -> np.ndarray:
    """Positions are complex, lon + i lat, since BD-09 perturbs their polar form."""
    position = position - (0.0065 + 0.006j)
    frequency = np.pi * 3000 / 180
    radius = np.abs(position) - 2e-5 * np.sin(position.imag * frequency)
    angle = np.angle(position) - 3e-6 * np.cos(position.real * frequency)
    return np.asarray(radius * np.exp(1j * angle))


def _gcj02_shift(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """The degrees east and north that GCJ-02 adds to a WGS 84 position."""
    x, y = lon - 105, lat - 35
    shared = 0.1 * x * y + _waves(x, {1 / 6: 20, 1 / 2: 20})
    root = np.sqrt(np.abs(x))
    east_m = 300 + x + 2 * y + 0.1 * x**2 + 0.1 * root + shared
    east_m += _waves(x, {1: 20, 3: 40, 12: 150, 30: 300})
    north_m = -100 + 2 * x + 3 * y + 0.2 * y**2 + 0.2 * root + shared
    north_m += _waves(y, {1: 20, 3: 40, 12: 160, 30: 320})
    flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    parallel_m = _SEMI_MAJOR_AXIS_M / np.sqrt(flattening) * np.cos(np.radians(lat))
    meridian_m = _SEMI_MAJOR_AXIS_M * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
    return np.degrees(east_m / parallel_m), np.degrees(north_m / meridian_m)


def _waves(degrees: Floats, heights: dict[float, int]) -> Floats:
    """A sum of sines, each given by its half period and its height."""
    waves = [height * np.sin(np.pi * degrees / half) for half, height in heights.items()]
    return np.asarray(2 / 3 * np.sum(waves, axis=0))

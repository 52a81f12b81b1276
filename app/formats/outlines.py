"""An area as a POI sees it: a point inside, and the radius of a circle as large."""

import math
from typing import Any

import shapely

from app.geo import METRES_PER_DEGREE


def centre_and_radius(outline: Any) -> tuple[float, float, float]:
    """Longitude, latitude and radius in metres of a shapely polygon or multipolygon."""
    centre = outline.centroid
    if outline.is_valid and not outline.contains(centre):
        centre = outline.point_on_surface()
    lon, lat = shapely.get_coordinates(centre)[0].tolist()
    area_m2 = outline.area * METRES_PER_DEGREE**2 * abs(math.cos(math.radians(lat)))
    return lon, lat, math.sqrt(area_m2 / math.pi)

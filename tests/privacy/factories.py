"""Invented tracks and visits in metres around one point, and readers of the public routes."""

import io
import math

import numpy as np
import polars as pl
from PIL import ExifTags, Image

from app.geo import METRES_PER_DEGREE, distance_m
from tests.support.service import ok

HOUR, DAY = 3600, 86_400
MIDNIGHT = 1_704_067_200  # 1 January 2024, when Lisbon's clocks show UTC
ORIGIN = (-9.15, 38.75)
_TILE_ZOOM = 12  # a pixel is one cell


def make_position(east_m=0.0, north_m=0.0):
    lon = ORIGIN[0] + east_m / METRES_PER_DEGREE / math.cos(math.radians(ORIGIN[1]))
    return round(lon, 6), round(ORIGIN[1] + north_m / METRES_PER_DEGREE, 6)


def make_time(day, hour=12.0):
    return int(MIDNIGHT + day * DAY + hour * HOUR)


def make_track(user, start_time, *stops):
    """Fixes of a walk through `stops`, each a position and the hours spent there."""
    rows, time, previous = [], start_time, None
    for position, hours in stops:
        if previous:
            step_count = int(distance_m(*previous, *position) // 30) + 1
            for point in np.linspace(previous, position, step_count, endpoint=False)[1:]:
                rows.append((user, time := time + 20, *point))
        rows += [(user, time + 20 + s, *position) for s in range(0, int(hours * HOUR) + 1, 600)]
        time, previous = rows[-1][1], position
    return pl.DataFrame(rows, ["user", "time", "lon", "lat"], orient="row")


def make_visits(position, user_count=5, prefix="user", hour=12.0, **columns):
    """An hour's visit by each of several users, each on a day of their own."""
    lon, lat = position
    visits = pl.DataFrame(
        {"user": f"{prefix}{n}", "time": make_time(n, hour), "lon": lon, "lat": lat, **columns}
        for n in range(user_count)
    )
    return visits.with_columns(end_time=pl.col("time") + HOUR)


def make_poi(place, position, category, name=None, **columns):
    lon, lat = position
    row = {"place": place, "name": name or place.title(), "category": category}
    return pl.DataFrame([{**row, "lon": lon, "lat": lat, **columns}])


def save_photo(path, position, day, hour=12):
    """A JPEG taken on a day of January 2024, in the north-western hemisphere."""
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (position[1], 0, 0), 3: "W", 4: (-position[0], 0, 0)}
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"2024:01:{day:02} {hour:02}:00:00"}
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (64, 48), "teal").save(path, "JPEG", exif=exif)


def list_places(service):
    """The mined places' properties, with their `id` and `position`."""
    features = ok(service.client.get("/locations?limit=1000"))["features"]
    return [
        feature["properties"]
        | {"id": feature["id"], "position": feature["geometry"]["coordinates"]}
        for feature in features
    ]


def find_place(service, position, radius_m=150):
    near = (p for p in list_places(service) if distance_m(*p["position"], *position) <= radius_m)
    return next(near, None)


def list_tips(service, location_id):
    tips = ok(service.client.get(f"/locations/{location_id}/tips?limit=1000"))["tips"]
    return [tip["text"] for tip in tips]


def list_photos(service, location_id):
    return ok(service.client.get(f"/locations/{location_id}/photos?limit=1000"))["photos"]


def has_path(service, position, radius_m=120):
    """Whether the path tiles draw anything within `radius_m` of `position`."""
    lon, lat = position
    width = 256 << _TILE_ZOOM
    x = int((lon + 180) / 360 * width)
    y = int((1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2 * width)
    reach = int(radius_m / (360 * METRES_PER_DEGREE * math.cos(math.radians(lat)) / width))
    tiles = {}
    for dx, dy in np.ndindex(2 * reach + 1, 2 * reach + 1):
        if math.hypot(dx - reach, dy - reach) <= reach:
            (tile_x, column), (tile_y, row) = (
                divmod(x + dx - reach, 256),
                divmod(y + dy - reach, 256),
            )
            url = f"/tiles/paths/{_TILE_ZOOM}/{tile_x}/{tile_y}.png"
            if url not in tiles:
                tiles[url] = Image.open(io.BytesIO(service.client.get(url).content)).convert("RGBA")
            if tiles[url].getpixel((column, row))[3]:
                return True
    return False

"""Stay detection beside trackintel, on GeoLife and on tracks made to be hard.

Both take fixes that are already in memory, on one core. trackintel follows the published
pseudocode rather than the definition, so its count of stays differs.
"""

import warnings
from collections.abc import Iterator
from functools import partial

import geopandas as gpd
import numpy as np
import pandas as pd
import trackintel

from app.geo import METRES_PER_DEGREE
from app.mining.stays import MAX_SILENCE_S, find_stays
from app.records import Track
from benchmarks.common import Row, best_seconds, data_path
from benchmarks.locations import geolife_track

GEOLIFE_PEOPLE = 8
HARD_FIXES = 200_000


def pacing() -> Track:
    """100 fixes a second at two spots in turn. Each is left briefly, just too soon for a stay."""
    east_m = np.arange(HARD_FIXES) % 2 * 150.0
    east_m[::100_000], east_m[1::100_000] = -100, 250
    return Track(np.arange(HARD_FIXES) / 100, east_m / METRES_PER_DEGREE, np.zeros(HARD_FIXES))


def compare(title: str, tracks: list[Track]) -> Row:
    fixes = sum(len(track.time) for track in tracks)
    ours = best_seconds(lambda: [find_stays(track) for track in tracks])
    time, lon, lat = map(np.concatenate, zip(*tracks, strict=True))
    table = {
        "user_id": np.repeat(np.arange(len(tracks)), [len(track.time) for track in tracks]),
        "tracked_at": pd.to_datetime(time, unit="s", utc=True),
    }
    points = gpd.GeoDataFrame(table, geometry=gpd.points_from_xy(lon, lat), crs="EPSG:4326")
    detect = partial(
        trackintel.Positionfixes(points).generate_staypoints,
        dist_threshold=200,
        time_threshold=20,
        gap_threshold=MAX_SILENCE_S / 60,
        include_last=True,
    )
    theirs = best_seconds(detect, repeats=1)
    return Row.of_times(f"{title}: {fixes:,} fixes", ours, "trackintel", theirs)


def rows() -> Iterator[Row]:
    warnings.simplefilter("ignore")
    people = list(map(geolife_track, sorted(data_path("geolife/Data").iterdir())[:GEOLIFE_PEOPLE]))
    cases = {
        f"GeoLife, {len(people)} people": people,
        "Part of one person": [Track(*(column[:5000] for column in people[0]))],
        "Pacing between two spots": [pacing()],
    }
    yield Row("**Stay detection**")
    yield from (compare(*case) for case in cases.items())

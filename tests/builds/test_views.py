"""Views against a plain reference, on a seeded world of several cities."""

import numpy as np
import polars as pl
import pytest

from app.geo import Box, Circle, distance_m
from app.mining.frames import LOCATIONS, PLACE_LEVEL
from app.mining.hierarchy import add_areas
from app.published.views import ROOT, Views
from app.records import conform

CITIES = np.array([(2.35, 48.85), (179.99, -16.8), (-74.0, 40.7)])


@pytest.fixture(scope="module")
def world():
    random = np.random.default_rng(0)
    lon, lat = (CITIES.repeat(100, 0) + random.normal(0, 0.03, (300, 2))).T
    places = pl.DataFrame({"lon": (lon + 180) % 360 - 180, "lat": lat}).with_columns(
        level=PLACE_LEVEL, radius_m=50.0, visitors=5, visits=5, role=pl.lit("sight")
    )
    locations = conform(add_areas(conform(places, LOCATIONS)), LOCATIONS).with_columns(
        visitors=5, hidden=pl.int_range(pl.len()).is_in([3, 140])
    )
    interest = random.integers(1, 30, (4, len(locations))) / 30  # with many ties
    return locations, interest, Views(locations, interest)


def lineage(locations, row):
    parent = locations["parent"][row]
    return [ROOT] if parent < 0 else [*lineage(locations, parent), parent]


def test_a_view_is_ranked_by_the_lowest_region_that_holds_it(world):
    locations, interest, views = world
    random, levels_seen = np.random.default_rng(1), set()
    for _ in range(150):
        lon, lat = CITIES[random.integers(3)] + random.normal(0, 0.03, 2)
        reach = 10 ** random.uniform(-2.5, 2.5)
        box = Box.wrapped(lon - reach, lat - reach, lon + reach, lat + reach)
        inside = box.contains(locations["lon"].to_numpy(), locations["lat"].to_numpy())
        rows = [row for row in np.flatnonzero(inside[:300]).tolist() if row not in (3, 140)]
        view = views.view(box)
        assert sorted(view.rows) == rows
        if rows:
            lines = zip(*(lineage(locations, row) for row in rows), strict=True)
            shared = [line[0] for line in lines if len(set(line)) == 1]
            assert (view.region, view.region_level) == (shared[-1], len(shared))
            best = sorted(rows, key=lambda row: -interest[len(shared) - 1, row])
            assert views.best(view, 7)[0] == best[:7]
            levels_seen.add(view.region_level)
    assert levels_seen == {1, 2, 3, 4}


def test_a_circle_crosses_the_antimeridian(world):
    locations, _, views = world
    lon, lat = locations["lon"].to_numpy()[:300], locations["lat"].to_numpy()[:300]
    near = set(np.flatnonzero(distance_m(180.0, -16.8, lon, lat) <= 3000)) - {140}
    rows = views.view(Circle(180.0, -16.8, 3000.0)).rows
    assert set(rows) == near
    assert lon[rows].min() < 0 < lon[rows].max()

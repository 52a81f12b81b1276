import io

import numpy as np
import polars as pl
import pytest
from PIL import Image

from app.geo import METRES_PER_DEGREE, distance_m
from app.mining.frames import ZONES
from app.mining.paths import GRID_ZOOM, Paths, cell_number, cell_position, crossed_cells, fit_paths
from app.mining.rules import Rules
from app.published.tiles import MAX_ZOOM, draw_tile
from app.records import Track


def walk(day, lon=116.3, lat=39.9, step_m=100, step_s=60, fixes=21):
    """Eastwards, in a straight line."""
    steps = np.arange(fixes)
    east = lon + steps * step_m / METRES_PER_DEGREE / np.cos(np.radians(lat))
    return Track(day * 86_400.0 + steps * step_s, (east + 180) % 360 - 180, np.full(fixes, lat))


def fit(tracks, zones=(), min_visitors=5):
    private = pl.DataFrame(list(zones), ZONES, orient="row")
    return fit_paths(enumerate(map(crossed_cells, tracks)), private, Rules(min_visitors))


def centres(paths):
    x, y = ((axis + 0.5) / 2**GRID_ZOOM for axis in cell_position(paths.cells))
    return x * 360 - 180, np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * y))))


def opacity(paths, zoom, x, y):
    tile = Image.open(io.BytesIO(draw_tile(paths, zoom, x, y)))
    return np.array(tile.convert("RGBA"))[..., 3]


def test_a_walk_of_five_people_is_an_unbroken_line():
    paths = fit(map(walk, range(5)))
    lon, lat = centres(paths)
    assert set(np.diff(cell_position(paths.cells)[0])) == {1}
    assert distance_m(lon[0], lat[0], 116.3, 39.9) < 25
    assert distance_m(lon[0], lat[0], lon[-1], lat[-1]) == pytest.approx(2000, abs=30)


def test_wear_rises_only_when_people_double():
    wear = [fit(map(walk, range(people))).wear.max(initial=0) for people in (4, 5, 9, 10, 20)]
    assert wear == [0, 1, 1, 2, 3]


def test_one_persons_many_walks_count_once():
    every_day = Track(*np.hstack([walk(day) for day in range(9)]))
    assert fit([every_day], min_visitors=2).cells.size == 0


def test_one_recording_under_two_people_counts_once():
    assert fit(map(walk, [0, 1, 2, 3, 3])).cells.size == 0


@pytest.mark.parametrize("gap", [{"step_s": 600}, {"step_m": 1000, "step_s": 30}])
def test_gaps_are_not_bridged(gap):
    assert len(crossed_cells(walk(0, **gap))) == 21


@pytest.mark.parametrize("lon", [116.3, 179.99, -0.01])
@pytest.mark.parametrize("radius_m", [40, 250, 900])
def test_a_private_zone_takes_its_owner_out_of_the_count(lon, radius_m):
    tracks = [walk(day, lon) for day in range(5)]
    home = tracks[0].lon[10], 39.9
    whole = distance_m(*centres(fit(tracks)), *home)
    kept = distance_m(*centres(fit(tracks, [(0, *home, radius_m)])), *home)
    assert kept.min() > radius_m
    assert len(kept) >= (whole > radius_m + 165).sum()
    assert len(fit([*tracks, walk(5, lon)], [(0, *home, radius_m)]).cells) == len(whole)


def test_a_lone_fix_crosses_the_cell_that_a_web_map_shows_it_in():
    random = np.random.default_rng(0)
    for lon, lat in random.uniform([-180, -85], [180, 85], (500, 2)):
        paths = fit([Track(*np.array([[0.0], [lon], [lat]]))], min_visitors=1)
        exact = 0.5 + lon / 360, 0.5 - np.arcsinh(np.tan(np.radians(lat))) / (2 * np.pi)
        centre = np.ravel(cell_position(paths.cells)) + 0.5
        assert centre == pytest.approx(np.multiply(exact, 2**GRID_ZOOM), abs=0.51)


def test_no_fixes_and_the_poles():
    assert fit([Track(*np.empty((3, 0))), walk(0, lat=89.0)], min_visitors=1).cells.size == 0
    assert not opacity(fit([]), 0, 0, 0).any()


@pytest.mark.parametrize("zoom", range(MAX_ZOOM + 1))
def test_a_lone_cell_shows_in_its_place_at_every_zoom(zoom):
    cell = np.array([863_017, 397_315])
    paths = Paths(np.array([cell_number(*cell)]), np.ones(1, np.uint8))
    tile, pixel = np.divmod(((cell + 0.5) * 2.0 ** (zoom + 8 - GRID_ZOOM)).astype(int), 256)
    drawn = opacity(paths, zoom, *tile.tolist())
    assert drawn.shape == (256, 256)
    assert drawn[pixel[1], pixel[0]] == drawn.max() > 0


def test_tiles_join_without_a_seam_even_at_the_antimeridian():
    row = 2**19 + 16
    paths = Paths(
        np.array([cell_number(0, row), cell_number(2**20 - 1, row)]), np.full(2, 3, np.uint8)
    )
    east, west = opacity(paths, 15, 0, 2**14), opacity(paths, 15, 2**15 - 1, 2**14)
    assert np.array_equal(east, west[:, ::-1])
    alone = opacity(Paths(paths.cells[:1], paths.wear[:1]), 15, 0, 2**14)
    assert east[:, 0].max() > alone[:, 0].max()


def test_excluded_cells_do_not_reveal_the_exact_center_of_a_zone():
    tracks = [walk(day) for day in range(5)]
    centers = tracks[0].lon[10] + np.linspace(0, 0.004, 40)  # 340 m, or twelve cells
    outlines = {fit(tracks, [(0, lon, 39.9, 250)]).cells.tobytes() for lon in centers}
    assert len(outlines) <= 7

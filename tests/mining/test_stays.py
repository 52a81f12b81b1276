import numpy as np
import polars as pl
import pytest

from app.geo import METRES_PER_DEGREE, distance_m
from app.mining.stays import find_stays
from app.records import Track


def along_a_meridian(metres, minutes):
    north = np.array(metres, float) / METRES_PER_DEGREE
    return Track(np.array(minutes, float) * 60, np.zeros(len(north)), north)


def stays_only(track, *limits):
    return find_stays(track, *limits).filter(pl.col("kind") == "stay")


def by_the_definition(track, radius_m, minutes):
    time, lon, lat = track
    found, first = [], 0
    while first < len(time):
        outside = distance_m(lon[first], lat[first], lon[first:], lat[first:]) > radius_m
        silent = np.diff(time[first:], prepend=time[first]) > 12 * 3600
        stop = first + np.argmax(np.append(outside | silent, True))
        if time[stop - 1] - time[first] >= minutes * 60:
            found.append((time[first], time[stop - 1], lat[first:stop].mean()))
            first = stop
        else:
            first += 1
    return found


def test_the_definition_leaves_out_the_first_fix_outside():
    found = stays_only(along_a_meridian([0, 50, 100, 500, 1000], [0, 10, 25, 27, 30]))
    assert found.select("arrive", "leave").rows() == [(0, 25 * 60)]
    assert found["lat"].item() * METRES_PER_DEGREE == pytest.approx(50)


@pytest.mark.parametrize("origin", [(116, 40), (179.999, -17), (15, 78), (0, 0)])
@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_a_plain_reference(origin, seed):
    random = np.random.default_rng(seed)
    pace_m = np.repeat(random.choice([1, 4, 15, 90], 15), 100)
    east, north = (random.normal(0, pace_m).cumsum() / METRES_PER_DEGREE for _ in range(2))
    gaps = random.choice([0, 5, 30, 3000, 50_000], len(east), p=[0.02, 0.6, 0.374, 0.004, 0.002])
    track = Track(
        gaps.cumsum().astype(float), (origin[0] + east + 180) % 360 - 180, origin[1] + north
    )
    limits = random.choice([60, 200]), random.choice([5, 20])

    expected = by_the_definition(track, *limits)
    assert expected
    found = stays_only(track, *limits).select("arrive", "leave", "lat")
    np.testing.assert_allclose(found.to_numpy(), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("hours", "far_m", "count"), [(12, 50, 1), (12.1, 50, 0), (2, 900, 0)])
def test_a_silence_counts_if_short_enough_and_ending_inside(hours, far_m, count):
    assert len(find_stays(along_a_meridian([0, far_m], [0, hours * 60]))) == count


@pytest.mark.parametrize("fixes", [0, 1])
def test_too_few_fixes(fixes):
    assert find_stays(along_a_meridian([0] * fixes, [0] * fixes)).is_empty()


def test_a_stay_across_the_antimeridian_is_centred_on_it():
    track = Track(np.array([0.0, 1800]), np.array([179.9995, -179.9995]), np.zeros(2))
    assert abs(find_stays(track)["lon"].item()) == pytest.approx(180)


def test_a_walk_through_a_park_is_a_stroll_and_a_rest_in_it_a_stay():
    minutes = np.arange(121)
    to_and_fro = 450 - np.abs(minutes * 45 % 900 - 450)
    found = find_stays(along_a_meridian(np.where(minutes <= 80, to_and_fro, 0), minutes))
    assert found["kind"].to_list() == ["stroll", "stay"]
    assert found["leave"][0] < found["arrive"][1]
    assert found["on_foot"][0] > 0.8 > 0.2 > found["on_foot"][1]


def test_a_dense_log_that_never_quite_stays():
    """Each anchor is undone by one of two far-off fixes. A plain scan would take hours."""
    north = np.arange(1_000_000) % 2 * 150.0
    north[500_000:500_002] = -100, 250
    north[500_002:] += 30
    minutes = np.append(np.linspace(0, 10, len(north) - 1), 29)
    north[-1], minutes[500_000:-1] = 75, 10
    assert find_stays(along_a_meridian(north, minutes)).is_empty()

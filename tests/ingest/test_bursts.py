import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from app.geo import METRES_PER_DEGREE
from app.ingest.bursts import merge_bursts
from app.records import VISITS, conform


def photos(minutes, metres=0, **columns):
    time = 1.7e9 + 60 * np.array(minutes)
    lat = 45 + np.broadcast_to(metres, time.shape) / METRES_PER_DEGREE
    rows = {"user": "a", "time": time, "lon": 10.0, "lat": lat, "photos": 1, **columns}
    return conform(pl.DataFrame(rows), VISITS)


def test_a_burst_keeps_its_count_its_span_and_its_first_thumbnail():
    (visit,) = merge_bursts(photos([9, 0, 4], thumbnail=[b"c", b"a", b"b"])).to_dicts()
    assert (visit["photos"], visit["thumbnail"]) == (3, b"a")
    assert visit["end_time"] - visit["time"] == 9 * 60


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        (photos([0, 1, 200]), [2, 1]),
        (photos([0, 1, 2], user=["a", "b", "a"]), [2, 1]),
        (photos([0, 1, 2], place=["p", "q", "q"]), [1, 2]),
        (photos([0, 1], [0, 900], place=["p", "p"]), [2]),
        (photos([0, 1], place=["p", "p"], lon=None, lat=None), [2]),
        (photos(range(6), np.arange(6) * 90), [3, 3]),
    ],
    ids=["pause", "people", "neighbours", "large place", "place only", "stroll"],
)
def test_where_a_burst_ends(rows, counts):
    assert merge_bursts(rows)["photos"].to_list() == counts


def test_later_links_are_kept_but_are_no_visits():
    links = ["https://example.org/1", "https://example.org/2", None]
    merged = merge_bursts(photos([0, 1, 2], photo_url=links))
    assert merged["photo_url"].to_list() == links[:2]
    assert merged["time"].is_null().to_list() == [False, True]


@pytest.mark.parametrize("seed", range(5))
def test_no_photo_is_lost_and_merging_again_changes_nothing(seed):
    random = np.random.default_rng(seed)
    minutes, metres = np.cumsum(random.exponential(50, 200)), np.cumsum(random.normal(0, 90, 200))
    merged = merge_bursts(photos(minutes, metres))
    assert merged["photos"].sum() == 200 > len(merged)
    assert_frame_equal(merge_bursts(merged), merged)

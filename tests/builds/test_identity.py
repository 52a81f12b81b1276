import numpy as np
import polars as pl

from app.geo import METRES_PER_DEGREE
from app.mining.identity import FOOTPRINTS, match_ids


def spots(*rows):
    """Each is (id or visitors, metres east, place)."""
    return pl.DataFrame(
        [(number, 5, place, east / METRES_PER_DEGREE, 0.0, 200.0) for number, east, place in rows],
        FOOTPRINTS,
        orient="row",
    )


def match(new, old):
    ids, merged = match_ids(new.rename({"id": "visitors"}), old)
    return ids.to_list(), dict(merged.rows())


def test_match_ids_follows_place_only_within_a_kilometre():
    assert match(spots((5, 900, "a")), spots((7, 0, "a"))) == ([7], {})
    assert match(spots((5, 9000, "a")), spots((7, 0, "a"))) == ([None], {})
    assert match(spots((5, 9000, "a")), spots((7, 0, "a"), (8, 9000, "a"))) == ([8], {})


def test_two_places_on_one_spot_never_share_an_id():
    assert match(spots((5, 0, "b")), spots((7, 0, "a"))) == ([None], {})


def test_a_spot_keeps_its_id_when_it_shifts_or_gains_a_poi():
    new = spots((5, 50, None), (5, 1050, "museum"), (5, 5000, None))
    assert match(new, spots((7, 0, None), (8, 1000, None))) == ([7, 8, None], {})


def test_the_largest_part_of_a_split_keeps_the_id():
    assert match(spots((5, -50, None), (20, 150, None)), spots((7, 0, None))) == ([None, 7], {})


def test_the_other_part_of_a_merge_points_at_it():
    assert match(spots((10, 50, None)), spots((7, 0, None), (8, 200, None))) == ([7], {8: 0})


def test_an_unvisited_poi_takes_no_mined_id():
    assert match(spots((0, 50, "kiosk")), spots((7, 0, None))) == ([None], {})


def test_no_id_is_given_twice_and_an_unchanged_map_keeps_all():
    random = np.random.default_rng(0)
    for _ in range(20):
        old = spots(*((n, east, None) for n, east in enumerate(random.uniform(0, 3000, 15))))
        new = spots(*((5, east, None) for east in random.uniform(0, 3000, 15)))
        ids, merged = match(new, old)
        given = [each for each in ids if each is not None]
        assert len({*given, *merged}) == len(given) + len(merged)
        assert match(old, old) == (list(range(15)), {})

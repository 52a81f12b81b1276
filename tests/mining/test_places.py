import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from app.geo import distance_m
from app.mining.frames import HISTORY, LOCATIONS, REMARKS, ZONES
from app.mining.hierarchy import ancestors
from app.mining.locator import Locator
from app.mining.survey import Survey
from app.packing import pack, unpack
from tests.mining.worlds import at, build, check_in, crowd, mine, places, stay

FIVE = range(5)


def poi(name, category, where, **more):
    return {"place": name, "name": name, "category": category} | where | more


def strewn(count, width_m, height_m, seed=0):
    spots = np.random.default_rng(seed).uniform(-0.5, 0.5, (count, 2)) * (width_m, height_m)
    return [stay(user, at(*spot)) for user, spot in enumerate(spots)]


def test_nothing_at_all():
    found, ranking, moves = build()
    schemas = [found.locations, found.history, found.remarks, found.private]
    assert [frame.schema for frame in schemas] == [LOCATIONS, HISTORY, REMARKS, ZONES]
    assert (found.people, ranking.interest.shape, len(moves.source)) == (0, (4, 0), 0)
    assert Locator(found.locations).locate(np.zeros(1), np.zeros(1)).tolist() == [-1]


def test_one_person_gets_their_own_map_without_their_home():
    nights = [stay(0, at(), day, 22, 9) for day in range(40)]
    outings = [stay(0, at(2000 + 300 * n), 7 * n) for n in range(4)]
    found, ranking, _ = build(nights + outings, min_visitors=1)
    assert len(places(found)) == 4
    assert (ranking.interest[0] > 0).all()


def test_clusters_do_not_chain_through_a_city():
    found = mine(strewn(3000, 5000, 1000))
    located = found.history.drop_nulls("location")
    centres = found.locations[located["location"]]
    off_m = distance_m(*(f[axis].to_numpy() for f in (located, centres) for axis in ("lon", "lat")))
    assert len(located) > 2700
    assert off_m.max() <= 500
    assert places(found)["radius_m"].max() <= 500


def test_stays_strewn_along_a_street_are_one_place():
    assert places(mine(strewn(12, 420, 40)))["visitors"].to_list() == [10]


def test_two_crowded_doorways_stay_apart_despite_a_stray_between():
    stays = crowd(at(), range(30)) + crowd(at(150), range(30), hour=15) + [stay(40, at(75))]
    assert places(mine(stays))["visitors"].to_list() == [30, 30]


def test_places_are_never_merged_and_never_split():
    visits = [check_in(user, "a", at(400 * user)) for user in FIVE]
    visits += [check_in(user, "b", at(800), hour=15) for user in FIVE]
    assert sorted(places(mine(visits=visits))["place"]) == ["a", "b"]


def test_stays_join_the_venue_that_people_check_in_at():
    visits = [check_in(user, "tower", at(), name="Old Tower") for user in range(3)]
    found = mine(crowd(at(25), range(2, 5), hour=11.5), visits)
    assert places(found).select("name", "visitors").rows() == [("Old Tower", 5)]
    assert len(found.history) == 5, "a stay and the check-in during it are one visit"


def test_a_visit_with_only_a_place_takes_its_pois_position_and_name():
    visits = [check_in(user, key, name="Mine") for user in FIVE for key in ("Fort", "nowhere")]
    found = places(mine(visits=visits, pois=[poi("Fort", "castle| museum", at(7))]))
    assert found.select("name", "lon", "category").rows() == [("Fort", at(7)["lon"], "castle")]
    assert found["categories"].to_list() == [["castle", "museum"]]


def test_a_place_that_no_table_names_borrows_no_name():
    visits = [check_in(user, "17", at()) for user in FIVE]
    found = mine(visits=visits, pois=[poi("Gallery", "museum", at(5))])
    assert places(found)["name"].to_list() == [None]


def test_a_cluster_is_named_for_the_museum_not_its_kiosk_or_its_park():
    pois = [
        poi("Kiosk", "kiosk", at(2)),
        *(poi(f"Cafe {n}", "cafe", at(10, n)) for n in range(40)),
        poi("Museum", "museum", at(45), radius_m=40),
        poi("Park", "park", at(150), radius_m=450),
    ]
    assert places(mine(crowd(at()), pois=pois))["name"].to_list() == ["Museum"]


def test_a_far_poi_names_nothing():
    found = mine(crowd(at()), pois=[poi("Museum", "museum", at(200))])
    assert places(found)["name"].to_list() == [None]


def test_stays_at_both_ends_of_a_park_are_one_location():
    stays = crowd(at(-300), range(3)) + crowd(at(300), range(3, 6))
    found = mine(stays, pois=[poi("Park", "park", at(), radius_m=400)])
    assert places(found).select("name", "radius_m").rows() == [("Park", 500)]


def test_leftover_pois_come_last_and_only_if_worth_a_visit():
    pois = [
        poi("Square", "square", at()),
        poi("Square", "pedestrian area", at(60), place="its twin"),
        poi("Chapel", "church", at(900), notable=True),
        poi("Bank", "bank", at(1000)),
        poi("Grand Hotel", None, at(1100)),
        poi(None, "park", at(1200)),
    ]
    found = mine(crowd(at()), pois=pois).locations
    assert found["level"].to_list() == [5, 4, 3, 2, 5]
    assert found.select("name", "visitors", "parent").row(-1) == ("Chapel", 0, -1)


def test_a_city_holds_its_day_trips_but_not_its_rival():
    stays = [s for n in range(10) for s in crowd(at(700 * n), range(10), day=n)]
    stays += crowd(at(0, 60_000), day=11)
    stays += [s for n in range(8) for s in crowd(at(70_000, 700 * n), range(10), day=12 + n)]
    found = mine(stays)
    city = ancestors(found.locations)[1, places(found)["row"]]
    assert sorted(np.unique(city, return_counts=True)[1]) == [8, 11]


def test_areas_hold_their_places_across_the_antimeridian():
    fiji = (180.0, -16.8)
    visits = [
        check_in(user + 5 * n, name, at(east, 0, fiji), name=name)
        for n, (name, east) in enumerate({"Reef": -300, "Falls": 300}.items())
        for user in range(5 + 5 * n)
    ]
    areas = mine(visits=visits).locations.filter(pl.col("level") < 5)
    assert areas.select("name", "visitors").rows() == [("Around Falls", 15)] * 3
    assert (areas["lon"].abs() > 179.99).all()
    assert (areas["radius_m"] <= 550).all()


def test_a_trip_ends_at_a_long_gap_or_a_night_in_bed():
    stays = [stay(0, at(1000 * n), day, hour) for n, (day, hour) in enumerate(((0, 9), (0, 20)))]
    stays += [stay(0, at(5000), 0, 23, 8), stay(0, at(6000), 1, 8), stay(0, at(7000), 2, 9)]
    assert mine(stays).history["trip"].to_list() == [0, 0, 1, 2]


def test_the_locator_goes_by_place_first_and_then_by_circle():
    found = mine(crowd(at(2000), range(10)), [check_in(user, "a", at(), 1) for user in FIVE])
    spots = pl.DataFrame([at(2030), at(1000), at(2000), at(), at(20)])
    keys = pl.Series([None, None, "a", "unknown", None])
    rows = Locator(found.locations).locate(spots["lon"].to_numpy(), spots["lat"].to_numpy(), keys)
    assert rows.tolist() == [0, -1, 1, -1, 1]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_input_does_not_matter(seed):
    stays = strewn(400, 2000, 2000, seed)
    found, again = mine(stays), unpack(Survey, pack(mine(stays[::-1])))
    assert_frame_equal(found.locations, again.locations)
    assert_frame_equal(found.history, again.history)


@pytest.mark.parametrize("seed", range(10))
def test_small_untidy_crowds_a_block_apart_stay_whole_and_apart(seed):
    offsets = np.random.default_rng(seed).normal(0, 20, (3, 5, 2))
    stays = [
        stay(user, at(*(offsets[n, user] + (330 * n, 0))), n) for n in range(3) for user in FIVE
    ]
    assert places(mine(stays))["visits"].to_list() == [5, 5, 5]

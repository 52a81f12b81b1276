import numpy as np
import polars as pl

from app.mining.categories import category_from_name
from app.mining.roles import extend_hubs, role_of
from tests.mining.worlds import at, check_in, mine, places


def test_a_category_from_the_name_only_where_it_is_plain():
    expected = {
        "Park Hotel": "hotel",
        "Hilton Gatwick Airport": "hotel",
        "Hôtel de Ville": None,
        "Museum of Transport": "museum",
        "Musée d'Orsay": "museum",
        "Gare du Nord": "station",
        "Union_Station_(Toronto)": "station",
        "42nd Street - Times Square Station": "station",
        "City Zoo - Lions": "zoo",
        "Station Bar": "bar",
        "Corner Coffee Shop": "cafe",
        "Battersea Power Station": None,
        "Park Avenue": None,
        "Zanzibar": None,
        "Subway": None,
        "北海公园": "park",
        "東京駅": "station",
        "": None,
        None: None,
    }
    found = pl.DataFrame({"name": list(expected)}).select(category_from_name(pl.col("name")))
    assert dict(zip(expected, found.to_series(), strict=True)) == expected


def test_a_clear_category_outranks_the_name():
    cases = [
        ("Grand Central Terminal", None, "hub"),
        ("Grand Central Terminal", "landmark", "sight"),
        ("Union Station", "Structure", "hub"),
        ("Tay Bridge", "Transport", "sight"),
        ("Termini", "railway_station|shop", "hub"),
        (None, "Airport Lounge", "hub"),
        ("Engine 5", "fire station", "sight"),
        ("Sunrise", "guest_house", "lodging"),
        ("Sunrise", "Hotel Bar", "sight"),
        ("Sunrise", None, None),
    ]
    table = pl.DataFrame(cases, ["name", "category", "role"], orient="row")
    found = table.with_columns(role=role_of(pl.col("name"), pl.col("category")))
    assert found.rows() == cases


def sojourns(first=(), last=(), people=40):
    random = np.random.default_rng(0)
    return [
        check_in(user, str(place), at(1000 * place), hour=6 * step)
        for user in range(people)
        for step, place in enumerate([*first, *random.permutation(12)[:8].tolist(), *last])
    ]


def hubs(visits, **rules):
    return places(mine(visits=visits, **rules)).filter(pl.col("role") == "hub")["place"].to_list()


def test_where_visits_to_a_city_begin_and_end_is_a_hub():
    assert hubs(sojourns([20], [20])) == ["20"]


def test_where_people_set_out_for_far_away_is_a_hub():
    assert hubs(sojourns(last=[20, 900])) == ["20"]


def test_the_sight_that_everyone_sees_first_is_no_hub():
    assert hubs(sojourns([20])) == []


def test_chance_makes_no_hubs():
    assert hubs(sojourns(people=3), min_visitors=1) == []


def test_a_nameless_cluster_within_a_hubs_circle_is_part_of_it():
    table = pl.DataFrame([at(), at(300), at(300, 50), at(900)]).with_columns(
        role=pl.Series(["hub", "sight", "sight", "sight"]),
        name=pl.Series([None, None, "Cathedral", None]),
        place=None,
        radius_m=350.0,
    )
    assert extend_hubs(table)["role"].to_list() == ["hub", "hub", "sight", "sight"]

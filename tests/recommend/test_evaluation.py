import numpy as np
import polars as pl
import pytest

from app.recommend.evaluation import evaluate
from app.recommend.holdout import (
    has_real_times,
    hide_at_random,
    hide_city,
    hide_latest,
    republished,
)
from app.recommend.model import METHODS
from tests.recommend.worlds import World

TESTED = np.arange(40)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def assert_hidden_from_the_tested_only(history, split):
    assert split.hidden.height
    assert split.hidden.join(split.known, on=["user", "location"]).is_empty()
    others = ~pl.col("user").is_in(TESTED.tolist())
    assert split.known.filter(others).equals(history.filter(others))


def test_nothing_after_a_hidden_visit_is_known(world, random):
    split = hide_latest(world.history, TESTED, random)
    assert_hidden_from_the_tested_only(world.history, split)
    hidden = world.history.join(split.hidden, on=["user", "location"])
    both = hidden.join(split.known, on="user", suffix="_known")
    assert (both["arrive_known"] < both["arrive"]).all()


def test_a_city_is_hidden_whole_and_only_from_those_with_another(world, random):
    places = world.model.places
    split = hide_city(world.history, TESTED, places.cities_at(world.history), random)
    assert_hidden_from_the_tested_only(world.history, split)
    assert set(split.hidden["user"]) == set(TESTED[1::2])
    known = split.known.with_columns(city=places.cities_at(split.known).astype(np.int32))
    assert known.join(split.hidden, on=["user", "city"]).is_empty()


def test_about_a_quarter_is_hidden_at_random(world, random):
    split = hide_at_random(world.history, TESTED, world.model.places.ancestors[-2], random)
    assert_hidden_from_the_tested_only(world.history, split)
    assert 0.15 < split.hidden.height / world.history.filter(pl.col("user") < 40).height < 0.35


def test_made_up_times_are_noticed(world, random):
    uneven = world.history.with_columns(
        pl.col("arrive") + random.uniform(0, 600, world.history.height)
    )
    drawn = uneven.with_columns(arrive=random.random(uneven.height)).sort("user", "arrive")
    verdicts = [has_real_times(h, np.arange(120), random) for h in (uneven, world.history, drawn)]
    assert verdicts == [True, False, False]


def test_places_that_only_hidden_visits_published_are_withdrawn():
    known = pl.DataFrame({"user": [1, 1, 2, 2], "location": [7, 8, 7, None]})
    assert republished(known, 2)["location"].to_list() == [7, None, 7, None]


def test_the_table_scores_every_method_and_auto_beats_popularity(world):
    table = evaluate(world.locations, world.history, world.rules)
    rows = table.rows_by_key("method", named=True, unique=True)
    assert set(METHODS) < set(rows)
    for column in ("latest: nDCG@10", "new city: MAP"):
        assert rows["auto"][column] > 1.1 * rows["popular"][column]


@pytest.mark.parametrize(
    "histories", [{}, {0: ["north bar 1"]}, {0: ["north bar 1", "south bar 1"]}]
)
def test_too_little_data_gives_an_empty_table(histories):
    tiny = World(histories, min_visitors=1)
    assert evaluate(tiny.locations, tiny.history, tiny.rules).is_empty()

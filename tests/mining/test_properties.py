"""What must hold of any build, tried on small worlds of awkward data."""

import numpy as np
import polars as pl
import pytest

from app.mining.frames import HISTORY, LOCATIONS
from app.mining.hierarchy import ancestors
from tests.mining.worlds import at, build, check_in, places, stay

ORIGINS = [(179.9995, 10), (-0.001, 0.001), (40, 89.97), (-70, -33)]


def awkward_world(random):
    def pick(*options):
        return options[random.integers(len(options))]

    def somewhere():
        return at(*random.integers(3, size=2) * pick(30, 700), pick(*ORIGINS[: pick(1, 4)]))

    def labels():
        return {
            "name": pick(None, "", "Home", "Airport", "<b>(", "Park"),
            "category": pick(None, None, "", "|", "hotel", "museum|cafe"),
        }

    def several(make):
        return [make(int(random.integers(8))) for _ in range(pick(0, 1, 5, 150))]

    def when():
        return int(random.integers(pick(3, 40, 20_000))), float(random.uniform(0, 24))

    keys = (None, "a", "b", "c", "d")
    return (
        several(lambda u: stay(u, somewhere(), *when(), pick(0.4, 1, 9), on_foot=pick(None, 0.5))),
        several(
            lambda u: (
                check_in(u, pick(*keys), pick(None, somewhere()), *when(), **labels())
                | pick({}, {}, {"time": None, "text": "x"}, {"end_time": 0.0}, {"photos": 3})
            )
        ),
        several(
            lambda _: (
                {"place": pick(*keys), "radius_m": pick(None, 0.0, 80.0, 9000.0)}
                | labels()
                | somewhere()
            )
        )[:6],
    )


@pytest.mark.parametrize("seed", range(24))
def test_any_build_is_sound(seed):
    random = np.random.default_rng(seed)
    least = 1 + seed % 3
    found, ranking, moves = build(
        *awkward_world(random), min_visitors=least, interest=("effort", "visits")[seed % 2]
    )
    locations, mined = found.locations, places(found)
    assert (locations.schema, found.history.schema) == (LOCATIONS, HISTORY)
    required = ["level", "parent", "lon", "lat", "radius_m", "role", "visitors", "timezone"]
    assert locations.select(required).fill_nan(None).drop_nulls().height == len(locations)
    assert locations["place"].drop_nulls().is_unique().all()
    assert mined["row"].to_list() == list(range(len(mined)))
    assert mined["radius_m"].is_between(50, 500).all()

    people = (
        found.history.drop_nulls("location").group_by("location").agg(pl.col("user").n_unique())
    )
    assert (people.sort("location")["user"] // least * least).to_list() == mined[
        "visitors"
    ].to_list()

    lineage, rows = ancestors(locations), mined["row"].to_numpy()
    assert (lineage[1:, rows] >= 0).all()
    for regions, interest in zip(lineage[:, rows], ranking.interest[:, rows], strict=False):
        assert (interest > 0).all()
        assert np.bincount(np.unique(regions, return_inverse=True)[1], interest) == pytest.approx(1)
    assert (moves.score[0] > 0).all()
    assert (ranking.experts["experience"] > 0).all()

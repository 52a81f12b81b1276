"""Small made-up towns for the planner."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from app.geo import Position
from app.mining.frames import HISTORY, LOCATIONS, PLACE_LEVEL
from app.mining.interest import Ranking
from app.mining.moves import Moves
from app.mining.rules import Rules
from app.planning.hours import Hours
from app.planning.legs import LEGS
from app.planning.planner import Planner
from app.planning.query import Query, Spot
from app.planning.travel import TravelModel, fit_travel, sights
from app.records import conform

CENTRE = Spot(Position(24.94, 60.17))
NO_LEGS = LEGS.to_frame().with_columns(user=0)


@dataclass
class Town:
    locations: pl.DataFrame
    travel: TravelModel
    hours: Hours

    def planner(self, minutes, start=CENTRE, destination=None, liking=1.0, **options):
        query = Query(start, destination or start, minutes, **options)
        return Planner(self.travel, self.hours, query, sights(self.locations) * liking)

    def plan(self, minutes, *ends, **options):
        return self.planner(minutes, *ends, **options).plan()


def town(count, seed=0, interest=None, moves=(), history=(), legs=NO_LEGS, visited=None, **columns):
    """`count` places within about 2 km of CENTRE. `moves` are (source, target, score)."""
    luck = np.random.default_rng(seed)
    usual = {
        "lon": CENTRE.position.lon + luck.uniform(-0.03, 0.03, count),
        "lat": CENTRE.position.lat + luck.uniform(-0.015, 0.015, count),
        "typical_stay_minutes": luck.integers(15, 90, count),
        "level": [PLACE_LEVEL] * count,
        "radius_m": [50] * count,
        "role": ["sight"] * count,
        "visitors": [10] * count,
        "timezone": ["Europe/Helsinki"] * count,
    }
    locations = conform(pl.DataFrame(usual | columns), LOCATIONS)
    interest = luck.lognormal(size=count) if interest is None else np.array(interest, float)
    source, target, score = np.array(moves, float).reshape(-1, 3).T
    travel = fit_travel(
        locations,
        conform(pl.DataFrame(history), HISTORY),
        legs,
        Ranking(interest[None], pl.DataFrame()),
        Moves(source.astype(int), target.astype(int), np.ones(len(score), int), score[None]),
        Rules(),
    )
    visited = np.ones((count, 24), bool) if visited is None else visited
    return Town(locations, travel, Hours(locations, visited))


def stops_of(trip):
    return [stop.row for stop in trip.stops]

"""Who is in the city, and when."""

from datetime import date

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Ints
from app.simulation.kinds import LEISURE_NAMES
from app.simulation.streets import Streets

_NEW_YEAR = (date(2025, 1, 1) - date(1970, 1, 1)).days
_WELL_TRAVELLED_SHARE = 0.1


def make_people(
    visitors: int,
    residents: int,
    tracked_share: float,
    places: pl.DataFrame,
    streets: Streets,
    random: np.random.Generator,
) -> pl.DataFrame:
    """A row a person. `bed`, `office` and `station` are nodes of the streets, or -1."""
    count = visitors + residents
    resident = np.arange(count) >= visitors
    anchors = len(streets.metres)
    corners = streets.points[anchors:]
    from_anchors = KDTree(streets.points[:anchors]).query(corners)[0]
    home = anchors + random.choice(np.flatnonzero(from_anchors > 400), count)
    hotel = _pick(places, "hotel", count, random)
    travelled = ~resident & (np.arange(count) % round(1 / _WELL_TRAVELLED_SHARE) == 0)
    return pl.DataFrame(
        {
            "user": [f"visitor-{n + 1:03}" for n in range(visitors)]
            + [f"resident-{n + 1:03}" for n in range(residents)],
            "resident": resident,
            "well_travelled": travelled,
            "taste": random.choice(LEISURE_NAMES, count),
            "tracked": resident | travelled | (random.random(count) < tracked_share),
            "cyclist": random.random(count) < 0.25,
            "longest_walk_m": random.uniform(1300, 2600, count),
            "bed": np.where(resident | (hotel < 0), home, hotel),
            "office": np.where(resident, random.integers(len(places), anchors, count), -1),
            "station": np.where(resident, -1, _pick(places, "station", count, random)),
        },
        schema_overrides={"user": pl.String},
    )


def make_spells(people: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """The runs of days that are recorded: a visitor's trips, or a resident's week in each season.

    A row a spell: the person's columns, `person`, `first_day` (since 1970) and `days`.
    """
    spells = np.select([people["resident"], people["well_travelled"]], [4, 3], 1)
    person = np.repeat(np.arange(len(people)), spells)
    nth = np.arange(len(person)) - np.searchsorted(person, person)
    part_of_year = 364 // spells[person]
    day = nth * part_of_year + (random.beta(1.5, 1.5, len(person)) * (part_of_year - 8)).astype(int)
    days = np.where(people["resident"].to_numpy()[person], 7, random.integers(2, 4, len(person)))
    return people[person].with_columns(person=person, first_day=_NEW_YEAR + day, days=days)


def _pick(places: pl.DataFrame, kind: str, count: int, random: np.random.Generator) -> Ints:
    """Rows of one kind, drawn by their appeal; -1 where the city has none."""
    weight = places["appeal"].to_numpy() * (places["kind"] == kind).to_numpy()
    if not weight.any():
        return np.full(count, -1)
    return random.choice(len(places), count, p=weight / weight.sum())

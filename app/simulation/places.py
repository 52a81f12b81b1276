"""The POIs that simulated people know of: how appealing each is, and when it is open."""

from datetime import datetime, timedelta
from importlib.resources import files

import numpy as np
import polars as pl
from opening_hours import OpeningHours, validate

from app.arrays import Bools, Floats
from app.errors import InvalidInput
from app.simulation.kinds import CATEGORIES, LEISURE, LEISURE_NAMES

_MOST_OF_A_KIND = 30
_ROUTES = 4
_ROUTE_STOPS = 3
_A_MONDAY = datetime.fromisoformat("2025-05-05")


def rome() -> pl.DataFrame:
    """Well-known places in Rome. Positions and hours are approximate, and appeal is invented."""
    table = pl.read_csv(files("app.simulation").joinpath("rome.csv").read_bytes())
    return table.with_columns(
        place=pl.format("rome-{}", pl.int_range(1, pl.len() + 1)),
        notable=pl.col("radius_m").is_not_null()
        & ((pl.col("appeal") >= 10) | (pl.col("category") == "church")),
    )


def choose_places(pois: pl.DataFrame, appeal: Floats) -> pl.DataFrame:
    """The most appealing named POIs of each kind, best first.

    Adds `kind`, `appeal` and the usual `stay_minutes`, which is longer at larger places.
    """
    category = pl.col("category").str.to_lowercase()
    kinds = [
        pl.when(text.str.contains(pattern)).then(pl.lit(name))
        for text in (category.str.split("|").list.first(), category)
        for name, pattern in CATEGORIES.items()
    ]
    some_sight = pl.when(category.is_null() | pl.col("notable")).then(pl.lit("history"))
    places = (
        pois.with_columns(kind=pl.coalesce(*kinds, some_sight), appeal=appeal)
        .drop_nulls(["kind", "name"])
        .sort("appeal", descending=True, maintain_order=True)
        .unique(["lon", "lat"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("kind") < _MOST_OF_A_KIND)
    )
    if not places["kind"].is_in(LEISURE_NAMES).any():
        raise InvalidInput("None of these POIs is a place that a visitor would go to.")
    usual = {kind.name: float(kind.stay_minutes) for kind in LEISURE}
    size = (pl.col("radius_m").cast(pl.Float64).fill_null(60).clip(20, 200) / 60) ** 0.35
    return places.with_columns(
        stay_minutes=(pl.col("kind").replace_strict(usual, default=None) * size).round()
    )


def invent_appeal(pois: pl.DataFrame, random: np.random.Generator) -> Floats:
    """A long-tailed appeal for each POI, higher for the notable ones."""
    notable = pois["notable"].fill_null(False).to_numpy()
    return random.lognormal(0, 1, len(pois)) * np.where(notable, 8, 1)


def open_hours(places: pl.DataFrame) -> Bools:
    """[place, hour of the week]: whether it is open throughout that hour."""
    hours = [_A_MONDAY + timedelta(hours=hour) for hour in range(7 * 24)]
    most_of_it = timedelta(minutes=59)
    rules = [
        OpeningHours(text if text and validate(text) else "24/7")
        for text in places["opening_hours"]
    ]
    return np.array(
        [[rule.is_open(at) and rule.is_open(at + most_of_it) for at in hours] for rule in rules]
    )


def popular_routes(places: pl.DataFrame, metres: Floats) -> list[list[int]]:
    """Runs of rows that people like to follow: a top sight, and on to the best that are near."""
    appeal = places["appeal"].to_numpy()
    free = places["kind"].is_in(["history", "art", "outdoors"]).to_numpy().copy()
    routes: list[list[int]] = []
    while len(routes) < _ROUTES and free.sum() >= _ROUTE_STOPS:
        route: list[int] = []
        for _ in range(_ROUTE_STOPS):
            pull = appeal * np.exp(-metres[route[-1]] / 500) if route else appeal
            route.append(int(np.argmax(np.where(free, pull, -1))))
            free[route[-1]] = False
        routes.append(route)
    return routes

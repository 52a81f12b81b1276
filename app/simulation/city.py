"""Putting a simulated city together."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from app.arrays import Floats
from app.geo import METRES_PER_DEGREE
from app.records import FIXES, POIS, VISITS, conform
from app.simulation.days import live
from app.simulation.people import make_people, make_spells
from app.simulation.places import choose_places, invent_appeal, popular_routes, rome
from app.simulation.recordings import record_fixes, record_visits
from app.simulation.streets import Streets
from app.timezones import zone_at

_RESIDENTS_AN_OFFICE = 6
_MOST_OFFICES = 100


@dataclass(frozen=True)
class City:
    """What was recorded (`fixes`, `visits`, `pois`), and the truth behind it."""

    fixes: pl.DataFrame
    visits: pl.DataFrame
    pois: pl.DataFrame

    places: pl.DataFrame
    """The POIs that people know of, best first, with `kind`, `appeal` and `stay_minutes`."""

    people: pl.DataFrame
    """`user`, `resident`, `well_travelled`, `taste` (a kind), `tracked`, and for residents
    `home_lon`, `home_lat`, `work_lon` and `work_lat`."""

    stops: pl.DataFrame
    """Where everybody really was: `user`, `place` (null at home and work), `lon`, `lat`, `arrive`,
    `leave`, and the `depart` and `mode` of the journey there."""

    routes: list[list[str]]
    """Runs of places that people like to visit in this order."""

    def write(self, folder: Path) -> None:
        """Save what was recorded, as Parquet tables that `trodden import` reads."""
        folder.mkdir(parents=True, exist_ok=True)
        instant = (pl.col("time") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))
        visits = ["user", instant, "lon", "lat", "place", "name", "category", "text", "photos"]
        tables = {
            "pois": self.pois,
            "visits": self.visits.select(visits),
            "fixes": self.fixes.select("user", instant, "lon", "lat", accuracy="accuracy_m"),
        }
        for name, table in tables.items():
            if len(table):
                table.write_parquet(folder / f"{name}.parquet")


def simulate(
    seed: int = 0,
    *,
    visitors: int = 400,
    residents: int = 60,
    pois: pl.DataFrame | None = None,
    tracked_share: float = 0.8,
    fix_seconds: float = 20,
) -> City:
    """A year of one city. The same arguments give the same city.

    `pois` are one city's, as in `app.records.POIS`, optionally with an `appeal`; Rome's if None.
    Visitors outside `tracked_share` only check in. Moving phones report every `fix_seconds`.
    """
    random = np.random.default_rng(seed)
    given = rome() if pois is None else pois
    numbered = pl.format("simulated-{}", pl.int_range(pl.len()))
    pois = conform(given, POIS).with_columns(pl.col("place").fill_null(numbered))
    appeal = given["appeal"].to_numpy() if "appeal" in given else invent_appeal(pois, random)
    places = choose_places(pois, appeal.astype(float))

    plane = _Plane(*places.select(pl.col("lon", "lat").quantile(0.5, "nearest")).row(0))
    offices = min(residents // _RESIDENTS_AN_OFFICE + 1, _MOST_OFFICES)
    streets = Streets.around(plane.metres(places), offices, random)
    nodes = plane.degrees(pl.DataFrame(streets.points, ["east", "north"], orient="row"))
    routes = popular_routes(places, streets.metres[: len(places), : len(places)])

    people = make_people(visitors, residents, tracked_share, places, streets, random)
    stops = live(make_spells(people, random), places, routes, streets, random)
    stops = _in_utc(stops, zone_at(plane.lon, plane.lat))
    stops = stops.hstack(people.select("user", "tracked", "taste")[stops["person"]])
    fixes = record_fixes(stops.filter("tracked"), streets, fix_seconds, random)
    place_of_node = places["place"].extend_constant(None, len(nodes) - len(places))
    return City(
        fixes=conform(plane.degrees(fixes), FIXES),
        visits=conform(record_visits(stops, places, random), VISITS),
        pois=pois,
        places=places,
        people=people.select(
            "user",
            "resident",
            "well_travelled",
            "taste",
            "tracked",
            *(
                pl.when("resident").then(nodes[axis][people[node]]).alias(f"{name}_{axis}")
                for name, node in (("home", "bed"), ("work", "office"))
                for axis in ("lon", "lat")
            ),
        ),
        stops=stops.select("user", "depart", "mode", "arrive", "leave").hstack(
            nodes.select("lon", "lat", place=place_of_node)[stops["node"]]
        ),
        routes=[places["place"][route].to_list() for route in routes],
    )


@dataclass(frozen=True)
class _Plane:
    """A flat map around one position, in metres east and north of it."""

    lon: float
    lat: float

    @property
    def _metres_per_degree_east(self) -> float:
        return float(METRES_PER_DEGREE * np.cos(np.radians(self.lat)))

    def metres(self, positions: pl.DataFrame) -> Floats:
        return positions.select(
            ((pl.col("lon") - self.lon + 180) % 360 - 180) * self._metres_per_degree_east,
            (pl.col("lat") - self.lat) * METRES_PER_DEGREE,
        ).to_numpy()

    def degrees(self, points: pl.DataFrame) -> pl.DataFrame:
        lon = (self.lon + pl.col("east") / self._metres_per_degree_east + 180) % 360 - 180
        lat = self.lat + pl.col("north") / METRES_PER_DEGREE
        return points.with_columns(lon=lon.round(6), lat=lat.round(6))


def _in_utc(stops: pl.DataFrame, zone: str) -> pl.DataFrame:
    """Each spell keeps the offset of its first noon, so a change of clocks reorders nothing."""
    noon = pl.col("arrive").first().over("spell") // 86_400 * 86_400 + 43_200
    instant = (noon * 1000).cast(pl.Int64).cast(pl.Datetime("ms")).dt.replace_time_zone(zone)
    return stops.with_columns(pl.col("depart", "arrive", "leave") - (noon - instant.dt.epoch("s")))

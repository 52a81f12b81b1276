"""How much interest the itinerary search finds, and how fast, beside PyVRP and an exact solver.

The graphs are random sets of the places mined from Gowalla's check-ins in New York. The best known
answer is the best of all solvers, among them this search with 30 times its usual work.
"""

import argparse
import time
from itertools import product

import numpy as np
import polars as pl

from app.mining.frames import STAYS, STORED_VISITS, ZONES
from app.mining.rules import Rules
from app.mining.survey import survey
from app.planning.evaluation import fit_without_tracks
from app.planning.graph import Routed, Terrain
from app.planning.hours import NO_HOURS
from app.planning.planner import Planner
from app.planning.query import Query
from app.planning.search import DESTINATION, START, search
from app.planning.travel import TravelModel
from app.records import POIS, conform
from benchmarks.common import data_path, print_table
from benchmarks.itineraries_peers import by_pyvrp, exactly

SIZES = (30, 100, 300)
HOURS = (2, 4, 8, 12)


def new_york() -> TravelModel:
    folder = data_path("gowalla-nyc")
    layout = {"separator": "\t", "has_header": False, "quote_char": None}
    visits = pl.read_csv(
        folder / "gowalla_events.csv.gz",
        new_columns=["user", "time", "lat", "lon", "place"],
        **layout,
    ).with_columns(pl.col("time").str.to_datetime(time_zone="UTC").dt.epoch("s"))
    pois = pl.read_csv(
        folder / "gowalla_venues.csv", new_columns=["place", "name", "lat", "lon"], **layout
    )
    frames = STAYS.to_frame(), conform(visits, STORED_VISITS), conform(pois, POIS), ZONES.to_frame()
    mined = survey(*frames, Rules())
    return fit_without_tracks(mined.locations, mined.history, Rules())


def random_query(travel: TravelModel, size: int, hours: int, luck: np.random.Generator) -> Planner:
    """A query that leaves at least one of `size` places within reach."""
    while True:
        start, destination, *rows = luck.permutation(travel.places)[: size + 2].tolist()
        liking = np.zeros(len(travel.stay))
        liking[rows] = 1
        ends = travel.spot(start), travel.spot(luck.choice([start, destination]))
        query = Query(*ends, 60 * hours, luck.choice(["walk", "auto"]), "interest", limit=1)
        planner = Planner(travel, NO_HOURS, query, liking)
        if planner.propose(Routed())[0].stops:
            return planner


def compare(planner: Planner, exact_seconds: float) -> dict[str, float]:
    """Each solver's percentage of the best known interest."""
    began = time.process_time()
    ours = planner.plan()[0].scores.interest
    seconds = time.process_time() - began

    terrain = Terrain(planner.travel, planner.query, NO_HOURS, Routed())
    graph = terrain.graph(np.flatnonzero(planner.liking), planner.query.duration_minutes)
    prize = np.concatenate([[0, 0], planner.travel.interest[graph.rows[2:]]])
    at_length = search(graph.problem, prize, np.array([START, DESTINATION]), 100_000_000)
    peer = by_pyvrp(graph.problem, prize, 100 * seconds)
    known = max(ours, peer, prize[at_length.paths].sum(axis=1).max())
    optimum = exactly(graph.problem, prize, known, exact_seconds)
    scale = 100 / max(known, optimum or 0)
    return {
        "ms": 1e3 * seconds,
        "ours": ours * scale,
        "peer": peer * scale,
        "proven": bool(optimum),
    }


def report(travel: TravelModel, repeats: int, exact_seconds: float) -> None:
    travel.warm()
    luck = np.random.default_rng(0)
    results = pl.DataFrame(
        {"size": str(size), **compare(random_query(travel, size, hours, luck), exact_seconds)}
        for size, hours, _ in product(SIZES, HOURS, range(repeats))
    )
    table = (
        pl.concat([results, results.with_columns(size=pl.lit("All"))])
        .group_by("size", maintain_order=True)
        .agg(pl.len(), pl.sum("proven"), pl.mean("ms", "ours", "peer"), worst=pl.min("ours"))
        .with_columns(pl.selectors.float().round(2))
    )
    header = ["Places", "Queries", "Optimum proven", "CPU ms", "Mean %"]
    print_table([*header, "PyVRP in 100 times as long, mean %", "Our worst %"], table.rows())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="queries for each size and budget")
    parser.add_argument("--exact-seconds", type=float, default=2, help="for each query")
    options = parser.parse_args()
    report(new_york(), options.repeats, options.exact_seconds)


if __name__ == "__main__":
    main()

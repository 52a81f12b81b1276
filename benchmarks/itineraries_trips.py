"""The Flickr trip benchmark of Chen, Ong and Xie (CIKM 2016), with `objective=popular`.

Each trip of three places or more is held out in turn, everything is mined again from the others,
and the planner gets its ends and its number of stops.
"""

import argparse

import numpy as np
import polars as pl

from app.mining.frames import STAYS, STORED_VISITS, ZONES
from app.mining.rules import Rules
from app.mining.survey import survey
from app.planning.evaluation import Agreement, fit_without_tracks, replay
from app.planning.travel import sights
from app.records import POIS, conform
from benchmarks.common import data_path, print_table

# F1 and pairs-F1 of the best of their methods in each city, from their released predictions.
CHEN = {
    "Edinburgh": (0.701, 0.444),
    "Glasgow": (0.801, 0.643),
    "Melbourne": (0.639, 0.351),
    "Osaka": (0.745, 0.511),
    "Toronto": (0.754, 0.518),
}


def read_city(city: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The POIs, and the visits with their `trip`."""
    folder = data_path("flickr-trips")
    pois = pl.read_csv(folder / f"poi-{city[:4]}.csv").select(
        place="poiID",
        name=pl.format("POI {}", "poiID"),
        category="poiCat",
        lon="poiLon",
        lat="poiLat",
    )
    visits = pl.read_csv(folder / f"traj-{city[:4]}.csv").select(
        user=pl.col("userID").rank("dense"),
        time="startTime",
        end_time="endTime",
        place=pl.col("poiID").cast(pl.String),
        photos="#photo",
        trip="trajID",
    )
    return conform(pois, POIS), visits.sort("trip", "time", maintain_order=True)


def leave_one_out(city: str, rules: Rules, every: int) -> list[Agreement]:
    pois, visits = read_city(city)
    trips = visits.group_by("trip", maintain_order=True).agg("place")
    scores = []
    for trip, places in trips.filter(pl.col("place").list.len() >= 3).gather_every(every).rows():
        others = conform(visits.filter(pl.col("trip") != trip), STORED_VISITS)
        mined = survey(STAYS.to_frame(), others, pois, ZONES.to_frame(), rules)
        travel = fit_without_tracks(mined.locations, mined.history, rules)
        rows = [mined.locations["place"].index_of(place) for place in places]
        scores.append(replay(travel, sights(mined.locations), rows, "popular"))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--min-visitors", type=int, default=5)
    parser.add_argument("--every", type=int, default=1, help="hold out only every nth trip")
    options = parser.parse_args()

    rows = {}
    for city, best in CHEN.items():
        scores = leave_one_out(city, Rules(min_visitors=options.min_visitors), options.every)
        rows[f"{city} ({len(scores)})"] = [*np.mean(scores, axis=0), *best]
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    print_table(
        ["City (trips)", "F1", "Pairs-F1", "F1 without the ends", "Chen: F1", "Chen: pairs-F1"],
        ([city, *(f"{score:.3f}" for score in scores)] for city, scores in rows.items()),
    )


if __name__ == "__main__":
    main()

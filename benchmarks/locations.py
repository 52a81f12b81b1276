"""How many of Beijing's top places a guidebook would name, from GeoLife's tracks alone.

The guidebook and the hubs are model-labelled circles that only this judge knows of.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from app import formats
from app.geo import Box, distance_m
from app.ingest.cleaning import clean_frame
from app.ingest.merging import merge
from app.mining.frames import PLACE_LEVEL, STAYS, STORED_VISITS, ZONES
from app.mining.hierarchy import CITY_LEVEL
from app.mining.interest import rank
from app.mining.moves import find_moves
from app.mining.rules import Rules
from app.mining.sequences import top_sequences
from app.mining.stays import find_endpoints, find_stays
from app.mining.survey import survey
from app.records import POIS, Track, conform
from app.store.runs import Run
from benchmarks.common import data_path, print_table

BEIJING = Box(115.4, 39.4, 117.5, 41.1)
TOP = 20
SAMPLES, KEPT = 10, 0.97


def geolife_track(folder: Path) -> Track:
    """One person's files, read and cleaned as an import would."""
    with formats.members(folder / "Trajectory", formats.Limits()) as files:
        batches = [batch for file in files for batch in formats.read(file, formats.Options())]
    fixes = clean_frame(pl.concat(batch.frame for batch in batches), Counter())
    return merge(
        [
            Run.of(
                None, Track(*fixes.select(Track._fields).to_numpy(order="fortran", writable=True).T)
            )
        ]
    ).track


def read_geolife_stays() -> pl.DataFrame:
    """Every user's STAYS, with the endpoints of their recordings."""
    tracks = map(geolife_track, sorted(data_path("geolife/Data").iterdir()))
    return pl.concat(
        conform(find(track).with_columns(user=user), STAYS)
        for user, track in enumerate(tracks)
        for find in (find_stays, find_endpoints)
    )


def judge(stays: pl.DataFrame, rules: Rules) -> tuple[int, int, int]:
    """Different guidebook places in the top 20, hubs aside; and sequences of two and of three."""
    found = survey(stays, STORED_VISITS.to_frame(), POIS.to_frame(), ZONES.to_frame(), rules)
    ranking = rank(found.locations, found.history, rules)
    moves = find_moves(found.locations, found.history, ranking, rules)
    lon, lat, level = (found.locations[name].to_numpy() for name in ("lon", "lat", "level"))
    in_view = BEIJING.contains(lon, lat) & (level == PLACE_LEVEL)

    known = pl.read_csv(Path(__file__).with_name("beijing_guidebook.csv"))
    circles = [known[name].to_numpy() for name in ("lon", "lat", "radius_m")]
    names = []
    for row in np.flatnonzero(in_view)[np.argsort(-ranking.interest[0, in_view])]:
        out = distance_m(lon[row], lat[row], *circles[:2]) / circles[2]
        name, hub = known.select("name", "hub").row(int(out.argmin()))
        if out.min() > 1 or not hub:
            names.append(name if out.min() <= 1 else None)
    two, three = (len(top_sequences(moves, in_view, n, 1000, CITY_LEVEL)) for n in (2, 3))
    return len(set(names[:TOP]) - {None}), two, three


def main() -> None:
    stays = read_geolife_stays()
    rows = []
    for rules in (Rules(), Rules(interest="visits")):
        samples = (stays.sample(fraction=KEPT, seed=seed) for seed in range(SAMPLES))
        scores = [judge(sample, rules)[0] for sample in samples]
        named, *sequences = judge(stays, rules)
        rows.append([rules.interest, named, f"{min(scores)} to {max(scores)}", *sequences])
    header = ["Weighting", f"Guidebook places in the top {TOP}", f"On {KEPT:.0%} of the stays"]
    print_table([*header, "Sequences of two", "Of three"], rows)


if __name__ == "__main__":
    main()

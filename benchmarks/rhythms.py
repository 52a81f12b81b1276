"""Rankings by time, on Gowalla's New York check-ins: do they foretell later visits?"""

import numpy as np
import polars as pl

from app.mining.evaluation import evaluate
from app.mining.frames import PLACE_LEVEL, STAYS, STORED_VISITS, ZONES
from app.mining.interest import rank
from app.mining.rhythms import fit_rhythms
from app.mining.rules import Rules
from app.mining.survey import Survey, survey
from app.records import POIS, conform
from benchmarks.common import data_path, print_table

HELD_OUT = (0.2, 0.35, 0.5)
DEPTHS = (10, 30)
LISTED = 20


def survey_new_york(rules: Rules) -> Survey:
    def read(name: str, *columns: str) -> pl.DataFrame:
        path = data_path("gowalla-nyc") / name
        return pl.read_csv(
            path, separator="\t", has_header=False, new_columns=columns, quote_char=None
        )

    visits = read("gowalla_events.csv.gz", "user", "time", "lat", "lon", "place")
    visits = visits.with_columns(pl.col("time").str.to_datetime(time_zone="UTC").dt.epoch("s"))
    pois = conform(read("gowalla_venues.csv", "place", "name", "lat", "lon"), POIS)
    return survey(STAYS.to_frame(), conform(visits, STORED_VISITS), pois, ZONES.to_frame(), rules)


def main() -> None:
    rules = Rules()
    found = survey_new_york(rules)
    locations, history = found.locations, found.history
    runs = pl.concat(evaluate(locations, history, rules, h, k) for h in HELD_OUT for k in DEPTHS)
    scores = runs.group_by("method", maintain_order=True).mean()
    print_table(scores.columns, ([row[0], *(f"{x:.3f}" for x in row[1:])] for row in scores.rows()))

    sights = locations.select((pl.col("level") == PLACE_LEVEL) & (pl.col("role") == "sight"))
    interest = rank(locations, history, rules).interest[0] * sights.to_series().to_numpy()
    rhythms = fit_rhythms(locations, history, rules)
    names = locations.select(pl.coalesce("name", "venue " + pl.col("place"))).to_series()
    morning, night = (
        np.argsort(-interest * rhythms.weights(when))[:LISTED] for when in ("morning", "night")
    )
    print()
    print_table(["morning", "night"], zip(names[morning], names[night], strict=True))
    print(f"\n{len(set(morning) & set(night))} of {LISTED} places are on both lists.")


if __name__ == "__main__":
    main()

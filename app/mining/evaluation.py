"""How well each way of ranking places foretells where people go later."""

from dataclasses import replace

import numpy as np
import polars as pl

from app.arrays import Floats, Ints
from app.mining.attendance import attendance
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.mining.hierarchy import CITY_LEVEL, ancestors
from app.mining.interest import rank
from app.mining.metrics import ndcg
from app.mining.rhythms import fit_rhythms
from app.mining.rules import Rules
from app.mining.slices import ANY_TIME, NUMBERS, PARTS, WEEK, parse

TIMES = {"any time": "", **{word: word for word in (*PARTS, *WEEK)}}


def evaluate(
    locations: pl.DataFrame, history: pl.DataFrame, rules: Rules, held_out: float = 0.2, k: int = 10
) -> pl.DataFrame:
    """A row for each method, with its nDCG@k at any time and in each slice of time.

    Each city's sights are ranked from its earlier visits. A sight's gain is how many people went
    there, in the slice, in the latest `held_out` of them. Cities count by those gains, and a score
    is null if no city has two sights to rank.
    """
    city = ancestors(locations)[CITY_LEVEL - ROOT_LEVEL]
    visits = history.drop_nulls("location")
    visits = visits.with_columns(city=city[visits["location"].to_numpy()])
    is_later = pl.col("arrive") > pl.col("arrive").quantile(1 - held_out).over("city")
    earlier = visits.filter(~is_later)

    everyone = replace(rules, min_visitors=1)
    later = attendance(locations, visits.filter(is_later), everyone)
    visitors = attendance(locations, earlier, everyone)[[ANY_TIME]].toarray()[0]
    # Ranking reads `visitors`, which must not tell it of later visits.
    recounted = pl.when(pl.col("visitors") > 0).then(pl.Series(visitors.clip(min=1))).otherwise(0)
    locations = locations.with_columns(visitors=recounted)
    rhythms = fit_rhythms(locations, earlier, rules)
    interest = {
        way: rank(locations, earlier, replace(rules, interest=way)).interest[0]
        for way in ("visits", "effort")
    }
    all_day = {
        "Visit count": np.bincount(earlier["location"], minlength=locations.height),
        "Visitor count": visitors,
        "Interest by visits": interest["visits"],
        "Interest by effort": interest["effort"],
    }

    sights = (
        locations.with_row_index()
        .with_columns(city=city, visitors=visitors)
        .filter(pl.col("level") == PLACE_LEVEL, pl.col("role") == "sight")
        .filter(pl.col("visitors") >= rules.min_visitors)
        # Rows are in order of all visitors, later ones too, so their order must break no tie.
        .sample(fraction=1, shuffle=True, seed=0)
    )
    cities = [rows["index"].to_numpy() for rows in sights.partition_by("city") if rows.height > 1]

    table: dict[str, list[object]] = {"method": [*all_day, "Interest, with `when`"]}
    for title, when in TIMES.items():
        gains = later[[NUMBERS[one] for one in parse(when)]].toarray()[0]
        scores = [*all_day.values(), interest[rules.interest] * rhythms.weights(when)]
        table[title] = [_mean_ndcg(score, gains, cities, k) for score in scores]
    return pl.DataFrame(table, schema_overrides=dict.fromkeys(TIMES, pl.Float64))


def _mean_ndcg(scores: Floats | Ints, gains: Ints, cities: list[Ints], k: int) -> float | None:
    sizes = [gains[rows].sum() for rows in cities]
    if not any(sizes):
        return None
    ranked = (rows[np.argsort(-scores[rows], kind="stable")] for rows in cities)
    return float(np.average([ndcg(gains[rows].astype(float), k) for rows in ranked], weights=sizes))

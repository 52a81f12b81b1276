"""A build's contents as plain tables, for analysts. Locations are named by id, not by row."""

import numpy as np
import polars as pl

from app.mining.interest import Ranking
from app.mining.rules import Rules
from app.published.catalogue import Catalogue


def location_table(locations: pl.DataFrame, ranking: Ranking, rules: Rules) -> pl.DataFrame:
    """The mined locations, with their interest in the whole world."""
    parent = pl.when(pl.col("parent") >= 0).then("parent")
    return (
        locations.with_columns(
            parent=pl.col("id").gather(parent),
            interest=pl.Series(ranking.interest[0]).round_sig_figs(rules.digits),
        )
        .filter(pl.col("visitors") > 0)
        .select(
            *("id", "level", "parent", "lon", "lat", "radius_m", "name", "category", "place"),
            *("interest", "visitors", "visits", "typical_stay_minutes"),
        )
    )


def analyst_tables(catalogue: Catalogue) -> dict[str, pl.DataFrame]:
    """What is published, without hidden locations."""
    build, ids = catalogue.build, catalogue.locations["id"]
    shown = ids.filter(catalogue.visible).implode()
    moves, following = build.moves, build.correlations.following.tocoo()
    mined = np.flatnonzero(catalogue.visible & (build.locations["visitors"] > 0).to_numpy())
    activities = [
        (ids[row], *found) for row in mined.tolist() for found in build.activities.at(row)
    ]

    def pairs(source: np.ndarray, target: np.ndarray, **values: np.ndarray) -> pl.DataFrame:
        table = pl.DataFrame({"source": ids.gather(source), "target": ids.gather(target), **values})
        table = table.filter(pl.col("source").is_in(shown), pl.col("target").is_in(shown))
        return table.with_columns(pl.col("score").round_sig_figs(build.rules.digits))

    return {
        "locations": location_table(catalogue.locations, build.ranking, build.rules).filter(
            pl.col("id").is_in(shown)
        ),
        "moves": pairs(
            moves.source, moves.target, travellers=moves.travellers, score=moves.score[0]
        ),
        "correlations": pairs(following.row, following.col, score=following.data),
        "activities": pl.DataFrame(
            activities,
            {
                "location": pl.Int64,
                "activity": pl.String,
                "score": pl.Float64,
                "observed": pl.Boolean,
            },
            orient="row",
        ),
    }

"""The location graph on every level, and the score of each move (equations 9.8 and 9.9)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from app.arrays import Floats, Ints, offsets
from app.mining.clustering import totals
from app.mining.frames import rounded_down
from app.mining.hierarchy import ancestors
from app.mining.interest import Ranking
from app.mining.rules import Rules
from app.mining.sequences import top_sequences


@dataclass(frozen=True)
class Moves:
    """The moves that enough people made. Both ends of one are location rows of the same level."""

    source: Ints
    """In rising order. Each one's best moves come first, which speeds the search."""

    target: Ints

    travellers: Ints
    """Rounded down to a multiple of the least that is published."""

    score: Floats
    """At [region level - ROOT_LEVEL, move]; 0 if no one region of that level holds both ends."""

    @cached_property
    def ends(self) -> Ints:
        """The rows that any move leaves or reaches."""
        return np.union1d(self.source, self.target)

    @cached_property
    def starts(self) -> Ints:
        """Where each row's moves start, up to the last of `ends`."""
        return offsets(self.source, int(self.ends.max(initial=-1)) + 1)

    def warm(self) -> None:
        top_sequences(self, np.zeros(len(self.starts), bool), length=2, limit=1)


def find_moves(
    locations: pl.DataFrame, history: pl.DataFrame, ranking: Ranking, rules: Rules
) -> Moves:
    """Score each move A→B as the sum, over its travellers k, of I_A·Out_AB + I_B·In_AB + e_k.

    Out and In are fractions of travellers, so a commuter counts once. Experience is the user's
    among the region's places, for moves between areas too.
    """
    lineage = ancestors(locations)
    visits = history.select("user", "trip", "location").drop_nulls()
    levels = (_published(_steps(visits, row_on_level), rules) for row_on_level in lineage[1:])
    moves = pl.concat([_scored(moves, lineage, ranking) for moves in levels])
    moves = moves.sort("source", -pl.col("score").arr.first(), "target")
    source, target, travellers = moves.select("source", "target", "travellers")
    return Moves(
        source.to_numpy(writable=True),
        target.to_numpy(writable=True),
        travellers.to_numpy(writable=True),
        moves["score"].to_numpy().T.copy(),
    )


def _steps(visits: pl.DataFrame, row_on_level: Ints) -> pl.DataFrame:
    """Each step within a trip from one location of a level to another."""
    return (
        visits.with_columns(target=row_on_level[visits["location"].to_numpy()])
        .with_columns(source=pl.col("target").shift())
        .filter(pl.col("trip").diff() == 0, pl.col("source") != pl.col("target"))
        .select("source", "target", "user")
    )


def _published(steps: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The moves that enough people made, each with the list of them as `user`."""
    travellers = pl.col("user").list.len()
    return (
        steps.group_by("source", "target")
        .agg(pl.col("user").unique().sort())
        .with_columns(
            travellers=rounded_down(travellers, rules.min_travellers).cast(pl.Int32),
            out_share=travellers / travellers.sum().over("source"),
            in_share=travellers / travellers.sum().over("target"),
        )
        .filter(pl.col("travellers") >= rules.min_travellers)
    )


def _scored(moves: pl.DataFrame, lineage: Ints, ranking: Ranking) -> pl.DataFrame:
    """The moves with a `score` for each level of region.

    The sum over travellers is their mean times the rounded count, or it would reveal the exact one.
    """
    source, target, travellers, out_share, in_share = (
        moves[name].to_numpy()
        for name in ("source", "target", "travellers", "out_share", "in_share")
    )
    user_counts = moves["user"].list.len().to_numpy()
    score = np.zeros((len(moves), len(ranking.interest)))
    for depth, interest in enumerate(ranking.interest):
        region = lineage[depth, source]
        within = (region == lineage[depth, target]) & (interest[source] > 0)
        known = (
            moves.select("user", region=region)
            .with_row_index("move")
            .filter(within)
            .explode("user")
            .join(ranking.user_weights, on=["region", "user"], maintain_order="left")
        )
        experience = totals(known["move"].to_numpy(), known["experience"].to_numpy(), len(moves))
        each = interest[source] * out_share + interest[target] * in_share
        score[:, depth] = within * travellers * (each + experience / user_counts)
    return moves.select("source", "target", "travellers", score=pl.Series(score))

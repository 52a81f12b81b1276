"""Hiding part of some people's histories, to learn from or to score against."""

from typing import NamedTuple

import numpy as np
import polars as pl

from app.arrays import Ints
from app.geo import distance_m

_HIDDEN_SHARE = 0.25
_EXPLORERS = 0.15
_EVEN_GAPS = 0.8  # the share of all gaps that have one of three lengths
_CLOSER_THAN_CHANCE = 0.1  # in the logarithm of distance: about a tenth


class Split(NamedTuple):
    known: pl.DataFrame
    """The rest of the HISTORY frame."""

    hidden: pl.DataFrame
    """`user`, `location`, and the `city` that was hidden whole, or null."""

    def by_person(self) -> list[tuple[int, int | None, list[int]]]:
        """Each user, their hidden city, and their hidden places."""
        return self.hidden.group_by("user", "city", maintain_order=True).all().rows()


def hide_latest(history: pl.DataFrame, users: Ints, random: np.random.Generator) -> Split:
    """Hide the last quarter of the places that each of these people found, and all after them."""
    found = _first_visits(history, users)
    found = found[random.permutation(found.height)].sort("user", "arrive", maintain_order=True)
    kept = (pl.len() * (1 - _HIDDEN_SHARE)).floor()
    hidden = found.filter(((pl.int_range(pl.len()) >= kept) & (kept > 0)).over("user"))
    cutoffs = hidden.group_by("user").agg(cutoff=pl.col("arrive").min())
    known = (
        history.join(hidden, on=["user", "location"], how="anti", maintain_order="left")
        .join(cutoffs, on="user", how="left", maintain_order="left")
        .filter(pl.col("cutoff").is_null() | (pl.col("arrive") <= pl.col("cutoff")))
        .drop("cutoff")
    )
    return Split(known, hidden.select("user", "location", city=pl.lit(None, pl.Int32)))


def hide_at_random(
    history: pl.DataFrame, users: Ints, neighbourhoods: Ints, random: np.random.Generator
) -> Split:
    """Hide a quarter of these people's places, where there is no telling which came last.

    Random places mostly lie beside others from the same outing, which the future does not. So some
    of the people have whole neighbourhoods hidden. `neighbourhoods` gives one for each place.
    """
    found = _first_visits(history, users)
    location = found["location"].to_numpy()
    explores = found["user"].is_in(users[: int(len(users) * _EXPLORERS)].tolist())
    found = found.with_columns(part=np.where(explores, neighbourhoods[location], location))
    parts = found.group_by("user", "part", maintain_order=True).agg("location")
    parts = parts[random.permutation(parts.height)].sort("user", maintain_order=True)
    size = pl.col("location").list.len()
    is_last = size.cum_sum() - size / 2 >= size.sum() * (1 - _HIDDEN_SHARE)
    hidden = parts.filter(is_last.over("user")).explode("location")
    known = history.join(hidden, on=["user", "location"], how="anti", maintain_order="left")
    return Split(known, hidden.select("user", "location", city=pl.lit(None, pl.Int32)))


def has_real_times(history: pl.DataFrame, users: Ints, random: np.random.Generator) -> bool:
    """Whether these people's times tell what came last, or were made up to import a table that had
    none. Real ones are uneven, and places found one after another lie closer than by chance."""
    found = _first_visits(history, users)
    own = history.filter(pl.col("user").is_in(users.tolist()))
    gaps = own.select(gap=pl.col("arrive").diff().over("user")).filter(pl.col("gap") > 0)["gap"]
    if gaps.unique_counts().top_k(3).sum() >= _EVEN_GAPS * len(gaps):
        return False
    shuffled = found[random.permutation(found.height)].sort("user", maintain_order=True)
    return _stride(shuffled) - _stride(found) > _CLOSER_THAN_CHANCE


def hide_city(
    history: pl.DataFrame, users: Ints, cities: Ints, random: np.random.Generator
) -> Split:
    """Hide one random city of each of these people who has been to two (Shi et al.'s protocol).

    `cities` gives one for each row of the history, or -1.
    """
    visits = history.with_columns(city=pl.Series(cities, dtype=pl.Int32))
    seen = _first_visits(visits, users).select("user", "city").unique(maintain_order=True)
    seen = seen.filter(pl.len().over("user") > 1)
    chosen = seen[random.permutation(seen.height)].unique("user", keep="first", maintain_order=True)
    known = visits.join(chosen, on=["user", "city"], how="anti", maintain_order="left")
    hidden = _first_visits(visits, users).join(chosen, on=["user", "city"], maintain_order="left")
    return Split(known.drop("city"), hidden.select("user", "location", "city"))


def travellers(history: pl.DataFrame, cities: Ints) -> Ints:
    """The people who have been to published places in two cities or more."""
    visits = history.select("user", "location", city=cities).drop_nulls()
    counts = visits.group_by("user").agg(pl.col("city").n_unique())
    return np.sort(counts.filter(pl.col("city") > 1)["user"].to_numpy())


def republished(known: pl.DataFrame, min_visitors: int) -> pl.DataFrame:
    """The history as if only it were known: places left with too few people are not published.

    Otherwise a place's being there at all would give away that someone hidden had visited it.
    """
    enough = pl.col("user").n_unique().over("location") >= min_visitors
    return known.with_columns(pl.when(enough).then("location"))


def _first_visits(history: pl.DataFrame, users: Ints) -> pl.DataFrame:
    own = history.filter(pl.col("user").is_in(users.tolist()), pl.col("location").is_not_null())
    return own.unique(["user", "location"], keep="first", maintain_order=True)


def _stride(visits: pl.DataFrame) -> float:
    """The mean logarithm of the metres from each of a person's visits to the next."""
    user, lon, lat = (visits[name].to_numpy() for name in ("user", "lon", "lat"))
    metres = distance_m(lon[1:], lat[1:], lon[:-1], lat[:-1])[user[1:] == user[:-1]]
    return float(np.log(100 + metres).sum() / max(len(metres), 1))

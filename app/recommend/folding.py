"""Fit one person's stays and visits, as they are now, into a frozen build (figure 8.10)."""

from typing import NamedTuple

import numpy as np
import polars as pl

from app.arrays import Bools, Ints
from app.mining.events import SAME_VISIT_S, TRIP_GAP_S
from app.mining.sensitivity import classify_sensitivity
from app.recommend.histories import Profile
from app.recommend.model import Recommender

# A person's stays and visits together, in order of arrival.
OWN_EVENTS = pl.Schema(
    {
        "arrive": pl.Float64,
        "leave": pl.Float64,
        "lon": pl.Float64,
        "lat": pl.Float64,
        "place": pl.String,
        "category": pl.String,
        "photos": pl.Int32,
        "name": pl.String,
    }
)
_SLEEP_S = 6 * 3600  # a stay this long ends a trip


class Folded(NamedTuple):
    profile: Profile
    been_to: Ints
    """The row of every location that they visited, new places included."""


def fold_in(model: Recommender, user: int, events: pl.DataFrame) -> Folded:
    """Routine places and private zones stay in: only this person sees what comes of them.

    Visits to sensitive places are left out.
    """
    lon, lat = events["lon"].to_numpy(), events["lat"].to_numpy()
    place = model.places.locator.locate(lon, lat, events["place"])
    off = place < 0
    new = model.new_places.locate(lon[off], lat[off], events["place"].filter(off))
    is_kept = ~_find_sensitive_visits(events, is_published=~off)
    events, place, off = events.filter(is_kept), place[is_kept], off[is_kept]
    arrive, leave, lon, lat = (events[name].to_numpy() for name in OWN_EVENTS.names()[:4])

    gap_s = arrive - np.append(-np.inf, np.maximum.accumulate(leave))[:-1]
    starts_trip = (gap_s > TRIP_GAP_S) | (leave - arrive > _SLEEP_S)
    starts_visit = off | (np.diff(place, prepend=-1) != 0) | (gap_s > SAME_VISIT_S)
    firsts = np.flatnonzero(starts_visit)
    history = pl.DataFrame(
        {
            "user": np.full(len(firsts), user),
            "location": place[firsts],
            "arrive": arrive[firsts],
            "leave": np.maximum.reduceat(leave, firsts),
            "lon": lon[firsts],
            "lat": lat[firsts],
            "category": events["category"].gather(firsts),
            "photos": np.add.reduceat(events["photos"].to_numpy(), firsts),
            "trip": starts_trip.cumsum()[firsts],
            "effort": np.zeros(len(firsts)),
        }
    )
    return Folded(model.profile(user, history), np.append(place[~off], new))


def _find_sensitive_visits(events: pl.DataFrame, is_published: Bools) -> Bools:
    """Only labelled visits outside the published locations are classified, which is quicker."""
    is_labelled = (events["name"].is_not_null() | events["category"].is_not_null()).to_numpy()
    is_sensitive = is_labelled & ~is_published
    if is_sensitive.any():
        kinds = classify_sensitivity(events.filter(is_sensitive))
        is_sensitive[is_sensitive.copy()] = kinds["is_sensitive"] | kinds["is_worship"]
    return np.asarray(is_sensitive)

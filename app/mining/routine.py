"""Where each person sleeps, works or goes by habit. None of it may feed anything public."""

from typing import NamedTuple

import numpy as np
import polars as pl

from app.arrays import Floats, Ints, kernel
from app.geo import distance_m, from_cartesian, to_cartesian
from app.mining.clustering import gather, means
from app.mining.frames import ENDPOINT, ZONES
from app.records import conform
from app.timezones import local_clocks, zones_at

HOUR, DAY = 3600, 86_400

SPOT_M = 200  # a person's stays this close together are at one spot
ZONE_M = 250  # the circle that is kept private around it
HABIT_DAYS = 5  # days at one spot that make a habit, if they are...
HABIT_WINDOW_DAYS = 35  # ...this close together,
HABIT_SHARE = 0.1  # ...or this share of all the person's days
RESIDENT_DAYS = 14  # a shorter history is a tourist's, who may cross one square every day
SHIFT_HOURS, SHIFT_DAYS = 4, 4  # long days at one spot are a routine however short the history
MAX_NIGHT_GAP_HOURS = 18  # a tracker that is switched off in the evening and on in the morning
FIRST_FIX_M = 500  # a user can get this far from the door before a receiver has its first fix
HOME_NIGHTS = 3  # at one spot make it a home, which is private for its guests too
MAX_HOMES = 3  # for each user, which bounds the effect of one account on other users' visits
HALF_EFFORT_M = 5000
NEUTRAL_EFFORT = 0.5

_OWN_LABEL = r"(?i)(^|\|)\s*(my |our |inferred.)?(home|work|workplace)( \(private\))?\s*(\||$)"


class PrivateLocations(NamedTuple):
    events: pl.DataFrame
    """With `day`, `overnight`, `private` and `effort`. The remaining endpoints are private."""

    zones: pl.DataFrame
    """ZONES: users' own, and their routine and overnight spots."""

    residential_zones: pl.DataFrame
    """ZONES: where users live or work, which excludes mere habits and short stays away."""

    homes: pl.DataFrame
    """ZONES: where users live."""


def mark_private(events: pl.DataFrame, own_zones: pl.DataFrame) -> PrivateLocations:
    """Find each user's private locations in `events`, which are sorted by user and time.

    Effort is d / (d + 5 km), for the distance d from the person's nearest routine place. It is
    neutral for people whose data shows none, as most check-ins and photos do not.
    """
    solar_day = (pl.col("arrive") + (pl.col("lon") / 15 - 4) * HOUR) // DAY  # begins at 04:00
    events = events.with_columns(nights=_count_nights(events), day=solar_day.cast(pl.Int32))
    events = events.with_columns(overnight=pl.col("nights") > 0)
    points = to_cartesian(events["lon"].to_numpy(), events["lat"].to_numpy())
    # Recordings also start at stations and car parks, so most endpoints imply no habit.
    is_in_zone = metres_outside(events["user"].to_numpy(), points, own_zones) <= 0
    is_kept = ((events["kind"] != ENDPOINT) | events["overnight"]).to_numpy() | is_in_zone
    events, points = events.filter(is_kept), points[is_kept]
    events = events.with_columns(spot=_spots(events, points))
    spots = _private_spots(events)
    members = events.select("spot").with_row_index().join(spots.with_row_index("zone"), on="spot")
    members = members.sort("index")
    at = points[members["index"].to_numpy()]
    lon, lat = from_cartesian(means(at, np.ones(len(at)), members["zone"].to_numpy()))
    spots = spots.with_columns(lon=lon, lat=lat, radius_m=ZONE_M)

    # A habit at one venue hides no check-in at the venue next door; a bed or a desk does.
    wide = pl.concat([own_zones, conform(spots.filter("lived_in"), ZONES)])
    users = events["user"].to_numpy()
    in_wide = metres_outside(users, points, wide) <= 0
    # A stay's center is the mean of its fixes, which include the approach.
    is_stay = (events["kind"] != "visit").to_numpy()
    in_wide[is_stay] |= metres_outside(users[is_stay], points[is_stay], own_zones) <= SPOT_M
    beyond = metres_outside(users, points, spots.filter("routine"))
    private = (
        pl.col("spot").is_in(spots["spot"].implode())
        | pl.Series(in_wide)
        | (pl.col("venue").is_null() & pl.Series(beyond <= 0))
    )
    away = np.maximum(beyond + ZONE_M, 1)
    effort = np.where(np.isinf(away), NEUTRAL_EFFORT, 1 - HALF_EFFORT_M / (away + HALF_EFFORT_M))
    marked = events.with_columns(private=private, effort=pl.Series(effort, dtype=pl.Float32))
    has_many_nights = pl.col("nights") >= HOME_NIGHTS
    return PrivateLocations(
        events=marked.drop("spot", "nights"),
        zones=pl.concat([own_zones, conform(spots, ZONES)]),
        residential_zones=conform(spots.filter(pl.col("settled") | has_many_nights), ZONES),
        homes=_select_homes(spots, own_zones),
    )


def is_own_label(name: pl.Expr, category: pl.Expr) -> pl.Expr:
    """Whether a visit calls its place the person's own home or work."""
    return pl.coalesce(category, name).str.contains(_OWN_LABEL).fill_null(False)


def _count_nights(events: pl.DataFrame) -> pl.Series:
    """The nights in bed during each event, or in the gap before the next one at the same spot.

    A night is four hours or more, three of them between 02:00 and 07:00. A night out ends sooner.
    """
    lon, lat = events["lon"].to_numpy(), events["lat"].to_numpy()
    step_m = distance_m(lon, lat, np.roll(lon, -1), np.roll(lat, -1))
    # Check-ins and photos are sparse, so a gap between two of them implies nothing.
    is_tracked = (pl.col("kind") != "visit") | (
        (pl.col("leave") > pl.col("arrive"))
        & pl.col("venue").is_null()
        & pl.col("photos").is_null()
    )
    next_arrive = pl.col("arrive").shift(-1)
    max_step_m = pl.when(pl.col("kind").shift(-1) == ENDPOINT).then(FIRST_FIX_M).otherwise(SPOT_M)
    is_resumed = (
        is_tracked
        & is_tracked.shift(-1)
        & (pl.col("user").diff(-1) == 0)
        & (next_arrive - pl.col("leave")).is_between(0, MAX_NIGHT_GAP_HOURS * HOUR)
        & (pl.lit(pl.Series(step_m)) <= max_step_m)
    )
    end_time = pl.when(is_resumed).then(next_arrive).otherwise("leave")
    long = events.select("arrive", "lon", "lat", hours=(end_time - pl.col("arrive")) / HOUR)
    long = long.with_row_index().filter(pl.col("hours") >= 4)
    clock = local_clocks(long["arrive"], zones_at(long["lon"].to_numpy(), long["lat"].to_numpy()))
    start = ((clock.dt.hour() + clock.dt.minute() / 60).to_numpy() - 2) % 24  # hours after 02:00
    end = start + long["hours"].to_numpy()
    asleep = end // 24 * 5 + np.minimum(end % 24, 5) - np.minimum(start, 5)
    nights = np.zeros(len(events), np.int32)
    nights[long["index"].to_numpy()] = (asleep + 2) // 5
    return pl.Series(nights)


def _select_homes(spots: pl.DataFrame, own_zones: pl.DataFrame) -> pl.DataFrame:
    """The private spots inside the user's own zone, or with HOME_NIGHTS nights or labelled days."""
    points = to_cartesian(spots["lon"].to_numpy(), spots["lat"].to_numpy())
    is_in_zone = pl.Series(metres_outside(spots["user"].to_numpy(), points, own_zones) <= 0)
    evidence = pl.max_horizontal("nights", "labelled_days")
    homes = spots.filter((evidence >= HOME_NIGHTS) | is_in_zone)
    homes = homes.filter(evidence.rank("ordinal", descending=True).over("user") <= MAX_HOMES)
    # A recording that is filed under several users is one resident's.
    return conform(
        homes.filter(pl.struct(pl.col("lon", "lat").round(7)).is_first_distinct()), ZONES
    )


def _spots(events: pl.DataFrame, points: Floats) -> pl.Series:
    """A number for each of a person's venues, and for each cluster of their other events."""
    users = events["user"].to_numpy().astype(np.int64)
    venues = events["venue"].fill_null(-1).to_numpy()
    loose = venues < 0
    spots = users << 32 | venues
    apart_by_person = np.column_stack([points[loose], users[loose] * (10.0 * SPOT_M)])
    spots[loose] = -1 - gather(apart_by_person, np.ones(len(apart_by_person)), SPOT_M)
    return pl.Series(spots)


def _private_spots(events: pl.DataFrame) -> pl.DataFrame:
    """The private spots, with `nights`, `labelled_days`, `settled`, `routine` and `lived_in`."""
    day = pl.col("day")
    people = events.group_by("user").agg(
        active_days=day.n_unique(), resident=day.max() - day.min() + 1 >= RESIDENT_DAYS
    )
    repeated = pl.len().over("spot") >= min(HABIT_DAYS, SHIFT_DAYS)
    days = (
        events.filter(repeated | pl.col("overnight") | pl.col("own_label"))
        .group_by("user", "spot", "day")
        .agg(
            pl.col("own_label").any(),
            pl.max("nights"),
            shift=(pl.col("leave") - pl.col("arrive")).sum() >= SHIFT_HOURS * HOUR,
        )
        .sort("spot", "day")
        .with_columns(
            burst=(pl.col("spot").diff(HABIT_DAYS - 1) == 0)
            & (day.diff(HABIT_DAYS - 1) < HABIT_WINDOW_DAYS)
        )
    )
    often = pl.col("days") >= pl.max_horizontal(HABIT_DAYS, HABIT_SHARE * pl.col("active_days"))
    habit = pl.col("resident") & (pl.col("burst") | often)
    settled = (pl.col("shift") >= SHIFT_DAYS) | pl.col("own_label")
    has_nights = pl.col("nights") > 0
    return (
        days.group_by("user", "spot")
        .agg(
            pl.col("own_label", "burst").any(),
            pl.sum("shift", "nights"),
            labelled_days=pl.sum("own_label"),
            days=pl.len(),
        )
        .join(people, on="user")
        .select(
            "user",
            "spot",
            "nights",
            "labelled_days",
            settled=settled,
            routine=habit | settled,
            lived_in=settled | has_nights,
        )
        .filter(pl.col("routine") | pl.col("lived_in"))
        .sort("user", "spot")
    )


def metres_outside(users: Ints, points: Floats, zones: pl.DataFrame) -> Floats:
    """How far each point lies outside its person's nearest zone; infinite if they have none."""
    zones = zones.sort("user")
    owners = zones["user"].to_numpy()
    return _nearest_edges(
        points,
        np.searchsorted(owners, users),
        np.searchsorted(owners, users, side="right"),
        to_cartesian(zones["lon"].to_numpy(), zones["lat"].to_numpy()),
        zones["radius_m"].to_numpy().astype(np.float64),
    )


@kernel
def _nearest_edges(
    points: Floats, first: Ints, stop: Ints, centres: Floats, radii: Floats
) -> Floats:
    outside = np.full(len(points), np.inf)
    for point in range(len(points)):
        for zone in range(first[point], stop[point]):
            square = 0.0
            for axis in range(3):
                square += (points[point, axis] - centres[zone, axis]) ** 2
            if np.sqrt(square) - radii[zone] < outside[point]:  # false without a position
                outside[point] = np.sqrt(square) - radii[zone]
    return outside

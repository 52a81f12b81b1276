"""A burst of photos at one place is one visit."""

import polars as pl

from app.arrays import Bools, Floats, kernel
from app.geo import distance_m

BURST_PAUSE_S = 2 * 3600.0
BURST_RADIUS_M = 200.0

IS_PHOTO = ((pl.col("photos") > 0) & pl.col("time").is_not_null()).fill_null(False)


def merge_bursts(photos: pl.DataFrame) -> pl.DataFrame:
    """One visit for each burst, at its first photo and with its last one's time and their count.

    A burst is one person's photos in a row at the same `place`, or else within 200 m of the first,
    with no pause over two hours. A later photo's own link or caption stays, as a row with no time.
    """
    photos = photos.sort("user", "time", "place", maintain_order=True)
    same = {name: pl.col(name).eq_missing(pl.col(name).shift()) for name in ("user", "place")}
    end_time = pl.coalesce("end_time", "time")
    is_soon = pl.col("time") - end_time.shift() <= BURST_PAUSE_S
    columns = photos.select(
        (same["user"] & same["place"] & is_soon).fill_null(False),
        # A `place` settles where a photo was taken.
        *(pl.when(pl.col("place").is_null()).then(name).alias(name) for name in ("lon", "lat")),
    )
    starts = pl.Series(_starts(*(column.to_numpy(writable=True) for column in columns)))
    burst = pl.lit(starts).cum_sum()
    last = end_time.max().over(burst)
    visits = photos.with_columns(
        end_time=pl.when(last > pl.col("time")).then(last),
        photos=pl.col("photos").sum().over(burst),
    ).filter(starts)
    remarks = photos.filter(~starts, pl.coalesce("photo_url", "text").is_not_null())
    unset = ("time", "end_time", "photos", "thumbnail")
    return visits.vstack(
        remarks.with_columns(pl.lit(None, photos.schema[name]).alias(name) for name in unset)
    )


@kernel
def _starts(follows: Bools, lon: Floats, lat: Floats) -> Bools:
    starts = ~follows
    first = 0
    for row in range(len(starts)):
        if distance_m(lon[first], lat[first], lon[row], lat[row]) > BURST_RADIUS_M:
            starts[row] = True
        if starts[row]:
            first = row
    return starts

"""The recommendation benchmarks' data sets, as the visits and POIs that an import would store."""

from urllib.parse import unquote

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Ints
from app.geo import to_cartesian
from app.mining.frames import STAYS, STORED_VISITS, ZONES
from app.mining.rules import Rules
from app.mining.survey import Survey, survey
from app.records import POIS, conform
from benchmarks.common import data_path
from benchmarks.locations import read_geolife_stays

POI_SPLITS = ("gowalla-5628", "foursquare-7642", "yelp-7135")
_START = 1.6e9
_GAP_S = 7200


def mine(visits: pl.DataFrame, rules: Rules) -> Survey:
    stored = conform(visits, STORED_VISITS)
    return survey(STAYS.to_frame(), stored, POIS.to_frame(), ZONES.to_frame(), rules)


def mine_geolife(rules: Rules) -> Survey:
    stays = read_geolife_stays()
    return survey(stays, STORED_VISITS.to_frame(), POIS.to_frame(), ZONES.to_frame(), rules)


def _tabbed(path: str, *columns: str) -> pl.DataFrame:
    return pl.read_csv(
        data_path(path), separator="\t", has_header=False, new_columns=columns, quote_char=None
    )


def split_counts(name: str, part: str) -> pl.DataFrame:
    """`user`, `place` and `count` in the train, tune or test part of one of Liu et al.'s sets."""
    counts = _tabbed(f"poi-splits/{name}/{part}.txt", "user", "place", "count")
    return counts.with_columns(pl.col("place").cast(pl.String))


def split_visits(name: str) -> pl.DataFrame:
    """The train part. It has no times, so each person's places are put in a random order, with a
    check-in every two hours."""
    places = _tabbed(f"poi-splits/{name}/poiCoos.txt", "place", "lat", "lon")
    if name.startswith("yelp"):
        listed = _tabbed(f"poi-splits/{name}/poiCategories.txt", "place", "category")
        cells = listed.group_by("place").agg(pl.col("category").cast(pl.String).str.join("|"))
        places = places.join(cells, on="place", how="left")
    counts = split_counts(name, "train").sample(fraction=1, shuffle=True, seed=0)
    visits = counts[np.repeat(np.arange(counts.height), counts["count"].to_numpy())]
    times = _START + pl.int_range(pl.len()).over("user") * _GAP_S
    places = places.with_columns(pl.col("place").cast(pl.String))
    return visits.with_columns(time=times).join(places, on="place", maintain_order="left")


def yelp_visits() -> pl.DataFrame:
    """Reviews at home and out of town, with each venue's `city`."""
    columns = "trip", "user", "city", "place", "time", "category"
    reviews = pl.concat(_tabbed(f"crosscity-yelp/{part}.txt", *columns) for part in ("home", "oot"))
    venues = pl.read_csv(data_path("crosscity-yelp/venues.csv")).rename({"venue_id": "place"})
    return reviews.join(venues, on="place", maintain_order="left")


def flickr_visits() -> pl.DataFrame:
    """One row a photo, with each landmark's `city`."""
    cities = []
    for path in sorted(data_path("flickr-cities").glob("POI-*.csv")):
        city = path.stem.removeprefix("POI-")
        landmarks = pl.read_csv(path, separator=";", infer_schema=False)
        photos = pl.read_csv(
            path.with_name(f"userVisits-{city}-allPOI.csv"), separator=";", infer_schema=False
        )
        cities.append(
            photos.join(landmarks, on="poiID", maintain_order="left").select(
                pl.col("lat", "long", "dateTaken").str.strip_chars().cast(pl.Float64),
                user="userID",
                place=pl.lit(city) + pl.col("poiID"),
                name=pl.col("poiName").map_elements(unquote, pl.String).str.replace_all("_", " "),
                category="theme",
                city=pl.lit(city),
                photos=1,
            )
        )
    photos = pl.concat(cities).rename({"long": "lon", "dateTaken": "time"})
    return photos.with_columns(pl.col("user").rank("dense"))


def nearest_city(labelled: pl.DataFrame, rows: pl.DataFrame) -> Ints:
    """For each row, the `city` of the nearest labelled position."""
    known, asked = (
        to_cartesian(f["lon"].to_numpy(), f["lat"].to_numpy()) for f in (labelled, rows)
    )
    known, first = np.unique(known, axis=0, return_index=True)
    return labelled["city"].to_numpy()[first[KDTree(known).query(asked)[1]]]

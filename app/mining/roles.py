"""Tell sights from transport hubs and lodging, where people go because they must."""

import polars as pl
from scipy.spatial import KDTree

from app.geo import to_cartesian
from app.mining.categories import category_from_name, main_category

_HUB = (
    r"^(station|terminal|halt|platform|subway|metro|train|ferry|light rail|plane|交通枢纽)$"
    r"|\b(airport|aerodrome|heliport)\b|\b(bus|tram) stop|subway entrance"
    r"|\b(train|rail|railway|bus|coach|metro|subway|tram|transit|ferry) (station|terminal)"
)
_LODGING = r"\b(hotel|hostel|motel|guest ?house|lodging|accommodation|bed (&|and) breakfast)s?$"
_VAGUE = r"^(structure|building|transport|travel|other|general.*)$"


def role_of(name: pl.Expr, category: pl.Expr) -> pl.Expr:
    """Hub, lodging or sight, by the category or else by the name; null if neither tells."""
    main = main_category(category)
    kind = pl.coalesce(pl.when(~main.str.contains(_VAGUE)).then(main), category_from_name(name))
    found = pl.struct(kind=kind).struct.with_fields(
        role=pl.when(pl.field("kind").str.contains(_HUB))
        .then(pl.lit("hub"))
        .when(pl.field("kind").str.contains(_LODGING))
        .then(pl.lit("lodging"))
        .when(pl.field("kind").is_not_null())
        .then(pl.lit("sight"))
    )
    return found.struct.field("role")


def extend_hubs(places: pl.DataFrame) -> pl.DataFrame:
    """A nameless cluster whose centre lies in a hub's circle is a forecourt or a gate of it."""
    points = to_cartesian(places["lon"].to_numpy(), places["lat"].to_numpy())
    hubs = (places["role"] == "hub").to_numpy()
    held = KDTree(points).query_ball_point(points[hubs], places["radius_m"].to_numpy()[hubs])
    inside = pl.int_range(pl.len()).is_in([row for rows in held for row in rows])
    nameless = pl.col("place").is_null() & pl.col("name").is_null()
    return places.with_columns(
        role=pl.when(inside & nameless).then(pl.lit("hub")).otherwise("role")
    )

"""How long to stay at each location."""

import polars as pl

from app.arrays import Ints

SHORTEST_MINUTES = 10  # photos taken a minute apart do not mean that a visit took a minute
UNKNOWN_MINUTES = 45
_TIMED_PLACES = 3  # of one category, before their median stands for the rest

# The first pattern that matches the start of a word in the category wins.
_BY_CATEGORY = {
    "theme.park|amusement|water.park|ski|zoo": 180,
    "cinema|movie|theat|concert|opera|stadium|arena|night.?club|spa\\b|beach|golf": 120,
    "museum|aquarium|castle|palace|botanic": 90,
    "fast.food|caf[eé]|coffee|bakery|ice.cream|dessert|tea\\b": 30,
    "restaurant|bar\\b|pub\\b|parks?\\b|garden|galler|mall|market|nature|entertainment": 60,
    "viewpoint|lookout|monument|memorial|statue|artwork|fountain|bridge|square|plaza": 20,
    "church|cathedral|mosque|synagogue|worship|religio|shop|store|station|transport": 30,
}


def stay_minutes(locations: pl.DataFrame) -> Ints:
    """Each row's observed median; else that of its category's places; else a rule of thumb."""
    observed, category = pl.col("typical_stay_minutes"), pl.col("category")
    enough = category.is_not_null() & (observed.count().over(category) >= _TIMED_PLACES)
    of_category = pl.when(enough).then(observed.median().over(category))
    by_rule = (
        pl.when(category.str.contains(rf"(?i)(?:\b|_)(?:{pattern})")).then(minutes)
        for pattern, minutes in _BY_CATEGORY.items()
    )
    minutes = pl.coalesce(observed, of_category, *by_rule, UNKNOWN_MINUTES)
    whole = minutes.round().clip(SHORTEST_MINUTES).cast(pl.Int32)
    return locations.select(whole).to_series().to_numpy()

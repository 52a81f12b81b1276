"""How good the recommendations are: `python -m benchmarks.recommend_quality STUDY`.

splits   `auto` against the `implicit` library's ALS, on three sets that are split by time
cities   Shi et al.'s table, on Flickr and Yelp
geolife  what `trodden evaluate` prints for GeoLife
privacy  how much of a person's history three of their places bring out
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import polars as pl
from scipy import sparse

from app.mining.rules import Rules
from app.recommend.advice import Request, Scorer, advise
from app.recommend.crowd import Crowd
from app.recommend.evaluation import Trial, evaluate, fit_afresh
from app.recommend.holdout import Split, hide_city, travellers
from app.recommend.model import METHODS
from benchmarks import recommend_data as data
from benchmarks.common import print_table

# Factors, confidence and regularisation: for each set, the best on `tune` of eleven settings,
# which ranged over 64 to 256, 5 to 80, and 10 to 200.
PEER_SETTINGS = {
    "gowalla-5628": (256, 10, 50),
    "foursquare-7642": (256, 20, 100),
    "yelp-7135": (128, 10, 50),
}
_SET_ASIDE = 1  # this quarter of the people served to develop `auto`, so it is not scored
SEEDS = range(5)
SKIPS = range(11)
SHI_METHODS = ("popular", "crmf, no categories", "crmf, as printed", "auto")


def implicit_als(
    crowd: Crowd, history: pl.DataFrame, factors: int, confidence: float, regularisation: float
) -> Scorer:
    """The peer gets the full visit counts, not the capped ratings of `crowd`."""
    from implicit.als import AlternatingLeastSquares

    user, place, count = history.drop_nulls("location").group_by("user", "location").len()
    cells = np.searchsorted(crowd.users, user), place.to_numpy()
    weights = sparse.csr_matrix((count.to_numpy(), cells), crowd.ratings.shape, np.float32)
    weights.data = 1 + confidence * np.log1p(weights.data)
    als = AlternatingLeastSquares(factors, regularisation, random_state=0)
    als.fit(weights, show_progress=False)
    own = dict(zip(crowd.users, als.user_factors, strict=True))
    return lambda question: als.item_factors @ own[question.profile.user]


def splits(part: str, thresholds: Sequence[int]) -> Iterator[list[object]]:
    for threshold in thresholds:
        rules = Rules(min_visitors=threshold)
        for name in data.POI_SPLITS:
            mined = data.mine(data.split_visits(name), rules)
            rows = mined.locations.select("place").with_row_index("location")
            hidden = data.split_counts(name, part).filter(pl.col("user") % 4 != _SET_ASIDE)
            hidden = hidden.join(rows, on="place").select("user", "location", city=None)
            trial = Trial(mined.locations, Split(mined.history, hidden), rules)
            trial.scorers["als"] = implicit_als(
                trial.model.crowd, mined.history, *PEER_SETTINGS[name]
            )
            scores = trial.score(["popular", "als", "auto"])
            popular, als, auto = scores["ndcg"]
            figures = (f"{ndcg:.4f}" for ndcg in (popular, als, auto))
            yield [name, threshold, scores["people"][0], *figures, f"{auto / als:.3f}"]


def hidden_cities(visits: pl.DataFrame, seed: int, methods: Sequence[str]) -> pl.DataFrame:
    """Hide a city, as the data set names them, of a fifth of the people: the paper's test share."""
    rules, random = Rules(), np.random.default_rng(seed)
    mined = data.mine(visits, rules)
    named = visits.select("place", "lon", "lat", pl.col("city").rank("dense").cast(pl.Int32))
    cities = data.nearest_city(named, mined.history)
    tested = random.permutation(travellers(mined.history, cities))[: mined.people // 5]
    trial = Trial(mined.locations, hide_city(mined.history, tested, cities, random), rules)
    places = mined.locations.head(len(trial.model.places))
    return trial.score(methods, SKIPS, data.nearest_city(named, places))


def shi_table(visits: pl.DataFrame) -> Iterator[list[object]]:
    scores = pl.concat(hidden_cities(visits, seed, SHI_METHODS) for seed in SEEDS)
    for skip in SKIPS:
        means = scores.filter(skip=skip).group_by("method", maintain_order=True).mean()
        maps = means["map"].to_list()
        figures = (f"{value:.3f}" for value in maps)
        yield [skip, round(means["people"][0]), *figures, f"{maps[-1] / maps[0]:.2f}"]


def geolife() -> pl.DataFrame:
    mined = data.mine_geolife(Rules())
    return evaluate(mined.locations, mined.history, Rules())


def exposure(threshold: int) -> Iterator[list[object]]:
    """Ask with three places of each victim's, and count their other places in the top ten. Models
    that never saw the victims find some too: only the difference is a leak."""
    rules, random = Rules(min_visitors=threshold), np.random.default_rng(0)
    mined = data.mine(data.yelp_visits(), rules)
    victims = pl.col("user") % 10 == 0
    theirs = mined.history.filter(victims).drop_nulls("location")
    theirs = theirs.unique(["user", "location"], maintain_order=True)
    theirs = theirs[random.permutation(theirs.height)].partition_by("user")
    everywhere = (mined.locations["role"] == "sight").to_numpy()
    found = {method: [] for method in METHODS}
    for history in (mined.history, mined.history.filter(~victims)):
        model = fit_afresh(mined.locations, history, rules)
        probes = [
            model.profile(-1, own.head(3).sort("arrive").with_columns(user=-1)) for own in theirs
        ]
        for method, means in found.items():
            tops = (advise(model, Request(probe, everywhere, method)).top(10) for probe in probes)
            hits = [
                np.isin(top, own["location"]).sum() for top, own in zip(tops, theirs, strict=True)
            ]
            means.append(f"{np.mean(hits):.2f}")
    return ([method, threshold, *means] for method, means in found.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["splits", "cities", "geolife", "privacy"])
    parser.add_argument("--part", choices=["tune", "test"], default="test")
    parser.add_argument("--thresholds", type=int, nargs="+", default=[1, 5])
    options = parser.parse_args()
    if options.study == "splits":
        header = ["Set", "Threshold", "People", "popular", "implicit ALS", "auto", "auto / ALS"]
        print_table(header, splits(options.part, options.thresholds))
    elif options.study == "geolife":
        table = geolife().with_columns(pl.col(pl.Float64).round(3))
        print_table(table.columns, table.iter_rows())
    elif options.study == "privacy":
        rows = chain.from_iterable(map(exposure, options.thresholds))
        print_table(["Method", "Threshold", "With the victims", "Without"], rows)
    else:
        for name, visits in (("Flickr", data.flickr_visits()), ("Yelp", data.yelp_visits())):
            header = [f"{name}: removed", "People", "Popularity", "MF", "CRMF", "auto", "Gain"]
            print_table(header, shi_table(visits))
            print()


if __name__ == "__main__":
    main()

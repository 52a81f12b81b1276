"""Small invented installs, mined and fitted as a recompute would."""

import numpy as np
import polars as pl

from app.mining.frames import STAYS, STORED_VISITS, ZONES
from app.mining.rules import Rules
from app.mining.survey import survey
from app.recommend.advice import Request, advise
from app.recommend.evaluation import fit_afresh
from app.recommend.folding import OWN_EVENTS, fold_in
from app.records import POIS, conform

CITIES = {"north": (10.0, 50.0), "south": (14.0, 41.0)}
KINDS = ("museum", "park", "bar", "hotel")
START = 1.7e9
NEWCOMER = 9999


def position(place):
    """Places are named like "north museum 3", and lie on a grid with the kinds mixed."""
    city, kind, number = place.split()
    lon, lat = CITIES[city]
    return lon + 0.006 * int(number), lat + 0.004 * ((KINDS.index(kind) + int(number)) % 4)


def described(place):
    lon, lat = position(place)
    return {"place": place, "name": place, "category": place.split()[1], "lon": lon, "lat": lat}


def visits_of(histories):
    """Check-ins two hours apart, from each user's list of places."""
    rows = [
        {"user": user, "time": START + 7200 * n, **described(place)}
        for user, places in histories.items()
        for n, place in enumerate(places)
    ]
    return conform(pl.DataFrame(rows), STORED_VISITS)


def tastes(people=120, seed=0):
    """Each person favours one kind of place, and low numbers. Every other one sees both cities."""
    random = np.random.default_rng(seed)
    options = [(kind, number) for kind in KINDS[:3] for number in range(10)]
    histories = {}
    for user in range(people):
        odds = np.array([(12 if k == KINDS[user % 3] else 1) / (4 + n) for k, n in options])
        histories[user] = [
            f"{city} {options[choice][0]} {options[choice][1]}"
            for city in random.permutation(list(CITIES))[: 1 + user % 2]
            for choice in random.choice(len(options), 6, replace=False, p=odds / odds.sum())
        ]
        histories[user].insert(3, histories[user][0].split()[0] + " hotel 0")
    return histories


class World:
    def __init__(self, histories, pois=(), min_visitors=5):
        self.histories, self.rules = histories, Rules(min_visitors=min_visitors)
        listed = conform(pl.DataFrame([described(place) for place in pois]), POIS)
        mined = survey(STAYS.to_frame(), visits_of(histories), listed, ZONES.to_frame(), self.rules)
        self.locations, self.history = mined.locations, mined.history
        self.model = fit_afresh(self.locations, self.history, self.rules)
        self.names = self.locations["place"].fill_null("")

    def holding(self, word):
        return self.names.str.contains(word).to_numpy()

    def request(self, places, method="auto", user=NEWCOMER, within="", **options):
        events = visits_of({user: places}).with_columns(arrive="time", leave="time", photos=0)
        profile, been_to = fold_in(self.model, user, conform(events, OWN_EVENTS))
        allowed = self.holding(within) & (self.locations["role"] == "sight").to_numpy()
        return Request(profile, allowed, method, been_to=been_to, **options)

    def top(self, places, method="auto", limit=10, **options):
        advice = advise(self.model, self.request(places, method, **options))
        return self.names.gather(advice.top(limit)).to_list()

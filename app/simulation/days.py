"""What everybody does all day. All spells advance together, one stop at a time.

The next stop is a logit choice among the open places, by appeal, taste, distance, the hour, the
season, and whether it continues a popular route.
"""

from itertools import pairwise

import numpy as np
import polars as pl

from app.arrays import Bools, Floats, Ints
from app.simulation.kinds import LEISURE, LEISURE_NAMES, Kind
from app.simulation.places import open_hours
from app.simulation.streets import Streets

SPEEDS_M_PER_S = {"walk": 1.3, "bike": 4.2, "drive": 7.5}

_HOUR = 3600
_DAY = 24 * _HOUR
_SHORTEST_STAY_MINUTES = 24

# In log odds.
_TASTE = 1.5
_ROUTE = 2.2
_PER_KILOMETRE = -0.8
_MEALTIME = 3.0
_SEEN_BEFORE = -6.0


def live(
    spells: pl.DataFrame,
    places: pl.DataFrame,
    routes: list[list[int]],
    streets: Streets,
    random: np.random.Generator,
) -> pl.DataFrame:
    """Every stop, by person and time: its `node`, `arrive` and `leave` in local seconds since 1970,
    and the journey there (`origin`, `depart`, `mode`). A spell's first stop has no `mode`.
    """
    diary = _Diary(spells, streets, random)
    chooser = _Chooser(spells, places, routes, streets, random)
    resident, days, bed, office, station, travelled = (
        spells[name].to_numpy()
        for name in ("resident", "days", "bed", "office", "station", "well_travelled")
    )
    night_owl = (spells["taste"] == "nightlife").to_numpy()

    def go_out(outings: Ints, until: Floats) -> None:
        for outing in range(outings.max()):
            diary.go(*chooser.choose((outing < outings) & (diary.clock < until), diary))

    for nth in range(days.max(initial=0)):
        here, day = nth < days, spells["first_day"].to_numpy() + nth
        works = here & resident & ((day + 3) % 7 < 5)
        diary.wait_until(here, day * _DAY + random.normal(np.where(works, 8.2, 9.3), 0.4) * _HOUR)
        diary.go(works, office, random.normal(8.5, 0.5, len(day)) * 60)
        diary.go(here & (nth == 0) & (station >= 0), station, random.uniform(25, 40, len(day)))

        by_day = random.integers(4, 7, len(day)) + 2 * travelled
        by_day = np.where(resident, random.poisson(np.where(works, 0.1, 1.3)), by_day)
        go_out(np.where(here, by_day, 0), until=day * _DAY + 18.5 * _HOUR)

        leaves = here & (nth == days - 1) & (station >= 0)
        diary.go(leaves, station, random.uniform(25, 45, len(day)))
        stays_on = here & ~leaves
        rests = stays_on & (diary.clock < day * _DAY + 18 * _HOUR)
        diary.go(rests, bed, np.full(len(day), 45.0))
        diary.wait_until(rests, day * _DAY + random.normal(19.6, 0.5, len(day)) * _HOUR)
        by_night = random.binomial(2, np.where(resident, 0.08, 0.55) + 0.25 * night_owl)
        go_out(np.where(stays_on, by_night, 0), until=day * _DAY + 22.5 * _HOUR)
        diary.go(stays_on, bed, np.full(len(day), 60.0))
    return diary.stops()


class _Diary:
    """Where each spell's person is, when they can move on, and the stops so far."""

    def __init__(self, spells: pl.DataFrame, streets: Streets, random: np.random.Generator) -> None:
        self._spells, self._streets, self._random = spells, streets, random
        station = spells["station"].to_numpy()
        self.node = np.where(station >= 0, station, spells["bed"].to_numpy())
        self.clock = spells["first_day"].to_numpy() * _DAY + np.where(station >= 0, 8.8, 6) * _HOUR
        self._stops: list[pl.DataFrame] = []
        self._note(np.arange(len(spells)), self.node, self.clock, np.full(len(spells), -1))

    def wait_until(self, who: Bools, time: Floats) -> None:
        self.clock = np.where(who, np.maximum(self.clock, time), self.clock)

    def journey(self, rows: Ints, metres: Floats) -> tuple[Ints, Floats]:
        """The mode that these people take for [person, journey] metres, and its usual seconds."""
        walks = metres <= self._spells["longest_walk_m"].to_numpy()[rows, None]
        cycles = self._spells["cyclist"].to_numpy()[rows, None] & (metres < 7000)
        mode = np.select([walks, cycles], [0, 1], 2)
        return mode, metres / np.array(list(SPEEDS_M_PER_S.values()))[mode]

    def go(self, who: Bools, target: Ints, stay_minutes: Floats) -> None:
        rows = np.flatnonzero(who & (target != self.node))
        metres = self._streets.length_m(self.node[rows], target[rows])
        mode, seconds = self.journey(rows, metres[:, None])
        arrive = self.clock[rows] + seconds[:, 0] * self._random.lognormal(0, 0.1, len(rows)) + 1
        self._note(rows, target[rows], arrive, mode[:, 0])
        self.node[rows], self.clock[rows] = target[rows], arrive
        self.clock[who] += stay_minutes[who] * 60

    def stops(self) -> pl.DataFrame:
        spell = pl.col("spell")
        end = pl.lit(pl.Series(self.clock)).gather(spell)
        return (
            pl.concat(self._stops)
            .sort("spell", maintain_order=True)
            .with_columns(
                pl.col("mode").replace_strict(dict(enumerate(SPEEDS_M_PER_S)), default=None),
                person=pl.lit(self._spells["person"]).gather(spell),
                leave=pl.when(spell == spell.shift(-1))
                .then(pl.col("depart").shift(-1))
                .otherwise(end),
            )
        )

    def _note(self, rows: Ints, node: Ints, arrive: Floats, mode: Ints) -> None:
        stop = {"spell": rows, "node": node.copy(), "arrive": arrive.copy(), "mode": mode}
        self._stops.append(
            pl.DataFrame({**stop, "origin": self.node[rows], "depart": self.clock[rows]})
        )


class _Chooser:
    def __init__(
        self,
        spells: pl.DataFrame,
        places: pl.DataFrame,
        routes: list[list[int]],
        streets: Streets,
        random: np.random.Generator,
    ) -> None:
        self._streets, self._random = streets, random
        self._nodes = np.flatnonzero(places["kind"].is_in(LEISURE_NAMES))
        choices = places[self._nodes]
        kinds = [LEISURE[LEISURE_NAMES.index(name)] for name in choices["kind"]]
        self._open = open_hours(choices)
        self._stay_minutes = choices["stay_minutes"].to_numpy()
        meal = (choices["kind"] == "food").to_numpy()

        self._by_hour = np.column_stack([_rhythm(kind) for kind in kinds]) + _MEALTIME * meal

        self._by_origin = np.zeros((len(streets.points), len(choices)))
        self._by_origin[np.ix_(self._nodes[meal], meal)] = _SEEN_BEFORE
        for route in routes:
            for origin, target in pairwise(route):
                self._by_origin[origin, self._nodes == target] = _ROUTE

        summer = -np.cos(2 * np.pi * (spells["first_day"].to_numpy() - 15) / 365.25)
        summer *= np.sign(places["lat"].to_numpy()[0])
        liked = spells["taste"].to_numpy()[:, None] == choices["kind"].to_numpy()
        fame = np.where(spells["resident"], 0.3, 1)  # residents care less for the famous sights
        self._by_spell = (
            np.outer(fame, np.log(choices["appeal"].to_numpy()))
            + np.outer(summer, [kind.summer_lift for kind in kinds])
            + _TASTE * liked
        )

    def choose(self, who: Bools, diary: _Diary) -> tuple[Bools, Ints, Floats]:
        """Who goes on, to which node, and for how many minutes. Those with no choice do not."""
        rows = np.flatnonzero(who)
        metres = self._streets.length_m(diary.node[rows, None], self._nodes[None, :])
        arrive = diary.clock[rows, None] + diary.journey(rows, metres)[1]
        place = np.arange(len(self._nodes))
        first, last = (_hour_of_week(arrive + stay) for stay in (0, self._stay_minutes * 60))
        odds = (
            self._by_spell[rows]
            + self._by_origin[diary.node[rows]]
            + self._by_hour[first % 24, place]
            + _PER_KILOMETRE * np.minimum(metres / 1000, 4)
            + self._random.gumbel(size=metres.shape)
        )
        odds[~(self._open[place, first] & self._open[place, last]) | (metres == 0)] = -np.inf
        best = odds.argmax(axis=1)
        self._by_spell[rows, best] += _SEEN_BEFORE

        goes, choice = np.zeros_like(who), np.zeros(len(who), int)
        goes[rows], choice[rows] = np.isfinite(odds.max(axis=1)), best
        minutes = self._stay_minutes[choice] * self._random.lognormal(0, 0.25, len(who))
        return goes, self._nodes[choice], np.maximum(minutes, _SHORTEST_STAY_MINUTES)


def _rhythm(kind: Kind) -> Floats:
    """The log odds of arriving in each hour of the day."""
    from_peaks = (np.arange(24)[:, None] + 0.5 - kind.peak_hours) / kind.spread_hours
    return np.asarray(np.log(np.exp(-(from_peaks**2) / 2).sum(axis=1) + 1e-4))


def _hour_of_week(local_seconds: Floats) -> Ints:
    """Hours since Monday began. 1970 began on a Thursday."""
    return np.asarray((local_seconds // _HOUR + 3 * 24) % (7 * 24), int)

"""A build: all that one recompute publishes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

import polars as pl
from sqlalchemy import Connection

from app.mining.activities import Activities, fit_activities, load_vocabulary
from app.mining.correlation import Correlations, correlate
from app.mining.frames import HISTORY, LOCATIONS, REMARKS, ZONES
from app.mining.interest import Ranking, rank
from app.mining.moves import Moves, find_moves
from app.mining.paths import Paths, fit_paths
from app.mining.rhythms import Rhythms, fit_rhythms
from app.mining.rules import Rules
from app.planning.legs import OWNED_LEGS
from app.planning.travel import TravelModel, fit_travel
from app.recommend.auto import Blends
from app.recommend.model import Recommender, fit_untaught
from app.records import POIS
from app.settings import settings
from app.store import files
from app.store.tables import build_files


@dataclass(frozen=True)
class Atlas:
    locations: pl.DataFrame
    """LOCATIONS as mined, without admins' corrections."""

    rules: Rules

    why_empty: str | None
    """Set when no place is published."""


@dataclass(frozen=True)
class Build:
    """Each field is stored as a file of that name."""

    atlas: Atlas
    ranking: Ranking
    moves: Moves
    correlations: Correlations
    activities: Activities
    rhythms: Rhythms
    travel: TravelModel
    untaught: Recommender
    blends: Blends
    paths: Paths

    @cached_property
    def recommender(self) -> Recommender:
        return self.untaught.taught(self.blends)

    @property
    def locations(self) -> pl.DataFrame:
        return self.atlas.locations

    @property
    def rules(self) -> Rules:
        return self.atlas.rules

    def warm(self) -> None:
        """Make the indexes and load the kernels that requests will need."""
        for model in (self.moves, self.activities, self.rhythms, self.travel, self.recommender):
            model.warm()


MODELS: dict[str, type[Any]] = get_type_hints(Build)


def load_build(connection: Connection, build_id: int) -> Build:
    def load(name: str) -> Any:
        return files.load(connection, build_id, name, MODELS[name], build_files)

    return Build(*map(load, MODELS))


def current_rules() -> Rules:
    return Rules(settings().min_visitors, settings().interest, settings().half_life_days)


def empty_build() -> Build:
    """What is served before the first recompute."""
    locations, history, rules = LOCATIONS.to_frame(), HISTORY.to_frame(), current_rules()
    ranking = rank(locations, history, rules)
    moves = find_moves(locations, history, ranking, rules)
    correlations = correlate(locations, history, ranking, rules)
    vocabulary = load_vocabulary(settings().activities_file)
    why = (
        "Nothing has been built yet. Add data with `trodden import`, then run `trodden recompute`."
    )
    return Build(
        Atlas(locations, rules, why),
        ranking,
        moves,
        correlations,
        fit_activities(locations, history, REMARKS.to_frame(), POIS.to_frame(), vocabulary, rules),
        fit_rhythms(locations, history, rules),
        fit_travel(locations, history, OWNED_LEGS.to_frame(), ranking, moves, rules),
        fit_untaught(locations, history, correlations, rules),
        Blends.of_priors(),
        fit_paths([], ZONES.to_frame(), rules),
    )

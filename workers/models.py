"""The models that a recompute fits once the locations are known. Each fit is a step."""

from collections.abc import Callable
from functools import partial

import polars as pl

from app.mining.activities import fit_activities, load_vocabulary
from app.mining.correlation import correlate
from app.mining.interest import Ranking, rank
from app.mining.moves import find_moves
from app.mining.paths import fit_paths
from app.mining.rhythms import fit_rhythms
from app.planning.travel import fit_travel
from app.recommend.model import course_of, fit_untaught, teach
from app.recommend.teaching import FOLDS, Course
from app.settings import settings
from app.store import evidence
from workers.materials import Groundwork, load, save
from workers.steps import Stage, Step

Fit = Callable[[Step, Groundwork], None]


def _ranking(step: Step, ground: Groundwork) -> None:
    save(step, ranking=rank(ground.survey.locations, ground.survey.history, ground.rules))


def _rhythms(step: Step, ground: Groundwork) -> None:
    save(step, rhythms=fit_rhythms(ground.survey.locations, ground.survey.history, ground.rules))


def _activities(step: Step, ground: Groundwork) -> None:
    found, vocabulary = ground.survey, load_vocabulary(settings().activities_file)
    activities = fit_activities(
        found.locations, found.history, found.remarks, found.pois, vocabulary, ground.rules
    )
    save(step, activities=activities)


def _course(fold: int, step: Step, ground: Groundwork) -> None:
    found, ranking = ground.survey, load(step, "ranking", Ranking)
    course = course_of(fold, found.locations, found.history, ranking, ground.rules)
    save(step, **{step.part: course})


def _blends(step: Step, ground: Groundwork) -> None:
    save(step, blends=teach([load(step, name, Course) for name in _COURSES]))


def _recommender(step: Step, ground: Groundwork) -> None:
    found, ranking = ground.survey, load(step, "ranking", Ranking)
    correlations = correlate(found.locations, found.history, ranking, ground.rules)
    untaught = fit_untaught(found.locations, found.history, correlations, ground.rules)
    save(step, correlations=correlations, untaught=untaught)


def _travel(step: Step, ground: Groundwork) -> None:
    found, ranking = ground.survey, load(step, "ranking", Ranking)
    moves = find_moves(found.locations, found.history, ranking, ground.rules)
    travel = fit_travel(found.locations, found.history, ground.legs, ranking, moves, ground.rules)
    save(step, moves=moves, travel=travel)


def _paths(step: Step, ground: Groundwork) -> None:
    cells = evidence.cells(step.connection, ground.traced)
    excluded = pl.concat([ground.survey.private, ground.survey.stops])
    save(step, paths=fit_paths(cells, excluded, ground.rules))


def _side_by_side(name: str, weight: float, **fits: Fit) -> Stage:
    """They start in the order given, so the slowest should come first."""

    def run(step: Step) -> None:
        fits[step.part](step, load(step, "groundwork", Groundwork))

    return Stage(name, run, lambda _: list(fits), weight)


_COURSES = {f"course {fold}": partial(_course, fold) for fold in FOLDS}

STAGES = [
    _side_by_side("ranking", 1, ranking=_ranking, rhythms=_rhythms, activities=_activities),
    _side_by_side("recommender", 3, **_COURSES, recommender=_recommender),
    _side_by_side("models", 1, blends=_blends, travel=_travel, paths=_paths),
]

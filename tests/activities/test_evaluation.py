import polars as pl
import pytest

from app.mining.evaluation import evaluate
from app.mining.rules import Rules
from tests.activities.builders import at, crowd, history, locations

CITY = [
    {"parent": 2},
    {"parent": 2},
    {"level": 4, "parent": 3},
    {"level": 3, "parent": 4},
    {"level": 2},
]


def test_time_weights_foretell_the_night_and_later_visits_are_not_seen():
    visits = [
        *crowd(50, location=0, arrive=at("2024-01-01 10:00")),
        *crowd(31, 50, location=1, arrive=at("2024-01-01 23:00")),
        *crowd(20, 100, location=1, arrive=at("2024-06-03 23:00")),
    ]
    scores = evaluate(locations(*CITY), history(visits), Rules())
    night = dict(scores.select("method", "night").rows())
    assert night["Interest, with `when`"] == 1
    assert night["Visitor count"] == night["Interest by effort"] == pytest.approx(0.63, abs=0.01)
    assert scores["morning"].is_null().all()


def test_no_data_gives_no_scores():
    scores = evaluate(locations(), history([]), Rules())
    assert scores.select(pl.exclude("method").count()).sum_horizontal().item() == 0

"""What one stage of a recompute leaves for the next."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from app.mining.rules import Rules
from app.mining.survey import Survey
from app.store import files
from workers.steps import Step


@dataclass(frozen=True)
class Start:
    """The state of the data before any of it was read. A later change makes the build stale."""

    data_version: str
    erased_version: int


@dataclass(frozen=True)
class Merges:
    rows: pl.DataFrame
    """Each old `id`, and the new location's that it is `merged_into`."""


@dataclass(frozen=True)
class Groundwork:
    """What the models are fitted on. It is never published."""

    survey: Survey
    """Its locations have their ids and admins' corrections."""

    rules: Rules

    traced: list[int]
    """The people whose tracks the survey saw, and so whose private places it found."""

    legs: pl.DataFrame
    """OWNED_LEGS, but for those to or from people's own private zones."""


def save(step: Step, **models: Any) -> None:
    for name, model in models.items():
        files.save(step.connection, step.job.id, name, model)


def load[Model](step: Step, name: str, model: type[Model]) -> Model:
    return files.load(step.connection, step.job.id, name, model)

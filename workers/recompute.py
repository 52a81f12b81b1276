"""The stages of a recompute: from stored fixes and visits to a served build."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

import polars as pl
from sqlalchemy import Connection

from app.geo import to_cartesian
from app.ingest import screening, tracing
from app.mining.activities import load_vocabulary
from app.mining.frames import PLACE_LEVEL
from app.mining.interest import Ranking
from app.mining.moves import Moves
from app.mining.paths import enclose_stops
from app.mining.routine import metres_outside
from app.mining.rules import Rules
from app.mining.survey import Survey, survey
from app.published.build import MODELS, Atlas, current_rules
from app.published.overlay import corrected
from app.published.tables import location_table
from app.settings import settings
from app.store import builds, evidence, install, registry, tables
from app.store.bulk import copy_in
from app.store.database import snapshot, transaction
from workers import models
from workers.materials import Groundwork, Merges, Start, load, save
from workers.steps import Stage, Step

_SERVED_WITHIN_SECONDS = 120


def build_settings() -> dict[str, Any]:
    """The settings that shape a build."""
    others = {"stay_minutes", "stay_radius_m", "activities_file"}
    return {**asdict(current_rules()), **settings().model_dump(mode="json", include=others)}


def _begin(step: Step) -> None:
    load_vocabulary(settings().activities_file)  # a faulty one fails the job before the work
    erased_version = install.get(step.connection).erased_version
    save(step, start=Start(install.data_version(step.connection), erased_version))


def _list_stale_batches(connection: Connection) -> list[Sequence[int]]:
    untraced = tracing.stale_batches(connection)
    return untraced + screening.list_stale_batches(connection, set(chain.from_iterable(untraced)))


def _find_stays(step: Step) -> None:
    # Their own transactions: the step's goes on to lock the job, which a deletion may hold.
    with transaction() as connection:
        tracing.refresh(connection, *step.part)
    with transaction() as connection:
        screening.screen_authors(connection, step.part)


def _find_locations(step: Step) -> dict[str, Any]:
    rules = current_rules()
    with snapshot() as connection:
        stays, zones = evidence.stays(connection), evidence.own_zones(connection)
        pois, traced = evidence.pois(connection), evidence.traced_people(connection)
        found = survey(stays, evidence.visits(connection), pois, zones, rules)
        legs = _outside_zones(evidence.legs(connection), stays, zones)

    mined, merges = registry.identify(step.connection, found.locations)
    corrections = registry.corrections_after(step.connection, merges)
    locations = corrected(mined, corrections)
    hidden_visits = found.history.filter(locations["hidden"].gather(found.history["location"]))
    found = replace(found, stops=pl.concat([found.stops, enclose_stops(hidden_visits)]))
    locations = locations.drop("hidden")
    atlas = Atlas(mined.with_columns(locations["role"]), rules, _why_empty(found, rules))
    ground = Groundwork(replace(found, locations=locations), rules, traced, legs)
    save(step, atlas=atlas, merges=Merges(merges), groundwork=ground)
    return _summary(atlas, found, stays)


def _outside_zones(legs: pl.DataFrame, stays: pl.DataFrame, zones: pl.DataFrame) -> pl.DataFrame:
    """The legs that neither leave nor reach a stay in one of their owner's private zones."""
    points = to_cartesian(stays["lon"].to_numpy(), stays["lat"].to_numpy())
    private = stays.filter(metres_outside(stays["user"].to_numpy(), points, zones) <= 0)
    for ends in (private.select("user", depart="leave"), private.select("user", "arrive")):
        legs = legs.join(ends, ends.columns, "anti", maintain_order="left")
    return legs


def _publish(step: Step) -> dict[str, Any]:
    start, atlas = load(step, "start", Start), load(step, "atlas", Atlas)
    summary = {**step.job.result, "moves": len(load(step, "moves", Moves).source)}
    registry.merge(step.connection, load(step, "merges", Merges).rows)
    before = builds.newest(step.connection)
    if before is None or before.erased_version < start.erased_version:
        registry.forget_unpublished(step.connection, atlas.locations["id"])
    builds.add(
        step.connection,
        step.job.id,
        list(MODELS),
        settings=build_settings(),
        summary=summary,
        **asdict(start),
    )
    mined = location_table(atlas.locations, load(step, "ranking", Ranking), atlas.rules)
    copy_in(step.connection, tables.locations, mined.with_columns(build_id=pl.lit(step.job.id)))
    return {"build": step.job.id, **summary}


def _await_serving(step: Step) -> None:
    """Wait until every API process has loaded the build, or an admin has gone back to another."""
    deadline = time.monotonic() + _SERVED_WITHIN_SECONDS
    while time.monotonic() < deadline:
        with transaction() as connection:
            active = builds.active(connection)
            if active is None or builds.is_served(connection, active.id):
                return
        time.sleep(0.03)


def _summary(atlas: Atlas, found: Survey, stays: pl.DataFrame) -> dict[str, Any]:
    levels = atlas.locations.filter(pl.col("visitors") > 0)["level"]
    return {
        "people": found.people,
        "stays": len(stays.filter(kind="stay")),
        "places": (levels == PLACE_LEVEL).sum(),
        "areas": (levels < PLACE_LEVEL).sum(),
        "note": atlas.why_empty,
    }


def _why_empty(found: Survey, rules: Rules) -> str | None:
    if (found.locations["visitors"] > 0).any():
        return None
    if not found.people:
        return (
            f"There are no visits, and no stays of {settings().stay_minutes:g} minutes within "
            f"{settings().stay_radius_m:g} m. Add data with `trodden import`, then recompute."
        )
    if rules.min_visitors == 1:
        return "Every stay is at a home, a workplace or in a private zone, and those are not shown."
    return (
        f"No place has {rules.min_visitors} visitors yet, and places with fewer are not shown, "
        "to protect privacy. On a private install, restart with TRODDEN_MIN_VISITORS=1 and "
        "recompute."
    )


STAGES = [
    Stage("start", _begin, weight=0.1),
    Stage("stays", _find_stays, _list_stale_batches, weight=3),
    Stage("locations", _find_locations, weight=2),
    *models.STAGES,
    Stage("publish", _publish, weight=0.5),
    Stage("serve", _await_serving, weight=0.4),
]

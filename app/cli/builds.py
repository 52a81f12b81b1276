"""Commands that make, export and evaluate builds."""

import json
import time
from pathlib import Path
from typing import Any

import click

from app.errors import NotFound, TroddenError

_POLL_SECONDS = 0.05


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def recompute(as_json: bool) -> None:
    """Make a new build from all stored data, and serve it."""
    from app.embedded import servers

    with servers.available():
        result = run_recompute()
        _warn_of_unused_settings()
    if as_json:
        click.echo(json.dumps(result))
        return
    counts = "{places:,} places, {areas:,} areas and {moves:,} moves, from {people:,} people"
    click.echo(f"Build {result['build']}: {counts.format(**result)}.")
    if result["note"]:
        click.echo(result["note"])


def _warn_of_unused_settings() -> None:
    """A worker that was already running used its own settings, not this command's."""
    from app.settings import settings
    from app.store import builds
    from app.store.database import transaction

    with transaction() as connection:
        active = builds.active(connection)
    given = settings().model_dump(mode="json", exclude_unset=True)
    for name, used in (active.settings if active else {}).items():
        if given.get(name, used) != used:
            setting = f"TRODDEN_{name.upper()}"
            click.echo(
                f"The running workers have {setting}={used}. Restart them to change it.", err=True
            )


def run_recompute() -> dict[str, Any]:
    """Queue a recompute, see that a worker runs, and give the result once it is served."""
    from app.cli.progress import progress_bar
    from app.embedded.processes import worker_available
    from app.store import jobs
    from app.store.database import transaction

    shape = "{desc}{percentage:3.0f}%|{bar}| {elapsed}"
    with worker_available(), progress_bar(1, shape) as bar:
        with transaction() as connection:
            job = jobs.get(connection, jobs.request_recompute(connection))
        while job.status in jobs.UNFINISHED:
            time.sleep(_POLL_SECONDS)
            with transaction() as connection:
                job = jobs.get(connection, job.id)
            bar.n = job.progress
            bar.set_description(job.stage or job.status)
    if job.status != "succeeded":
        raise TroddenError(job.error or "The recompute was cancelled.")
    return dict(job.result)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def export(folder: Path) -> None:
    """Write the build's locations, moves, correlations and activities as CSV and GeoJSON."""
    from app.embedded import servers
    from app.published.export import NO_BUILD, export_files
    from app.published.library import read_catalogue
    from app.store.database import snapshot

    with servers.available(), snapshot() as connection:
        catalogue = read_catalogue(connection)
    if catalogue is None:
        raise NotFound(NO_BUILD)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in export_files(catalogue):
        (folder / name).write_bytes(content)
        click.echo(folder / name)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the tables as one JSON object.")
def evaluate(as_json: bool) -> None:
    """Score the ranking, itinerary and recommendation methods on held-out parts of your data."""
    import polars as pl

    from app.embedded import servers
    from app.ingest import tracing
    from app.mining import evaluation as rankings
    from app.mining.survey import survey
    from app.planning import evaluation as itineraries
    from app.published.build import current_rules
    from app.recommend import evaluation as recommendations
    from app.store import evidence
    from app.store.database import transaction

    rules = current_rules()
    with servers.available(), transaction() as connection:
        for batch in tracing.stale_batches(connection):
            with transaction() as own:
                tracing.refresh(own, *batch)
        readers = (evidence.stays, evidence.visits, evidence.pois, evidence.own_zones)
        stays, visits, pois, zones = (read(connection) for read in readers)
    found = survey(stays, visits, pois, zones, rules)
    if not (found.locations["visitors"] > 0).any():
        raise NotFound(f"There is nothing to evaluate: no place has {rules.min_visitors} visitors.")
    locations = found.locations.with_columns(id=pl.int_range(1, pl.len() + 1))
    tables = {
        "rankings": rankings.evaluate(locations, found.history, rules),
        "itineraries": itineraries.evaluate(locations, found.history, rules),
        "recommendations": recommendations.evaluate(locations, found.history, rules),
    }
    if as_json:
        click.echo(
            json.dumps({name: table.fill_nan(None).to_dicts() for name, table in tables.items()})
        )
        return
    with pl.Config(
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=-1,
        fmt_str_lengths=80,
        float_precision=3,
    ):
        for name, table in tables.items():
            shown = table if len(table) else "There is too little data to hold any out."
            click.echo(f"{name.capitalize()}\n\n{shown}\n")

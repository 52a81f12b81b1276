"""Filling the demo's database, the way that any other is filled."""

import tempfile
from pathlib import Path

import click
from sqlalchemy import Connection

from app.cli.builds import run_recompute
from app.store import builds, imports, install, keys, people
from app.store.database import transaction

_PERSON = "visitor-012"


def prepare() -> None:
    """Do whatever an earlier start has not: simulate and import the city, and make a build."""
    with transaction() as connection:
        if not install.get(connection).simulated:
            click.echo("Simulating a year in Rome...", err=True)
            _import_city(connection)
            install.mark_simulated(connection)
        if builds.active(connection):
            return
    click.echo("Finding its places, experts and routes...", err=True)
    run_recompute()


def welcome(url: str) -> str:
    """With new keys each time, since only their digests are kept."""
    with transaction() as connection:
        admin_key = keys.create(connection, "admin")
        own_key = keys.create(connection, "user", people.find_or_create(connection, _PERSON))
    return (
        f"Trodden is running at {url}\n"
        "The sights are Rome's. The people, their streets and their tips are simulated.\n"
        f"Admin key: {admin_key}\n"
        f"Key of {_PERSON}: {own_key}\n"
        "Ctrl-C stops it."
    )


def _import_city(connection: Connection) -> None:
    from app.ingest.importing import import_files
    from app.ingest.terms import Terms
    from app.simulation import simulate

    with tempfile.TemporaryDirectory() as folder:
        simulate().write(Path(folder))
        import_id = imports.new_id(connection)
        import_files(
            connection,
            import_id,
            {Path(folder): "Simulated Rome"},
            Terms(shared=True),
            lambda _: None,
        )

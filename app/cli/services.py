"""The commands that run the service, whole or in parts."""

import runpy
import signal
import sys

import click

_host = click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
_port = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0: any free one.",
)


@click.command()
@_port
def demo(port: int) -> None:
    """Run the service on a simulated city, apart from your own data."""
    _exit_on_signals()
    from app.cli import demo_city
    from app.embedded.processes import quiet_logs
    from app.embedded.servers import configured, make_home
    from app.embedded.stack import running
    from app.settings import settings

    home = make_home(settings().home) / "demo"
    apart = {"TRODDEN_HOME": str(home), "TRODDEN_DATABASE_URL": "", "TRODDEN_REDIS_URL": ""}
    with configured(apart | quiet_logs()), running("127.0.0.1", port) as stack:
        demo_city.prepare()
        stack.start_api()
        click.echo(demo_city.welcome(stack.url))
        stack.run_until(lambda: False)


@click.command()
@_host
@_port
def up(host: str, port: int) -> None:
    """Run PostGIS, Redis, a worker and the API until Ctrl-C."""
    _exit_on_signals()
    from app.embedded.stack import running
    from app.settings import settings
    from app.store import keys
    from app.store.database import transaction

    with running(host, port) as stack:
        stack.start_api()
        lines = [f"Trodden is running at {stack.url}"]
        with transaction() as connection:
            if not (settings().admin_key or keys.has_admin(connection)):
                lines.insert(0, f"Admin key, shown only once: {keys.create(connection, 'admin')}")
        click.echo("\n".join(lines))
        stack.run_until(lambda: False)


@click.command()
@_host
@_port
def serve(host: str, port: int) -> None:
    """Run one API process."""
    _exit_on_signals()
    from app.embedded import web
    from app.embedded.servers import available

    with web.bind(host, port) as listener, available():
        click.echo(f"Starting the API at {web.url_of(listener)}")
        web.serve(listener)


@click.command()
def worker() -> None:
    """Run one worker, for imports and recomputes."""
    _exit_on_signals()
    from app.embedded.servers import available

    with available():
        runpy.run_module("workers", run_name="__main__")


@click.command()
def migrate() -> None:
    """Bring the database up to this version's schema."""
    from app.embedded.servers import available
    from app.store import schema

    with available():
        schema.migrate()
    click.echo("The database is up to date.")


def _exit_on_signals() -> None:
    """Being asked to stop is how a service ends well."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())

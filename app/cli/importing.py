"""`trodden import` and `trodden inspect`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from app.ingest.report import Report
    from app.ingest.terms import Terms

_PARAMETERS = [
    click.argument(
        "paths",
        nargs=-1,
        required=True,
        metavar="PATH...",
        type=click.Path(exists=True, path_type=Path),
    ),
    click.option("--user", metavar="NAME", help="The owner of everything, whatever the files say."),
    click.option(
        "--kind", type=click.Choice(["fixes", "visits", "pois"]), help="What a table's rows are."
    ),
    click.option(
        "--columns",
        metavar="NAMES",
        default="",
        help="The columns of a table without a header, such as user,time,lat,lon.",
    ),
    click.option(
        "--datum",
        type=click.Choice(["wgs84", "gcj02", "bd09"]),
        default="wgs84",
        show_default=True,
        help="Chinese map services use gcj02, and Baidu bd09.",
    ),
    click.option(
        "--timezone",
        metavar="ZONE",
        help="Of times without one, such as Europe/Paris or UTC. Default: local to each position.",
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="How to read dates such as 07/09/2019.",
    ),
    click.option(
        "--user-prefix", default="", help="Put this before each user that the files name."
    ),
    click.option("--place-prefix", default="", help="Put this before each place id."),
    click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object."),
]


def _parameters(command: Callable[..., None]) -> Callable[..., None]:
    for parameter in reversed(_PARAMETERS):
        command = parameter(command)
    return command


@click.command("import")
@_parameters
@click.option(
    "--share/--no-share",
    default=False,
    help="Publish the files' tips and photos. Default: private.",
)
@click.option(
    "--merge-users",
    is_flag=True,
    help="Let the files' user ids join signed-up accounts of the same name.",
)
def import_(
    paths: tuple[Path, ...], as_json: bool, share: bool, merge_users: bool, **options: Any
) -> None:
    """Import files, folders and archives of tracks, visits, photos and POIs."""
    may_fork = _is_safe_to_fork()
    from app.embedded import servers
    from app.ingest.importing import import_files
    from app.store import imports
    from app.store.database import transaction

    terms = replace(_terms(**options), shared=share, merge_users=merge_users)
    with servers.available(), _progress_bar() as progress, transaction() as connection:
        import_id = imports.new_id(connection)
        report = import_files(
            connection, import_id, _named(paths), terms, progress, may_fork=may_fork
        )
    _print(report, as_json)


@click.command()
@_parameters
def inspect(paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Read files as `import` would, and store nothing."""
    may_fork = _is_safe_to_fork()
    from app.ingest import reading

    terms = _terms(**options)
    with _progress_bar() as progress:
        report = reading.read_files(_named(paths), terms, progress, may_fork=may_fork)
    _print(report, as_json)


def _is_safe_to_fork() -> bool:
    """Not when called from a program that may have run Polars already."""
    return "polars" not in sys.modules


def _terms(user: str | None, user_prefix: str, place_prefix: str, **options: Any) -> Terms:
    from app.ingest.terms import Terms, reading_options

    return Terms(reading_options(**options), user, user_prefix, place_prefix)


def _named(paths: tuple[Path, ...]) -> dict[Path, str]:
    return {path: click.format_filename(path.resolve(), shorten=True) for path in paths}


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    from app.cli.progress import progress_bar

    with progress_bar(1000, "{percentage:3.0f}% |{bar}| {elapsed}, {remaining} left") as bar:
        yield lambda done: bar.update(int(done * bar.total) - bar.n)


def _print(report: Report, as_json: bool) -> None:
    click.echo(report.model_dump_json() if as_json else "\n".join(_lines(report)))


def _lines(report: Report) -> Iterator[str]:
    def counts(by_name: dict[str, int]) -> str:
        return ", ".join(f"{name} ({count:,})" for name, count in by_name.items())

    taken = report.model_dump(include={"users", "points", "stays", "visits", "tips", "pois"})
    rows = {
        "import": report.id,
        "files": counts(report.files),
        **{name: f"{count:,}" for name, count in taken.items() if count},
        "from": report.first_time and f"{report.first_time:%Y-%m-%d %H:%M:%S} UTC",
        "to": report.last_time and f"{report.last_time:%Y-%m-%d %H:%M:%S} UTC",
        "bbox": report.bbox and ",".join(f"{degrees:.5f}" for degrees in report.bbox),
        "skipped": counts(report.skipped),
        "unused": counts(report.unused),
    }
    yield from (f"{label:<8} {value}" for label, value in rows.items() if value)
    yield from (f"broken   {problem.file}: {problem.reason}" for problem in report.problems)
    yield from (f"note     {note}" for note in report.notes)
    if report.already_stored:
        yield f"note     Files stored before, which add nothing: {report.already_stored:,}."

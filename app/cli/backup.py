"""`trodden backup` and `trodden restore`."""

from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Save everything stored to FILE. The service can keep running."""
    from app.embedded.servers import available
    from app.store.backup import back_up

    with available():
        rows = back_up(file)
    click.echo(f"Saved to {file} ({_summary(rows)}).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Delete the data that is stored now.")
def restore(file: Path, replace: bool) -> None:
    """Load a backup, made by this version or an earlier one."""
    from app.embedded.servers import available
    from app.store import backup

    with available():
        rows = backup.restore(file, replace=replace)
    click.echo(f"Restored ({_summary(rows)}). The keys are now those of the backup.")


def _summary(rows: dict[str, int]) -> str:
    names = {"users": "people", "tracks": "tracks", "visits": "visits", "pois": "POIs"}
    return ", ".join(f"{name}: {rows.get(table, 0):,}" for table, name in names.items())

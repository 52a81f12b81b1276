"""The entry point. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import os

import click

from app.cli import backup, builds, importing, keys, services
from app.errors import TroddenError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="trodden")
def trodden() -> None:
    """Travel advice mined from GPS tracks, check-ins and geotagged photos.

    Try `trodden demo`. Settings are TRODDEN_* environment variables.
    """


for command in (
    services.demo,
    services.up,
    services.serve,
    services.worker,
    services.migrate,
    importing.import_,
    importing.inspect,
    builds.recompute,
    builds.export,
    builds.evaluate,
    keys.keys,
    backup.backup,
    backup.restore,
):
    trodden.add_command(command)


def _tune_runtime() -> None:
    """Each of these spares a command a tenth of a second or more."""
    gc.set_threshold(50_000)  # the usual 700 has libraries walked again and again as they load
    atexit.register(gc.freeze)  # and once more as they unload
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin


def main() -> None:
    """Run a command. A failure with a known cause is one line on stderr."""
    _tune_runtime()
    try:
        trodden(prog_name="trodden")
    except (TroddenError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
    except Exception as error:
        from app.store.database import explain_failure

        if message := explain_failure(error):
            raise SystemExit(f"Error: {message}") from None
        raise

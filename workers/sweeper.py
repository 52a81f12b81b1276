"""What every worker checks now and then: steps that were lost, and whether to recompute."""

import logging
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from app.settings import settings
from app.store import builds, install, jobs, queue, steps
from app.store.database import OUTAGES, transaction
from workers.recompute import build_settings

EVERY = timedelta(seconds=2)
_LOST_AFTER = timedelta(seconds=4)
_LOST_IN_A_QUEUE_AFTER = timedelta(minutes=5)
_RETRY_AFTER = timedelta(minutes=5)

log = logging.getLogger(__name__)


def sweep() -> None:
    # While messages wait, an unheld step is most likely among them.
    waiting = queue.depth()
    if waiting is None:
        return
    try:
        with transaction() as connection:
            steps.resend_abandoned(connection, _LOST_IN_A_QUEUE_AFTER if waiting else _LOST_AFTER)
        with transaction() as connection:
            if is_recompute_due(connection):
                jobs.request_recompute(connection)
    except OUTAGES:
        log.warning("The database is away")


def is_recompute_due(connection: Connection) -> bool:
    """On schedule if anything changed; and soon if an erasure or an upgrade is not yet built."""
    last = next(iter(jobs.latest(connection, 1, "recompute")), None)
    if last and last.status in jobs.UNFINISHED:
        return False
    state = install.get(connection)
    rested = datetime.now(UTC) - (last.finished_at if last else state.created_at)
    newest = builds.newest(connection)
    if newest and (newest.format != builds.FORMAT or newest.erased_version < state.erased_version):
        return last is None or last.status == "succeeded" or rested > _RETRY_AFTER
    interval = timedelta(minutes=settings().recompute_minutes)
    if not interval or rested < interval:
        return False
    if newest is None:
        return install.data_version(connection) != install.NO_DATA
    now = (install.data_version(connection), build_settings())
    return now != (newest.data_version, newest.settings)

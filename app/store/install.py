"""The one row about the install as a whole, whose counters tell other processes what changed."""

from sqlalchemy import Connection, func, select, update

from app.store import jobs
from app.store.database import Record
from app.store.tables import install, users

NO_DATA = "0.0"


def get(connection: Connection) -> Record:
    return connection.execute(select(install)).one()


def mark_simulated(connection: Connection) -> None:
    connection.execute(update(install).values(simulated=True))
    touch_overlay(connection)


def touch_overlay(connection: Connection) -> None:
    """A public name or an admin's correction changed: API processes should read them again."""
    _raise(connection, "overlay_version")


def touch_data(connection: Connection) -> None:
    """Data that is nobody's own changed: the next scheduled recompute should run."""
    _raise(connection, "data_version")


def mark_erased(connection: Connection) -> None:
    """Something was deleted or made private. Queues the recompute that will drop older builds."""
    _raise(connection, "overlay_version", "data_version", "erased_version")
    jobs.request_recompute(connection)


def data_version(connection: Connection) -> str:
    """A mark that differs after any change to what a build is made from."""
    people = select(func.coalesce(func.sum(users.c.data_version), 0)).scalar_subquery()
    return "{}.{}".format(*connection.execute(select(install.c.data_version, people)).one())


def _raise(connection: Connection, *counters: str) -> None:
    connection.execute(update(install).values({name: install.c[name] + 1 for name in counters}))

"""Separate databases and queues on the one set of servers that a test run shares."""

import itertools
from contextlib import closing, suppress

import psycopg2
from sqlalchemy.exc import OperationalError

from app.embedded.daemons import database_url, redis_url
from app.embedded.servers import configured
from app.store.database import transaction
from app.store.schema import migrate
from app.store.tables import install, metadata
from tests.support.processes import eventually


class Servers:
    def __init__(self, sockets):
        self.sockets = sockets
        self._numbers = itertools.count(1)
        # No test cuts the power, and waiting for the disk is most of a small database's time.
        self._execute("ALTER SYSTEM SET fsync = off")
        self._execute("SELECT pg_reload_conf()")

    def blank(self):
        """The settings that name a new database without a schema, and a queue of its own."""
        number = next(self._numbers)
        self._execute(f"CREATE DATABASE test_{number}")
        url = database_url(self.sockets).replace("/postgres?", f"/test_{number}?")
        return {
            "TRODDEN_DATABASE_URL": url,
            "TRODDEN_REDIS_URL": f"{redis_url(self.sockets)}?virtual_host={number}",
        }

    def migrated(self):
        """The same, with the schema in place."""
        urls = self.blank()
        with configured(urls):
            migrate()
        return urls

    def _execute(self, statement):
        with closing(psycopg2.connect(database_url(self.sockets))) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)


def empty_tables():
    """Delete every row. Ids and version counters go on rising, as running processes expect."""
    eventually(_try_to_empty)


def _try_to_empty():
    """A job that the last test left running can deadlock with this."""
    with suppress(OperationalError), transaction() as connection:
        for table in reversed(metadata.sorted_tables):
            if table is not install:
                connection.execute(table.delete())
        connection.execute(
            install.update().values(simulated=False, overlay_version=install.c.overlay_version + 1)
        )
        return True
    return False

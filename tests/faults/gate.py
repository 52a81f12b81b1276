"""Holding a job at the worst moment: a step has done all its work, and is about to commit."""

from contextlib import closing, contextmanager

import psycopg2

from tests.support.processes import eventually

_GATE = 20_000_000
_TRIGGER = f"""
CREATE OR REPLACE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN PERFORM pg_advisory_xact_lock_shared({_GATE}, OLD.stage); RETURN OLD; END';
CREATE OR REPLACE TRIGGER gate BEFORE DELETE ON steps FOR EACH ROW EXECUTE FUNCTION wait_at_gate();
"""
_WAITING = f"SELECT pid FROM pg_locks WHERE classid = {_GATE} AND NOT granted"


@contextmanager
def gate(service, stage):
    """No step of the numbered stage ends within this block.

    Gives a function that waits for a step to get there, and names its PostgreSQL backend.
    """
    with closing(psycopg2.connect(service.env["TRODDEN_DATABASE_URL"])) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(_TRIGGER)
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", [_GATE, stage])

        def reached():
            cursor.execute(_WAITING)
            return cursor.rowcount and cursor.fetchone()[0]

        yield lambda: eventually(reached, 180)

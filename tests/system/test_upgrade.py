"""What an earlier version left behind, when this one starts."""

from sqlalchemy import select, update

from app.embedded.servers import configured
from app.published.library import Library
from app.store import builds, jobs, tables
from app.store.database import transaction
from app.store.schema import migrate, upgrade
from tests.builds.crowds import crowd
from tests.support.processes import eventually
from tests.support.service import ok
from workers import recompute
from workers.steps import run_step


def test_a_recompute_that_was_under_way_starts_over(servers):
    with configured(servers.blank()):
        with transaction() as connection:
            upgrade(connection, "0001")
            connection.exec_driver_sql("""
                INSERT INTO jobs (kind, status, stage) VALUES ('recompute', 'running', 'models');
                INSERT INTO steps (job_id, stage, part, share) VALUES (1, 3, '"gone"', 0.1);
                INSERT INTO job_files VALUES (1, 'groundwork', 0, 'of another shape');
            """)
        migrate()
        while True:
            with transaction() as connection:
                job, step = jobs.get(connection, 1), connection.scalar(select(tables.steps.c.id))
            if step is None:
                break
            run_step(step, {"recompute": recompute.STAGES})
    assert (job.status, job.result["build"]) == ("succeeded", 1)


def test_a_build_of_another_format_is_explained_and_replaced(service):
    service.import_frame(crowd())
    service.recompute()
    before = ok(service.client.get("/locations"))["features"]
    with configured(service.env), transaction() as connection:
        connection.execute(update(tables.builds).values(format=builds.FORMAT - 1))
        old = builds.newest(connection).id
        waiting = Library()._without_build(connection)
    assert "upgraded" in waiting.build.atlas.why_empty
    assert eventually(lambda: (ok(service.client.get("/about"))["build"] or 0) > old)
    assert ok(service.client.get("/locations"))["features"] == before

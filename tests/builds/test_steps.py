"""The job engine, with stages of the test's own, driven step by step."""

from datetime import timedelta

import psycopg2
import pytest
from sqlalchemy import insert, select

from app.errors import InvalidInput
from app.store import jobs, queue, steps, tables
from app.store.database import transaction
from workers.steps import MAX_ATTEMPTS, Stage, run_step

pytestmark = pytest.mark.usefixtures("database")


def submit():
    with transaction() as connection:
        return jobs.submit(connection, "import")


def job(job_id):
    with transaction() as connection:
        return jobs.get(connection, job_id)


def column(column):
    with transaction() as connection:
        return sorted(connection.scalars(select(column)))


def run_all(stages, deliveries=1):
    while waiting := column(tables.steps.c.id):
        for step_id in waiting * deliveries:
            run_step(step_id, {"import": stages, "recompute": stages})


def add_user(step):
    step.connection.execute(insert(tables.users).values(name=step.part or "only"))


def test_each_step_takes_effect_once_however_often_it_is_delivered():
    job_id = submit()
    stages = [
        Stage("fan out", add_user, lambda _: ["a", "b", "c"]),
        Stage("nothing to do", add_user, lambda _: []),
        Stage("count", lambda _: {"users": len(column(tables.users.c.name))}),
    ]
    run_all(stages, deliveries=3)
    done = job(job_id)
    assert (done.status, done.progress, done.result) == ("succeeded", 1, {"users": 3})


@pytest.mark.parametrize(
    ("error", "shown"), [(InvalidInput("No good."), "No good."), (KeyError("48.85"), "'second'")]
)
def test_a_failed_step_stores_nothing_and_shows_only_known_causes(error, shown):
    def fail(step):
        add_user(step)
        raise error

    job_id = submit()
    run_all([Stage("first", lambda _: None), Stage("second", fail)])
    assert job(job_id).status == "failed"
    assert shown in job(job_id).error
    assert "48.85" not in job(job_id).error
    assert not column(tables.users.c.name)


def test_a_step_that_keeps_being_cut_short_fails_its_job():
    tries = []

    def lose_the_database(_):
        tries.append(1)
        raise psycopg2.OperationalError

    job_id = submit()
    run_all([Stage("doomed", lose_the_database)])
    assert len(tries) == MAX_ATTEMPTS
    assert "cut short" in job(job_id).error


def test_cancelling_rolls_back_the_running_step():
    def cancelled_meanwhile(step):
        add_user(step)
        with transaction() as connection:
            jobs.cancel(connection, step.job.id)

    job_id = submit()
    run_all([Stage("slow", cancelled_meanwhile)])
    assert job(job_id).status == "cancelled"
    assert not column(tables.users.c.name)


def test_only_steps_that_no_worker_holds_are_sent_again():
    resent = []

    def sweep(_=None):
        before = queue.depth()
        with transaction() as connection:
            steps.resend_abandoned(connection, timedelta(0))
        resent.append(queue.depth() - before)

    submit()
    sweep()
    run_all([Stage("held", sweep)])
    assert resent == [1, 0]


def test_recomputes_wait_for_each_other_and_waiting_ones_are_shared():
    asked = []

    def ask_for_more(_):
        if not asked:
            for _ in range(2):
                with transaction() as connection:
                    asked.append(jobs.request_recompute(connection))
            run_step(max(column(tables.steps.c.id)), {})
            assert job(asked[0]).status == "queued"

    with transaction() as connection:
        first = jobs.request_recompute(connection)
    run_all([Stage("only", ask_for_more)])
    assert asked[0] == asked[1] != first
    assert job(first).status == job(asked[0]).status == "succeeded"

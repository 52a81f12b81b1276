"""Jobs take effect exactly once, whatever happens to the workers and whatever else goes on."""

from concurrent.futures import ThreadPoolExecutor, wait

import polars as pl
import psutil
import pytest
from sqlalchemy import func, select

from app.store import queue, tables
from tests.faults.checks import ranking, reader, stored, upload
from tests.faults.gate import gate
from tests.support.processes import alive, eventually, family
from tests.support.service import ENDED, ok
from workers import importing, recompute
from workers.steps import MAX_ATTEMPTS

pytestmark = pytest.mark.slow


def kill_children(service):
    for child in psutil.Process(service.worker.process.pid).children():
        child.kill()


def kill_parent(service):
    processes = family(psutil.Process(service.worker.process.pid))
    service.worker.process.kill()
    service.worker.process.wait()
    eventually(lambda: not alive(processes), 10)
    eventually(lambda: service.worker.revive() or service.worker.running)


def each_stage(stages):
    return pytest.mark.parametrize("stage", range(len(stages)), ids=[s.name for s in stages])


each_kill = pytest.mark.parametrize("kill", [kill_children, kill_parent])


@each_kill
@each_stage(recompute.STAGES)
def test_a_recompute_outlives_its_worker(fragile, undisturbed, stage, kill):
    with reader(fragile.url) as seen:
        with gate(fragile, stage) as reached:
            job = fragile.admin.post("/admin/recompute")
            reached()
            kill(fragile)
        fragile.wait(job)
    assert stored(fragile) == undisturbed.stored
    assert ranking(fragile.client) == undisturbed.ranking
    assert all(answer in ([], undisturbed.ranking) for answer in seen)


@each_kill
@each_stage(importing.STAGES)
def test_an_upload_outlives_its_worker(fragile, undisturbed, town_files, stage, kill):
    fragile.reset()
    with gate(fragile, stage) as reached:
        job = upload(fragile, town_files / "fixes.parquet")
        reached()
        kill(fragile)
    fragile.wait(job)
    assert stored(fragile)["fixes"] == undisturbed.stored["fixes"]


def test_a_step_that_always_kills_its_worker_fails_the_job(fragile):
    job = fragile.admin.post("/admin/recompute")
    fragile.wait(job)
    before = ranking(fragile.client)
    with gate(fragile, 0) as reached:
        job = fragile.admin.post("/admin/recompute")
        for _ in range(MAX_ATTEMPTS):
            backend = reached()
            kill_children(fragile)
            with fragile.transaction() as connection:
                connection.execute(select(func.pg_terminate_backend(backend, 5000)))
    assert "cut short" in fragile.wait(job, "failed")["error"]
    assert ranking(fragile.client) == before


def test_steps_delivered_twice_take_effect_once(fragile, undisturbed, town_files):
    fragile.reset()
    jobs = [upload(fragile, path) for path in sorted(town_files.iterdir())]
    delivered = set()

    def deliver_again(until):
        with fragile.transaction() as connection:
            new = set(connection.scalars(select(tables.steps.c.id))) - delivered
            queue.send([*new, *new])
            delivered.update(new)
        return all(
            ok(fragile.admin.get(f"/jobs/{ok(job)['id']}"))["status"] in ENDED for job in until
        )

    eventually(lambda: deliver_again(jobs), 180)
    job = fragile.admin.post("/admin/recompute")
    eventually(lambda: deliver_again([job]), 180)
    with fragile.transaction():
        queue.send(delivered)
    fragile.wait(job)
    assert stored(fragile) == undisturbed.stored
    assert ranking(fragile.client) == undisturbed.ranking
    assert len(ok(fragile.admin.get("/admin/builds"))["builds"]) == 1


def test_recomputes_asked_for_at_once_run_one_at_a_time(fragile, undisturbed):
    with gate(fragile, 0) as reached, ThreadPoolExecutor() as pool:
        first = fragile.admin.post("/admin/recompute")
        reached()
        later = list(pool.map(lambda _: fragile.admin.post("/admin/recompute"), range(4)))
    assert len({ok(job)["id"] for job in later}) == 1
    for job in (first, *later):
        fragile.wait(job)
    with fragile.transaction() as connection:
        one, two = connection.execute(select(tables.jobs).order_by(tables.jobs.c.id)).all()
    assert one.finished_at <= two.started_at
    assert ranking(fragile.client) == undisturbed.ranking


@each_stage(recompute.STAGES)
def test_importing_and_deleting_during_a_recompute(fragile, town, stage):
    newcomer = town.fixes.filter(user="visitor-001").with_columns(
        pl.col("time") + 7 * 86_400, user=pl.lit("newcomer")
    )
    with ThreadPoolExecutor() as pool:
        with gate(fragile, stage) as reached:
            job = fragile.admin.post("/admin/recompute")
            reached()
            imported = pool.submit(fragile.import_frame, newcomer.drop("accuracy_m"))
            deleted = pool.submit(fragile.admin.delete, "/users/visitor-011")
            wait([imported, deleted], timeout=2)  # either may have to wait for the step
        assert imported.result()["points"] == len(newcomer)
        assert deleted.result().is_success
    fragile.wait(job)
    last = fragile.recompute()
    assert ok(fragile.admin.get("/users/newcomer/stays"))["stays"]
    assert fragile.admin.get("/users/visitor-011").status_code == 404
    kept = [build["id"] for build in ok(fragile.admin.get("/admin/builds"))["builds"]]
    assert last["id"] in kept
    assert ok(job)["id"] not in kept

"""Redis and PostgreSQL go away, and the disk fills."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest

from app.embedded.servers import lease
from tests.faults.checks import ranking, reader, stored, upload
from tests.faults.gate import gate
from tests.support.processes import alive, eventually, family, keeper_of, postgres_of, redis_of
from tests.support.servers import Servers
from tests.support.service import Service, ok

pytestmark = pytest.mark.slow

CHECK_IN = {"lon": 12.4922, "lat": 41.8902, "time": "2025-06-01T10:00:00Z"}


@contextmanager
def away(home, server, how=signal.SIGKILL):
    """End a server, and keep it from being started again until the block ends."""
    keeper, process = keeper_of(home), server(home)
    processes = family(process)
    keeper.suspend()
    try:
        process.send_signal(how)
        eventually(lambda: not alive(processes))
        yield
    finally:
        keeper.resume()


def ready_again(service):
    eventually(lambda: service.client.get("/readyz").is_success)


def test_jobs_go_on_after_redis_restarts_empty(fragile, home, undisturbed):
    with ExitStack() as held:
        reached = held.enter_context(gate(fragile, 0))
        job = fragile.admin.post("/admin/recompute")
        reached()
        with away(home, redis_of):
            held.close()  # the next stage's messages have nowhere to go
            assert fragile.client.get("/readyz").status_code == 503
    fragile.wait(job)
    assert ranking(fragile.client) == undisturbed.ranking


def test_an_upload_made_while_redis_is_away_is_imported_later(
    fragile, home, undisturbed, town_files
):
    fragile.reset()
    with away(home, redis_of):
        job = upload(fragile, town_files / "fixes.parquet")
    fragile.wait(job)
    assert stored(fragile)["fixes"] == undisturbed.stored["fixes"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["stopped", "killed"])
def test_without_postgres_reads_go_on_and_writes_are_refused(
    fragile, home, undisturbed, town_files, how
):
    fragile.recompute()
    ana = fragile.sign_up("ana")
    ok(ana.post("/visits", json=CHECK_IN))
    place = ok(fragile.client.get("/locations"))["features"][0]["id"]
    reads = ["/", "/healthz", "/experts", "/sequences", "/activities", f"/locations/{place}"]
    reads += [f"/itinerary?start={place}&duration_minutes=240", "/tiles/paths/12/2190/1521.png"]

    with reader(fragile.url) as seen, ExitStack() as held:
        reached = held.enter_context(gate(fragile, 2))
        job = fragile.admin.post("/admin/recompute")
        reached()
        with away(home, postgres_of, how):
            statuses = {route: fragile.client.get(route).status_code for route in reads}
            refusals = [
                fragile.client.get("/readyz"),
                ana.post("/visits", json={**CHECK_IN, "time": "2025-06-02T10:00:00Z"}),
                ana.get("/ingest/osmand?lat=41.9&lon=12.5&timestamp=1750000000"),
                fragile.admin.post("/admin/recompute"),
                upload(fragile, town_files / "pois.parquet"),
            ]
        ready_again(fragile)
        fragile.wait(job)

    assert statuses == dict.fromkeys(reads, 200)
    assert [response.status_code for response in refusals] == [503] * len(refusals)
    assert stored(fragile)["visits"] == undisturbed.stored["visits"] + 1
    assert all(isinstance(answer, list) and len(answer) > 10 for answer in seen)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk])
    if mount.returncode:
        pytest.skip("A small disk can only be mounted by root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_loses_nothing_that_was_acknowledged(small_disk, tmp_path, town_files, town):
    with (
        lease(small_disk / "home") as sockets,
        Service(Servers(sockets).migrated(), tmp_path) as service,
    ):
        service.import_path(town_files)
        service.recompute()
        ana, before, built = service.sign_up("ana"), stored(service), ranking(service.client)

        with (small_disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(1 << 16))
        answers = [
            ana.post(
                "/visits",
                json={**CHECK_IN, "time": 1_750_000_000 + n, "text": os.urandom(400).hex()},
            )
            for n in range(40)
        ]
        refused_upload = upload(service, town_files / "fixes.parquet", user="ana")
        job = service.admin.post("/admin/recompute")
        assert ranking(service.client) == built
        (small_disk / "ballast").unlink()

        ready_again(service)
        assert refused_upload.status_code == 503
        assert {answer.status_code for answer in answers if not answer.is_success} == {503}
        if job.is_success:
            service.wait(job, status=None)
        service.recompute()
        after = stored(service)
        assert after["visits"] == before["visits"] + sum(answer.is_success for answer in answers)
        assert after["fixes"] == before["fixes"]

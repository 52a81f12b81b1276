"""Two API processes and two workers, each in a folder of its own, share only the two servers."""

import pytest

from tests.faults.checks import ranking, stored
from tests.faults.gate import gate
from tests.support.processes import eventually
from tests.support.service import Client, Service, ok
from workers.recompute import STAGES

pytestmark = pytest.mark.slow

MODELS = [stage.name for stage in STAGES].index("models")


def test_any_process_can_do_any_part(servers, tmp_path, town_files, undisturbed):
    settings = {**servers.migrated(), "TRODDEN_WORKER_PROCESSES": "1"}
    with (
        Service(settings, tmp_path) as service,
        Client(service.start_api()[1], service.admin_key) as other,
    ):
        for api, path in zip([other, service.admin, other], town_files.iterdir(), strict=True):
            service.wait(api.post("/imports", files={"file": (path.name, path.read_bytes())}))

        # The first worker's one process is held, so the second must take the next step.
        with gate(service, MODELS) as reached:
            job = other.post("/admin/recompute")
            reached()
            service.start_worker()
            eventually(lambda: service.log.read_text().count('"stage":"models"') >= 2)
        service.wait(job)

        assert stored(service) == undisturbed.stored
        assert ranking(service.client) == ranking(other) == undisturbed.ranking
        assert ok(service.client.get("/locations")) == ok(other.get("/locations"))

"""The Celery app: one task, which runs a step of any job, and the sweeper on a timer."""

from typing import Any

from celery import bootsteps, signals

from app import logs
from app.store import queue
from workers import importing, recompute, steps, sweeper

KINDS = {"recompute": recompute.STAGES, "import": importing.STAGES}

app = queue.celery()
app.conf.update(
    # A process takes a message only when it is free. Lost ones are the sweeper's business.
    worker_prefetch_multiplier=1,
    worker_disable_prefetch=True,
    worker_redirect_stdouts=False,
    worker_proc_alive_timeout=60,
    worker_max_memory_per_child=1_000_000,  # kB; checked between steps
)


@app.task(name=queue.RUN_STEP)  # type: ignore[untyped-decorator]
def run_step(step_id: int) -> None:
    steps.run_step(step_id, KINDS)


class Sweeper(bootsteps.StartStopStep):  # type: ignore[misc]
    """Runs in the worker's main thread, so it never waits behind a long step."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer = None

    def start(self, consumer: Any) -> None:
        self.timer = consumer.timer.call_repeatedly(sweeper.EVERY.total_seconds(), sweeper.sweep)

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()


app.steps["consumer"].add(Sweeper)


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def _log_as_json(**_: Any) -> None:
    logs.configure()

"""The job that imports an upload."""

import time
from typing import Any

from pydantic import TypeAdapter

from app.formats.scratch import scratch
from app.ingest.importing import import_files
from app.ingest.meter import Progress
from app.ingest.terms import UPLOAD, Terms
from app.store import files
from workers.steps import Stage, Step

_REPORT_EVERY_S = 0.5


def _import(step: Step) -> dict[str, Any]:
    job = step.job
    with scratch() as keep:
        upload = keep(files.read(step.connection, job.id, UPLOAD))
        paths = {upload: job.params["name"]}
        terms = TypeAdapter(Terms).validate_python(job.params["terms"])
        report = import_files(step.connection, job.id, paths, terms, _now_and_then(step.report))
    return report.model_dump(mode="json")


def _now_and_then(report: Progress) -> Progress:
    due = time.monotonic() + _REPORT_EVERY_S

    def throttled(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            report(done)
            due = time.monotonic() + _REPORT_EVERY_S

    return throttled


STAGES = [Stage("import", _import)]

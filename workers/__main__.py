"""`python -m workers` runs a worker."""

import gc
import os
import socket
import warnings

from celery.exceptions import SecurityWarning

from app.ingest.merging import merge
from app.settings import settings
from app.timezones import zone_at
from workers.app import app

# Celery fears pickled messages when it runs as root. Ours are JSON, and hold one number.
warnings.simplefilter("ignore", SecurityWarning)
os.nice(5)  # on a shared machine, requests come before jobs

# Load numba and the time zones once, for all processes. Polars must not run before they fork.
merge([])
zone_at(0, 0)
gc.freeze()

app.worker_main(
    [
        "--quiet",
        "worker",
        f"--concurrency={settings().worker_processes}",
        f"--hostname={os.getpid()}@{socket.gethostname()}",
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
    ]
)

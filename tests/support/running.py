"""`trodden up` and its like, in the background."""

import os
import re
from contextlib import contextmanager
from types import SimpleNamespace

from app.embedded.children import Child, spawn
from tests.support.processes import eventually


@contextmanager
def running(command, log, env, **options):
    """Start it and wait for its URL. Gives its `process`, `url`, `keys` and what it `printed`."""
    output = log.with_suffix(".out")
    with log.open("w") as errors, output.open("w") as printed:
        options |= {"env": {**os.environ, **env}, "stdout": printed, "stderr": errors}
        with Child(lambda: spawn(list(map(str, command)), **options), grace_seconds=60) as child:
            eventually(lambda: not child.running or "http://" in output.read_text(), 600)
            assert child.running, log.read_text()
            text = output.read_text()
            yield SimpleNamespace(
                process=child.process,
                url=re.search(r"http://\S+", text)[0],
                keys=re.findall(r"trd_\w+", text),
                printed=text,
            )

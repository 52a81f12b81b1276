"""A real API process and a real worker, with the means to use them as a client would."""

import json
import os
import secrets
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from click.testing import CliRunner

from app.cli.importing import import_
from app.embedded import web
from app.embedded.children import Child, python, spawn
from app.embedded.servers import configured
from app.store.database import transaction
from tests.support.processes import eventually, trodden
from tests.support.servers import empty_tables

ENDED = ("succeeded", "failed", "cancelled")


class Client(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False)
        self.key = key


class Service:
    """`client` has no key, and `admin` an admin's. `log` holds all that the processes print."""

    def __init__(self, settings, folder):
        self.admin_key = secrets.token_urlsafe(24)
        self.env = {"TRODDEN_ADMIN_KEY": self.admin_key, **settings}
        self.log = folder / "service.log"
        self._folder = folder
        self._stack = ExitStack()
        self._clients = self._stack.enter_context(ExitStack())

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self._stack)
            self.worker = self.start_worker()
            self.api, self.url = self.start_api()
            self.client = self._stack.enter_context(Client(self.url))
            self.admin = self._stack.enter_context(Client(self.url, self.admin_key))
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def start_worker(self):
        return self._start(python("workers"))

    def start_api(self):
        """One more API process, once it is ready, and its URL."""
        listener = self._stack.enter_context(web.bind("127.0.0.1", 0))
        api = self._start(python("app.embedded.web", listener.fileno()), listener.fileno())
        url = web.url_of(listener)
        eventually(lambda: not api.running or web.is_ready(url), 180)
        assert api.running, self.log.read_text()
        return api, url

    def reset(self):
        """Forget everything, and wait until the API has too."""
        self._clients.close()
        with configured(self.env):
            empty_tables()
        eventually(lambda: not self.client.get("/locations").json()["features"])

    def client_for(self, key):
        return self._clients.enter_context(Client(self.url, key))

    def sign_up(self, name):
        """A new person's client. Their key is its `key`."""
        return self.client_for(ok(self.admin.post("/users", json={"name": name}))["key"])

    def cli(self, *arguments, check=True):
        return trodden(*arguments, env=self.env, check=check)

    @contextmanager
    def transaction(self):
        with configured(self.env), transaction() as connection:
            yield connection

    def import_path(self, path, *options):
        """Run `trodden import` in this process, which is quicker, and give its report."""
        with configured(self.env):
            done = CliRunner().invoke(
                import_, [str(path), *options, "--json"], catch_exceptions=False
            )
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    def import_frame(self, frame, *options):
        """Import a table as an admin. Times may be epoch seconds."""
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            path = Path(folder, "table.parquet")
            frame.select(column for column in frame if column.count()).write_parquet(path)
            return self.import_path(path, *options)

    def wait(self, job, status="succeeded"):
        """The job, or the one that a response announced, once it has ended with that status."""
        job = ok(job) if isinstance(job, httpx.Response) else job

        def ended():
            now = ok(self.admin.get(f"/jobs/{job['id']}"))
            return now if now["status"] in ENDED else None

        job = eventually(ended, 240)
        assert status in (None, job["status"]), f"{job}\n{self.log.read_text()[-4000:]}"
        return job

    def recompute(self):
        """Make a build, and give its job once the API serves it."""
        return self.wait(self.admin.post("/admin/recompute"))

    def _start(self, command, *inherited):
        folder = tempfile.mkdtemp(dir=self._folder)  # processes share no files

        def start():
            with self.log.open("a") as log:
                return spawn(
                    command,
                    cwd=folder,
                    env={**os.environ, **self.env, "TMPDIR": folder, "TRODDEN_HOME": folder},
                    pass_fds=inherited,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                )

        return self._stack.enter_context(Child(start, stop=None))


def ok(response):
    """The JSON of a successful response."""
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json()

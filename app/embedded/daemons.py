"""How PostgreSQL and Redis are set up and run: on private sockets, and never as root."""

import os
import pwd
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from app.embedded.children import Child, spawn
from app.embedded.programs import POSTGRES_MAJOR
from app.errors import Unavailable

_INITDB = [
    "--username=trodden",
    "--auth=trust",  # only this account can enter the sockets' folder
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    "--set=timezone=UTC",
]

# Commits stay synchronous. The rest keeps checkpoints and WAL out of the way of a bulk COPY.
_POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "max_connections": 200,
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "maintenance_work_mem": "256MB",
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "wal_buffers": "32MB",
    "max_wal_size": "2GB",
    "checkpoint_timeout": "15min",
    "max_parallel_workers_per_gather": 0,  # the workers use the cores, and /dev/shm may be tiny
    "log_checkpoints": "off",
    "log_error_verbosity": "terse",  # details and statements hold positions
    "log_min_error_statement": "panic",
}


def database_url(sockets: Path) -> str:
    return f"postgresql://trodden@/postgres?host={quote(str(sockets))}&port=5432"


def redis_url(sockets: Path) -> str:
    return f"redis+socket://{sockets}/redis"


@dataclass(frozen=True)
class Daemons:
    """The servers of one home. They inherit its `lock`, which so stays held while any runs."""

    programs: Path
    home: Path
    sockets: Path
    lock: int

    @property
    def _cluster(self) -> Path:
        return self.home / "postgres"

    def prepare(self) -> None:
        """Create the database cluster, or check the one that is there."""
        _hand_over(self.sockets)
        if not self._cluster.exists():
            self._create_cluster()
        major = (self._cluster / "PG_VERSION").read_text().strip()
        if major != str(POSTGRES_MAJOR):
            raise Unavailable(
                f"{self._cluster} was made by PostgreSQL {major}, and this version of Trodden runs "
                f"{POSTGRES_MAJOR}. Run `trodden backup` with the version that made it, then "
                "`trodden restore` into a new TRODDEN_HOME."
            )
        # The lock proves that no server runs, even if a crashed one's process id is in use again.
        (self._cluster / "postmaster.pid").unlink(missing_ok=True)

    def postgres(self) -> Child:
        options = {**_POSTGRES_SETTINGS, "unix_socket_directories": self.sockets}
        arguments = [f"--{name}={value}" for name, value in options.items()]
        return Child(
            lambda: self._run("postgres", arguments, self._cluster),
            stop=signal.SIGINT,  # the "fast" shutdown, which does not wait for clients
            grace_seconds=120,
        )

    def redis(self) -> Child:
        """Redis keeps nothing on disk: what it loses is sent again from PostgreSQL."""
        arguments = ["--port", "0", "--unixsocket", str(self.sockets / "redis"), "--save", ""]
        arguments += ["--loglevel", "warning", "--databases", "64"]
        return Child(lambda: self._run("redis-server", arguments, self.sockets))

    def ready(self) -> bool:
        """Whether both take connections. PostgreSQL reports that in its pid file."""
        pid_file = self._cluster / "postmaster.pid"
        accepting = pid_file.exists() and pid_file.read_text().split()[-1:] == ["ready"]
        return accepting and (self.sockets / "redis").exists()

    def _create_cluster(self) -> None:
        draft = self.home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(0o700)
        _hand_over(draft)
        if self._run("initdb", _INITDB, draft, stdout=subprocess.DEVNULL).wait():
            raise Unavailable(f"No database could be created in {self.home}.")
        draft.rename(self._cluster)

    def _run(
        self, program: str, arguments: list[str], folder: Path, **options: Any
    ) -> subprocess.Popen[bytes]:
        # A home may lie under a folder that only root can enter. The server starts inside its
        # data folder, and reaches it through /proc without passing the folders above.
        account = _account()
        data = "/proc/self/cwd" if account else str(folder)
        return spawn(
            [str(self.programs / program), *arguments],
            orphaned=signal.SIGQUIT,
            cwd=folder,
            env={"PGDATA": data, "PATH": os.defpath, "LC_ALL": "C"},
            pass_fds=[self.lock],
            **account,
            **options,
        )


def _account() -> dict[str, Any]:
    """Whom to run the servers as, if not as ourselves: PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _hand_over(folder: Path) -> None:
    if account := _account():
        os.chown(folder, account["user"], account["group"])

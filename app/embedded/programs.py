"""The PostgreSQL, PostGIS and Redis programs: downloaded once, and shared by all homes."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from app.embedded.children import python, spawn
from app.errors import Unavailable

POSTGRES_MAJOR = 18
_PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", "postgis 3.6.*", "redis-server 8.*"]
_COMPLETE = "complete"


def installed() -> Path:
    """The folder that holds the programs, after downloading them if need be."""
    # Root runs the servers under another account, which cannot see into root's own cache.
    cache = site_cache_path("trodden") if os.geteuid() == 0 else user_cache_path("trodden")
    prefix = cache / f"postgresql-{POSTGRES_MAJOR}"
    if not (prefix / _COMPLETE).exists():
        cache.mkdir(parents=True, exist_ok=True)
        cache.chmod(0o755)
        with (cache / "download.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (prefix / _COMPLETE).exists():
                _download(prefix)
    return prefix / "bin"


def _download(prefix: Path) -> None:
    """Install in a child process, judged by its marker: py-rattler can crash as Python exits."""
    print("Downloading PostgreSQL, PostGIS and Redis (100 MB, once)...", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    command = python("app.embedded.programs", prefix)
    with spawn(command, umask=0o022, stderr=subprocess.PIPE, text=True) as child:
        try:
            complaints = child.communicate()[1]
        finally:
            child.kill()
    if not (prefix / _COMPLETE).exists():
        raise Unavailable(
            f"The servers could not be downloaded from conda-forge: "
            f"{' '.join(complaints.split()) or 'the download was interrupted'}. Try again, or "
            "name your own servers in TRODDEN_DATABASE_URL and TRODDEN_REDIS_URL."
        )


async def _install(prefix: Path) -> None:
    import rattler

    prefix.mkdir()
    with tempfile.TemporaryDirectory(dir=prefix) as downloads:
        packages = await rattler.solve(
            ["conda-forge"],
            _PACKAGES,
            gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=Path(downloads), show_progress=False)
    (prefix / _COMPLETE).touch()


if __name__ == "__main__":
    try:
        asyncio.run(_install(Path(sys.argv[1])))
    except Exception as error:
        sys.exit(str(error))

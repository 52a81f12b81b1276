"""Fixtures on real servers. Each starts when a test first asks for it, and once for the run."""

import shutil

import pytest

from app.embedded.servers import configured, lease
from app.settings import Settings
from app.simulation import simulate
from tests.support.servers import Servers, empty_tables
from tests.support.service import Service


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """Keep the tests away from the developer's data, settings and tile server."""
    with pytest.MonkeyPatch.context() as patch:
        for name in Settings.model_fields:
            patch.delenv(f"TRODDEN_{name.upper()}", raising=False)
        with configured(
            {
                "TRODDEN_HOME": str(tmp_path_factory.mktemp("home")),
                "TRODDEN_TILE_URL": "",
                "TRODDEN_REQUESTS_PER_MINUTE": "0",
                "TRODDEN_RECOMPUTE_MINUTES": "0",
            }
        ):
            yield


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """PostGIS and Redis."""
    home = tmp_path_factory.mktemp("servers")
    with lease(home) as sockets:
        yield Servers(sockets)
    shutil.rmtree(home)


@pytest.fixture(scope="session")
def _database_urls(servers):
    return servers.migrated()


@pytest.fixture
def database(_database_urls):
    """An empty, migrated database for `app.store.database` in this process. No worker runs."""
    with configured(_database_urls):
        empty_tables()
        yield


@pytest.fixture(scope="session")
def _shared_service(servers, tmp_path_factory):
    with Service(servers.migrated(), tmp_path_factory.mktemp("service")) as service:
        yield service


@pytest.fixture
def service(_shared_service):
    """A running API and worker on an empty database."""
    _shared_service.reset()
    return _shared_service


@pytest.fixture(scope="session")
def city(servers, tmp_path_factory):
    """A service with a simulated Rome imported and built. Its `truth` is the simulator's City.

    All tests share it: undo what you change, and do not recompute.
    """
    folder = tmp_path_factory.mktemp("city")
    with Service(servers.migrated(), folder) as service:
        service.truth = simulate(1, visitors=150, residents=18, fix_seconds=30)
        service.truth.write(folder / "files")
        service.import_path(folder / "files", "--share")
        service.recompute()
        yield service

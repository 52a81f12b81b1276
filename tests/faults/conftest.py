"""A small town to break things around, on servers that no other test depends on."""

import shutil
from types import SimpleNamespace

import pytest

from app.embedded.servers import lease
from app.simulation import simulate
from tests.faults.checks import ranking, stored
from tests.support.servers import Servers
from tests.support.service import Service


@pytest.fixture(scope="session")
def town():
    return simulate(5, visitors=40, residents=3, fix_seconds=60)


@pytest.fixture(scope="session")
def town_files(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    town.write(folder)
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("fragile")
    yield home
    shutil.rmtree(home)


@pytest.fixture(scope="module")
def _fragile(home, tmp_path_factory):
    with lease(home) as sockets:
        urls = Servers(sockets).migrated()
        with Service(urls, tmp_path_factory.mktemp("processes")) as service:
            yield service


@pytest.fixture
def fragile(_fragile, town_files, undisturbed):
    """A service on the servers of `home`, with the town imported and no build."""
    _fragile.reset()
    _fragile.import_path(town_files)
    return _fragile


@pytest.fixture(scope="module")
def undisturbed(_fragile, town_files):
    """What the town comes to when nothing goes wrong."""
    _fragile.reset()
    _fragile.import_path(town_files)
    _fragile.recompute()
    outcome = SimpleNamespace(stored=stored(_fragile), ranking=ranking(_fragile.client))
    assert len(outcome.ranking) > 10
    return outcome

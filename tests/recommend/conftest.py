import pytest

from tests.recommend.worlds import World, tastes


@pytest.fixture(scope="session")
def world():
    return World(tastes(), pois=["north museum 11", "north bar 11"])

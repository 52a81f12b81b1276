import numpy as np
import pytest
from sqlalchemy import text

from app.records import Track
from app.store import people, schema, tracks
from app.store.database import transaction
from app.store.runs import Run, unpack
from app.store.tables import metadata


def anywhere(fixes, time_decimals):
    """Leaps all over the globe and back and forth in time, then one fix twice."""
    random = np.random.default_rng(fixes)
    time = random.uniform(7e8, 2e9, fixes).round(time_decimals)
    track = Track(time, *(random.uniform(-most, most, fixes).round(7) for most in (180, 90)))
    for column in track:
        column[-1] = column[-2 % fixes]
    return track


@pytest.mark.parametrize("seed", range(20))
def test_runs_come_back_exactly_and_end_to_end(seed):
    random = np.random.default_rng(seed)
    parts = [anywhere(random.integers(1, 300), random.choice([0, 3, 6])) for _ in range(5)]
    back = unpack([Run.of(None, part) for part in parts])
    np.testing.assert_array_equal(back, np.hstack(parts))


def test_further_decimals_are_rounded():
    track = Track(*np.array([[1e9 + 1 / 3], [-180 + 2 / 3], [2 / 3]]))
    back = np.ravel(unpack([Run.of(None, track)])).tolist()
    assert back == [1_000_000_000.333333, -179.3333333, 0.6666667]


def test_a_run_that_is_longer_than_it_says_is_refused():
    with pytest.raises(ValueError, match="more fixes"):
        unpack([Run.of(None, anywhere(9, 0))._replace(fixes=3)])


@pytest.mark.usefixtures("database")
@pytest.mark.parametrize(("fixes", "time_decimals"), [(1, 0), (200, 0), (200, 6)])
def test_a_stored_run_is_read_by_us_and_by_postgis(fixes, time_decimals):
    track = anywhere(fixes, time_decimals)
    run = Run.of("télé", track, np.linspace(1, 50, fixes))
    points = """SELECT ST_M(geom), ST_X(geom), ST_Y(geom)
        FROM tracks, ST_DumpPoints(ST_GeomFromTWKB(points)) ORDER BY path"""
    with transaction() as connection:
        user_id = people.ensure(connection, ["ada"])["ada"]
        tracks.write(connection, [(user_id, None, run)])
        assert tracks.read(connection, [user_id]) == {user_id: [run]}
        seen = connection.exec_driver_sql(points).all()
    np.testing.assert_allclose(np.transpose(seen), track, rtol=1e-14)


@pytest.mark.usefixtures("database")
@pytest.mark.parametrize("fixes", [1, 200])
def test_the_first_schemas_lines_become_runs(fixes):
    track = anywhere(fixes, 6)
    vertices = [f"{lon} {lat} {time}" for time, lon, lat in zip(*track, strict=True)]
    line = f"SRID=4326;LINESTRINGM({','.join(vertices * 2 if fixes == 1 else vertices)})"
    add = text("INSERT INTO tracks (user_id, fixes, path) VALUES (:user, :fixes, :line)")
    with transaction() as connection:
        connection.exec_driver_sql(f"DROP TABLE {', '.join(metadata.tables)}, alembic_version")
        schema.upgrade(connection, "0001")
        user_id = people.ensure(connection, ["ada"])["ada"]
        connection.execute(add, {"user": user_id, "fixes": fixes, "line": line})
        schema.upgrade(connection)
        np.testing.assert_array_equal(unpack(tracks.read(connection, [user_id])[user_id]), track)

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.embedded.servers import configured
from app.ingest.tracing import refresh, stale_batches
from app.simulation import simulate
from app.store import evidence, imports, keys, people, tables, tracks
from app.store.database import transaction
from app.store.tracks import LiveFix
from tests.ingest.files import NOON, column, count, outing, run_import, save


@pytest.fixture
def ada(database, tmp_path):
    run_import(save(tmp_path / "t.csv", outing(user="ada")))
    return column(tables.users.c.id)[0]


def do(action, *arguments):
    with transaction() as connection:
        return action(connection, *arguments)


def test_only_people_whose_fixes_changed_are_stale(ada):
    do(people.ensure, ["bo"])
    assert do(stale_batches) == [[ada]]
    do(refresh, ada)
    stay_ids = column(tables.stays.c.id)
    assert (do(stale_batches), len(stay_ids)) == ([], 1)
    assert len(column(tables.traces.c.cells)[0]) > 0
    do(refresh, ada)
    assert column(tables.stays.c.id) == stay_ids


def test_people_traced_together_get_what_each_would_alone(ada, tmp_path):
    city = simulate(seed=3, residents=2, visitors=4)
    city.write(tmp_path / "city")
    run_import(tmp_path / "city")
    [batch] = do(stale_batches)

    def found():
        cells = do(lambda connection: list(evidence.cells(connection, sorted(batch))))
        return do(evidence.stays).rows(), do(evidence.legs).rows(), [c.tolist() for _, c in cells]

    do(refresh, *batch)
    together = found()
    do(people.touch, batch, batch)
    for person in batch:
        do(refresh, person)
    assert len(batch) > 2
    assert all(together)
    assert found() == together


def test_another_definition_of_a_stay_traces_everyone_again(ada):
    do(refresh, ada)
    with configured({"TRODDEN_STAY_MINUTES": "45"}):
        assert do(stale_batches) == [[ada]]
        do(refresh, ada)
    assert "stay" not in column(tables.stays.c.kind)


def test_a_stay_grows_across_posts_and_compactions(ada):
    for minute in range(0, 40, 10):
        do(tracks.add_live, ada, [LiveFix(NOON + 86_400 + 60 * minute, 13.0, 42.0, None, "phone")])
        do(refresh, ada)
    assert (count(tables.live_fixes), sum(column(tables.tracks.c.fixes))) == (0, 24)
    assert (column(tables.stays.c.leave)[1] - column(tables.stays.c.arrive)[1]).seconds == 1800


def test_undoing_the_only_import_leaves_no_stay(ada):
    do(keys.create, "user", ada)  # or the undo would delete the account
    do(refresh, ada)
    do(imports.undo, column(tables.imports.c.id)[0], None)
    assert do(stale_batches) == [[ada]]
    do(refresh, ada)
    assert count(tables.stays) == len(column(tables.traces.c.cells)[0]) == 0


def test_a_fix_that_arrives_during_a_refresh_neither_waits_nor_is_missed(ada):
    with transaction() as connection:
        refresh(connection, ada)
        do(tracks.add_live, ada, [LiveFix(NOON - 60, 12.5, 41.9, 5.0, None)])
    assert do(stale_batches) == [[ada]]


@pytest.mark.parametrize(("action", "stays"), [(refresh, 1), (people.remove, 0)])
def test_a_second_refresh_or_a_deletion_waits_its_turn(ada, action, stays):
    with ThreadPoolExecutor(1) as pool, transaction() as connection:
        refresh(connection, ada)
        other = pool.submit(do, action, ada)
        time.sleep(0.1)
        assert not other.done()
    other.result()
    assert count(tables.stays) == stays


def test_refreshing_someone_deleted_does_nothing(ada):
    do(people.remove, ada)
    do(refresh, ada)
    assert count(tables.traces) == 0

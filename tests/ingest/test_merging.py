import numpy as np
import pytest

from app.geo import METRES_PER_DEGREE
from app.ingest.merging import OTHER_DEVICE, POOR_ACCURACY, REPEAT, SPIKE, merge
from app.mining.stays import find_stays
from app.records import Track
from app.store.runs import Run, unpack

DAWN = 1_700_000_000 // 86_400 * 86_400 + 6 * 3600


def run(minutes, metres, device=None, accuracy_m=None):
    """Fixes along a meridian."""
    minutes, metres = np.broadcast_arrays(np.array(minutes, float), np.array(metres, float))
    lat = 45 + metres / METRES_PER_DEGREE
    return Run.of(device, Track(DAWN + 60 * minutes, np.full(len(lat), 10.0), lat), accuracy_m)


def metres(merged):
    return np.rint((merged.track.lat - 45) * METRES_PER_DEGREE).tolist()


def test_no_runs_give_an_empty_track():
    merged = merge([])
    assert (len(merged.track.time), merged.dropped) == (0, {})


def test_overlapping_files_give_each_fix_once_in_order_of_time():
    merged = merge([run([3, 2, 1], [30, 20, 10]), run([0, 1, 2], [0, 10, 20])])
    assert metres(merged) == [0, 10, 20, 30]
    assert merged.dropped == {REPEAT: 2}


def test_fixes_that_share_a_minute_keep_their_order():
    merged = merge([run([0, 1, 1, 1, 1, 2], [0, 90, 60, 90, 30, 10])])
    assert metres(merged) == [0, 90, 60, 30, 10]


def test_vague_fixes_are_left_out_and_unknown_accuracy_is_not():
    merged = merge([run([0, 1, 2], [0, 150, 20], accuracy_m=[10, 1500, np.nan]), run([3], [30])])
    assert metres(merged) == [0, 20, 30]
    assert merged.dropped == {POOR_ACCURACY: 1}


@pytest.mark.parametrize("length", [1, 3])
def test_a_spike_does_not_split_a_stay(length):
    along = np.zeros(30)
    along[14 : 14 + length] = 5000
    merged = merge([run(range(30), along)])
    assert merged.dropped == {SPIKE: length}
    assert len(find_stays(merged.track)) == 1


@pytest.mark.parametrize(
    ("minutes", "along"),
    [
        (range(20), np.arange(20) * 15_000),
        ([0, 10, 20], [0, 700, 0]),
        ([0, 120, 300, 420], [0, 900_000, 900_000, 0]),
    ],
    ids=["a flight", "an errand", "a day trip by air"],
)
def test_real_journeys_are_no_spikes(minutes, along):
    assert merge([run(minutes, along)]).dropped == {}


def test_a_tablet_at_home_does_not_break_a_silent_phones_stay():
    phone = run([0, 5, 10, 15, 20, 200, 205], [0, 1000, 2000, 3000, 4000, 4000, 3000], "phone")
    merged = merge([phone, run(range(1, 200, 2), 0, "tablet")])
    assert merged.dropped == {OTHER_DEVICE: 100}
    stays = find_stays(merged.track)
    assert (stays["leave"] - stays["arrive"]).to_list() == [180 * 60]


def test_a_watch_counts_during_a_run_and_the_phone_after_it():
    watch = run(range(30), np.arange(30) * 200, "watch")
    phone = run([5.5, 15.5, 60, 70, 80], [0, 0, 0, 500, 1000], "phone")
    merged = merge([watch, phone])
    assert merged.dropped == {OTHER_DEVICE: 2}
    assert metres(merged)[-4:] == [5800, 0, 500, 1000]


def test_a_new_phone_takes_over_from_an_old_one():
    old, new = run(range(10), np.arange(10) * 300, "old"), run(range(10, 20), 2700, "new")
    assert merge([old, new]).dropped == {}


@pytest.mark.parametrize("seed", range(10))
def test_how_fixes_are_split_among_files_changes_nothing(seed):
    random = np.random.default_rng(seed)
    whole = run(np.cumsum(random.uniform(0.1, 9, 400)), np.cumsum(random.standard_t(1, 400) * 30))
    parts = np.array_split(random.permutation(np.column_stack(unpack([whole]))), 7)
    split = merge([Run.of(None, Track(*part.T.copy())) for part in [*parts, parts[0]]])
    np.testing.assert_array_equal(split.track, merge([whole]).track)
    assert split.dropped[REPEAT] == len(parts[0])

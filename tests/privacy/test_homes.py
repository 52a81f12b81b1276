"""A home is unpublished for its guests too, but no account can hide a sight."""

import polars as pl
import pytest

from tests.privacy.factories import (
    find_place,
    has_path,
    make_poi,
    make_position,
    make_time,
    make_track,
    make_visits,
)
from tests.support.service import ok

DOOR, STREET, SQUARE = make_position(), make_position(800), make_position(1600)


def make_nights(user, position, night_count=40):
    nights = (make_track(user, make_time(day, 22), (position, 9)) for day in range(night_count))
    return pl.concat(nights)


def make_guests(user_count=5, day_step=1):
    """Each walks from the square to the door, stays two hours and walks back."""
    stops = (SQUARE, 1), (DOOR, 2), (SQUARE, 0)
    return pl.concat(
        make_track(f"guest{n}", make_time(n * day_step, 14) + 61 * n, *stops)
        for n in range(user_count)
    )


def import_host(service):
    service.import_frame(make_nights("host", DOOR))
    zone = {"lon": DOOR[0], "lat": DOOR[1], "radius_m": 500}
    ok(service.admin.patch("/users/host", json={"private_zones": [zone]}))


def assert_door_is_unpublished(service):
    service.recompute()
    assert find_place(service, DOOR, radius_m=500) is None
    assert not has_path(service, DOOR, radius_m=200)
    assert has_path(service, STREET)


@pytest.mark.parametrize(("guest_count", "day_step"), [(5, 1), (9, 1), (15, 0)])
def test_home_with_guests_is_unpublished(service, guest_count, day_step):
    import_host(service)
    service.import_frame(make_guests(guest_count, day_step))
    assert_door_is_unpublished(service)
    suggestions = ok(service.sign_up("ada").get("/users/me/recommendations"))["features"]
    assert [feature["id"] for feature in suggestions] == [find_place(service, SQUARE)["id"]]


@pytest.mark.parametrize("day_count", [21, 4])
@pytest.mark.parametrize("morning_hours", [0.5, 0], ids=["morning stay", "no morning stay"])
def test_home_is_unpublished_if_trackers_are_off_at_night(service, day_count, morning_hours):
    tracks = [
        track
        for n in range(5)
        for day in range(day_count)
        for track in (
            make_track(f"user{n}", make_time(day, 8.5) + n, (DOOR, morning_hours), (SQUARE, 0)),
            make_track(f"user{n}", make_time(day, 18) + n, (SQUARE, 0), (DOOR, 1.5)),
        )
    ]
    service.import_frame(pl.concat(tracks))
    assert_door_is_unpublished(service)


def test_path_does_not_reach_the_door_where_recordings_start(service):
    stops = (DOOR, 0), (SQUARE, 0), (DOOR, 0)
    service.import_frame(
        pl.concat(make_track(f"runner{n}", make_time(n), *stops) for n in range(5))
    )
    assert_door_is_unpublished(service)


def test_one_account_cannot_hide_a_sight(service):
    import_host(service)
    service.import_frame(make_guests(10))
    service.recompute()
    assert find_place(service, DOOR)["visitors"] == 10
    assert has_path(service, DOOR)


def test_one_account_cannot_hide_a_listed_venue(service):
    import_host(service)
    service.import_frame(make_poi("cafe", make_position(20), "cafe"))
    service.import_frame(make_guests())
    service.recompute()
    assert find_place(service, DOOR)["place"] == "cafe"


def test_zone_alone_hides_nothing_of_other_users(service):
    zone = {"lon": DOOR[0], "lat": DOOR[1], "radius_m": 500}
    ok(service.sign_up("ada").patch("/users/me", json={"private_zones": [zone]}))
    service.import_frame(make_visits(DOOR))
    service.recompute()
    assert find_place(service, DOOR)


def test_path_to_a_location_that_an_admin_hid_is_removed(service):
    service.import_frame(make_guests())
    service.recompute()
    assert has_path(service, DOOR)
    location_id = find_place(service, DOOR)["id"]
    ok(service.admin.patch(f"/admin/locations/{location_id}", json={"hidden": True}))
    assert_door_is_unpublished(service)

"""Data and corrections stay with their own city when two sources use the same place ids."""

import polars as pl
import pytest

from app.errors import Conflict
from tests.ingest.files import upload
from tests.privacy.factories import (
    find_place,
    list_places,
    list_tips,
    make_poi,
    make_position,
    make_visits,
)
from tests.support.service import ok

CITY, OTHER_CITY = 0, 67_000  # metres east
CATEGORIES = ["castle", "park", "museum", "station", "market", "bridge"]


def make_pois(east_m):
    return pl.concat(
        make_poi(str(index), make_position(east_m, 1000 * index), category)
        for index, category in enumerate(CATEGORIES, 1)
    )


def make_unpositioned_visits(categories):
    visits = (
        make_visits((0, 0), hour=8 + index, place=str(index), category=category)
        for index, category in enumerate(categories, 1)
    )
    return pl.concat(visits).drop("lon", "lat")


@pytest.mark.parametrize("order", [1, -1], ids=["POIs first", "visits first"])
def test_ids_with_other_categories_are_refused(service, order):
    first, second = [make_pois(CITY), make_unpositioned_visits(CATEGORIES[::-1])][::order]
    service.import_frame(first)
    with pytest.raises(Conflict, match=r"6 of 6 have another category.*--place-prefix"):
        service.import_frame(second)


def test_ids_that_cannot_be_verified_get_a_warning(service):
    service.import_frame(make_pois(CITY))
    visits = make_unpositioned_visits(CATEGORIES)
    assert service.import_frame(visits)["notes"] == []
    (warning,) = service.import_frame(visits.drop("category"))["notes"]
    assert "around -9.15,38.7" in warning and "--place-prefix" in warning


def test_correction_does_not_follow_its_place_id_to_another_city(service):
    def import_city(east_m):
        visits = make_visits(make_position(east_m, 1000), place="1")
        reports = [service.import_frame(frame) for frame in (make_pois(east_m), visits)]
        service.recompute()
        return reports, list_places(service)[0]

    reports, castle = import_city(CITY)
    ok(service.admin.patch(f"/admin/locations/{castle['id']}", json={"name": "Corrected"}))
    for report in reports:
        service.admin.delete(f"/imports/{report['id']}").raise_for_status()
    _, other = import_city(OTHER_CITY)
    assert (other["name"], other["id"] == castle["id"]) == ("1", False)


def test_distant_visit_does_not_count_for_a_later_poi_with_its_id(service):
    distant = make_visits(make_position(OTHER_CITY), 1, place="1", text="Another city")
    service.wait(upload(service.sign_up("ada"), distant, share="true"))
    service.import_frame(make_pois(CITY))
    service.import_frame(make_visits(make_position(CITY, 1000), 9, hour=15, place="1"))
    service.recompute()
    castle = find_place(service, make_position(CITY, 1000))
    assert (castle["visitors"], list_tips(service, castle["id"])) == (5, [])


def test_upload_cannot_probe_the_position_of_an_unpublished_place(service):
    service.import_frame(make_visits(make_position(), 1, place="secret"))
    probe = make_visits(make_position(OTHER_CITY), 1, place="secret")
    assert service.wait(upload(service.sign_up("ada"), probe))["result"]["notes"] == []

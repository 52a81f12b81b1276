"""One person with a lone home, a rare outing and a private tip leaves no trace."""

import math
import re

import numpy as np
import polars as pl

from app.geo import distance_m
from app.store.tables import metadata
from tests.builds.crowds import DAY, MAY, SPOTS, crowd
from tests.support.service import ok

NAME, TIP, VENUE = "planted-person", "my secret nightclub cocktails", "Secret Clinic"
HOME, OUTING = (2.41234, 48.90123), (2.21234, 48.80123)


def planted_files():
    """Six weeks of nights at home; one night's outing; one night at the tower, with a tip."""
    nights = [
        (MAY + day * DAY + 36_000 + s, *HOME) for day in range(42) for s in range(0, 30_000, 600)
    ]
    walk = zip(*np.linspace((MAY, *HOME), (MAY + 9000, *OUTING), 900).T.tolist(), strict=True)
    there = [(MAY + 9000 + s, *OUTING) for s in range(60, 3600, 60)]
    fixes = pl.DataFrame([*nights, *walk, *there], ["time", "lon", "lat"], orient="row")
    visits = pl.DataFrame(
        [
            (MAY + 10_000, *OUTING, "clinic", VENUE, None),
            (MAY + 3 * DAY + 34_000, *SPOTS["tower"], "tower", "Tower", TIP),
        ],
        ["time", "lon", "lat", "place", "name", "text"],
        orient="row",
    )
    return [fixes.with_columns(pl.col("time").cast(pl.Int64)).write_csv(), visits.write_csv()]


def tile(lon, lat, zoom):
    x = (lon + 180) / 360 * 2**zoom
    y = (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2 * 2**zoom
    return f"/tiles/paths/{zoom}/{int(x)}/{int(y)}.png"


def all_that_is_public(service, other):
    urls = ["/about", "/categories", "/activities", "/experts?limit=100", "/sequences?limit=100"]
    urls += [f"/locations?limit=100&level={level}" for level in (2, 3, 4, 5)]
    urls += [f"/locations?when={when}" for when in ("night", "evening", "morning", "weekend")]
    urls += ["/locations?activity=nightlife", "/locations?q=secret"]
    urls += [f"/itinerary?start={lon},{lat}&duration_minutes=600" for lon, lat in SPOTS.values()]
    urls += [tile(*spot, zoom) for spot in (HOME, OUTING) for zoom in (8, 13, 16)]
    for feature in ok(service.client.get("/locations"))["features"]:
        parts = ("", "/activities", "/related", "/tips", "/photos")
        urls += [f"/locations/{feature['id']}{part}" for part in parts]
    answers = {url: service.client.get(url) for url in urls}
    for method in ("auto", "user_cf", "slope_one", "crmf", "popular"):
        answers[method] = other.get(f"/users/me/recommendations?method={method}")
    answers["similar"] = other.get("/users/me/similar")
    assert not {url: answer.text for url, answer in answers.items() if not answer.is_success}
    return answers


def test_nothing_public_shows_them_and_deletion_reaches_every_table(service):
    other = service.sign_up("other")
    service.import_frame(crowd(people=6))
    ok(other.post("/visits", json={"lon": 2.2945, "lat": 48.8584, "place": "tower"}))
    service.recompute()
    before = all_that_is_public(service, other)

    planted = service.sign_up(NAME)
    for content in planted_files():
        service.wait(planted.post("/imports", files={"file": ("mine.csv", content)}))
    service.recompute()
    assert len(ok(planted.get("/users/me/stays?limit=100"))["stays"]) > 40
    after = all_that_is_public(service, other)

    assert after.keys() == before.keys()
    for url, answer in after.items():
        if url.endswith(".png"):
            assert answer.content == before[url].content
            continue
        assert not re.search(f"{NAME}|secret", answer.text, re.IGNORECASE), url
        for lon, lat in re.findall(r"\[(2\.\d+),(48\.\d+)]", answer.text):
            assert min(distance_m(float(lon), float(lat), *spot) for spot in (HOME, OUTING)) > 2000
        if url.startswith("/locations"):
            # Scores shift with every visit. No position, count, level or label may.
            assert without_scores(answer.json()) == without_scores(before[url].json()), url
    assert not re.search(rf"{NAME}|secret|{planted.key}|2\.41234|2\.21234", service.log.read_text())

    assert planted.delete("/users/me").status_code == 204
    service.wait(ok(service.admin.get("/admin/jobs?kind=recompute"))["jobs"][0])
    with service.transaction() as connection:
        for table in metadata.tables:
            rows = str(connection.exec_driver_sql(f"SELECT {table}::text FROM {table}").all())
            assert not re.search(rf"{NAME}|secret|clinic|2\.412|2\.212", rows, re.IGNORECASE), table
        assert not connection.exec_driver_sql("SELECT count(*) FROM tracks").scalar()
    assert all_that_is_public(service, other)["/locations?limit=100&level=5"].json() == (
        before["/locations?limit=100&level=5"].json()
    )


def without_scores(value):
    if isinstance(value, dict):
        scores = ("interest", "score", "correlation")
        return {key: without_scores(each) for key, each in value.items() if key not in scores}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return sorted(map(without_scores, value), key=str)
    return value

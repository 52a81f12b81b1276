import json

import pytest

from app.formats import osm_tags
from app.geo import METRES_PER_DEGREE, distance_m

SQUARE = [[10, 0], [10.002, 0], [10.002, 0.002], [10, 0.002], [10, 0]]
RADIUS_M = 0.002 * METRES_PER_DEGREE / 3.14159**0.5


def tags(**pairs):
    return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in pairs.items())


def test_named_nodes_ways_and_multipolygons_are_pois(read):
    corners = "".join(f'<node id="{n}" lon="{x}" lat="{y}"/>' for n, (x, y) in enumerate(SQUARE, 1))
    ring = "".join(f'<nd ref="{n}"/>' for n in (1, 2, 3, 4, 1))
    pois = read(f"""<osm version="0.6">{corners}
        <node id="7" lon="10" lat="1">
          {tags(amenity="fast_food", name="Wok", opening_hours="24/7")}</node>
        <node id="8" lon="10" lat="1">{tags(amenity="cafe")}</node>
        <node id="9" lon="10" lat="1">{tags(highway="bus_stop", name="Zoo")}</node>
        <way id="1">{ring}{tags(tourism="museum", name="Museum", wikidata="Q1")}</way>
        <way id="2">{ring}</way>
        <relation id="3"><member type="way" ref="2" role="outer"/>
          {tags(type="multipolygon", leisure="park", name="Park")}</relation></osm>""").pois.sort(
        "place"
    )
    assert pois.select("place", "category", "opening_hours", "notable").rows() == [
        ("osm:n7", "fast food", "24/7", False),
        ("osm:r3", "park", None, False),
        ("osm:w1", "museum", None, True),
    ]
    assert pois.select("lon", "lat", "radius_m").row(2) == pytest.approx((10.001, 0.001, RADIUS_M))


@pytest.mark.parametrize(
    ("given", "category"),
    [
        ({"tourism": "attraction", "amenity": "place_of_worship"}, "place of worship|attraction"),
        ({"railway": "station", "building": "train_station"}, "railway station"),
        ({"shop": "books;music"}, "books|music|shop"),
        ({"amenity": "atm"}, None),
        ({"building": "yes"}, None),
    ],
)
def test_categories_are_plain_words_with_the_most_telling_first(given, category):
    assert osm_tags.category(given) == category


def test_untimed_geojson_points_and_areas_are_pois(read):
    features = [
        {
            "geometry": {"type": "Point", "coordinates": [1, 2]},
            "properties": {"name": "A", "amenity": "pub"},
        },
        {
            "id": 9,
            "geometry": {"type": "Polygon", "coordinates": [SQUARE]},
            "properties": {"Name": "B", "categories": ["park", "zoo"]},
        },
    ]
    pois = read(json.dumps({"features": features})).pois
    assert pois.select("place", "name", "category").rows() == [
        (None, "A", "pub"),
        ("9", "B", "park|zoo"),
    ]
    assert pois["radius_m"].to_list() == [None, pytest.approx(RADIUS_M)]


def test_overpass_answers_in_any_order_with_centres_or_outlines(read):
    park = {"leisure": "park", "name": "Park"}
    ring = [1, 2, 3, 4, 1]
    corners = [{"type": "node", "id": n, "lon": x, "lat": y} for n, (x, y) in enumerate(SQUARE, 1)]
    elements = [
        {"type": "relation", "id": 3, "members": [{"type": "way", "ref": 2}], "tags": park},
        {"type": "way", "id": 1, "center": {"lon": 5, "lat": 6}, "nodes": [8, 9], "tags": park},
        {"type": "way", "id": 2, "nodes": ring},
        {"type": "node", "id": 7, "lon": 3, "lat": 4, "tags": park},
        *corners,
    ]
    xml = f"""<osm version="0.6" generator="Overpass API 0.7">
        <relation id="3"><member type="way" ref="2"/>{tags(**park)}</relation>
        <way id="1"><center lon="5" lat="6"/><nd ref="8"/><nd ref="9"/>{tags(**park)}</way>
        <way id="2">{"".join(f'<nd ref="{n}"/>' for n in ring)}</way>
        <node id="7" lon="3" lat="4">{tags(**park)}</node>
        {"".join('<node id="{id}" lon="{lon}" lat="{lat}"/>'.format(**one) for one in corners)}
        </osm>"""
    for content in (json.dumps({"osm3s": {}, "elements": elements}), xml):
        assert read(content).pois.select("place", "lon", "lat", "radius_m").rows() == [
            pytest.approx(("osm:r3", 10.001, 0.001, RADIUS_M)),
            ("osm:w1", 5, 6, None),
            ("osm:n7", 3, 4, None),
        ]


@pytest.mark.parametrize(
    ("datum", "lon", "lat"), [("gcj02", 116.410244, 39.916404), ("bd09", 116.416627, 39.922700)]
)
def test_chinese_datums_are_undone_in_china_only(read, datum, lon, lat):
    pois = read(f"name,lon,lat\nBeijing,{lon},{lat}\nParis,2.35,48.85", datum=datum).pois
    assert distance_m(pois["lon"][0], pois["lat"][0], 116.404, 39.915) < 0.5
    assert pois.select("lon", "lat").row(1) == (2.35, 48.85)

"""What OpenStreetMap's tags say about a place, in plain words."""

from collections.abc import Mapping
from functools import lru_cache

from app.formats.rows import Poi

# Keys whose value is the category, the most telling first.
_OPEN_KEYS = ("tourism", "amenity", "historic", "leisure", "shop", "craft", "healthcare")
# Keys of which only some values are places to go.
_CHOSEN = {
    "aeroway": {"aerodrome": "airport", "terminal": "airport terminal"},
    "railway": {"station": "railway station", "halt": "railway station"},
    "aerialway": {"station": "cable car station"},
    "public_transport": {"station": "station"},
    "highway": {"pedestrian": "pedestrian area", "services": "service area"},
    "boundary": {"national_park": "national park"},
    "place": {"square": "square"},
    "waterway": {"waterfall": "waterfall"},
    "water": {"lake": "lake", "reservoir": "lake"},
    "landuse": {"cemetery": "cemetery", "retail": "shopping area", "winter_sports": "ski area"},
    "natural": {
        "beach": "beach",
        "peak": "peak",
        "volcano": "volcano",
        "glacier": "glacier",
        "hot_spring": "hot spring",
        "cave_entrance": "cave",
    },
    "man_made": {
        word: word
        for word in ("bridge", "lighthouse", "observatory", "pier", "tower", "windmill", "obelisk")
    },
    "building": {"train_station": "railway station"}
    | {
        word: word
        for word in (
            *("cathedral", "church", "chapel", "mosque", "synagogue", "temple", "shrine"),
            *("palace", "castle", "museum", "stadium", "university", "hotel"),
            *("hospital", "school", "kindergarten"),
        )
    },
}
_RENAMED = {
    ("tourism", "yes"): "attraction",
    ("historic", "yes"): "historic site",
    ("historic", "building"): "historic building",
    ("shop", "yes"): "shop",
    ("amenity", "townhall"): "town hall",
    ("amenity", "shelter"): "weather shelter",  # a refuge for people is a "social facility"
}
_STREET_FURNITURE = {
    *("atm", "bench", "bicycle parking", "bicycle rental", "charging station", "drinking water"),
    *("motorcycle parking", "parcel locker", "parking entrance", "parking space", "post box"),
    *("recycling", "taxi", "telephone", "toilets", "vending machine", "waste basket"),
}
_NO_CATEGORY = {"", "yes", "no", "vacant", *_STREET_FURNITURE}

KEYS = (*_OPEN_KEYS, *_CHOSEN, "office")
_TELLING = frozenset(KEYS)
_MARKS_OF_NOTE = frozenset(("wikipedia", "wikidata", "heritage"))


def category(tags: Mapping[str, str]) -> str | None:
    """Such as "museum|castle|attraction", or None for what is no POI."""
    return _category(*[tag for tag in tags.items() if tag[0] in _TELLING])


@lru_cache(maxsize=4096)
def _category(*telling: tuple[str, str]) -> str | None:
    tags = dict(telling)
    words = [
        _RENAMED.get((key, value)) or value.strip().lower().replace("_", " ")
        for key in _OPEN_KEYS
        if key in tags
        for value in tags[key].split(";")
    ]
    words += [known.get(tags[key], "") for key, known in _CHOSEN.items() if key in tags]
    words = [word for word in words if word not in _NO_CATEGORY]
    if words and "shop" in tags and tags["shop"] not in _NO_CATEGORY:
        words.append("shop")
    if tags.get("healthcare", "no") != "no":
        words.append("healthcare")
    if "office" in tags:
        words.append("office")
    # Anything can be an attraction, so that word tells the least.
    return "|".join(sorted(dict.fromkeys(words), key="attraction".__eq__)) or None


def is_notable(tags: Mapping[str, str]) -> bool:
    """Whether the place itself, not its brand, has an encyclopedia entry or a heritage listing."""
    return any(tags[key] != "no" for key in _MARKS_OF_NOTE.intersection(tags))


def name(tags: Mapping[str, str]) -> str | None:
    return tags.get("name") or tags.get("name:en")


def poi(
    place: str,
    tags: Mapping[str, str],
    lon: float | None,
    lat: float | None,
    radius_m: float | None = None,
) -> Poi:
    hours = tags.get("opening_hours")
    return Poi(lon, lat, name(tags), place, category(tags), radius_m, hours, is_notable(tags))

"""Which column is which, from the names in a header."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache

# Each role's names, the surest first, in lower case and without spaces or punctuation.
_SYNONYMS = {
    "user": "user userid username uid person personid visitor visitorid traveller traveler "
    "travellerid travelerid participant participantid individuallocalidentifier",
    "device": "device deviceid devicename devicetag",
    "time": "time timestamp datetime dateandtime starttime starttimestamp start startedat begin "
    "begintime arrival arrivaltime arrived arrivedat checkintime checkin checkinat checkedinat "
    "visittime visitedat datetaken takenat taken recordedat trackedat localtime timelocal "
    "unixtime unixtimestamp timestampms epoch epochtime gpstime fixtime eventtime isotime tst ts "
    "when createdat zeit zeitstempel uhrzeit heure hora 时间",
    "date": "date day startdate visitdate checkindate datum fecha 日期",
    "end_time": "endtime endtimestamp end endedat finishedat departure departuretime departed "
    "departedat leftat leavetime checkouttime checkout",
    "end_date": "enddate",
    "lat": "lat latitude latitud latitudine breitengrad breite 纬度 y",
    "lon": "lon lng long longitude longitud longitudine langengrad lange 经度 x",
    "accuracy_m": "accuracy acc horizontalaccuracy haccuracy hacc accuracymeters",
    "place": "place placeid venueid poiid locationid locid spotid businessid venue poi",
    "id": "id",
    "name": "name 名称",
    "title": "title",
    "category": "category categories categoryname cat theme type",
    "subcategory": "subcategory subtheme subtype",
    "cuisine": "cuisine cuisinename",
    "activity": "activity",
    "text": "text tip tiptext review reviewtext comment shout caption",
    "photo_url": "photourl imageurl pictureurl photolink",
    "photo_id": "photoid imageid",
    "photos": "photos photocount nphotos numphotos numberphoto numberphotos",
    "thumbnail": "thumbnail",
    "opening_hours": "openinghours hours openhours businesshours",
    "opens": "opens open opentime openingtime weekdayopentime",
    "closes": "closes close closetime closingtime weekdayclosetime",
    "radius_m": "radius",
    "notable": "notable",
    "hidden": "hidden hide",
    "private": "private isprivate",
    "shared": "shared isshared",
    "public": "public ispublic",
    "visibility": "visibility privacy",
}
_ROLES = {
    name: (role, rank)
    for role, names in _SYNONYMS.items()
    for rank, name in enumerate(names.split())
}
_UNITS = re.compile(r"\(.*?\)|\[.*?\]|[\W_](m|s|ms|deg|degrees|dd|wgs84)$|utc|gmt|n/s$|e/w$")
_OWNER = re.compile(r"^(poi|venue|place|location|spot|gps|position|geo|decimal)")
_OWNED = ("lat", "lon", "accuracy_m", "name", "category", "subcategory")

Roles = Mapping[str, int]


@lru_cache(maxsize=1024)
def roles_of(header: tuple[str, ...]) -> Roles:
    """Where each role's column is. Of two that could have a role, the surer name gets it."""
    matches = [(match, index) for index, name in enumerate(header) if (match := _role(name))]
    roles: dict[str, int] = {}
    for (role, _), index in sorted(matches):
        roles.setdefault(role, index)
    if "opens" in roles and "closes" not in roles and "end_time" in roles:
        roles["closes"] = roles.pop("end_time")
    return roles


def is_usable(roles: Collection[str]) -> bool:
    """Whether rows with these columns can be given a position."""
    about_a_place = "place" in roles and any(role in roles for role in ("time", "date", "text"))
    return about_a_place or ("lat" in roles and "lon" in roles)


def says_utc(name: str) -> bool:
    """Whether a column's name gives its times a zone, as in "Time (UTC)"."""
    return bool(re.search(r"(utc|gmt)(?!\s*[+-]\d)", name, re.IGNORECASE))


def _role(name: str) -> tuple[str, int] | None:
    plain = unicodedata.normalize("NFKD", name[:100]).strip().lower()
    word = re.sub(r"[\W_]", "", _UNITS.sub("", plain))
    if plain.startswith("#") and "number" + word in _ROLES:
        return _ROLES["number" + word]
    if not word and says_utc(plain):
        word = "time"
    owned = _ROLES.get(_OWNER.sub("", word))
    return _ROLES.get(word) or (owned if owned and owned[0] in _OWNED else None)

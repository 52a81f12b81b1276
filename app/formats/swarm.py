"""Foursquare and Swarm check-ins, from an account export or a dump of the API."""

from collections.abc import Iterator
from typing import IO, Any

from app.formats.batches import BAD_TIME, NO_POSITION, Batch, Options
from app.formats.json_stream import items
from app.formats.rows import Row, Skipped, Visit, gather
from app.formats.values import dig, instant, keyed, listed, number, text


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream))


def _rows(stream: IO[bytes]) -> Iterator[Row]:
    for item in map(keyed, items(stream, ("response", "checkins", "items"))):
        if item.get("createdAt"):
            yield _visit(item)
        else:  # one page of answers in a list of them
            page = item.get("response") or item
            yield from map(_visit, map(keyed, listed(dig(page, "checkins") or page, "items")))


def _visit(checkin: dict[str, Any]) -> Row:
    venue = keyed(checkin.get("venue"))
    for holder in (venue.get("location"), checkin, checkin.get("location")):
        if type(holder) is dict:
            lon, lat = number(holder.get("lng")), number(holder.get("lat"))
            if lon is not None and lat is not None:
                break
    else:
        return Skipped(NO_POSITION)
    if (time := instant(checkin.get("createdAt"))) is None and checkin.get("createdAt"):
        return Skipped(BAD_TIME)
    name, place = text(venue.get("name")), text(venue.get("id"))
    category = _category(listed(venue, "categories")) if "categories" in venue else None
    shout, private = text(checkin.get("shout")), _is_private(checkin) or _is_private(venue) or None
    return Visit(time, lon, lat, None, name, place, category, shout, private=private)


def _is_private(item: dict[str, Any]) -> bool:
    """Off the grid, or visible to friends only."""
    visibility = item.get("visibility") or "public"
    return bool(item.get("private") or item.get("isPrivate")) or visibility != "public"


def _category(categories: list[Any]) -> str | None:
    ranked = sorted(categories, key=lambda one: not dig(one, "primary"))
    return "|".join(filter(None, (text(dig(one, "name")) for one in ranked))) or None

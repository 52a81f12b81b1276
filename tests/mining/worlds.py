"""Small invented worlds, laid out in metres east and north of a point in Lisbon's time zone."""

import numpy as np
import polars as pl

from app.geo import METRES_PER_DEGREE
from app.mining.frames import STAYS, STORED_VISITS, ZONES
from app.mining.interest import rank
from app.mining.moves import find_moves
from app.mining.rules import Rules
from app.mining.survey import survey
from app.records import POIS, conform

HOUR, DAY = 3600.0, 86_400.0
MIDNIGHT = 1_704_067_200.0  # 1 January 2024, when Lisbon's clocks show UTC
LISBON = (-9.15, 38.75)


def at(east=0.0, north=0.0, origin=LISBON):
    lon = origin[0] + east / METRES_PER_DEGREE / np.cos(np.radians(origin[1]))
    return {"lon": (lon + 180) % 360 - 180, "lat": origin[1] + north / METRES_PER_DEGREE}


def stay(user, where, day=0, hour=12.0, hours=1.0, **more):
    """People arrive a second apart, or their stays would be copies of one recording."""
    arrive = MIDNIGHT + day * DAY + hour * HOUR + user
    return {"user": user, "arrive": arrive, "leave": arrive + hours * HOUR, "kind": "stay"} | (
        where | more
    )


def check_in(user, place, where=None, day=0, hour=12.0, **more):
    time = MIDNIGHT + day * DAY + hour * HOUR
    return {"user": user, "time": time, "place": place} | (where or {}) | more


def crowd(where, users=range(5), **more):
    return [stay(user, where, **more) for user in users]


def frame(schema, rows):
    return conform(pl.DataFrame(list(rows), infer_schema_length=None), schema)


def mine(stays=(), visits=(), pois=(), zones=(), **rules):
    tables = zip((STAYS, STORED_VISITS, POIS, ZONES), (stays, visits, pois, zones), strict=True)
    return survey(*(frame(*table) for table in tables), Rules(**rules))


def build(stays=(), visits=(), pois=(), **rules):
    found = mine(stays, visits, pois, **rules)
    ranking = rank(found.locations, found.history, Rules(**rules))
    return found, ranking, find_moves(found.locations, found.history, ranking, Rules(**rules))


def places(found):
    return found.locations.with_row_index("row").filter(
        pl.col("level") == 5, pl.col("visitors") > 0
    )


def row_of(found, place):
    return found.locations["place"].index_of(place)

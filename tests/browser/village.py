"""A few check-ins on an island that the antimeridian runs through."""

import polars as pl

LAT = -16.8
MARKUP = '<img src=x onerror="alert(1)"> & Sons'
PLACES = {"Waterfall": 179.99, MARKUP: 179.997, "Reef": -179.996, None: -179.989}


def check_ins(people=8):
    """Everyone walks from west to east, each on a day of their own."""
    start = 1_700_000_000
    return pl.DataFrame(
        {
            "user": f"walker-{person}",
            "time": start + person * 86_400 + stop * 3600,
            "lon": lon,
            "lat": LAT,
            "place": f"spot-{stop}",
            "name": name,
            "text": f"<b>Bold</b> claim {person}" if name == MARKUP else None,
        }
        for person in range(people)
        for stop, (name, lon) in enumerate(PLACES.items())
    )


def an_hour_at(lon, lat):
    """A table of fixes that holds one stay."""
    rows = (f"2024-03-01T10:{minute:02}:00Z,{lat},{lon + minute / 1e6}" for minute in range(60))
    return "\n".join(["time,lat,lon", *rows])

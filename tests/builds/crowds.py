"""Small, hand-placed crowds for tests that build from check-ins."""

import polars as pl

DAY = 86_400
MAY = 1_714_557_600  # 1 May 2024, at noon in Paris
SPOTS = {
    "tower": (2.2945, 48.8584),
    "museum": (2.3376, 48.8606),
    "garden": (2.3372, 48.8462),
    "market": (2.3790, 48.8490),
}


def crowd(people=6, spots=SPOTS, prefix="p", named=True):
    """Each person walks the spots in order, on a day of their own."""
    rows = [
        {
            "user": f"{prefix}{person}",
            "time": MAY + person * DAY + stop * 7200,
            "end_time": MAY + person * DAY + stop * 7200 + 3600,
            "lon": lon,
            "lat": lat,
            **({"place": name, "name": name.title()} if named else {}),
        }
        for person in range(people)
        for stop, (name, (lon, lat)) in enumerate(spots.items())
    ]
    return pl.DataFrame(rows)


def ids_by_name(service):
    features = service.client.get("/locations", params={"limit": 1000}).json()["features"]
    return {feature["properties"]["name"]: feature["id"] for feature in features}

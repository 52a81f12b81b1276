"""What live trackers send, and which of it can be stored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from app.formats.batches import NO_POSITION, NO_TIME
from app.formats.rows import Fix
from app.formats.values import dig, instant, number
from app.ingest.cleaning import fault
from app.ingest.terms import MAX_ID_LENGTH
from app.store.tracks import LiveFix

_WORST_ACCURACY_M = 1e7


def osmand_fix(fields: Mapping[str, Any], now: float) -> Fix:
    """The fix in OsmAnd's query or form, or in a newer Traccar client's JSON.

    The protocol lets a tracker leave out the time, which then means now.
    """
    location = fields.get("location")
    if isinstance(location, dict):
        time = location.get("timestamp")
        lon, lat, accuracy = (
            dig(location, "coords", n) for n in ("longitude", "latitude", "accuracy")
        )
    else:
        time, accuracy = fields.get("timestamp"), fields.get("accuracy")
        lat, _, lon = str(location).partition(",")
        lon, lat = fields.get("lon", lon), fields.get("lat", lat)
    return Fix(instant(time) if time else now, number(lon), number(lat), number(accuracy))


def sound_fixes(fixes: Iterable[Fix], skipped: Counter[str]) -> list[LiveFix]:
    """The fixes that pass the cleaning step. The others are counted in `skipped`."""
    sound = []
    for time, lon, lat, accuracy_m, device in fixes:
        if lon is None or lat is None:
            skipped[NO_POSITION] += 1
        elif time is None:
            skipped[NO_TIME] += 1
        elif reason := fault(time, lon, lat):
            skipped[reason] += 1
        else:
            # Trackers send 0 or -1 for an accuracy that they do not know.
            accuracy_m = (
                min(round(accuracy_m, 2), _WORST_ACCURACY_M)
                if accuracy_m and accuracy_m > 0
                else None
            )
            device = device and device.replace("\0", "")[:MAX_ID_LENGTH]
            sound.append(LiveFix(time, lon, lat, accuracy_m, device))
    return sound

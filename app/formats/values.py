"""Single values out of documents whose shape cannot be trusted. What is unreadable is None."""

from datetime import UTC, datetime
from math import isfinite
from typing import Any
from unicodedata import normalize

# An epoch time from this size on is in a finer unit than seconds, since it would be after 5000 AD.
FINER_THAN_SECONDS = 1e11


def number(value: Any) -> float | None:
    """A finite number, which may be quoted."""
    if value is None:
        return None
    try:
        found = float(value)
    except TypeError, ValueError, OverflowError:
        return None
    return found if isfinite(found) and value is not True and value is not False else None


def instant(value: Any) -> float | None:
    """Epoch seconds from ISO 8601 (UTC if it has no zone), or an epoch time in any usual unit."""
    if isinstance(value, str) and ":" in value:
        try:
            moment = datetime.fromisoformat(value.strip().removesuffix(" UTC").upper())
        except ValueError:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    epoch = number(value)
    while epoch and epoch >= FINER_THAN_SECONDS:
        epoch /= 1000
    return epoch


def text(value: Any) -> str | None:
    """A string or number as valid Unicode, unless it is empty."""
    if not isinstance(value, str):
        return str(value) if value is not None and isinstance(value, (int, float)) else None
    written = value.strip()
    if not written.isascii():
        written = normalize("NFC", written.encode("utf-8", "replace").decode()).replace("\xa0", " ")
    return written or None


def dig(value: Any, *keys: str) -> Any:
    """What nested objects hold under these keys."""
    for key in keys:
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value


def keyed(value: Any) -> dict[str, Any]:
    """The object, or an empty one."""
    return value if type(value) is dict else {}


def listed(value: Any, *keys: str) -> list[Any]:
    """The array under these keys, or an empty one."""
    found = dig(value, *keys)
    return found if isinstance(found, list) else []

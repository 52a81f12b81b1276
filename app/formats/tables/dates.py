"""Dates in any spelling. One date such as 13/09/2019 settles how a file's 07/09/2019 reads."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from app.errors import UnreadableFile
from app.formats.batches import DateOrder

_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            *("jan ene gen", "feb fév fev", "mar mär mrz", "apr avr abr", "may mai mag mei"),
            *("jun juin giu", "jul juil lug", "aug aoû ago", "sep set", "oct okt ott out"),
            *("nov", "dec dez déc dic"),
        ),
        start=1,
    )
    for name in names.split()
}
_LEADING_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_HOW_TO_SETTLE = "give --date-order dmy or --date-order mdy, or write dates as 2019-09-07"


class Ambiguous(UnreadableFile):
    """No date so far tells day from month."""


class Calendar:
    """Reads the dates of one file."""

    def __init__(self, order: DateOrder | None) -> None:
        self._given = order
        self._shown_by: dict[DateOrder, str] = {}

    @property
    def is_settled(self) -> bool:
        return bool(self._given or self._shown_by)

    def learn(self, spellings: Iterable[str]) -> None:
        """Note the dates that read only one way."""
        for spelling in spellings:
            readings = _readings(spelling)
            if ("dmy" in readings) != ("mdy" in readings):
                self._shown_by.setdefault("dmy" if "dmy" in readings else "mdy", spelling.strip())
        if len(self._shown_by) > 1 and not self._given:
            both = " and ".join(self._shown_by.values())
            raise UnreadableFile(f"the dates {both} put day and month in different orders")

    def read(self, spelling: str) -> date | None:
        readings = _readings(spelling)
        order = self._given or next(iter(self._shown_by), None)
        if None in readings or order:
            return readings.get(None) or readings.get(order)
        day_first, month_first = readings.get("dmy"), readings.get("mdy")
        if day_first != month_first:
            raise Ambiguous(
                f"the date {spelling.strip()} is ambiguous, as it could be {day_first:%d %B} or "
                f"{month_first:%d %B}: {_HOW_TO_SETTLE}"
            )
        return day_first


class PlainCalendar(Calendar):
    """For files that programs write, where a date that needs an order is only a bad value."""

    def __init__(self) -> None:
        super().__init__(None)

    def learn(self, spellings: Iterable[str]) -> None:
        pass

    def read(self, spelling: str) -> date | None:
        return _readings(spelling).get(None)


@lru_cache(maxsize=65_536)
def _readings(spelling: str) -> dict[DateOrder | None, date]:
    """The date in each order that gives one, or under None if the order plays no part."""
    plain = _LEADING_WEEKDAY.sub("", spelling.strip().lower())
    digits = re.findall(r"[0-9]{1,8}", plain)
    words = re.findall(r"[^\W\d_]{3,}", plain)
    months = [month for word in words if (month := _MONTHS.get(word[:4]) or _MONTHS.get(word[:3]))]
    orders: dict[DateOrder | None, tuple[str, str, str]] = {}
    match digits:
        case [packed] if len(packed) == 8:
            orders[None] = packed[:4], packed[4:6], packed[6:]
        case [first, second] if months:
            year, day = (first, second) if len(first) == 4 else (second, first)
            orders[None] = year, str(months[-1]), day
        case [year, month, day] if len(year) == 4:
            orders[None] = year, month, day
        case [day, month, year] if len(year) == 4 and "." in plain and int(month) <= 12:
            orders[None] = year, month, day  # Nobody writes the month first with dots.
        case [first, second, last]:
            orders = {"dmy": (last, second, first), "mdy": (last, first, second)}
            orders["ymd"] = first, second, last
    return {order: found for order, parts in orders.items() if (found := _date(*parts))}


def _date(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return date(century + int(year), int(month), int(day)) if len(year) in (2, 4) else None
    except ValueError:
        return None

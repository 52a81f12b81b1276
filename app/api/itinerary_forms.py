"""Planned trips as JSON, GeoJSON, GPX and iCalendar."""

import re
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
from fastapi import Response
from lxml import etree
from lxml.builder import ElementMaker

from app.api.responses import download, json_response
from app.geo import Position
from app.planning.query import NOWHERE, Leg, Query, Spot, Stop, Trip
from app.published.catalogue import Catalogue

_GPX = "http://www.topografix.com/GPX/1/1"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_LEFT_OUT = "No place worth a stop fits this request, so this is the direct way."


@dataclass(frozen=True)
class Answer:
    catalogue: Catalogue
    query: Query
    zone: ZoneInfo
    trips: list[Trip]

    def json(self) -> Response:
        itineraries = [
            {
                **self._summary(trip),
                "stops": [
                    {"location": self.catalogue.feature(stop.row), **self._times(trip, stop)}
                    for stop in trip.stops
                ],
                "legs": [{**_facts(leg), "geometry": _geometry(leg)} for leg in trip.legs],
            }
            for trip in self.trips
        ]
        return json_response({**self._heading(), "itineraries": itineraries})

    def geojson(self) -> Response:
        """Legs and stops in the order of travel. Each says which `itinerary` it belongs to."""
        features: list[object] = []
        for number, trip in enumerate(self.trips, 1):
            for index, leg in enumerate(trip.legs):
                facts = {"itinerary": number, "leg": index + 1, **_facts(leg)}
                features.append(
                    {"type": "Feature", "geometry": _geometry(leg), "properties": facts}
                )
                for stop in trip.stops[index : index + 1]:
                    facts = {"itinerary": number, "stop": index + 1, **self._times(trip, stop)}
                    features.append(self.catalogue.feature(stop.row, **facts))
        summaries = [self._summary(trip) for trip in self.trips]
        collection = {"type": "FeatureCollection", "features": features, "itineraries": summaries}
        body = json_response(collection | self._heading()).body
        return download(bytes(body), "itinerary.geojson", "application/geo+json")

    def gpx(self) -> Response:
        """The stops as waypoints, and each trip as a route; as a track too, if it has streets."""
        tag = ElementMaker(namespace=_GPX, nsmap={None: _GPX})

        def point(kind: str, at: Position, *children: Any) -> Any:
            lon = at.lon if round(at.lon, 6) < 180 else -180  # GPX has no longitude 180
            return tag(kind, *children, lat=f"{at.lat:.6f}", lon=f"{lon:.6f}")

        stops = dict.fromkeys(leg.target for trip in self.trips for leg in trip.legs[:-1])
        waypoints = [point("wpt", spot.position, tag.name(self._name(spot))) for spot in stops]
        routes, tracks = [], []
        for number, trip in enumerate(self.trips, 1):
            title = f"Itinerary {number}"
            spots = [self.query.start, *(leg.target for leg in trip.legs)]
            minutes = [0, *(stop.arrive_minute for stop in trip.stops), trip.total_minutes]
            routes.append(tag.rte(tag.name(title)))
            for spot, minute in zip(spots, minutes, strict=True):
                clock = _after(trip, minute)
                time = [tag.time(f"{clock:%Y-%m-%dT%H:%M:%SZ}")] if clock else []
                routes[-1].append(point("rtept", spot.position, *time, tag.name(self._name(spot))))
            if any(leg.line for leg in trip.legs):
                line = (point("trkpt", at) for leg in trip.legs for at in _line(leg))
                tracks.append(tag.trk(tag.name(title), tag.trkseg(*line)))
        root = tag.gpx(*waypoints, *routes, *tracks, version="1.1", creator="Trodden")
        body = etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
        return download(body, "itinerary.gpx", "application/gpx+xml")

    def ics(self) -> Response:
        """The first trip, with an event for each stay; a trip without stops is one event."""
        trip = self.trips[0]
        spans = [(stop.begin_minute, stop.leave_minute) for stop in trip.stops]
        calendar = icalendar.Calendar(version="2.0", prodid="-//Trodden//Itinerary//EN")
        for leg, span in zip(trip.legs, spans or [(0, trip.total_minutes)], strict=False):
            name, (lon, lat) = self._name(leg.target), leg.target.position
            begin, end = (_after(trip, minute) for minute in span)
            fields = {
                "uid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"geo:{lat},{lon};at={begin}")),
                "dtstamp": datetime.now(UTC),
                "dtstart": begin,
                "dtend": end,
                "summary": name if spans else f"To {name}",
                "location": name,
                "geo": (lat, lon),
                "description": f"{leg.minutes} min ({leg.mode}) from {self._name(leg.origin)}.",
            }
            event = icalendar.Event()
            for field, value in fields.items():
                event.add(field, value)
            calendar.add_component(event)
        return download(calendar.to_ical(), "itinerary.ics", "text/calendar")

    def _heading(self) -> dict[str, object]:
        direct = not self.trips[0].stops and self.query.stops is None
        return {
            "start": list(self.query.start.position),
            "destination": list(self.query.destination.position),
            "timezone": self.zone.key,
            "duration_minutes": self.query.duration_minutes,
            "objective": self.query.objective,
            "note": (self.catalogue.build.atlas.why_empty or _LEFT_OUT) if direct else None,
        }

    def _summary(self, trip: Trip) -> dict[str, object]:
        interest = self.catalogue.build.travel.interest[[stop.row for stop in trip.stops]].sum()
        scores = trip.scores._replace(
            interest=float(interest), popularity=self.catalogue.shown(trip.scores.popularity)
        )
        return {
            "depart_at": self._local(trip, 0),
            "arrive_at": self._local(trip, trip.total_minutes),
            "total_minutes": trip.total_minutes,
            "stay_minutes": trip.stay_minutes,
            "travel_minutes": trip.travel_minutes,
            "wait_minutes": trip.wait_minutes,
            "scores": {name: float(f"{score:.10g}") for name, score in scores._asdict().items()},
        }

    def _times(self, trip: Trip, stop: Stop) -> dict[str, Any]:
        return {
            "arrive_minute": stop.arrive_minute,
            "wait_minutes": stop.wait_minutes,
            "stay_minutes": stop.stay_minutes,
            "arrive_at": self._local(trip, stop.arrive_minute),
            "leave_at": self._local(trip, stop.leave_minute),
        }

    def _local(self, trip: Trip, minute: int) -> str | None:
        clock = _after(trip, minute)
        return clock.astimezone(self.zone).isoformat() if clock else None

    def _name(self, spot: Spot) -> str:
        """On one line, and without the characters that XML cannot hold."""
        if spot.row == NOWHERE:
            return "Start" if spot == self.query.start else "Destination"
        name = self.catalogue.locations["name"][spot.row]
        return _UNPRINTABLE.sub(" ", name or f"Location {self.catalogue.ids[spot.row]}")


def _after(trip: Trip, minutes: int) -> datetime | None:
    return trip.depart_at + timedelta(minutes=minutes) if trip.depart_at else None


def _facts(leg: Leg) -> dict[str, Any]:
    return {name: getattr(leg, name) for name in ("minutes", "distance_m", "mode", "source")}


def _line(leg: Leg) -> tuple[Position, ...]:
    return leg.line or (leg.origin.position, leg.target.position)


def _geometry(leg: Leg) -> dict[str, object]:
    points = [[round(lon, 6), round(lat, 6)] for lon, lat in _line(leg)]
    return {"type": "LineString", "coordinates": points}

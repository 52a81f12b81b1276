/** The alternatives side by side, and the chosen one on the map and as a timeline. */

import { CalendarPlus, Download } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { download } from "../api/client";
import type { Itinerary, Plan, Position } from "../api/types";
import { address, amend } from "../lib/address";
import { count, distance, duration } from "../lib/format";
import { Line } from "../map/layers";
import { showAll } from "../map/map";
import { PlacePins } from "../place/PlaceList";
import { ActionButton } from "../ui/controls";
import { Section } from "../ui/layout";
import { Note } from "../ui/states";
import { itineraryPath } from "./question";
import { Timeline } from "./Timeline";

interface Props {
  plan: Plan;
  start?: string;
  destination?: string;
}

const routeOf = (trip: Itinerary): Position[] =>
  trip.legs.flatMap((leg) => leg.geometry.coordinates);

export function Itineraries({ plan, start, destination }: Props) {
  const trips = plan.itineraries;
  const chosen = trips[Number(address.value.choice) - 1] ?? trips[0];
  const choose = (trip: Itinerary) => amend({ choice: trips.indexOf(trip) + 1 });

  const alternatives = useRef<HTMLFieldSetElement>(null);

  useLayoutEffect(() => chosen && showAll(routeOf(chosen)), [chosen]);
  // On a phone, the question fills the sheet.
  useLayoutEffect(() => void alternatives.current?.scrollIntoView({ block: "nearest" }), []);

  if (!chosen) return <Note>{plan.note}</Note>;
  return (
    <Section title={trips.length > 1 ? `${trips.length} ways to spend it` : "Your trip"}>
      <Note>{plan.note}</Note>
      <fieldset class="alternatives" aria-label="Alternatives" ref={alternatives}>
        {trips.map((trip, at) => (
          <button
            key={at}
            type="button"
            aria-pressed={trip === chosen}
            onClick={() => choose(trip)}
          >
            <strong>
              {trip.stops.length ? count(trip.stops.length, "stop") : "The direct way"}
            </strong>
            <small>{duration(trip.total_minutes)}</small>
            <small>{distance(trip.legs.reduce((sum, leg) => sum + leg.distance_m, 0))}</small>
            <Strip trip={trip} minutes={plan.duration_minutes} />
          </button>
        ))}
      </fieldset>
      <Timeline trip={chosen} start={start} destination={destination} />
      <Downloads choice={trips.indexOf(chosen) + 1} hasClock={!!chosen.depart_at} />
      {trips.map(
        (trip, at) =>
          trip !== chosen && (
            <Line
              key={at}
              through={routeOf(trip)}
              look="alternative"
              onClick={() => choose(trip)}
            />
          ),
      )}
      <Line through={routeOf(chosen)} look="chosen" />
      <PlacePins places={chosen.stops.map((stop) => stop.location)} />
    </Section>
  );
}

/** The time available from left to right, with a block for each stay. */
function Strip({ trip, minutes }: { trip: Itinerary; minutes: number }) {
  const share = (part: number) => `${(100 * part) / minutes}%`;
  return (
    <span class="strip" aria-hidden="true">
      <b style={{ width: share(trip.total_minutes) }} />
      {trip.stops.map((stop) => (
        <i
          key={stop.location.id}
          style={{
            left: share(stop.arrive_minute + stop.wait_minutes),
            width: share(stop.stay_minutes),
          }}
        />
      ))}
    </span>
  );
}

function Downloads({ choice, hasClock }: { choice: number; hasClock: boolean }) {
  const save = (format: string) => () =>
    download(itineraryPath({ choice, format }) as string, `trip.${format}`);
  return (
    <>
      <div class="actions">
        <ActionButton icon={Download} work={save("gpx")}>
          GPX
        </ActionButton>
        <ActionButton icon={Download} work={save("geojson")}>
          GeoJSON
        </ActionButton>
        <ActionButton icon={CalendarPlus} work={save("ics")} disabled={!hasClock}>
          Calendar
        </ActionButton>
      </div>
      {!hasClock && (
        <p class="hint">Say when you leave, to heed opening hours and get a calendar file.</p>
      )}
    </>
  );
}

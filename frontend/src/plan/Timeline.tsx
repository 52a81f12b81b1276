/** One itinerary from start to destination, where each stop can be pinned or dropped. */

import { Bike, Car, Footprints, Pin, X } from "lucide";
import type { Itinerary, Leg, Stop } from "../api/types";
import { href, listed } from "../lib/address";
import { clock, distance, duration, facts } from "../lib/format";
import { kindOf, nameOf } from "../lib/places";
import { pointing } from "../place/PlaceList";
import { IconButton } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { wish } from "./question";

const MODES = {
  walk: { icon: Footprints, words: "on foot" },
  bike: { icon: Bike, words: "by bike" },
  drive: { icon: Car, words: "by road" },
};

const SOURCES = { observed: "as people took", routed: null, estimated: "estimated" };

interface Props {
  trip: Itinerary;
  start?: string;
  destination?: string;
}

/** By the clock if there is one, else as the time since leaving. */
function timeOf(at: string | null, minute: number): string {
  return at ? clock(at) : `+${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, "0")}`;
}

export function Timeline({ trip, start, destination }: Props) {
  return (
    <ol class="timeline" aria-label="Timeline">
      <li>
        <time>{trip.depart_at ? clock(trip.depart_at) : "Start"}</time>
        <span class="number end">A</span>
        <strong>{start}</strong>
        <LegLine leg={trip.legs[0]} />
      </li>
      {trip.stops.map((stop, at) => (
        <li key={stop.location.id}>
          <time>{timeOf(stop.arrive_at, stop.arrive_minute)}</time>
          <span class="number">{at + 1}</span>
          <StopLine stop={stop} />
          <LegLine leg={trip.legs[at + 1]} />
        </li>
      ))}
      <li>
        <time>{timeOf(trip.arrive_at, trip.total_minutes)}</time>
        <span class="number end">{start === destination ? "A" : "B"}</span>
        <strong>{destination}</strong>
      </li>
    </ol>
  );
}

function StopLine({ stop }: { stop: Stop }) {
  const { location, wait_minutes: wait, stay_minutes: stay } = stop;
  const [id, name] = [location.id, nameOf(location)];
  const isPinned = listed("include").includes(String(id));
  return (
    <div class="stop">
      <a class="row-text" href={href({ place: id })} {...pointing(id)}>
        <strong>{name}</strong>
        <small>
          {facts(
            wait && `Wait ${duration(wait)}`,
            `Stay ${duration(stay)}`,
            location.properties.name && kindOf(location),
          )}
        </small>
      </a>
      <IconButton
        icon={Pin}
        label={`Keep ${name}`}
        aria-pressed={isPinned}
        onClick={() => wish(id, isPinned ? "free" : "pinned")}
      />
      <IconButton icon={X} label={`Drop ${name}`} onClick={() => wish(id, "dropped")} />
    </div>
  );
}

function LegLine({ leg }: { leg?: Leg }) {
  if (!leg) return null;
  const { icon, words } = MODES[leg.mode];
  return (
    <small class="leg">
      <Icon of={icon} />
      {facts(`${duration(leg.minutes)} ${words}`, distance(leg.distance_m), SOURCES[leg.source])}
    </small>
  );
}

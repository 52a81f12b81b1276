/** The trip that the address asks for. */

import { url } from "../api/client";
import { session } from "../api/session";
import { address, type Changes, go, withItem } from "../lib/address";

export const DEFAULT_MINUTES = "240";

/** Null until there is a start. */
export function itineraryPath(extra: Changes = {}): string | null {
  const { from, to, minutes, leave, arrive, mode, objective, stops } = address.value;
  const { include, exclude, activity, personal } = address.value;
  if (!from) return null;
  return url("/itinerary", {
    start: from,
    destination: to,
    duration_minutes: minutes ?? DEFAULT_MINUTES,
    depart_at: leave,
    arrive_by: arrive,
    personal: !!(personal && session.value),
    ...{ mode, objective, stops, include, exclude, activity },
    ...extra,
  });
}

/** Another question has other answers, so the choice among them starts afresh. */
export function ask(changes: Changes): void {
  go({ ...changes, choice: null });
}

/** Insist on a stop, rule it out, or leave it to the planner. */
export function wish(id: number | string, wanted: "pinned" | "dropped" | "free"): void {
  ask({
    include: withItem("include", id, wanted === "pinned"),
    exclude: withItem("exclude", id, wanted === "dropped"),
  });
}

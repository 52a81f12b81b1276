/** What to say about a location. Those mined from bare tracks have no name and no category. */

import type { Place } from "../api/types";
import { coordinates, distance, duration, facts, label, number } from "./format";

export const PLACE_LEVEL = 5;

export const LEVELS: Record<number, { one: string; many: string }> = {
  5: { one: "Place", many: "places" },
  4: { one: "Neighbourhood", many: "neighbourhoods" },
  3: { one: "District", many: "districts" },
  2: { one: "City", many: "cities" },
};

const ROLES = { sight: null, hub: "Transport hub", lodging: "Lodging" };

export function nameOf({ id, properties }: Place): string {
  return properties.name ?? `${LEVELS[properties.level]?.one} #${id}`;
}

export function kindOf({ properties, geometry }: Place): string | null | undefined {
  const { name, category, level, role } = properties;
  if (level === PLACE_LEVEL && category) return label(category);
  if (!name) return ROLES[role] ?? coordinates(geometry.coordinates);
  return level === PLACE_LEVEL ? ROLES[role] : LEVELS[level]?.one;
}

/** Published counts are rounded down, hence the plus. */
export function atLeast(people: number): string {
  return `${number(people)}+`;
}

export function summaryOf(place: Place): string {
  const { visitors, typical_stay_minutes: stay, distance_m: away, level } = place.properties;
  return facts(
    away !== undefined && `${distance(away)} away`,
    kindOf(place),
    visitors && `${atLeast(visitors)}\u00a0visitors`,
    level === PLACE_LEVEL && stay && duration(stay),
  );
}

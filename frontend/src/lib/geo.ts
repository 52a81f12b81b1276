/** Positions as the API and the address write them. */

import type { Position } from "../api/types";

/** The same meridian, within half a turn of another longitude. */
export function nearLongitude(lon: number, other: number): number {
  return lon - 360 * Math.round((lon - other) / 360);
}

/** To about a metre, and between -180 and 180. */
export function writePosition([lon, lat]: Position): string {
  return `${nearLongitude(lon, 0).toFixed(5)},${lat.toFixed(5)}`;
}

export function readPosition(text: string | undefined): Position | undefined {
  const [lon = Number.NaN, lat = Number.NaN] = text?.split(",").map(Number) ?? [];
  return Math.abs(lon) <= 180 && Math.abs(lat) <= 90 ? [lon, lat] : undefined;
}

export function devicePosition(): Promise<Position> {
  return new Promise((resolve, reject) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve([coords.longitude, coords.latitude]),
      (error) => {
        const denied = error.code === error.PERMISSION_DENIED;
        const why = denied ? "This page may not read your position." : "Your position is unknown.";
        reject(new Error(`${why} Check the browser's location settings.`));
      },
      { timeout: 15_000, maximumAge: 60_000 },
    ),
  );
}

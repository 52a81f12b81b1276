/** Numbers, times and positions as people read them. */

import type { Position } from "../api/types";

export function number(value: number): string {
  return value.toLocaleString("en");
}

export function count(value: number, one: string, many = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

export function duration(minutes: number): string {
  const whole = Math.round(minutes);
  const [hours, rest] = [Math.floor(whole / 60), whole % 60];
  return [hours && `${hours}\u00a0h`, (rest || !hours) && `${rest}\u00a0min`]
    .filter(Boolean)
    .join("\u00a0");
}

export function distance(metres: number): string {
  const tens = Math.round(metres / 10) * 10;
  if (tens < 1000) return `${tens}\u00a0m`;
  return `${number(Number((metres / 1000).toFixed(metres < 10_000 ? 1 : 0)))}\u00a0km`;
}

export function coordinates([lon, lat]: Position): string {
  const degrees = (value: number, sides: string) =>
    `${Math.abs(value).toFixed(3)}°${sides[value < 0 ? 1 : 0]}`;
  return `${degrees(lat, "NS")} ${degrees(lon, "EW")}`;
}

/** The time of day where an ISO time was written, whatever the browser's zone. */
export function clock(time: string): string {
  return time.slice(11, 16);
}

export function day(time: string): string {
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** "2024-07" as "July 2024". */
export function month(text: string): string {
  return new Date(text).toLocaleDateString("en", {
    month: "long",
    year: "numeric",
    timeZone: "UTC",
  });
}

export function moment(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** "place_of_worship" as "Place of worship". */
export function label(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

/** Short facts on one line. Missing ones are left out. */
export function facts(...parts: (string | number | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/**
 * The page's state, kept in the address so that links and the back button work. It is in the
 * fragment, which browsers send to no server: it may hold a person's position.
 */

import { signal } from "@preact/signals";
import { queryString } from "../api/client";

export type Changes = Record<string, string | number | null | undefined>;

const read = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const address = signal<Record<string, string | undefined>>(read());

addEventListener("popstate", () => {
  address.value = read();
});

/** The current address with some changes. Null removes a name. */
export function href(changes: Changes): string {
  return `#${queryString({ ...address.value, ...changes })}`;
}

/** Make a change that the back button undoes. */
export function go(changes: Changes): void {
  history.pushState(null, "", href(changes));
  address.value = read();
}

/** Make a change too small for the history, such as a pan or a typed letter. */
export function amend(changes: Changes): void {
  history.replaceState(null, "", href(changes));
  address.value = read();
}

/** A value that is a list split by commas. */
export function listed(name: string): string[] {
  return address.value[name]?.split(",").filter(Boolean) ?? [];
}

/** That list with an item put in or taken out. */
export function withItem(name: string, item: string | number, present: boolean): string {
  const others = listed(name).filter((other) => other !== String(item));
  return (present ? [...others, item] : others).join(",");
}

/** Who is signed in. The map and the console each keep a key of their own. */

import { signal } from "@preact/signals";
import type { Holder } from "./types";

export interface Session extends Holder {
  key: string;
}

interface StoredSession extends Session {
  /** The value under EPOCH_SLOT at sign-in. */
  epoch: string | null;
}

const SLOT = `trodden-session:${location.pathname}`;
/** Changes at each sign-out, which ends the sessions of all tabs, also of suspended ones. */
const EPOCH_SLOT = `trodden-session-epoch:${location.pathname}`;

let epoch = localStorage.getItem(EPOCH_SLOT);

export const session = signal<Session | null>(loadSession());

for (const event of ["storage", "pageshow", "visibilitychange"]) {
  addEventListener(event, () => {
    if (localStorage.getItem(EPOCH_SLOT) !== epoch) endTabSession();
  });
}

/** Unless it is remembered, the key is forgotten when the tab closes. */
export function signIn(holder: Session, remember: boolean): void {
  epoch = localStorage.getItem(EPOCH_SLOT);
  const stored: StoredSession = { ...holder, epoch };
  (remember ? localStorage : sessionStorage).setItem(SLOT, JSON.stringify(stored));
  session.value = holder;
}

/** Sign out in every tab. */
export function signOut(): void {
  localStorage.setItem(EPOCH_SLOT, String(Date.now()));
  discardKey();
}

/** Forget a key that the server rejects. Other tabs may hold valid keys of their own. */
export function discardKey(): void {
  localStorage.removeItem(SLOT);
  endTabSession();
}

function endTabSession(): void {
  epoch = localStorage.getItem(EPOCH_SLOT);
  sessionStorage.removeItem(SLOT);
  session.value = null;
}

function loadSession(): Session | null {
  for (const storage of [sessionStorage, localStorage]) {
    const stored: StoredSession | null = JSON.parse(storage.getItem(SLOT) ?? "null");
    if (stored && (stored.epoch ?? null) === epoch) return stored;
    storage.removeItem(SLOT);
  }
  return null;
}

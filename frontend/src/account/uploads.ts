/** Files on their way in. The queue outlives any screen, so one may look elsewhere meanwhile. */

import { effect, signal } from "@preact/signals";
import { upload } from "../api/client";
import { session } from "../api/session";
import type { Job } from "../api/types";

export interface Upload {
  id: number;
  name: string;
  /** The share of its bytes that has been sent. */
  sent: number;
  job?: Job;
  error?: Error;
}

export const uploads = signal<Upload[]>([]);

let lastId = 0;
let queue = Promise.resolve();

effect(() => {
  if (!session.value) uploads.value = [];
});

/** One file at a time, which leaves connections for the rest of the page. */
export function enqueue(file: File, options: FormData): void {
  const id = ++lastId;
  const form = new FormData();
  for (const [name, value] of options) form.set(name, value);
  form.set("file", file);
  const update = (changes: Partial<Upload>) => {
    uploads.value = uploads.value.map((it) => (it.id === id ? { ...it, ...changes } : it));
  };
  uploads.value = [{ id, name: file.name, sent: 0 }, ...uploads.value];
  queue = queue.then(async () => {
    if (!uploads.value.some((it) => it.id === id)) return; // signed out meanwhile
    await upload<Job>("/imports", form, (sent) => update({ sent })).then(
      (job) => update({ job }),
      (error) => update({ error }),
    );
  });
}

export function dismiss(id: number): void {
  uploads.value = uploads.value.filter((it) => it.id !== id);
}

/** Showing how a job stands. */

import type { Job } from "../api/types";
import { label } from "../lib/format";

export const POLL_MS = 600;

export function isUnderWay({ status }: Job): boolean {
  return status === "queued" || status === "running";
}

export function StatusTag({ job: { status } }: { job: Job }) {
  const tone = status === "failed" ? "bad" : status === "succeeded" ? "good" : "";
  return <span class={`tag ${tone}`}>{label(status)}</span>;
}

/** Counts and health, the recompute, and the history of jobs. */

import { useLayoutEffect, useState } from "preact/hooks";
import { isUnderWay, POLL_MS, StatusTag } from "../account/jobs";
import { send, url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Job } from "../api/types";
import { count, duration, facts, label, moment, number } from "../lib/format";
import { ActionButton, type Option, Select } from "../ui/controls";
import { Figures, Section } from "../ui/layout";
import { PAGE, Pager, usePages } from "../ui/pages";
import { Failure, Loaded, Note } from "../ui/states";
import { Recompute } from "./Recompute";

interface Status {
  counts: Record<string, number>;
  queue_depth: number | null;
  workers: number;
  build: number | null;
  changed: boolean;
  recompute_minutes: number;
}

const IDLE_POLL_MS = 5000;
const STATUS_POLL_MS = 30_000; // it counts whole tables

const COUNTS = {
  users: "People",
  fixes: "GPS fixes",
  stays: "Stays",
  visits: "Visits",
  pois: "POIs",
  imports: "Imports",
};

const KINDS: Option[] = [
  ["", "All kinds"],
  ["recompute", "Recomputes"],
  ["import", "Imports"],
];

function useJobs(query: Record<string, string | number | undefined>) {
  return useResource<{ jobs: Job[] }>(url("/admin/jobs", query), (data) =>
    data?.jobs.some(isUnderWay) ? POLL_MS : IDLE_POLL_MS,
  );
}

export function Overview() {
  const status = useResource<Status>("/admin/status", () => STATUS_POLL_MS);
  // One may be running while another waits.
  const recomputes = useJobs({ kind: "recompute", limit: 2 });
  const underWay = recomputes.data?.jobs.findLast(isUnderWay);
  const latest = underWay ?? recomputes.data?.jobs[0];

  useLayoutEffect(() => (underWay ? status.reload : undefined), [underWay?.id]);

  return (
    <>
      <Section title="Service">
        <Loaded from={status}>{(data) => <Health {...data} />}</Loaded>
      </Section>
      <Recompute job={latest} onChange={recomputes.reload}>
        {status.data && scheduleOf(status.data)}
      </Recompute>
      <History turn={facts(latest?.id, latest?.status)} />
    </>
  );
}

function scheduleOf({ recompute_minutes: minutes }: Status): string {
  return minutes
    ? `Runs every ${duration(minutes)}, unless nothing has changed.`
    : "Runs only on request. TRODDEN_RECOMPUTE_MINUTES sets a schedule.";
}

function Health({ counts, queue_depth: depth, workers, build, changed }: Status) {
  const tag = (isWell: boolean) => `tag ${isWell ? "good" : "bad"}`;
  return (
    <div class="stack">
      <div class="chips">
        <span class={tag(workers > 0)}>
          {workers ? count(workers, "worker") : "No worker answers"}
        </span>
        <span class={tag(depth !== null)}>
          {depth === null ? "Redis is away" : `${count(depth, "task")} waiting`}
        </span>
        <span class={build ? "tag good" : "tag"}>
          {build ? `Serving build ${build}` : "No build yet"}
        </span>
        {changed && <span class="tag">New data awaits a recompute</span>}
      </div>
      <Figures
        of={Object.entries(COUNTS).map(([name, title]) => [title, number(counts[name] ?? 0)])}
      />
    </div>
  );
}

/** It is read again at each new `turn` of the recompute. */
function History({ turn }: { turn: string }) {
  const [kind, setKind] = useState("");
  const pages = usePages();
  const answer = useJobs({ kind, before: pages.cursor, limit: PAGE });
  useLayoutEffect(() => answer.reload, [turn]);

  function filter(kind: string) {
    setKind(kind);
    pages.setTrail([]);
  }

  return (
    <Section
      title="Jobs"
      aside={<Select chip label="Kind of job" value={kind} options={KINDS} onChange={filter} />}
    >
      <Loaded from={answer}>
        {({ jobs }) => (
          <>
            <Note>{!jobs.length && "No jobs here."}</Note>
            <ul class="records">
              {jobs.map((job) => (
                <li key={job.id}>
                  <div class="row-text">
                    <strong>
                      {label(job.kind)} {job.id}
                    </strong>
                    <small>{facts(moment(job.created_at), lengthOf(job))}</small>
                    <Failure error={job.error ? new Error(job.error) : undefined} quiet />
                  </div>
                  {isUnderWay(job) && job.kind === "import" && (
                    <ActionButton
                      work={() => send("POST", `/jobs/${job.id}/cancel`).then(answer.reload)}
                    >
                      Cancel
                    </ActionButton>
                  )}
                  <StatusTag job={job} />
                </li>
              ))}
            </ul>
            <Pager pages={pages} next={jobs[PAGE - 1]?.id} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function lengthOf({ started_at, finished_at }: Job): string | null {
  if (!started_at || !finished_at) return null;
  const seconds = (Date.parse(finished_at) - Date.parse(started_at)) / 1000;
  return `took ${seconds < 120 ? `${seconds.toFixed(1)} s` : duration(seconds / 60)}`;
}

/** Starting a recompute, and following it stage by stage. */

import { Check, RefreshCw } from "lucide";
import type { ComponentChildren } from "preact";
import { isUnderWay } from "../account/jobs";
import { send } from "../api/client";
import type { Job } from "../api/types";
import { ActionButton } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { Section } from "../ui/layout";
import { Failure, Note } from "../ui/states";

const STAGES = {
  start: "Start",
  stays: "Find stays",
  locations: "Find places",
  ranking: "Rank them",
  recommender: "Learn tastes",
  models: "Fit models",
  publish: "Publish",
  serve: "Serve",
};

interface Props {
  /** The one under way, or else the last. */
  job?: Job;
  onChange(): void;
  children: ComponentChildren;
}

export function Recompute({ job, onChange, children }: Props) {
  const running = job && isUnderWay(job) ? job : undefined;
  const path = running ? `/jobs/${running.id}/cancel` : "/admin/recompute";
  return (
    <Section title="Recompute">
      <div class="box stack">
        <div class="actions">
          <p class="row-text">
            <strong role="status">{headline(job)}</strong>
            <small>{children}</small>
          </p>
          <ActionButton
            look={running ? "danger" : "primary"}
            icon={running ? undefined : RefreshCw}
            work={() => send("POST", path).then(onChange)}
          >
            {running ? "Cancel" : "Recompute now"}
          </ActionButton>
        </div>
        {running && <Stages job={running} />}
        <Failure error={job?.error ? new Error(job.error) : undefined} />
        <Note>{job?.status === "succeeded" && (job.result?.note as string | null)}</Note>
      </div>
    </Section>
  );
}

function headline(job?: Job): string {
  if (!job) return "Nothing has been computed yet";
  return {
    queued: "Waiting for a worker",
    running: `Making build ${job.id}`,
    succeeded: `The last recompute made build ${job.id}`,
    failed: "The last recompute failed",
    cancelled: "The last recompute was cancelled",
  }[job.status];
}

function Stages({ job }: { job: Job }) {
  const reached = job.status === "running" ? Object.keys(STAGES).indexOf(job.stage ?? "") : -1;
  return (
    <>
      <progress aria-label="Recompute" value={job.progress} />
      <ol class="stages">
        {Object.values(STAGES).map((title, at) => (
          <li key={title} aria-current={at === reached && "step"}>
            {at < reached && <Icon of={Check} />}
            {title}
          </li>
        ))}
      </ol>
    </>
  );
}

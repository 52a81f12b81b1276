/** Importing files, with progress, and sharing or undoing earlier imports. */

import { SlidersHorizontal } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { send, url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Job } from "../api/types";
import { moment } from "../lib/format";
import { Confirm } from "../ui/Confirm";
import { ActionButton, Button, Choice, Field } from "../ui/controls";
import { DropZone } from "../ui/DropZone";
import { Fold } from "../ui/layout";
import { PAGE, Pager, usePages } from "../ui/pages";
import { Failure, Loaded } from "../ui/states";
import { isUnderWay, POLL_MS } from "./jobs";
import { type Report, ReportText } from "./ReportText";
import { dismiss, enqueue, type Upload, uploads } from "./uploads";

interface Import {
  id: number;
  name: string;
  created_at: string;
  shared: boolean;
  report: Report;
}

/** `children` are further fields of the form. */
export function Imports({ children }: { children?: ComponentChildren }) {
  const form = useRef<HTMLFormElement>(null);
  const pages = usePages();
  const past = useResource<{ imports: Import[] }>(
    url("/imports", { before: pages.cursor, limit: PAGE }),
  );

  function start(files: File[]) {
    const options = new FormData(form.current ?? undefined);
    for (const file of files) enqueue(file, options);
  }

  function showStored() {
    pages.setTrail([]);
    past.reload();
  }

  return (
    <div class="stack">
      <form ref={form} class="stack" onSubmit={(event) => event.preventDefault()}>
        <DropZone
          title="Drop files here, or choose them"
          hint="GPX, KML, FIT, TCX, GeoJSON, Google Timeline, photos, CSV, Excel, or a zip of them"
          onFiles={start}
        />
        <Fold title="Options for the next files" icon={SlidersHorizontal} keepsContent>
          {children}
          <ReadingOptions />
        </Fold>
      </form>
      <ul class="records" aria-label="Under way" aria-live="polite">
        {uploads.value.map((it) => (
          <UploadRow key={it.id} upload={it} onStored={showStored} />
        ))}
      </ul>
      <Loaded from={past} rows={1}>
        {({ imports }) => (
          <>
            <ul class="records" aria-label="Imports">
              {imports.map(({ id, name, created_at, shared, report }) => (
                <li key={id}>
                  <div class="row-text">
                    <strong>{name}</strong>
                    <small>{moment(created_at)}</small>
                    <ReportText report={report} />
                  </div>
                  {report.visits + report.tips > 0 && (
                    <ActionButton
                      work={() =>
                        send("PATCH", `/imports/${id}`, { shared: !shared }).then(past.reload)
                      }
                    >
                      {shared ? "Stop sharing" : "Share tips and photos"}
                    </ActionButton>
                  )}
                  <Confirm
                    verb="Undo"
                    question={`Undo the import of ${name}?`}
                    consequence="What only this import brought is deleted."
                    work={() => send("DELETE", `/imports/${id}`).then(past.reload)}
                  />
                </li>
              ))}
            </ul>
            <Pager pages={pages} next={imports[PAGE - 1]?.id} />
          </>
        )}
      </Loaded>
    </div>
  );
}

function UploadRow({ upload, onStored }: { upload: Upload; onStored(): void }) {
  const watched = useResource<Job>(upload.job ? `/jobs/${upload.job.id}` : null, (job) =>
    !job || isUnderWay(job) ? POLL_MS : undefined,
  );
  const job = watched.data ?? upload.job;
  const failure = upload.error ?? (job?.error ? new Error(job.error) : watched.error);

  useLayoutEffect(() => {
    if (job?.status === "succeeded") onStored();
    if (job?.status === "succeeded" || job?.status === "cancelled") dismiss(upload.id);
  }, [job?.status]);

  const step = job ? (job.status === "queued" ? "Waiting for a worker" : "Reading") : "Uploading";
  return (
    <li>
      <div class="row-text">
        <strong>{upload.name}</strong>
        <Failure error={failure} />
        {!failure && <small>{step}</small>}
        {!failure && <progress aria-label={step} value={job ? job.progress : upload.sent} />}
      </div>
      {failure && <Button onClick={() => dismiss(upload.id)}>Dismiss</Button>}
      {!failure && job && (
        <ActionButton work={() => send("POST", `/jobs/${job.id}/cancel`)}>Cancel</ActionButton>
      )}
    </li>
  );
}

function ReadingOptions() {
  return (
    <>
      <div class="pair">
        <Choice
          label="Rows are"
          name="kind"
          options={[
            ["", "As they look"],
            ["fixes", "GPS fixes"],
            ["visits", "Visits"],
            ["pois", "POIs"],
          ]}
        />
        <Choice
          label="Datum"
          name="datum"
          options={[
            ["", "WGS 84"],
            ["gcj02", "GCJ-02"],
            ["bd09", "BD-09"],
          ]}
        />
        <Field label="Time zone" name="timezone" placeholder="Europe/Rome" />
        <Choice
          label="Dates"
          name="date_order"
          options={[
            ["", "As they look"],
            ["dmy", "Day first"],
            ["mdy", "Month first"],
          ]}
        />
      </div>
      <Field
        label="Columns"
        name="columns"
        placeholder="time,lat,lon"
        hint="For a table without a header."
      />
    </>
  );
}

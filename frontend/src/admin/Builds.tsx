/** The builds that are kept, their settings, and the way back to an earlier one. */

import { Download } from "lucide";
import { download, send } from "../api/client";
import { useResource } from "../api/hooks";
import { label, moment, number } from "../lib/format";
import { ActionButton } from "../ui/controls";
import { Figures, Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

interface Build {
  id: number;
  active: boolean;
  created_at: string;
  settings: Record<string, string | number | null>;
  summary: Record<string, number> & { note?: string | null };
}

const FIGURES = ["people", "stays", "places", "areas", "moves"];

export function Builds() {
  const answer = useResource<{ builds: Build[] }>("/admin/builds");
  return (
    <Section title="Builds">
      <p class="hint">
        The last three are kept, but none from before a deletion or a new private zone. An earlier
        one is served until the next recompute.
      </p>
      <Loaded from={answer}>
        {({ builds }) => (
          <>
            <Note>{!builds.length && "No build yet. Import some data, then recompute."}</Note>
            <ol class="stack">
              {builds.map((build) => (
                <BuildBox key={build.id} build={build} onChange={answer.reload} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function BuildBox({ build, onChange }: { build: Build; onChange(): void }) {
  const { id, active, created_at, settings, summary } = build;
  return (
    <li class="box stack">
      <div class="actions">
        <div class="row-text">
          <h3>
            Build {id} {active && <span class="tag good">Served</span>}
          </h3>
          <small>{moment(created_at)}</small>
        </div>
        {active ? (
          <ActionButton
            key="export"
            icon={Download}
            work={() => download("/admin/export", "trodden.zip")}
          >
            Export
          </ActionButton>
        ) : (
          <ActionButton
            key="serve"
            work={() => send("POST", `/admin/builds/${id}/activate`).then(onChange)}
          >
            Serve this build
          </ActionButton>
        )}
      </div>
      <Figures of={FIGURES.map((name) => [label(name), number(summary[name] ?? 0)])} />
      <Note>{summary.note}</Note>
      <ul class="chips" aria-label="Settings">
        {Object.entries(settings).map(
          ([name, value]) =>
            value !== null && (
              <li key={name} class="setting">
                {name} <strong>{value}</strong>
              </li>
            ),
        )}
      </ul>
    </li>
  );
}

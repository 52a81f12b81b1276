import { url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Experts, Place } from "../api/types";
import { LEVELS } from "../lib/places";
import { Bar, Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

function whereOf(region: Place | null): string {
  if (!region) return "anywhere";
  const { level, name } = region.properties;
  return `in this ${LEVELS[level]?.one.toLowerCase()}${name ? ` (${name})` : ""}`;
}

export function ExpertList({ bbox }: { bbox: string }) {
  const answer = useResource<Experts>(url("/experts", { bbox, limit: 5 }));
  return (
    <Section title="Experts">
      <Loaded from={answer}>
        {({ experts, region, note }) => (
          <>
            <Note>{note}</Note>
            {experts.length > 0 && (
              <p class="hint">The most experienced travellers {whereOf(region)}.</p>
            )}
            <ol class="shares">
              {experts.map(({ name, experience }) => (
                <li key={name}>
                  <span>{name}</span>
                  <Bar share={experience / (experts[0]?.experience || 1)} />
                </li>
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </Section>
  );
}

import { useResource } from "../api/hooks";
import { label } from "../lib/format";
import { Bar, Section } from "../ui/layout";
import { Failure } from "../ui/states";

interface Answer {
  activities: { name: string; score: number; evidence: "observed" | "inferred" }[];
}

export function Activities({ id }: { id: number }) {
  const { data, error, reload } = useResource<Answer>(`/locations/${id}/activities?limit=5`);
  if (!error && !data?.activities.length) return null;
  return (
    <Section title="What people do">
      <Failure error={error} retry={reload} />
      <ul class="shares">
        {data?.activities.map(({ name, score, evidence }) => (
          <li key={name}>
            <span>
              {label(name)} {evidence === "inferred" && <span class="tag">Likely</span>}
            </span>
            <Bar share={score} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

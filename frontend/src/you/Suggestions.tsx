/** Unvisited places in view, each with its reason, and people of similar taste. */

import { UsersRound } from "lucide";
import { useState } from "preact/hooks";
import { url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Explained, Places } from "../api/types";
import { CategorySelect } from "../explore/vocabularies";
import { address, go } from "../lib/address";
import { PlaceList, PlacePins } from "../place/PlaceList";
import { Button, type Option, Select } from "../ui/controls";
import { Bar, Fold, Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

const FAMOUS = 10;

const METHODS: Option[] = [
  ["", "Best match"],
  ["user_cf", "Similar people"],
  ["slope_one", "Slope One"],
  ["crmf", "CRMF"],
  ["popular", "Most popular"],
];

const MEASURES: Option[] = [
  ["", "By places"],
  ["categories", "By categories"],
  ["cosine", "By cosine"],
  ["pearson", "By correlation"],
];

export function Suggestions({ bbox }: { bbox: string }) {
  const { method, category, skip } = address.value;
  const answer = useResource<Places & { fallback: string | null }>(
    url("/users/me/recommendations", { bbox, method, category, skip_top: skip }),
  );
  return (
    <>
      <Section title="New to you">
        <div class="chips">
          <Select
            chip
            label="Method"
            value={method}
            options={METHODS}
            onChange={(method) => go({ method })}
          />
          <CategorySelect chip value={category} onChange={(category) => go({ category })} />
          <Button
            look="chip"
            aria-pressed={!!skip}
            onClick={() => go({ skip: skip ? null : FAMOUS })}
          >
            Less known
          </Button>
        </div>
        <Loaded from={answer} rows={6}>
          {({ features, note, fallback }) => (
            <>
              <Note>{note ?? fallback}</Note>
              <PlaceList places={features} />
              <PlacePins places={features} />
            </>
          )}
        </Loaded>
      </Section>
      <div class="folds">
        <Fold title="People who travel like you" icon={UsersRound}>
          <SimilarPeople />
        </Fold>
      </div>
    </>
  );
}

function SimilarPeople() {
  const [measure, setMeasure] = useState("");
  const answer = useResource<Explained & { similar: { name: string; similarity: number }[] }>(
    url("/users/me/similar", { measure }),
  );
  return (
    <>
      <Select chip label="Compare" value={measure} options={MEASURES} onChange={setMeasure} />
      <Loaded from={answer}>
        {({ similar, note }) => (
          <>
            <Note>{note}</Note>
            <ol class="shares">
              {similar.map(({ name, similarity }) => (
                <li key={name}>
                  <span>{name}</span>
                  <Bar share={similarity} />
                </li>
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </>
  );
}

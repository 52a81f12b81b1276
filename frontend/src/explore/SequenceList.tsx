/** The most travelled sequences, listed and drawn as arrows. */

import { MoveRight } from "lucide";
import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Place, Sequence, Sequences } from "../api/types";
import { address, go } from "../lib/address";
import { atLeast, nameOf, PLACE_LEVEL } from "../lib/places";
import { Arrow } from "../map/layers";
import { showAll } from "../map/map";
import { PlacePin } from "../place/PlaceList";
import { lowerSheet } from "../shell/Sheet";
import { type Option, Select } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

const LENGTHS: Option[] = [
  ["", "2 stops"],
  ["3", "3 stops"],
  ["4", "4 stops"],
  ["5", "5 stops"],
];

interface Props {
  area: Record<string, string | number | undefined>;
  level: number;
  /** Locations that have a pin already. */
  pinned: Place[];
}

const keyOf = (sequence: Sequence) => sequence.locations.map((place) => place.id).join();

export function SequenceList({ area, level, pinned }: Props) {
  const { length, place } = address.value;
  const [lit, setLit] = useState<string | null>(null);
  // Among places, the server is left free to fall back on areas.
  const answer = useResource<Sequences>(
    url("/sequences", { ...area, length, level: level < PLACE_LEVEL && level, limit: 5 }),
  );
  const select = (
    <Select
      chip
      label="Length of route"
      value={length}
      options={LENGTHS}
      onChange={(length) => go({ length })}
    />
  );

  return (
    <Section title="Popular routes" aside={select}>
      <Loaded from={answer}>
        {({ sequences, note }) => (
          <>
            <Note>{note}</Note>
            <ol class="rows">
              {sequences.map((sequence) => (
                <SequenceRow key={keyOf(sequence)} sequence={sequence} light={setLit} />
              ))}
            </ol>
            {pinned.length > 0 && !place && (
              <Arrows sequences={sequences} lit={lit} pinned={pinned} />
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function SequenceRow({ sequence, light }: { sequence: Sequence; light(key: string | null): void }) {
  const [on, off] = [() => light(keyOf(sequence)), () => light(null)];
  function show() {
    go({}); // for the back button to return to this view
    lowerSheet();
    showAll(sequence.locations.map((place) => place.geometry.coordinates));
  }
  return (
    <li>
      <button
        type="button"
        class="row"
        onClick={show}
        onMouseEnter={on}
        onFocus={on}
        onMouseLeave={off}
        onBlur={off}
      >
        <span class="row-text">
          <span class="chain">
            {sequence.locations.map((place, at) => (
              <Fragment key={place.id}>
                {at > 0 && <Icon of={MoveRight} />}
                {at > 0 && <span class="unseen"> then </span>}
                {nameOf(place)}
              </Fragment>
            ))}
          </span>
          <small>{atLeast(sequence.travellers)} travellers</small>
        </span>
      </button>
    </li>
  );
}

function Arrows({
  sequences,
  lit,
  pinned,
}: {
  sequences: Sequence[];
  lit: string | null;
  pinned: Place[];
}) {
  const unpinned = new Map(sequences.flatMap((it) => it.locations).map((it) => [it.id, it]));
  for (const place of pinned) unpinned.delete(place.id);
  const anyLit = sequences.some((sequence) => keyOf(sequence) === lit);
  return (
    <>
      {sequences.flatMap((sequence) =>
        sequence.locations
          .slice(1)
          .map((to, at) => (
            <Arrow
              key={`${keyOf(sequence)}:${to.id}`}
              from={(sequence.locations[at] as Place).geometry.coordinates}
              to={to.geometry.coordinates}
              look={anyLit ? (keyOf(sequence) === lit ? "lit" : "dimmed") : ""}
            />
          )),
      )}
      {[...unpinned.values()].map((place) => (
        <PlacePin key={place.id} place={place} />
      ))}
    </>
  );
}

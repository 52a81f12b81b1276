/** Before there is a start: well-known places in view to set out from. */

import { url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Places } from "../api/types";
import { withItem } from "../lib/address";
import { nameOf, summaryOf } from "../lib/places";
import { PlacePins, pointing } from "../place/PlaceList";
import { Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";
import { ask } from "./question";

export function Starts({ bbox }: { bbox: string }) {
  const places = useResource<Places>(url("/locations", { bbox, limit: 5 }));
  return (
    <Section title="Or set out from">
      <Loaded from={places}>
        {({ features, note }) => (
          <>
            <Note>{note}</Note>
            <ol class="rows">
              {features.map((place, at) => (
                <li key={place.id}>
                  <button
                    type="button"
                    class="row"
                    {...pointing(place.id)}
                    onClick={() =>
                      ask({ from: place.id, include: withItem("include", place.id, false) })
                    }
                  >
                    <span class="number">{at + 1}</span>
                    <span class="row-text">
                      <strong>{nameOf(place)}</strong>
                      <small>{summaryOf(place)}</small>
                    </span>
                  </button>
                </li>
              ))}
            </ol>
            <PlacePins places={features} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

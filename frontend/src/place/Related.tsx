/** Where people go next, and what else they visit on the same trip. */

import { useResource } from "../api/hooks";
import type { Place, Places, Sequences } from "../api/types";
import { facts } from "../lib/format";
import { atLeast, kindOf } from "../lib/places";
import { Arrow } from "../map/layers";
import { Section } from "../ui/layout";
import { Failure } from "../ui/states";
import { PlacePin, PlaceRow } from "./PlaceList";

const SHOWN = 4;

export function Related({ place }: { place: Place }) {
  const moves = useResource<Sequences>(`/sequences?from=${place.id}&limit=${SHOWN}`);
  const related = useResource<Places>(`/locations/${place.id}/related?limit=${2 * SHOWN}`);
  const next = (moves.data?.sequences ?? []).map(({ locations, travellers }) => ({
    to: locations[1] as Place,
    travellers,
  }));
  const others = (related.data?.features ?? [])
    .filter(({ id }) => !next.some(({ to }) => to.id === id))
    .slice(0, SHOWN);

  return (
    <>
      {(next.length > 0 || moves.error) && (
        <Section title="Where people go next">
          <Failure error={moves.error} retry={moves.reload} />
          <ul class="rows">
            {next.map(({ to, travellers }) => (
              <li key={to.id}>
                <PlaceRow
                  place={to}
                  detail={facts(kindOf(to), `${atLeast(travellers)} travellers`)}
                />
                <PlacePin place={to} />
                <Arrow from={place.geometry.coordinates} to={to.geometry.coordinates} look="" />
              </li>
            ))}
          </ul>
        </Section>
      )}
      {(others.length > 0 || related.error) && (
        <Section title="Often on the same trip">
          <Failure error={related.error} retry={related.reload} />
          <ul class="rows">
            {others.map((other) => (
              <li key={other.id}>
                <PlaceRow place={other} />
                <PlacePin place={other} />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

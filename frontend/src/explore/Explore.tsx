/** What the map's view holds: top locations, sequences and experts (figures 9.1 and 9.2). */

import { useState } from "preact/hooks";
import { url } from "../api/client";
import { useResource } from "../api/hooks";
import type { Places } from "../api/types";
import { address, go } from "../lib/address";
import { readPosition } from "../lib/geo";
import { LEVELS, PLACE_LEVEL } from "../lib/places";
import { Disc } from "../map/layers";
import type { View } from "../map/map";
import { Pin } from "../map/Pin";
import { PlaceList, PlacePins } from "../place/PlaceList";
import { Button, type Option, Select } from "../ui/controls";
import { Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";
import { ExpertList } from "./ExpertList";
import { Filters, NEAR_RADIUS_M } from "./Filters";
import { LesserPlaces } from "./LesserPlaces";
import { SequenceList } from "./SequenceList";

const FEW = 10;
const MANY = 30;
const SPECKS = 200;

const LEVEL_OPTIONS: Option[] = [
  ["", "By zoom"],
  ["5", "Places"],
  ["4", "Neighbourhoods"],
  ["3", "Districts"],
  ["2", "Cities"],
];

const PLACES_ZOOM = 12;

/** Places give way to ever larger areas as their pins would pile up. The map opens on places. */
function levelAt({ zoom, homeZoom }: View): number {
  const stepsOut = Math.min(PLACES_ZOOM, homeZoom) - zoom;
  if (stepsOut <= 0) return PLACE_LEVEL;
  if (stepsOut <= 1) return 4;
  return stepsOut <= 3 ? 3 : 2;
}

export function Explore({ view }: { view: View }) {
  const [limit, setLimit] = useState(FEW);
  const { activity, category, when, near, level: chosenLevel } = address.value;
  const q = address.value.q?.trim();
  const here = q ? undefined : readPosition(near);
  const level = Number(chosenLevel) || (q ? PLACE_LEVEL : levelAt(view));
  const area = here ? { at: near, radius_m: NEAR_RADIUS_M } : { bbox: view.bbox };

  const top = (limit: number) =>
    url(here ? "/locations/nearby" : "/locations", {
      ...(q ? { q } : area),
      ...{ activity, category, when, level, limit },
    });
  const places = useResource<Places>(top(limit));
  const found = places.data?.features ?? [];
  const kind = LEVELS[level]?.many ?? "places";

  return (
    <>
      <Filters results={found} />
      <Section
        title={q ? "Search results" : `Top ${kind}${here ? " near you" : ""}`}
        aside={
          <Select
            chip
            label="Size of location"
            value={chosenLevel}
            options={LEVEL_OPTIONS}
            onChange={(level) => go({ level })}
          />
        }
      >
        <Loaded from={places} rows={6}>
          {({ features, note }) => (
            <>
              <Note>{note}</Note>
              <PlaceList places={features} />
              <PlacePins places={features} />
              {features.length >= FEW && (
                <Button look="quiet" onClick={() => setLimit(limit === FEW ? MANY : FEW)}>
                  {limit === FEW ? "Show more" : "Show fewer"}
                </Button>
              )}
            </>
          )}
        </Loaded>
      </Section>
      {!q && (
        <div hidden={!found.length}>
          <SequenceList area={area} level={level} pinned={found} />
          <ExpertList bbox={view.bbox} />
        </div>
      )}
      {!q && <LesserPlaces path={top(SPECKS)} skip={limit} />}
      {here && <Pin at={here} look="own" />}
      {here && <Disc at={here} radiusM={NEAR_RADIUS_M} look="area" />}
    </>
  );
}

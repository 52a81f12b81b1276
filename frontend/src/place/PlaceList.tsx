/** A numbered list of locations, and their pins. Pointing at either lights up both. */

import { signal } from "@preact/signals";
import type { Place } from "../api/types";
import { go, href } from "../lib/address";
import { nameOf, PLACE_LEVEL, summaryOf } from "../lib/places";
import { Disc } from "../map/layers";
import { Pin } from "../map/Pin";

const pointedAt = signal<number | null>(null);

/** Handlers for a row that stands for a location. */
export function pointing(id: number) {
  const over = () => {
    pointedAt.value = id;
  };
  const off = () => {
    pointedAt.value = null;
  };
  return { onMouseEnter: over, onFocus: over, onMouseLeave: off, onBlur: off, onClick: off };
}

interface PlacePinProps {
  place: Place;
  /** Without one it is a small dot. */
  number?: number;
}

export function PlacePin({ place, number }: PlacePinProps) {
  const { id, geometry, properties } = place;
  const lit = pointedAt.value === id;
  return (
    <>
      <Pin
        at={geometry.coordinates}
        look={number ? "numbered" : "dot"}
        mark={number}
        rank={number ?? 500}
        name={lit ? nameOf(place) : properties.name}
        lit={lit}
        onHover={(over) => {
          pointedAt.value = over ? id : null;
        }}
        onClick={() => {
          pointedAt.value = null;
          go({ place: id });
        }}
      />
      {number && properties.level < PLACE_LEVEL && (
        <Disc at={geometry.coordinates} radiusM={properties.radius_m} look="area" />
      )}
    </>
  );
}

export function PlaceList({ places }: { places: Place[] }) {
  return (
    <ol class="rows">
      {places.map((place, at) => (
        <li key={place.id}>
          <PlaceRow place={place} number={at + 1} />
        </li>
      ))}
    </ol>
  );
}

export function PlaceRow({ place, number, detail }: PlacePinProps & { detail?: string }) {
  const { reason, evidence } = place.properties;
  return (
    <a
      class="row"
      href={href({ place: place.id })}
      data-lit={pointedAt.value === place.id}
      {...pointing(place.id)}
    >
      {number && <span class="number">{number}</span>}
      <span class="row-text">
        <strong>{nameOf(place)}</strong>
        <small>{detail ?? summaryOf(place)}</small>
        {reason && <small class="reason">{reason}</small>}
      </span>
      {evidence === "inferred" && (
        <span class="tag" title="Inferred from similar places">
          Likely
        </span>
      )}
    </a>
  );
}

export function PlacePins({ places }: { places: Place[] }) {
  return places.map((place, at) => <PlacePin key={place.id} place={place} number={at + 1} />);
}

/** The locations below the top of the list, as specks that give the map its shape. */

import { useLayoutEffect, useState } from "preact/hooks";
import { useResource } from "../api/hooks";
import type { Place, Places } from "../api/types";
import { go } from "../lib/address";
import { nameOf } from "../lib/places";
import { Specks } from "../map/layers";
import { Pin } from "../map/Pin";

const DELAY_MS = 150; // the panel comes first

export function LesserPlaces({ path, skip }: { path: string; skip: number }) {
  const [settled, setSettled] = useState<string | null>(null);
  const [pointed, setPointed] = useState<Place>();
  const places = useResource<Places>(settled).data?.features.slice(skip) ?? [];

  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(path), DELAY_MS);
    return () => clearTimeout(timer);
  }, [path]);

  return (
    <>
      <Specks
        at={places.map((place) => place.geometry.coordinates)}
        onHover={(at) => setPointed(at === null ? undefined : places[at])}
        onClick={(at) => go({ place: places[at]?.id })}
      />
      {pointed && places.includes(pointed) && (
        <Pin at={pointed.geometry.coordinates} look="dot" name={nameOf(pointed)} lit />
      )}
    </>
  );
}

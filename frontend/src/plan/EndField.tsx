/** The start or the destination: found by name, picked on the map, or the phone's position. */

import { LocateFixed, MapPin, X } from "lucide";
import { useId, useState } from "preact/hooks";
import { url } from "../api/client";
import { useAction, useResource } from "../api/hooks";
import type { Place, Places, Position } from "../api/types";
import { coordinates } from "../lib/format";
import { devicePosition, readPosition, writePosition } from "../lib/geo";
import { nameOf, summaryOf } from "../lib/places";
import { Pin } from "../map/Pin";
import { pickOnMap } from "../map/picking";
import { lowerSheet } from "../shell/Sheet";
import { IconButton } from "../ui/controls";
import { Failure } from "../ui/states";

interface End {
  name: string;
  at?: Position;
}

/** What the address holds for an end: a position or a location's id. */
export function useEnd(value: string | undefined): End | undefined {
  const at = readPosition(value);
  const { data } = useResource<Place>(value && !at ? `/locations/${Number(value)}` : null);
  if (at) return { name: coordinates(at), at };
  if (!value) return undefined;
  return data ? { name: nameOf(data), at: data.geometry.coordinates } : { name: `#${value}` };
}

interface Props {
  title: string;
  mark: string;
  hint: string;
  end?: End;
  onChange(value: string | number | null): void;
}

export function EndField({ title, mark, hint, end, onChange }: Props) {
  const id = useId();
  const [typed, setTyped] = useState<string | null>(null);
  const [current, setCurrent] = useState(0);
  const locating = useAction();
  const q = typed?.trim();
  const search = useResource<Places>(q ? url("/locations", { q, limit: 6 }) : null);
  const found = search.data?.features ?? [];
  const what = title.toLowerCase();
  const setPosition = (position: Position) => onChange(writePosition(position));

  function choose(place: Place | undefined) {
    if (!place) return;
    setTyped(null);
    onChange(place.id);
    lowerSheet();
  }

  function steer(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) {
      event.preventDefault();
      setCurrent((current + step + found.length) % found.length);
    }
    if (event.key === "Enter" && !search.loading) choose(found[current]);
    if (event.key === "Escape") setTyped(null);
  }

  return (
    <div>
      <div class="end-field">
        <span class="number end" aria-hidden="true">
          {mark}
        </span>
        <input
          role="combobox"
          aria-label={title}
          aria-autocomplete="list"
          aria-expanded={found.length > 0}
          aria-controls={id}
          aria-activedescendant={found[current] && `${id}-${current}`}
          autocomplete="off"
          maxLength={200}
          placeholder={hint}
          value={typed ?? end?.name ?? ""}
          onFocus={(event) => event.currentTarget.select()}
          onInput={(event) => {
            setTyped(event.currentTarget.value);
            setCurrent(0);
          }}
          onKeyDown={steer}
          onBlur={() => setTyped(null)}
        />
        {end && <IconButton icon={X} label={`Clear the ${what}`} onClick={() => onChange(null)} />}
        <IconButton
          icon={MapPin}
          label={`Pick the ${what} on the map`}
          onClick={() => pickOnMap(`Pick the ${what}`, setPosition)}
        />
        <IconButton
          icon={LocateFixed}
          label={`Use my position as the ${what}`}
          aria-busy={locating.busy}
          onClick={() => locating.run(async () => setPosition(await devicePosition()))}
        />
      </div>
      <div id={id} class="options" role="listbox" aria-label="Places found" hidden={!found.length}>
        {found.map((place, at) => (
          <div
            key={place.id}
            id={`${id}-${at}`}
            class="row"
            role="option"
            tabIndex={-1}
            aria-selected={at === current}
            data-lit={at === current}
            onMouseDown={(event) => {
              event.preventDefault(); // or the field would lose the focus, and the list close
              choose(place);
            }}
          >
            <span class="row-text">
              <strong>{nameOf(place)}</strong>
              <small>{summaryOf(place)}</small>
            </span>
          </div>
        ))}
      </div>
      {search.data && !found.length && (
        <p class="hint options" role="status">
          No place has that name. Pick it on the map instead.
        </p>
      )}
      <Failure error={locating.error ?? search.error} />
      {end?.at && <Pin at={end.at} look="end" mark={mark} onDrag={setPosition} />}
    </div>
  );
}

/** Asking for a position on the map. */

import { signal } from "@preact/signals";
import type L from "leaflet";
import { useLayoutEffect } from "preact/hooks";
import type { Position } from "../api/types";
import { nearLongitude } from "../lib/geo";
import { lowerSheet } from "../shell/Sheet";
import { Button } from "../ui/controls";
import { centre, map } from "./map";

const question = signal<{ prompt: string; answer(at: Position): void } | null>(null);

export function pickOnMap(prompt: string, answer: (at: Position) => void): void {
  question.value = { prompt, answer };
  lowerSheet();
  map.getContainer().focus();
}

export function stopPicking(): void {
  question.value = null;
}

function reply([lon, lat]: Position): void {
  const asked = question.peek();
  stopPicking();
  asked?.answer([nearLongitude(lon, 0), lat]);
}

/** A click answers. With the keyboard, one pans the map under a cross and presses Enter. */
export function PickPrompt() {
  const asked = question.value;

  useLayoutEffect(() => {
    if (!asked) return;
    const handlers = {
      click: ({ latlng }: L.LeafletMouseEvent) => reply([latlng.lng, latlng.lat]),
      keydown: ({ originalEvent: event }: L.LeafletKeyboardEvent) => {
        if (event.key === "Enter") reply(centre());
        if (event.key === "Escape") stopPicking();
      },
    };
    map.on(handlers);
    return () => void map.off(handlers);
  }, [asked]);

  if (!asked) return null;
  return (
    <>
      <div class="pick-cross" />
      <div class="pick-prompt" role="status">
        {asked.prompt}
        <Button onClick={() => reply(centre())}>Use the centre</Button>
        <Button look="quiet" onClick={stopPicking}>
          Cancel
        </Button>
      </div>
    </>
  );
}

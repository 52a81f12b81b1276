/** Markers. They repeat what the panel lists, so the keyboard and screen readers pass them by. */

import L from "leaflet";
import { render } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Position } from "../api/types";
import { arrangePins } from "./arranging";
import { map, toLatLng, view } from "./map";

interface PinProps {
  at: Position;
  look: "numbered" | "dot" | "end" | "own" | "chosen";
  /** Inside the pin. */
  mark?: string | number;
  /** Beside the pin, where there is room. */
  name?: string | null;
  /** The lowest is on top, and its name is placed first. */
  rank?: number;
  lit?: boolean;
  onClick?(): void;
  onHover?(over: boolean): void;
  onDrag?(to: Position): void;
}

export function Pin({ at, look, mark, name, rank = 0, lit, onClick, onHover, onDrag }: PinProps) {
  const marker = useMemo(() => {
    const icon = L.divIcon({ className: "pin-anchor", iconSize: [0, 0] });
    return L.marker([0, 0], {
      icon,
      keyboard: false,
      draggable: !!onDrag,
      interactive: !!(onClick || onDrag),
    });
  }, []);

  useLayoutEffect(() => {
    marker.addTo(map).getElement()?.setAttribute("aria-hidden", "true");
    return () => {
      marker.remove();
      arrangePins();
    };
  }, []);

  useLayoutEffect(() => {
    marker.setLatLng(toLatLng(at));
  }, [...at, view.value]);

  useLayoutEffect(() => {
    const order = lit ? -1 : rank;
    const handlers = {
      click: () => onClick?.(),
      mouseover: () => onHover?.(true),
      mouseout: () => onHover?.(false),
      dragend: () => onDrag?.([marker.getLatLng().lng, marker.getLatLng().lat]),
    };
    marker.setZIndexOffset(-1000 * order + 1e6).on(handlers);
    render(
      <div class={`pin ${look}`} data-rank={rank} data-lit={!!lit} data-order={order}>
        {mark}
        {name && <span class="pin-name">{name}</span>}
      </div>,
      marker.getElement() as HTMLElement,
    );
    arrangePins();
    return () => void marker.off(handlers);
  });

  return null;
}

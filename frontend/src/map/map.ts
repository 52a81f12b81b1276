/** The one Leaflet map, and its view as a signal that is kept in step with the address. */

import { signal } from "@preact/signals";
import L from "leaflet";
import type { Box, Position } from "../api/types";
import { address, amend } from "../lib/address";
import { nearLongitude, readPosition, writePosition } from "../lib/geo";

export const MAX_ZOOM = 19;
const CLOSE_ZOOM = 16;
const STREET_ZOOM = 14;

export interface View {
  bbox: string;
  zoom: number;
  /** The zoom that fits the data's best places. */
  homeZoom: number;
}

const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

export const map = L.map(document.createElement("div"), {
  minZoom: 1,
  maxZoom: MAX_ZOOM,
  worldCopyJump: true,
  zoomControl: false,
  attributionControl: false,
  fadeAnimation: false, // while clear tiles fade in, those of the last zoom show through
  zoomAnimation: !calm,
  inertia: !calm,
});

/** Null until the map has been opened. */
export const view = signal<View | null>(null);

/** Show the view that the address holds, or else `home`. The container must be in the page. */
export function open(home: Box | null): void {
  map.on("moveend", () => publish(home));
  L.control.scale({ imperial: false }).addTo(map);
  new ResizeObserver(() => map.invalidateSize({ debounceMoveend: true })).observe(
    map.getContainer(),
  );
  addEventListener("popstate", restore);
  if (!restore()) showBox(home);
}

export function showBox(box: Box | null): void {
  map.fitBounds(boundsOf(box), { maxZoom: CLOSE_ZOOM, animate: false });
}

export function showAll(positions: Position[], maxZoom = CLOSE_ZOOM): void {
  if (!positions.length) return;
  map.fitBounds(L.latLngBounds(toLine(positions)), { maxZoom, padding: [48, 48], animate: !calm });
}

export function showCircle(at: Position, radiusM: number): void {
  map.fitBounds(toLatLng(at).toBounds(2 * radiusM), { maxZoom: CLOSE_ZOOM, animate: !calm });
}

/** Leave the map alone if the position is well in view. Otherwise go there. */
export function reveal(position: Position): void {
  const point = toLatLng(position);
  if (!map.getBounds().pad(-0.05).contains(point)) {
    map.setView(point, Math.max(map.getZoom(), STREET_ZOOM), { animate: false });
  }
}

export function centre(): Position {
  const { lng, lat } = map.getCenter();
  return [lng, lat];
}

/** On the copy of the world that is in view. */
export function toLatLng([lon, lat]: Position): L.LatLng {
  return L.latLng(lat, nearLongitude(lon, map.getCenter().lng));
}

/** Each step goes the short way, also across the antimeridian. */
export function toLine(positions: Position[]): L.LatLng[] {
  let last = map.getCenter().lng;
  return positions.map(([lon, lat]) => {
    last = nearLongitude(lon, last);
    return L.latLng(lat, last);
  });
}

/** With no box, the inhabited world. */
function boundsOf(box: Box | null): L.LatLngBounds {
  const [west, south, east, north] = box ?? [-150, -50, 150, 65];
  return L.latLngBounds([south, west], [north, east < west ? east + 360 : east]);
}

function written(): string {
  return `${writePosition(centre())},${map.getZoom()}`;
}

function publish(home: Box | null): void {
  const bounds = map.getBounds();
  const isWholeWorld = bounds.getEast() - bounds.getWest() >= 360;
  const corners: Position[] = [
    [isWholeWorld ? -180 : bounds.getWest(), bounds.getSouth()],
    [isWholeWorld ? 180 - 1e-9 : bounds.getEast(), bounds.getNorth()],
  ];
  view.value = {
    bbox: corners.map(writePosition).join(","),
    zoom: map.getZoom(),
    homeZoom: map.getBoundsZoom(boundsOf(home)),
  };
  amend({ map: written() });
}

function restore(): boolean {
  const text = address.peek().map;
  const [position, zoom] = [readPosition(text), Number(text?.split(",")[2])];
  if (!position || !Number.isFinite(zoom)) return false;
  if (!view.peek() || text !== written()) {
    map.setView([position[1], position[0]], zoom, { animate: false });
  }
  return true;
}

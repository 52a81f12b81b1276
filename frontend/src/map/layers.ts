/** Tiles, lines and circles as components: each is on the map for as long as it is rendered. */

import L from "leaflet";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Position } from "../api/types";
import { MAX_ZOOM, map, toLatLng, toLine, view } from "./map";

function useLayer(make: () => L.Layer, inputs: unknown): null {
  useLayoutEffect(() => {
    const layer = make().addTo(map);
    return () => void layer.remove();
  }, [JSON.stringify(inputs)]);
  return null;
}

interface TilesProps {
  template: string;
  look: "base" | "paths";
  /** Called once the tiles of a view have come: whether any of them did. */
  onSettled?(worked: boolean): void;
}

export function Tiles({ template, look, onSettled }: TilesProps) {
  return useLayer(() => {
    const zIndex = look === "base" ? 1 : 2;
    let worked = false;
    return L.tileLayer(template, { maxZoom: MAX_ZOOM, className: `tiles-${look}`, zIndex }).on({
      loading: () => {
        worked = false;
      },
      tileload: () => {
        worked = true;
      },
      load: () => onSettled?.(worked),
    });
  }, template);
}

interface LineProps {
  through: Position[];
  look: string;
  onClick?(): void;
}

export function Line({ through, look, onClick }: LineProps) {
  const line = view.value ? toLine(through) : [];
  const options = { className: `line ${look}`, interactive: !!onClick, bubblingMouseEvents: false };
  return useLayer(() => L.polyline(line, options).on("click", () => onClick?.()), [line, look]);
}

export function Disc({ at, radiusM, look }: { at: Position; radiusM: number; look: string }) {
  const middle = view.value ? toLatLng(at) : L.latLng(0, 0);
  const options = { radius: radiusM, className: `disc ${look}`, interactive: false };
  return useLayer(() => L.circle(middle, options), [middle, radiusM, look]);
}

interface SpecksProps {
  at: Position[];
  onHover(index: number | null): void;
  onClick(index: number): void;
}

/** Many small points, at a fraction of the cost of as many pins. */
export function Specks(props: SpecksProps) {
  const latest = useRef(props);
  latest.current = props;
  const points = view.value ? props.at.map(toLatLng) : [];
  const speck = (point: L.LatLng, index: number) =>
    L.circleMarker(point, { radius: 2.5, className: "speck" }).on({
      mouseover: () => latest.current.onHover(index),
      mouseout: () => latest.current.onHover(null),
      click: () => latest.current.onClick(index),
    });
  return useLayer(() => L.layerGroup(points.map(speck)), points);
}

const BOW = 0.16; // of an arrow's length, so that the ways there and back lie apart
const CLEARANCE_PX = 17; // from the centre of the pin at either end
const HEAD_PX = 9;
const PIECE_PX = 24; // Leaflet rounds to pixels, so shorter pieces would wobble
const MOST_PIECES = 40;

export function Arrow({ from, to, look }: { from: Position; to: Position; look: string }) {
  const ends = toLine([from, to]);
  const zoom = view.value?.zoom ?? 0;
  return useLayer(() => {
    const [start, end] = ends.map((it) => map.project(it, zoom)) as [L.Point, L.Point];
    const strokes = arrowStrokes(start, end).map((it) => it.map((p) => map.unproject(p, zoom)));
    return L.polyline(strokes, {
      className: `line arrow ${look}`,
      interactive: false,
      smoothFactor: 0,
    });
  }, [ends, zoom, look]);
}

/** A bowed shaft and a head, in pixels. Nothing, if the ends are too close to show one. */
function arrowStrokes(start: L.Point, end: L.Point): L.Point[][] {
  const [span, length] = [end.subtract(start), start.distanceTo(end)];
  if (length < 2 * CLEARANCE_PX + HEAD_PX) return [];
  const along = (t: number) =>
    start.add(span.multiplyBy(t)).add(L.point(span.y, -span.x).multiplyBy(2 * BOW * t * (1 - t)));
  const margin = CLEARANCE_PX / length;
  const pieces = Math.min(Math.ceil(length / PIECE_PX), MOST_PIECES);
  const shaft = Array.from({ length: pieces + 1 }, (_, i) =>
    along(margin + ((1 - 2 * margin) * i) / pieces),
  );
  const tip = along(1 - margin);
  const back = along(1 - margin - HEAD_PX / length).subtract(tip);
  const side = L.point(back.y, -back.x).multiplyBy(0.55);
  return [shaft, [tip.add(back).add(side), tip, tip.add(back).subtract(side)]];
}

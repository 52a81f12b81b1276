/**
 * Keeps pins legible, the best first. One that would hide behind another steps aside, and each
 * name goes on a side that is free, or is left out.
 */

import L from "leaflet";
import { map } from "./map";

const GAP_PX = 4;
const POINTS_ALONG_ARROW = 16;
const APART_PX = 24;
let frame = 0;

export function arrangePins(): void {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(arrange);
}

map.getContainer().addEventListener("transitionend", arrangePins);
document.fonts.addEventListener("loadingdone", arrangePins);

/** All measuring comes before any change, so that the page is laid out once. */
function arrange(): void {
  const pins = all(".pin")
    .sort((a, b) => Number(a.dataset.order) - Number(b.dataset.order))
    .map((element) => ({
      element,
      name: element.querySelector<HTMLElement>(".pin-name"),
      anchor: boundsOf(element.parentElement as Element).getCenter(),
      size: boundsOf(element).getSize(),
      step: L.point(0, 0),
    }));
  stepAside(pins);
  const sides = sidesOfNames(pins);
  for (const [at, { element, name, step }] of pins.entries()) {
    element.style.transform = `translate(${step.x}px, ${step.y}px)`;
    if (name) name.dataset.side = sides[at] ?? "none";
  }
}

interface Measured {
  element: HTMLElement;
  name: HTMLElement | null;
  anchor: L.Point;
  size: L.Point;
  step: L.Point;
}

/** Only numbered pins move, and no further than their own width. */
function stepAside(pins: Measured[]): void {
  const steps = [0, 8, 16, APART_PX].flatMap((length) =>
    Array.from({ length: 12 }, (_, hour) =>
      L.point(Math.cos((hour * Math.PI) / 6), Math.sin((hour * Math.PI) / 6))
        .multiplyBy(length)
        .round(),
    ),
  );
  const standing = pins.filter((pin) => pin.element.matches(".end")).map((pin) => pin.anchor);
  const numbered = pins.filter((pin) => pin.element.matches(".numbered"));
  // By their numbers, or a pin would jump from under the pointer as it lights up.
  for (const pin of numbered.sort(
    (a, b) => Number(a.element.dataset.rank) - Number(b.element.dataset.rank),
  )) {
    const isFree = (step: L.Point) =>
      standing.every((it) => it.distanceTo(pin.anchor.add(step)) >= APART_PX);
    pin.step = steps.find(isFree) ?? pin.step;
    standing.push(pin.anchor.add(pin.step));
  }
}

function sidesOfNames(pins: Measured[]): (string | undefined)[] {
  const boxOf = (pin: Measured) => around(pin.anchor.add(pin.step), pin.size);
  const visible = boundsOf(map.getContainer());
  const taken = [
    ...pins.filter((pin) => !pin.element.matches(".dot")).map(boxOf),
    ...all(".map-buttons, .map-notices p").map(boundsOf),
  ];
  const arrows = all<SVGPathElement>("path.arrow").flatMap(pointsAlong);
  const hiddenBy = (spot: L.Bounds) => arrows.filter((point) => spot.contains(point)).length;
  const named: L.Point[] = [];

  return pins.map((pin) => {
    if (!pin.name || named.some((other) => other.equals(pin.anchor))) return undefined;
    const sides = Object.entries(spotsAround(boxOf(pin), boundsOf(pin.name).getSize()));
    const [best = pin.element.dataset.lit === "true" ? sides[0] : undefined] = sides
      .filter(([, spot]) => visible.contains(spot) && !taken.some((it) => it.overlaps(spot)))
      .sort(([, a], [, b]) => hiddenBy(a) - hiddenBy(b));
    if (!best) return undefined;
    taken.push(best[1]);
    named.push(pin.anchor);
    return best[0];
  });
}

function all<Found extends Element = HTMLElement>(selector: string): Found[] {
  return [...document.querySelectorAll<Found>(selector)];
}

function pointsAlong(path: SVGPathElement): L.Point[] {
  const [length, toScreen] = [path.getTotalLength(), path.getScreenCTM() ?? undefined];
  return Array.from({ length: length && POINTS_ALONG_ARROW }, (_, at) => {
    const { x, y } = path
      .getPointAtLength((length * at) / POINTS_ALONG_ARROW)
      .matrixTransform(toScreen);
    return L.point(x, y);
  });
}

function spotsAround(pin: L.Bounds, size: L.Point): Record<string, L.Bounds> {
  const reach = pin.getSize().add(size).divideBy(2).add([GAP_PX, GAP_PX]);
  const spot = (x: number, y: number) =>
    around(pin.getCenter().add([x * reach.x, y * reach.y]), size);
  return { right: spot(1, 0), left: spot(-1, 0), below: spot(0, 1), above: spot(0, -1) };
}

function around(middle: L.Point, size: L.Point): L.Bounds {
  return L.bounds(middle.subtract(size.divideBy(2)), middle.add(size.divideBy(2)));
}

function boundsOf(element: Element): L.Bounds {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return L.bounds([left, top], [right, bottom]);
}

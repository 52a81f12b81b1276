/** The panel: beside the map on a wide screen, and on a phone a sheet that is dragged over it. */

import { effect, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

/** Where it rests, as shares of the screen's height. */
const LOW = 0.16;
const HALF = 0.52;
const HIGH = 0.94;
const TAP_PX = 6;
const SEARCHES = "[type=search], [role=combobox]";

const height = signal(HALF);

effect(() => document.documentElement.style.setProperty("--sheet", `${height.value * 100}dvh`));

/** Bring the map back into sight, or the panel if it was put away. */
export function lowerSheet(): void {
  height.value = HALF;
  const hasScreenKeyboard = matchMedia("(pointer: coarse)").matches;
  if (hasScreenKeyboard) document.querySelector<HTMLElement>(`:is(${SEARCHES}):focus`)?.blur();
}

export function Sheet({ children }: { children: ComponentChildren }) {
  const drag = useRef<{ y: number; from: number; moved: boolean } | null>(null);

  function follow(event: PointerEvent) {
    if (!drag.current || !event.buttons) return;
    const risen = drag.current.y - event.clientY;
    drag.current.moved ||= Math.abs(risen) > TAP_PX;
    if (drag.current.moved) {
      height.value = Math.min(Math.max(drag.current.from + risen / innerHeight, LOW), HIGH);
    }
  }

  /** On to the next resting height in the direction of the drag. */
  function settle() {
    if (!drag.current?.moved) return;
    const [now, rests] = [height.value, [LOW, HALF, HIGH]];
    const rising = now > drag.current.from;
    const next = rising ? rests.find((it) => it >= now) : rests.findLast((it) => it <= now);
    height.value = next ?? HALF;
  }

  return (
    <main
      class="sheet"
      onFocusIn={(event) => {
        // The phone's keyboard would cover what a search finds.
        if ((event.target as Element).matches(SEARCHES)) height.value = HIGH;
      }}
    >
      <button
        type="button"
        class="sheet-handle"
        aria-label="Expand the panel"
        aria-expanded={height.value === HIGH}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = { y: event.clientY, from: height.value, moved: false };
        }}
        onPointerMove={follow}
        onPointerUp={settle}
        onPointerCancel={settle}
        onClick={(event) => {
          const isKeyboard = event.detail === 0;
          if (isKeyboard || !drag.current?.moved)
            height.value = height.value === HALF ? HIGH : HALF;
        }}
      />
      {children}
    </main>
  );
}

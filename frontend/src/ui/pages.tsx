/** Paging through a list whose next page starts after its last item. */

import { useState } from "preact/hooks";
import { Button } from "./controls";

export const PAGE = 10;

type Cursor = string | number;

export interface Pages {
  cursor?: Cursor;
  trail: Cursor[];
  setTrail(trail: Cursor[]): void;
}

export function usePages(): Pages {
  const [trail, setTrail] = useState<Cursor[]>([]);
  return { cursor: trail.at(-1), trail, setTrail };
}

/** `next` is the cursor of a full page's last item. */
export function Pager({ pages: { trail, setTrail }, next }: { pages: Pages; next?: Cursor }) {
  if (!trail.length && next === undefined) return null;
  return (
    <div class="actions pager">
      <Button look="quiet" disabled={!trail.length} onClick={() => setTrail(trail.slice(0, -1))}>
        Previous
      </Button>
      <Button
        look="quiet"
        disabled={next === undefined}
        onClick={() => setTrail([...trail, next as Cursor])}
      >
        Next
      </Button>
    </div>
  );
}

/** The map page: a panel with three tabs, and a location's card over any of them. */

import { Compass, Route, UserRound } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useResource } from "../api/hooks";
import type { About } from "../api/types";
import { Explore } from "../explore/Explore";
import { address, href } from "../lib/address";
import { day } from "../lib/format";
import { MapPane } from "../map/MapPane";
import { type View, view } from "../map/map";
import { stopPicking } from "../map/picking";
import { PlaceCard } from "../place/PlaceCard";
import { Planner } from "../plan/Planner";
import { Icon } from "../ui/Icon";
import { Brand } from "../ui/layout";
import { Loaded } from "../ui/states";
import { You } from "../you/You";
import { Sheet } from "./Sheet";

const TABS = [
  { tab: undefined, title: "Explore", icon: Compass },
  { tab: "plan", title: "Plan", icon: Route },
  { tab: "you", title: "For you", icon: UserRound },
];

export function App() {
  const about = useResource<About>("/about");
  const { tab, place } = address.value;
  const body = useRef<HTMLDivElement>(null);

  const opener = useRef<HTMLElement | null>(null);

  useLayoutEffect(() => {
    stopPicking();
    body.current?.scrollTo(0, 0);
    // Closing a card leads back to the link that opened it.
    if (!place) opener.current?.focus();
  }, [tab, place]);

  return (
    <>
      <Sheet>
        <header class="masthead">
          <Brand />
          <nav class="tabs" aria-label="Sections">
            {TABS.map((it) => (
              <a
                key={it.title}
                href={href({ tab: it.tab, place: null })}
                aria-current={it.tab === tab && "page"}
              >
                <Icon of={it.icon} />
                {it.title}
              </a>
            ))}
          </nav>
        </header>
        <div
          class="sheet-body"
          ref={body}
          onFocusIn={({ target }) => {
            if (!place) opener.current = target instanceof HTMLAnchorElement ? target : null;
          }}
        >
          <Loaded from={about} rows={6}>
            {() => view.value && <Screen view={view.value} />}
          </Loaded>
          <footer>
            {about.data?.built_at && <span>Updated {day(about.data.built_at)}</span>}
            <a href="/docs">API</a>
            <a href="/admin">Console</a>
            <a href="/static/licences.txt">Licences</a>
          </footer>
        </div>
      </Sheet>
      {about.data && <MapPane about={about.data} />}
    </>
  );
}

/** The tab stays under an open card, so that its pins remain and it comes back as it was left. */
function Screen({ view }: { view: View }) {
  const { tab, place } = address.value;
  return (
    <>
      <div hidden={!!place}>
        {tab === "plan" ? (
          <Planner bbox={view.bbox} />
        ) : tab === "you" ? (
          <You bbox={view.bbox} />
        ) : (
          <Explore view={view} />
        )}
      </div>
      {place && <PlaceCard key={place} id={place} />}
    </>
  );
}

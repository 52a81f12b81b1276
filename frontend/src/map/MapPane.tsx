/** The map, with its tiles, buttons and notices. */

import { Footprints, Minus, Plus, Scan } from "lucide";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { About } from "../api/types";
import { address, amend } from "../lib/address";
import { IconButton } from "../ui/controls";
import { Tiles } from "./layers";
import { map, open, showBox, view } from "./map";
import { PickPrompt } from "./picking";

const WIDE_PATHS_ZOOM = 13;

export function MapPane({ about }: { about: About }) {
  const holder = useRef<HTMLElement>(null);
  const [baseWorks, setBaseWorks] = useState(true);
  const showsPaths = address.value.paths !== "off";

  useLayoutEffect(() => {
    const container = map.getContainer();
    container.setAttribute("role", "application");
    container.setAttribute("aria-label", "Map. Arrow keys pan it; plus and minus zoom.");
    holder.current?.prepend(container);
    open(about.bbox);
  }, []);

  return (
    <section
      class="map-pane"
      aria-label="Map"
      data-close={(view.value?.zoom ?? 0) >= WIDE_PATHS_ZOOM}
      ref={holder}
    >
      {view.value && about.tile_url && (
        <Tiles template={about.tile_url} look="base" onSettled={setBaseWorks} />
      )}
      {view.value && showsPaths && <Tiles template="/tiles/paths/{z}/{x}/{y}.png" look="paths" />}
      <div class="map-notices" role="status">
        {about.simulated && <p>Demo: the people and their tips are simulated</p>}
        {!baseWorks && <p>The base map is unavailable</p>}
      </div>
      <div class="map-buttons">
        <div class="zoom">
          <IconButton icon={Plus} label="Zoom in" onClick={() => map.zoomIn()} />
          <IconButton icon={Minus} label="Zoom out" onClick={() => map.zoomOut()} />
        </div>
        <div>
          <IconButton
            icon={Scan}
            label="Go to the top places"
            onClick={() => showBox(about.bbox)}
          />
          <IconButton
            icon={Footprints}
            label={`Paths that ${about.min_visitors} or more people took`}
            aria-pressed={showsPaths}
            onClick={() => amend({ paths: showsPaths ? "off" : null })}
          />
        </div>
      </div>
      <PickPrompt />
      {about.tile_url && <Attribution text={about.tile_attribution} />}
    </section>
  );
}

function Attribution({ text }: { text: string }) {
  return (
    <p class="attribution">
      {text.includes("OpenStreetMap") ? (
        <a href="https://www.openstreetmap.org/copyright">{text}</a>
      ) : (
        text
      )}
    </p>
  );
}

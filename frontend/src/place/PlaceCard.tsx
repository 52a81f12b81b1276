/** All that is known of one location. */

import { ArrowLeft, ExternalLink, Flag, Plus, Route, ZoomIn } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useResource } from "../api/hooks";
import type { Place, PlaceDetail } from "../api/types";
import { address, go, href, withItem } from "../lib/address";
import { distance, duration } from "../lib/format";
import { atLeast, kindOf, LEVELS, nameOf, PLACE_LEVEL } from "../lib/places";
import { Disc } from "../map/layers";
import { reveal, showCircle } from "../map/map";
import { Pin } from "../map/Pin";
import { lowerSheet } from "../shell/Sheet";
import { Button } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { Figures } from "../ui/layout";
import { Loaded } from "../ui/states";
import { Activities } from "./Activities";
import { HoursChart } from "./HoursChart";
import { Related } from "./Related";
import { Photos, Tips } from "./Shared";

const close = () => go({ place: null });

export function PlaceCard({ id }: { id: string }) {
  const answer = useResource<PlaceDetail>(`/locations/${Number(id)}`);
  const card = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    lowerSheet();
    card.current?.focus({ preventScroll: true });
  }, []);

  return (
    <article
      class="card"
      aria-label="Location"
      tabIndex={-1}
      ref={card}
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <Button look="quiet" icon={ArrowLeft} onClick={close}>
        Back
      </Button>
      <Loaded from={answer} rows={4}>
        {(place) => <Details place={place} />}
      </Loaded>
    </article>
  );
}

function Details({ place }: { place: PlaceDetail }) {
  const { id, geometry, properties } = place;
  const { level, visitors, typical_stay_minutes: stay, radius_m: radius } = properties;
  const [lon, lat] = geometry.coordinates;
  const isPlace = level === PLACE_LEVEL;

  useLayoutEffect(() => {
    const title = document.title;
    document.title = `${nameOf(place)} · ${title}`;
    reveal(geometry.coordinates);
    return () => {
      document.title = title;
    };
  }, []);

  return (
    <>
      <header>
        <h2>{nameOf(place)}</h2>
        <p class="hint dotted">
          {kindOf(place) && <span>{kindOf(place)}</span>}
          {properties.parent !== null && (
            <Parent id={properties.parent} childName={properties.name} />
          )}
        </p>
      </header>
      <div class="stack">
        {isPlace ? <PlanButtons id={id} /> : <ZoomButton area={place} />}
        <Photos id={id} />
        <Figures
          of={[
            ["Visitors", visitors && atLeast(visitors)],
            ["Typical stay", stay && duration(stay)],
            ["Across", !isPlace && distance(2 * radius)],
          ]}
        />
        {properties.opening_hours && <p class="hint">Opening hours: {properties.opening_hours}</p>}
      </div>
      {properties.popular_hours && <HoursChart {...properties.popular_hours} />}
      <Activities id={id} />
      <Related place={place} />
      <Tips id={id} canAdd={isPlace} />
      <a
        class="outside"
        href={`https://www.openstreetmap.org/?mlat=${lat}&mlon=${lon}#map=17/${lat}/${lon}`}
        target="_blank"
        rel="noreferrer"
      >
        See it on OpenStreetMap <Icon of={ExternalLink} />
      </a>
      <Pin at={geometry.coordinates} look="chosen" name={nameOf(place)} rank={-2} lit />
      <Disc at={geometry.coordinates} radiusM={radius} look="area" />
    </>
  );
}

/** An area is often named after the same place as the area above it. */
function Parent({ id, childName }: { id: number; childName: string | null }) {
  const { data } = useResource<Place>(`/locations/${id}`);
  if (!data) return null;
  const { name, level } = data.properties;
  const text = name && name !== childName ? name : `Its ${LEVELS[level]?.one.toLowerCase()}`;
  return (
    <span>
      <a href={href({ place: id })}>{text}</a>
    </span>
  );
}

function PlanButtons({ id }: { id: number }) {
  const toPlan = { tab: "plan", place: null, choice: null };
  const asEnd = { ...toPlan, include: withItem("include", id, false) };
  const { from, to } = address.value;
  const asStop = {
    include: withItem("include", id, true),
    exclude: withItem("exclude", id, false),
  };
  return (
    <div class="actions">
      <Button look="primary" icon={Route} onClick={() => go({ ...asEnd, from: id })}>
        Start here
      </Button>
      <Button icon={Flag} onClick={() => go({ ...asEnd, to: id })}>
        End here
      </Button>
      {![from, to].includes(String(id)) && (
        <Button icon={Plus} onClick={() => go({ ...toPlan, ...asStop })}>
          Add stop
        </Button>
      )}
    </div>
  );
}

function ZoomButton({ area }: { area: Place }) {
  function zoom() {
    go({ tab: null, place: null, level: null, q: null, near: null });
    showCircle(area.geometry.coordinates, area.properties.radius_m);
  }
  return (
    <Button look="primary" icon={ZoomIn} onClick={zoom}>
      Explore this area
    </Button>
  );
}

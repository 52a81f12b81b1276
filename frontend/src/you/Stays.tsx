import { useLayoutEffect } from "preact/hooks";
import { url } from "../api/client";
import { useResource } from "../api/hooks";
import { coordinates, duration, facts, moment } from "../lib/format";
import { showAll } from "../map/map";
import { Pin } from "../map/Pin";
import { lowerSheet } from "../shell/Sheet";
import { PAGE, Pager, usePages } from "../ui/pages";
import { Loaded, Note } from "../ui/states";

interface Stay {
  arrive: string;
  leave: string;
  lon: number;
  lat: number;
}

export function Stays() {
  const pages = usePages();
  const answer = useResource<{ stays: Stay[] }>(
    url("/users/me/stays", { before: pages.cursor, limit: PAGE }),
  );
  useLayoutEffect(
    () => showAll(answer.data?.stays.map(({ lon, lat }) => [lon, lat]) ?? []),
    [answer.data],
  );

  return (
    <Loaded from={answer}>
      {({ stays }) => (
        <>
          <Note>
            {!stays.length &&
              "No stays here. They are found in the tracks that you import or record."}
          </Note>
          <ol class="rows">
            {stays.map((stay) => (
              <StayRow key={stay.arrive} {...stay} />
            ))}
          </ol>
          <Pager pages={pages} next={stays[PAGE - 1]?.arrive} />
        </>
      )}
    </Loaded>
  );
}

function StayRow({ arrive, leave, lon, lat }: Stay) {
  const length = duration((Date.parse(leave) - Date.parse(arrive)) / 60_000);
  function show() {
    lowerSheet();
    showAll([[lon, lat]]);
  }
  return (
    <li>
      <button type="button" class="row" onClick={show}>
        <span class="row-text">
          <strong>{moment(arrive)}</strong>
          <small>{facts(length, coordinates([lon, lat]))}</small>
        </span>
      </button>
      <Pin at={[lon, lat]} look="own" name={length} />
    </li>
  );
}

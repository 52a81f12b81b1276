/** A person's check-ins, where they choose which tips and photos others see. */

import { send, url } from "../api/client";
import { useResource } from "../api/hooks";
import { coordinates, count, facts, moment } from "../lib/format";
import { WITHHELD } from "../place/Shared";
import { ActionButton } from "../ui/controls";
import { PAGE, Pager, usePages } from "../ui/pages";
import { Loaded, Note } from "../ui/states";

interface Visit {
  id: number;
  time: string | null;
  lon: number | null;
  lat: number | null;
  place: string | null;
  name: string | null;
  text: string | null;
  photos: number | null;
  shared: boolean;
  withheld: boolean;
}

function whereOf({ name, lon, lat, place }: Visit): string | null {
  return name ?? (lon === null || lat === null ? place : coordinates([lon, lat]));
}

export function Visits() {
  const pages = usePages();
  const answer = useResource<{ visits: Visit[] }>(
    url("/users/me/visits", { before: pages.cursor, limit: PAGE }),
  );
  const toggle = ({ id, shared }: Visit) =>
    send("PATCH", `/users/me/visits/${id}`, { shared: !shared }).then(answer.reload);

  return (
    <Loaded from={answer}>
      {({ visits }) => (
        <>
          <Note>
            {!visits.length && "No check-ins here. You can check in from any place's card."}
          </Note>
          <ul class="records">
            {visits.map((visit) => (
              <li key={visit.id}>
                <span class="row-text">
                  <strong>{whereOf(visit)}</strong>
                  <small>
                    {facts(
                      visit.time && moment(visit.time),
                      visit.photos && count(visit.photos, "photo"),
                    )}
                  </small>
                  {visit.text && <q dir="auto">{visit.text}</q>}
                  {visit.shared && visit.withheld && <small>{WITHHELD}</small>}
                </span>
                {!!(visit.text || visit.photos) && (
                  <ActionButton work={() => toggle(visit)}>
                    {visit.shared ? "Stop sharing" : "Share"}
                  </ActionButton>
                )}
              </li>
            ))}
          </ul>
          <Pager pages={pages} next={visits[PAGE - 1]?.id} />
        </>
      )}
    </Loaded>
  );
}

/** Planning a trip: the question, and the itineraries that answer it. */

import { X } from "lucide";
import type { Problem } from "../api/client";
import { useResource } from "../api/hooks";
import type { Place, Plan } from "../api/types";
import { address, listed } from "../lib/address";
import { duration } from "../lib/format";
import { nameOf } from "../lib/places";
import { Button } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { Failure, Loaded } from "../ui/states";
import { EndField, useEnd } from "./EndField";
import { Itineraries } from "./Itineraries";
import { PlanOptions } from "./PlanOptions";
import { ask, itineraryPath, wish } from "./question";
import { Starts } from "./Starts";

export function Planner({ bbox }: { bbox: string }) {
  const path = itineraryPath();
  const plan = useResource<Plan>(path);
  const [start, destination] = [useEnd(address.value.from), useEnd(address.value.to)];
  const refusal = (plan.error as Problem | undefined)?.status === 422;

  return (
    <>
      <div class="stack">
        <div class="ends">
          <EndField
            title="Start"
            mark="A"
            hint="Where do you start?"
            end={start}
            onChange={(from) => ask({ from })}
          />
          <EndField
            title="Destination"
            mark="B"
            hint="Back to the start"
            end={destination}
            onChange={(to) => ask({ to })}
          />
        </div>
        <PlanOptions />
        <Wishes />
        {refusal && <Refusal problem={plan.error as Problem} />}
      </div>
      {!path && <Starts bbox={bbox} />}
      {path && !refusal && (
        <Loaded from={plan} rows={4}>
          {(data) => (
            <Itineraries
              plan={data}
              start={start?.name}
              destination={(destination ?? start)?.name}
            />
          )}
        </Loaded>
      )}
    </>
  );
}

function Refusal({ problem }: { problem: Problem }) {
  const minutes = Number(problem.members.minimum_minutes);
  if (!minutes) return <Failure error={problem} />;
  return (
    <>
      <Failure error={new Error(`This trip needs at least ${duration(minutes)}.`)} />
      <Button onClick={() => ask({ minutes })}>Allow {duration(minutes)}</Button>
    </>
  );
}

function Wishes() {
  const [pinned, dropped] = [listed("include"), listed("exclude")];
  if (!pinned.length && !dropped.length) return null;
  return (
    <div class="chips">
      {[...pinned, ...dropped].map((id) => (
        <Wish key={id} id={id} isPinned={pinned.includes(id)} />
      ))}
    </div>
  );
}

function Wish({ id, isPinned }: { id: string; isPinned: boolean }) {
  const { data } = useResource<Place>(`/locations/${Number(id)}`);
  return (
    <Button
      look="chip"
      data-set={isPinned}
      title="Leave it to the planner"
      onClick={() => wish(id, "free")}
    >
      <span>
        {isPinned ? "With" : "Without"} {data ? nameOf(data) : `#${id}`}
      </span>
      <Icon of={X} />
    </Button>
  );
}

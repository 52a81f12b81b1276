/** How long, when and how. */

import { SlidersHorizontal } from "lucide";
import { useState } from "preact/hooks";
import { session } from "../api/session";
import { ActivitySelect } from "../explore/vocabularies";
import { address, amend } from "../lib/address";
import { count, duration } from "../lib/format";
import { Button, Check, Field, type Option, Select } from "../ui/controls";
import { ask, DEFAULT_MINUTES } from "./question";

const HOURS = [0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12];

const MODES: Option[] = [
  ["", "Any way"],
  ["walk", "On foot"],
  ["bike", "By bike"],
  ["drive", "By car"],
];

const CLOCKS: Option[] = [
  ["", "Any time"],
  ["leave", "Leave at"],
  ["arrive", "Arrive by"],
];

const OBJECTIVES: Option[] = [
  ["", "A balanced trip"],
  ["interest", "The most sights"],
  ["popular", "What most people do"],
];

const STOPS: Option[] = [
  ["", "Any number"],
  ...[1, 2, 3, 4, 5, 6, 8, 10].map((n): Option => [String(n), count(n, "stop")]),
];

function tomorrowAt(time: string): string {
  const offsetMs = new Date().getTimezoneOffset() * 60_000;
  return `${new Date(Date.now() + 86_400_000 - offsetMs).toISOString().slice(0, 10)}T${time}`;
}

export function PlanOptions() {
  const { minutes = DEFAULT_MINUTES, leave, arrive, mode } = address.value;
  const { objective, stops, activity, personal } = address.value;
  const [showsMore, setShowsMore] = useState(false);
  const clock = leave ? "leave" : arrive && "arrive";
  const lengths = [...new Set([...HOURS.map((hours) => hours * 60), Number(minutes)])]
    .sort((a, b) => a - b)
    .map((length): Option => [String(length), duration(length)]);

  function setClock(kind: string) {
    ask({
      leave: kind === "leave" ? tomorrowAt("09:00") : null,
      arrive: kind === "arrive" ? tomorrowAt("18:00") : null,
    });
  }

  return (
    <>
      <div class="chips">
        <Select
          chip
          label="Time available"
          value={minutes}
          options={lengths}
          onChange={(minutes) => ask({ minutes })}
        />
        <Select chip label="Clock" value={clock} options={CLOCKS} onChange={setClock} />
        <Select
          chip
          label="Way of travel"
          value={mode}
          options={MODES}
          onChange={(mode) => ask({ mode })}
        />
        <Button
          look="chip"
          icon={SlidersHorizontal}
          data-set={!!(objective || stops || activity || personal)}
          aria-expanded={showsMore}
          onClick={() => setShowsMore(!showsMore)}
        >
          More
        </Button>
      </div>
      {clock && (
        <Field
          label={`${leave ? "Leave at" : "Arrive by"} (local time)`}
          type="datetime-local"
          min="2000-01-01T00:00"
          max="2199-12-31T23:59"
          required
          value={leave ?? arrive}
          onChange={({ currentTarget: input }) =>
            input.validity.valid && amend({ [clock]: input.value, choice: null })
          }
        />
      )}
      {showsMore && (
        <div class="inset">
          <Select
            label="Aim"
            value={objective}
            options={OBJECTIVES}
            onChange={(objective) => ask({ objective })}
          />
          <div class="pair">
            <ActivitySelect value={activity} onChange={(activity) => ask({ activity })} />
            <Select
              label="Stops"
              value={stops}
              options={STOPS}
              onChange={(stops) => ask({ stops })}
            />
          </div>
          {session.value && (
            <Check
              label="Follow my taste"
              checked={!!personal}
              onChange={() => ask({ personal: personal ? null : "yes" })}
            />
          )}
        </div>
      )}
    </>
  );
}

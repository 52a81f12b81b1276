/** Search, and the filters for activity, category, time and nearness. */

import { LocateFixed } from "lucide";
import { useLayoutEffect, useState } from "preact/hooks";
import { useAction } from "../api/hooks";
import type { Place } from "../api/types";
import { address, amend, go, listed, withItem } from "../lib/address";
import { label } from "../lib/format";
import { devicePosition, writePosition } from "../lib/geo";
import { map, showAll } from "../map/map";
import { lowerSheet } from "../shell/Sheet";
import { Button, SearchBox } from "../ui/controls";

import { Failure } from "../ui/states";
import { ActivitySelect, CategorySelect } from "./vocabularies";

export const NEAR_RADIUS_M = 2000;
const NEAR_ZOOM = 14;

const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const TIMES = {
  "Part of the day": ["morning", "afternoon", "evening", "night"],
  Day: ["weekday", "weekend", ...DAYS],
  Season: ["spring", "summer", "autumn", "winter"],
};

export function Filters({ results }: { results: Place[] }) {
  const { q = "", near, activity, category } = address.value;
  const [showsTimes, setShowsTimes] = useState(false);
  const locating = useAction();
  const when = listed("when");

  useLayoutEffect(() => {
    const followTheView = () => amend({ near: null });
    map.on("dragstart", followTheView);
    return () => void map.off("dragstart", followTheView);
  }, []);

  async function findMe() {
    const position = await devicePosition();
    go({ near: writePosition(position), q: null });
    showAll([position], NEAR_ZOOM);
  }

  function showResults() {
    lowerSheet();
    showAll(results.map((place) => place.geometry.coordinates));
  }

  return (
    <div class="filters">
      <SearchBox
        label="Search by name"
        value={q}
        onInput={(words) => (q ? amend : go)({ q: words })}
        onEnter={showResults}
      />
      <div class="chips">
        <ActivitySelect chip value={activity} onChange={(activity) => go({ activity })} />
        <CategorySelect chip value={category} onChange={(category) => go({ category })} />
        <Button
          look="chip"
          data-set={when.length > 0}
          aria-expanded={showsTimes}
          onClick={() => setShowsTimes(!showsTimes)}
        >
          <span>{when.map(label).join(", ") || "When"}</span>
        </Button>
        <Button
          look="chip"
          icon={LocateFixed}
          aria-pressed={!!near}
          aria-busy={locating.busy}
          onClick={() => (near ? go({ near: null }) : locating.run(findMe))}
        >
          Near me
        </Button>
      </div>
      {showsTimes && <Times chosen={when} />}
      <Failure error={locating.error} />
    </div>
  );
}

function Times({ chosen }: { chosen: string[] }) {
  return (
    <div class="inset">
      {Object.entries(TIMES).map(([group, words]) => (
        <fieldset key={group} class="chips">
          <legend>{group}</legend>
          {words.map((word) => (
            <Button
              key={word}
              look="chip"
              aria-pressed={chosen.includes(word)}
              onClick={() => go({ when: withItem("when", word, !chosen.includes(word)) })}
            >
              {label(word)}
            </Button>
          ))}
        </fieldset>
      ))}
    </div>
  );
}

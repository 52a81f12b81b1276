/** Circles in which nothing of a person's feeds anything public. */

import { MapPin } from "lucide";
import { useState } from "preact/hooks";
import { get, send } from "../api/client";
import { useAction, useResource } from "../api/hooks";
import type { Position, Profile, Zone } from "../api/types";
import { coordinates, distance } from "../lib/format";
import { Disc } from "../map/layers";
import { showCircle } from "../map/map";
import { pickOnMap } from "../map/picking";
import { Button, type Option, Select } from "../ui/controls";
import { Failure, Loaded } from "../ui/states";

const RADII = [200, 500, 1000, 2000, 5000].map(
  (metres): Option => [String(metres), distance(metres)],
);

const keyOf = ({ lon, lat, radius_m }: Zone) => [lon, lat, radius_m].join();

export function PrivateZones() {
  const profile = useResource<Profile>("/users/me");
  const [radius, setRadius] = useState("500");
  const saving = useAction();

  /** The list is replaced whole, so it is read afresh: another device may have added a zone. */
  const change = (edit: (zones: Zone[]) => Zone[]) =>
    saving.run(async () => {
      const { private_zones: zones } = await get<Profile>("/users/me");
      await send("PATCH", "/users/me", { private_zones: edit(zones) });
      profile.reload();
    });
  const add = ([lon, lat]: Position) =>
    change((zones) => [...zones, { lon, lat, radius_m: Number(radius) }]);
  const remove = (zone: Zone) => change((zones) => zones.filter((it) => keyOf(it) !== keyOf(zone)));

  return (
    <>
      <p class="hint">
        Nothing that you do in a zone feeds anything public. Places where you seem to live or work
        are left out already.
      </p>
      <div class="actions">
        <Select label="Radius" value={radius} options={RADII} onChange={setRadius} />
        <Button
          icon={MapPin}
          aria-busy={saving.busy}
          onClick={() => pickOnMap("Place the zone", add)}
        >
          Add on the map
        </Button>
      </div>
      <Failure error={saving.error} />
      <Loaded from={profile} rows={1}>
        {({ private_zones: zones }) => (
          <ul class="records" aria-label="Zones">
            {zones.map((zone) => (
              <li key={keyOf(zone)}>
                <span class="row-text">
                  <strong>{coordinates([zone.lon, zone.lat])}</strong>
                  <small>Within {distance(zone.radius_m)}</small>
                </span>
                <Button
                  look="quiet"
                  onClick={() => showCircle([zone.lon, zone.lat], zone.radius_m)}
                >
                  Show
                </Button>
                <Button look="danger" disabled={saving.busy} onClick={() => remove(zone)}>
                  Remove
                </Button>
                <Disc at={[zone.lon, zone.lat]} radiusM={zone.radius_m} look="zone" />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </>
  );
}

/** How to connect a tracker app. */

import { KeyList } from "../account/KeyList";
import { Copyable } from "../ui/Copyable";

export function Trackers() {
  return (
    <>
      <p class="hint">
        OwnTracks, Overland, OsmAnd and Traccar Client can send your position as you go. Make a
        tracker key to see what to enter: it can add positions, and read nothing.
      </p>
      <KeyList
        path="/users/me/keys"
        roles={["tracker", "user"]}
        explain={({ role, key }) => role === "tracker" && <Instructions trackerKey={key} />}
      />
    </>
  );
}

function Instructions({ trackerKey }: { trackerKey: string }) {
  const ingest = `${location.origin}/ingest`;
  const osmAndQuery = `id=${trackerKey}&lat={0}&lon={1}&timestamp={2}`;
  return (
    <>
      <Copyable
        name="OwnTracks: HTTP mode, with the key as the password"
        text={`${ingest}/owntracks`}
      />
      <Copyable name="Overland: with the key as the access token" text={`${ingest}/overland`} />
      <Copyable
        name="Traccar Client: with the key as the device identifier"
        text={`${ingest}/osmand`}
      />
      <Copyable
        name="OsmAnd: the address for online tracking"
        text={`${ingest}/osmand?${osmAndQuery}`}
      />
    </>
  );
}

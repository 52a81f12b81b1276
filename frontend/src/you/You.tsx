/** A person's own tab: suggestions, and their data and settings. */

import { Database, History, Lock, MessageSquareText, Radio, Upload, UserRound } from "lucide";
import { Imports } from "../account/Imports";
import { SignIn } from "../account/SignIn";
import { session, signOut } from "../api/session";
import { address, go } from "../lib/address";
import { Button, Choice } from "../ui/controls";
import { Fold } from "../ui/layout";
import { OwnData } from "./OwnData";
import { PrivateZones } from "./PrivateZones";
import { ProfileForm } from "./ProfileForm";
import { Stays } from "./Stays";
import { Suggestions } from "./Suggestions";
import { Trackers } from "./Trackers";
import { Visits } from "./Visits";

export function You({ bbox }: { bbox: string }) {
  const showsData = address.value.page === "data";
  if (!session.value) return <Welcome />;
  return (
    <>
      <div class="who">
        <small>
          Signed in as <strong>{session.value.user}</strong>
        </small>
        <Button look="quiet" onClick={signOut}>
          Sign out
        </Button>
      </div>
      <div class="segments">
        <button type="button" aria-pressed={!showsData} onClick={() => go({ page: null })}>
          Suggestions
        </button>
        <button type="button" aria-pressed={showsData} onClick={() => go({ page: "data" })}>
          Your data
        </button>
      </div>
      {showsData ? <Data /> : <Suggestions bbox={bbox} />}
    </>
  );
}

function Welcome() {
  return (
    <div class="stack welcome">
      <h2>Places you have yet to see</h2>
      <p>
        Sign in for suggestions that follow where you have been. Your own tracks are never
        published, and you can export or delete them at any time.
      </p>
      <SignIn needs="user" hint="Whoever runs this service can make you one." />
    </div>
  );
}

function Data() {
  return (
    <div class="folds">
      <Fold title="Import files" icon={Upload} startsOpen>
        <Imports>
          <Choice
            label="Tips and photos in them"
            name="share"
            options={[
              ["", "Keep private"],
              ["true", "Show to all"],
            ]}
          />
        </Imports>
      </Fold>
      <Fold title="Your stays" icon={History}>
        <Stays />
      </Fold>
      <Fold title="Your check-ins and tips" icon={MessageSquareText}>
        <Visits />
      </Fold>
      <Fold title="Public name and interests" icon={UserRound}>
        <ProfileForm />
      </Fold>
      <Fold title="Private zones" icon={Lock}>
        <PrivateZones />
      </Fold>
      <Fold title="Tracker apps and keys" icon={Radio}>
        <Trackers />
      </Fold>
      <Fold title="Export or delete" icon={Database}>
        <OwnData />
      </Fold>
    </div>
  );
}

/** The admin console. */

import { Gauge, KeyRound, Layers, MapPin, Upload, UsersRound } from "lucide";
import { Imports } from "../account/Imports";
import { KeyList } from "../account/KeyList";
import { SignIn } from "../account/SignIn";
import { session, signOut } from "../api/session";
import { address, href } from "../lib/address";
import { Button, Check, Choice, Field } from "../ui/controls";
import { Icon } from "../ui/Icon";
import { Brand, Section } from "../ui/layout";
import { Builds } from "./Builds";
import { Corrections } from "./Corrections";
import { Overview } from "./Overview";
import { People } from "./People";

const TABS = [
  { tab: undefined, title: "Overview", icon: Gauge, Screen: Overview },
  { tab: "builds", title: "Builds", icon: Layers, Screen: Builds },
  { tab: "imports", title: "Imports", icon: Upload, Screen: AdminImports },
  { tab: "places", title: "Places", icon: MapPin, Screen: Corrections },
  { tab: "people", title: "People", icon: UsersRound, Screen: People },
  { tab: "keys", title: "Keys", icon: KeyRound, Screen: ServiceKeys },
] as const;

export function Console() {
  const current = TABS.find(({ tab }) => tab === address.value.tab) ?? TABS[0];
  return (
    <>
      <header class="page-head">
        <Brand part="console" />
        {session.value && (
          <>
            <Button look="quiet" onClick={signOut}>
              Sign out
            </Button>
            <nav class="tabs" aria-label="Sections">
              {TABS.map(({ tab, title, icon }) => (
                <a key={title} href={href({ tab })} aria-current={tab === current.tab && "page"}>
                  <Icon of={icon} />
                  {title}
                </a>
              ))}
            </nav>
          </>
        )}
      </header>
      <main class="page">
        {session.value ? (
          <current.Screen />
        ) : (
          <div class="gate">
            <Section title="Sign in as an admin">
              <SignIn needs="admin" hint="To make a key, run: trodden keys create --admin" />
            </Section>
          </div>
        )}
      </main>
    </>
  );
}

function AdminImports() {
  return (
    <Section title="Imports">
      <Imports>
        <div class="pair">
          <Field label="Owner" name="user" hint="Left empty, the file names its people." />
          <Choice
            label="Tips and photos"
            name="share"
            options={[
              ["", "Keep private"],
              ["true", "Show to all"],
            ]}
          />
          <Field
            label="Prefix for people"
            name="user_prefix"
            hint="For sources whose ids collide."
          />
          <Field label="Prefix for places" name="place_prefix" />
        </div>
        <Check
          label="The file's people are the signed-up users of the same names"
          name="merge_users"
        />
      </Imports>
    </Section>
  );
}

function ServiceKeys() {
  return (
    <Section title="Keys of admins and apps">
      <p class="hint">
        An app's key signs people up, and acts for those that it made. TRODDEN_ADMIN_KEY is not
        listed.
      </p>
      <KeyList path="/admin/keys" roles={["app", "admin"]} />
    </Section>
  );
}

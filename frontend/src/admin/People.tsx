/** Finding, adding and deleting people, and their keys. */

import { Download, Trash2, UserRoundPlus } from "lucide";
import { useState } from "preact/hooks";
import { KeyList } from "../account/KeyList";
import { download, send, url } from "../api/client";
import { useAction, useResource } from "../api/hooks";
import { count, day, facts } from "../lib/format";
import { Confirm } from "../ui/Confirm";
import { Copyable } from "../ui/Copyable";
import { ActionButton, Button, Field, Form, SearchBox } from "../ui/controls";
import { Fold, Section } from "../ui/layout";
import { PAGE, Pager, usePages } from "../ui/pages";
import { Loaded, Note } from "../ui/states";

interface Person {
  name: string;
  public_name: string | null;
  created_at: string;
  fixes: number;
  visits: number;
}

export function People() {
  const [q, setQ] = useState("");
  const pages = usePages();
  const answer = useResource<{ users: Person[] }>(
    url("/admin/users", { q: q.trim(), after: pages.cursor, limit: PAGE }),
  );

  function search(words: string) {
    setQ(words);
    pages.setTrail([]);
  }

  return (
    <>
      <Section title="Add a person">
        <SignUp onDone={answer.reload} />
      </Section>
      <Section title="People">
        <SearchBox label="Find by name" value={q} onInput={search} />
        <Loaded from={answer} rows={5}>
          {({ users }) => (
            <>
              <Note>{!users.length && "Nobody here."}</Note>
              {users.map((person) => (
                <PersonFold key={person.name} person={person} onDeleted={answer.reload} />
              ))}
              <Pager pages={pages} next={users[PAGE - 1]?.name} />
            </>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function SignUp({ onDone }: { onDone(): void }) {
  const [made, setMade] = useState<{ name: string; key: string } | null>(null);
  async function submit(values: FormData, form: HTMLFormElement) {
    setMade(await send<typeof made>("POST", "/users", { name: values.get("name") }));
    form.reset();
    onDone();
  }
  return (
    <>
      <Form class="actions" action={useAction()} submit={submit}>
        <Field label="Account name" name="name" required maxLength={200} autocomplete="off" />
        <Button type="submit" icon={UserRoundPlus}>
          Add
        </Button>
      </Form>
      {made && (
        <Copyable
          key={made.key}
          name={`The key of ${made.name}, shown only once`}
          text={made.key}
        />
      )}
    </>
  );
}

function PersonFold({ person, onDeleted }: { person: Person; onDeleted(): void }) {
  const { name, public_name, created_at, fixes, visits } = person;
  const path = `/users/${encodeURIComponent(name)}`;
  const title = (
    <span class="row-text">
      <strong>{name}</strong>
      <small>
        {facts(
          public_name && `“${public_name}”`,
          count(fixes, "fix", "fixes"),
          count(visits, "visit"),
          `since ${day(created_at)}`,
        )}
      </small>
    </span>
  );
  return (
    <Fold title={title}>
      <KeyList path={`${path}/keys`} roles={["user", "tracker"]} />
      <div class="actions">
        <ActionButton icon={Download} work={() => download(`${path}/export`, "trodden-export.zip")}>
          Export their data
        </ActionButton>
        <Confirm
          verb="Delete"
          icon={Trash2}
          question={`Delete ${name}?`}
          consequence="All their data is deleted for good, and a recompute replaces every build."
          work={() => send("DELETE", path).then(onDeleted)}
        />
      </div>
    </Fold>
  );
}

/** Renaming, recategorising and hiding places, one at a time or from a table. */

import { useState } from "preact/hooks";
import { send, upload, url } from "../api/client";
import { useAction, useResource } from "../api/hooks";
import type { Place, Places } from "../api/types";
import { count, facts } from "../lib/format";
import { nameOf, summaryOf } from "../lib/places";
import { ActionButton, Button, Check, Field, Form, SearchBox } from "../ui/controls";
import { DropZone } from "../ui/DropZone";
import { Fold, Section } from "../ui/layout";
import { PAGE, Pager, usePages } from "../ui/pages";
import { Failure, Loaded, Note } from "../ui/states";

interface Correction {
  id: number;
  name: string | null;
  category: string | null;
  hidden: boolean;
}

interface Corrected {
  locations: Correction[];
}

export function Corrections() {
  const [typed, setTyped] = useState("");
  const id = typed.trim().match(/^#(\d+)$/)?.[1];
  const found = useResource<Places | Place>(
    id ? `/locations/${id}` : url("/locations", { q: typed.trim() }),
  );
  const corrected = useResource<Corrected>("/admin/locations");

  function refresh() {
    found.reload();
    corrected.reload();
  }

  return (
    <>
      <Section title="Correct a place">
        <p class="hint">A correction shows at once, and outlives recomputes.</p>
        <SearchBox label="Find by name, or by #id" value={typed} onInput={setTyped} />
        <Loaded from={found} rows={5}>
          {(answer) => (
            <>
              <Note>{"note" in answer && answer.note}</Note>
              {("features" in answer ? answer.features : [answer]).map((place) => (
                <Editor
                  key={place.id}
                  title={nameOf(place)}
                  detail={summaryOf(place)}
                  now={{ ...place.properties, id: place.id, hidden: false }}
                  onSaved={refresh}
                />
              ))}
            </>
          )}
        </Loaded>
      </Section>
      <Section title="Corrected places">
        <Loaded from={corrected}>
          {({ locations }) => <CorrectedList all={locations} onSaved={refresh} />}
        </Loaded>
      </Section>
      <Section title="Correct many at once">
        <TableUpload onDone={refresh} />
      </Section>
    </>
  );
}

function CorrectedList({ all, onSaved }: { all: Correction[]; onSaved(): void }) {
  const pages = usePages();
  const [first, end] = [Number(pages.cursor ?? 0), Number(pages.cursor ?? 0) + PAGE];
  return (
    <>
      <Note>{!all.length && "None so far."}</Note>
      {all.slice(first, end).map((it) => (
        <Editor
          key={it.id}
          title={it.name ?? `#${it.id}`}
          detail={facts(it.hidden && "Hidden", it.category, `#${it.id}`)}
          now={it}
          onSaved={onSaved}
          canRestore
        />
      ))}
      <Pager pages={pages} next={end < all.length ? end : undefined} />
    </>
  );
}

interface EditorProps {
  title: string;
  detail: string;
  now: Correction;
  canRestore?: boolean;
  onSaved(): void;
}

function Editor({ title, detail, now, canRestore, onSaved }: EditorProps) {
  const action = useAction();
  const save = (changes: object) =>
    send("PATCH", `/admin/locations/${now.id}`, changes).then(onSaved);

  /** Only what was changed, so that the rest still follows the data. */
  function submit(values: FormData) {
    const text = (name: string) => String(values.get(name)).trim() || null;
    const wanted = { name: text("name"), category: text("category"), hidden: values.has("hidden") };
    const changed = Object.entries(wanted).filter(
      ([name, value]) => value !== now[name as keyof Correction],
    );
    return save(Object.fromEntries(changed));
  }

  return (
    <Fold
      title={
        <span class="row-text">
          <strong>{title}</strong>
          <small>{detail}</small>
        </span>
      }
    >
      <Form key={JSON.stringify(now)} action={action} submit={submit}>
        <div class="pair">
          <Field label="Name" name="name" maxLength={200} defaultValue={now.name ?? ""} />
          <Field
            label="Category"
            name="category"
            maxLength={200}
            defaultValue={now.category ?? ""}
          />
        </div>
        <Check label="Hide it from every answer" name="hidden" defaultChecked={now.hidden} />
        <div class="actions">
          <Button look="primary" type="submit">
            Save
          </Button>
          {canRestore && (
            <ActionButton work={() => save({ name: null, category: null, hidden: false })}>
              Undo corrections
            </ActionButton>
          )}
          {!now.hidden && (
            <a class="button quiet" href={`/#place=${now.id}`} target="_blank" rel="noreferrer">
              See it on the map
            </a>
          )}
        </div>
      </Form>
      <Note>{action.done && "Saved."}</Note>
    </Fold>
  );
}

function TableUpload({ onDone }: { onDone(): void }) {
  const action = useAction();
  const [places, setPlaces] = useState(0);

  async function apply(files: File[]) {
    let total = 0;
    for (const file of files) {
      const form = new FormData();
      form.set("file", file);
      total += (await upload<Corrected>("/admin/locations", form)).locations.length;
      onDone();
    }
    setPlaces(total);
  }

  return (
    <>
      <DropZone
        title="Drop a table here, or choose one"
        hint="CSV or Excel, with id or place, and any of name, category and hidden. An edited locations.csv from a build's export will do."
        onFiles={(files) => action.run(() => apply(files))}
      />
      {action.busy && <progress aria-label="Applying the table" />}
      <Failure error={action.error} />
      <Note>{action.done && `${count(places, "place")} corrected.`}</Note>
    </>
  );
}

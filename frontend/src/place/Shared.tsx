/** The photos and tips that people shared at a location, and checking in to add one. */

import { PenLine } from "lucide";
import { useState } from "preact/hooks";
import { send } from "../api/client";
import { useAction, useResource } from "../api/hooks";
import { session } from "../api/session";
import type { Explained } from "../api/types";
import { month } from "../lib/format";
import { Button, Field, Form } from "../ui/controls";
import { Fold, Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";

interface Remark {
  text: string | null;
  month: string | null;
}

const FEW = 3;

export const WITHHELD =
  "Others do not see this: it is from a sensitive place, or near where you live, work or slept.";

export function Photos({ id }: { id: number }) {
  const { data } = useResource<{ photos: (Remark & { url: string })[] }>(`/locations/${id}/photos`);
  const [broken, setBroken] = useState<string[]>([]);
  const photos = data?.photos.filter(({ url }) => !broken.includes(url));
  if (!photos?.length) return null;
  return (
    <ul class="photos" aria-label="Photos">
      {photos.map(({ url, text }) => (
        <li key={url}>
          <a href={url} target="_blank" rel="noreferrer">
            <img
              src={url}
              alt={text ?? "Shared by a visitor"}
              loading="lazy"
              referrerpolicy="no-referrer"
              onError={() => setBroken((others) => [...others, url])}
            />
          </a>
        </li>
      ))}
    </ul>
  );
}

export function Tips({ id, canAdd }: { id: number; canAdd: boolean }) {
  const answer = useResource<Explained & { tips: Remark[] }>(`/locations/${id}/tips?limit=30`);
  const [showsAll, setShowsAll] = useState(false);
  return (
    <Section title="Tips">
      <Loaded from={answer} rows={1}>
        {({ tips, note }) => (
          <>
            {note && <p class="hint">{note}</p>}
            <ul class="tips">
              {tips.slice(0, showsAll ? undefined : FEW).map((tip, at) => (
                <li key={at}>
                  <p dir="auto">{tip.text}</p>
                  {tip.month && <small>{month(tip.month)}</small>}
                </li>
              ))}
            </ul>
            {tips.length > FEW && (
              <Button look="quiet" onClick={() => setShowsAll(!showsAll)}>
                {showsAll ? "Fewer tips" : "More tips"}
              </Button>
            )}
          </>
        )}
      </Loaded>
      {canAdd && session.value && (
        <Fold title="Check in, or leave a tip" icon={PenLine}>
          <CheckIn id={id} onDone={answer.reload} />
        </Fold>
      )}
    </Section>
  );
}

function CheckIn({ id, onDone }: { id: number; onDone(): void }) {
  const action = useAction();
  const [isWithheld, setIsWithheld] = useState(false);
  async function submit(values: FormData, form: HTMLFormElement) {
    const [text, link] = [values.get("text") || null, values.get("link") || null];
    const body = { location: id, text, photo_url: link };
    setIsWithheld((await send<{ withheld: boolean }>("POST", "/visits", body)).withheld);
    form.reset();
    onDone();
  }
  return (
    <Form action={action} submit={submit}>
      <label class="field">
        <span>Tip</span>
        <textarea name="text" rows={3} maxLength={5000} />
      </label>
      <Field
        label="Link to a photo"
        name="link"
        type="url"
        hint="Both are optional. Anyone can see them, without your name."
      />
      <Button look="primary" type="submit">
        Check in
      </Button>
      <Note>{action.done && "You are checked in."}</Note>
      {action.done && isWithheld && <p class="hint">{WITHHELD}</p>}
    </Form>
  );
}

/** Sends a GET from the reference, and shows the answer as it came. */

import { useState } from "preact/hooks";
import { url } from "../api/client";
import { useAction } from "../api/hooks";
import { Button, Field, Form } from "../ui/controls";
import type { Route } from "./openapi";

const KEY_FIELD = "Authorization";

async function textOf(response: Response): Promise<string> {
  const type = response.headers.get("Content-Type") ?? "";
  if (type.includes("json")) return JSON.stringify(await response.json(), null, 2);
  return /text|xml/.test(type)
    ? response.text()
    : `${(await response.blob()).size} bytes of ${type}`;
}

export function TryIt({ route: { path, parameters = [], security } }: { route: Route }) {
  const [exchange, setExchange] = useState("");

  async function submit(values: FormData) {
    const given = (name: string) => String(values.get(name) ?? "").trim();
    const query = parameters
      .filter((it) => it.in === "query")
      .map(({ name }) => [name, given(name)]);
    const filled = path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(given(name)));
    const target = url(filled, Object.fromEntries(query));
    const key = given(KEY_FIELD);
    const response = await fetch(target, {
      headers: key ? { Authorization: `Bearer ${key}` } : {},
    });
    setExchange(`GET ${target}\n${response.status}\n\n${await textOf(response)}`);
  }

  return (
    <Form class="inset" action={useAction()} submit={submit}>
      <h3>Try it</h3>
      <div class="try-fields">
        {parameters.map(({ name, required, schema }) => (
          <Field
            key={name}
            label={name}
            name={name}
            required={required}
            placeholder={schema.examples?.[0]?.toString()}
          />
        ))}
        {security && <Field label="Key" name={KEY_FIELD} type="password" autocomplete="off" />}
      </div>
      <div class="actions">
        <Button look="primary" type="submit">
          Send
        </Button>
      </div>
      {exchange && (
        <textarea class="exchange" aria-label="Answer" readOnly rows={16} value={exchange} />
      )}
    </Form>
  );
}

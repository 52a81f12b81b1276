/** Parameters and the members of bodies, with their types. */

import { useState } from "preact/hooks";
import { type Api, type Content, objectIn, type Schema, typeOf } from "./openapi";

/** Paragraphs, with `code` between backticks. */
export function Prose({ text }: { text?: string }) {
  return text?.split("\n\n").map((paragraph) => (
    <p key={paragraph} class="prose">
      {paragraph.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </p>
  ));
}

interface BodiesProps {
  api: Api;
  title: string;
  content: Content;
  isInput?: boolean;
}

export function Bodies({ api, title, content, isInput }: BodiesProps) {
  const object = objectIn(api, Object.values(content).find((it) => it.schema)?.schema);
  return (
    <>
      <h3>
        {title} <small>{Object.keys(content).join(", ")}</small>
      </h3>
      {object && <Members api={api} object={object} isInput={isInput} />}
    </>
  );
}

function Members({ api, object, isInput }: { api: Api; object: Schema; isInput?: boolean }) {
  return (
    <ul class="members">
      {Object.entries(object.properties ?? {}).map(([name, schema]) => (
        <Member
          key={name}
          api={api}
          name={name}
          schema={schema}
          required={isInput && object.required?.includes(name)}
        />
      ))}
    </ul>
  );
}

interface MemberProps {
  api: Api;
  name: string;
  schema: Schema;
  required?: boolean;
}

export function Member({ api, name, schema, required }: MemberProps) {
  const [open, setOpen] = useState(false);
  const inner = objectIn(api, schema);
  const preset = schema.default ?? "";
  return (
    <li>
      <code>
        <strong>{name}</strong>
      </code>
      <div>
        <small>
          {inner ? (
            <button type="button" class="link" aria-expanded={open} onClick={() => setOpen(!open)}>
              {typeOf(schema)}
            </button>
          ) : (
            typeOf(schema)
          )}
          {required && " · required"}
          {preset !== "" && ` · default ${JSON.stringify(preset)}`}
        </small>
        <Prose text={schema.description} />
      </div>
      {open && inner && <Members api={api} object={inner} />}
    </li>
  );
}

/** The API reference, drawn from /openapi.json. */

import { useState } from "preact/hooks";
import { useResource } from "../api/hooks";
import { label } from "../lib/format";
import { SearchBox } from "../ui/controls";
import { Brand, Fold, Section } from "../ui/layout";
import { Loaded, Note } from "../ui/states";
import { Bodies, Member, Prose } from "./members";
import { type Api, type Route, routesOf } from "./openapi";
import { TryIt } from "./TryIt";

export function Reference() {
  const api = useResource<Api>("/openapi.json");
  return (
    <>
      <header class="page-head">
        <Brand part="API" />
        <a class="button quiet" href="/openapi.json">
          openapi.json
        </a>
      </header>
      <main class="page">
        <Loaded from={api} rows={8}>
          {(data) => <Routes api={data} />}
        </Loaded>
      </main>
    </>
  );
}

function Routes({ api }: { api: Api }) {
  const [typed, setTyped] = useState("");
  const words = typed.toLowerCase().split(" ");
  const routes = routesOf(api).filter(({ method, path, summary, description }) =>
    words.every((word) =>
      [method, path, summary, description].join(" ").toLowerCase().includes(word),
    ),
  );
  const tagOf = (route: Route) => route.tags?.[0] ?? "other";

  return (
    <>
      <Section title={api.info.summary}>
        <Prose text={`${api.info.description} Keys travel as \`Authorization: Bearer KEY\`.`} />
        <SearchBox label="Find a route" value={typed} onInput={setTyped} />
        <Note>{!routes.length && "No route has those words."}</Note>
      </Section>
      {[...new Set(routes.map(tagOf))].map((tag) => (
        <Section key={tag} title={label(tag)}>
          <div>
            {routes
              .filter((route) => tagOf(route) === tag)
              .map((route) => (
                <RouteFold key={route.method + route.path} api={api} route={route} />
              ))}
          </div>
        </Section>
      ))}
    </>
  );
}

function RouteFold({ api, route }: { api: Api; route: Route }) {
  const { method, path, summary, description, parameters, requestBody, responses, security } =
    route;
  const needsKey = security?.every((scheme) => Object.keys(scheme).length > 0);
  const title = (
    <span class="route">
      <span class={`tag ${method === "GET" ? "good" : method === "DELETE" ? "bad" : ""}`}>
        {method}
      </span>
      <code>{path}</code>
      <small>
        {label(summary?.toLowerCase() ?? "")}
        {needsKey && " · needs a key"}
      </small>
    </span>
  );
  return (
    <Fold title={title}>
      <Prose text={description} />
      {parameters && <h3>Parameters</h3>}
      {parameters && (
        <ul class="members">
          {parameters.map((it) => (
            <Member
              key={it.name}
              api={api}
              name={it.name}
              schema={it.schema}
              required={it.required}
            />
          ))}
        </ul>
      )}
      {requestBody && <Bodies api={api} title="Body" content={requestBody.content} isInput />}
      {Object.entries(responses)
        .filter(([status]) => status.startsWith("2"))
        .map(([status, { content }]) => (
          <Bodies key={status} api={api} title={`Answer ${status}`} content={content ?? {}} />
        ))}
      {method === "GET" && !path.startsWith("/ingest") && <TryIt route={route} />}
    </Fold>
  );
}

/** Requests to the API. Each carries the key of whoever is signed in. */

import { discardKey, session } from "./session";

type Value = string | number | boolean | null | undefined;

/** An RFC 9457 problem document, or a request that got no answer (status 0). */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly members: Record<string, unknown> = {},
  ) {
    super(detail);
  }
}

const UNREACHABLE = "The server cannot be reached. Check your connection.";

/** A path with a query. Empty values are left out. */
export function url(path: string, values: Record<string, Value>): string {
  const query = queryString(values);
  return query ? `${path}?${query}` : path;
}

export function queryString(values: Record<string, Value>): string {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return query.toString().replace(/%2C|%2F|%3A/g, decodeURIComponent);
}

export async function get<T>(path: string, init?: RequestInit): Promise<T> {
  return (await request(path, init)).json();
}

export async function send<T>(method: string, path: string, body?: object): Promise<T> {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(path, { method, ...(body && json) });
  return response.status === 204 ? (undefined as T) : response.json();
}

/** Save an answer as a file. A plain link could not carry the key. */
export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** POST a form. `fetch` cannot tell how much of it has been sent. */
export function upload<T>(
  path: string,
  form: FormData,
  onProgress?: (fraction: number) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", path);
    xhr.responseType = "json";
    xhr.setRequestHeader("Authorization", `Bearer ${session.peek()?.key}`);
    xhr.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    xhr.onerror = () => reject(new Problem(0, UNREACHABLE));
    xhr.onload = () =>
      xhr.status < 300 ? resolve(xhr.response) : reject(refusal(xhr.status, xhr.response));
    xhr.send(form);
  });
}

async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const key = session.peek()?.key;
  const headers = { ...(key && { Authorization: `Bearer ${key}` }), ...init.headers };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Problem(0, UNREACHABLE);
  });
  if (response.ok) return response;
  throw refusal(response.status, await response.json().catch(() => null));
}

function refusal(status: number, document: { detail?: string } | null): Problem {
  if (status === 401) discardKey();
  const detail = document?.detail ?? `The server answered with status ${status}.`;
  return new Problem(status, detail, document ?? {});
}

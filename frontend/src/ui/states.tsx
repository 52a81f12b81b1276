/** Loading, empty and failed, drawn the same way everywhere. */

import { CircleAlert, Info } from "lucide";
import type { ComponentChildren } from "preact";
import type { Resource } from "../api/hooks";
import { Icon } from "./Icon";

interface LoadedProps<T> {
  from: Resource<T>;
  /** How many rows to sketch until the first answer. */
  rows?: number;
  children(data: T): ComponentChildren;
}

export function Loaded<T>({ from, rows = 2, children }: LoadedProps<T>) {
  if (from.error) return <Failure error={from.error} retry={from.reload} />;
  return (
    <div class="loaded" aria-busy={from.loading}>
      {from.data === undefined
        ? Array.from({ length: rows }, (_, row) => <div key={row} class="skeleton" />)
        : children(from.data)}
    </div>
  );
}

interface FailureProps {
  error?: Error;
  retry?(): void;
  /** An old failure, which a screen reader need not announce. */
  quiet?: boolean;
}

export function Failure({ error, retry, quiet }: FailureProps) {
  if (!error) return null;
  return (
    <div class="notice failure" role={quiet ? undefined : "alert"}>
      <Icon of={CircleAlert} />
      <p>
        {error.message}{" "}
        {retry && (
          <button type="button" class="link" onClick={retry}>
            Try again
          </button>
        )}
      </p>
    </div>
  );
}

export function Note({ children }: { children: ComponentChildren }) {
  if (!children) return null;
  return (
    <div class="notice" role="status">
      <Icon of={Info} />
      <p>{children}</p>
    </div>
  );
}

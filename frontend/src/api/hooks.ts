/** Reading from the API and acting on it, as component state. */

import { useLayoutEffect, useState } from "preact/hooks";
import { get } from "./client";

export interface Resource<T> {
  /** The last answer. It stays while the next one loads, so that lists do not flicker. */
  data?: T;
  error?: Error;
  loading: boolean;
  reload(): void;
}

/**
 * The answer at a path, or nothing while the path is null. A change of path abandons the request
 * under way, so a late answer never replaces a newer one. `pollMs` says when to ask again.
 */
export function useResource<T>(
  path: string | null,
  pollMs?: (data?: T) => number | undefined,
): Resource<T> {
  const [answer, setAnswer] = useState<{ path?: string; data?: T; error?: Error }>({});
  const [attempt, setAttempt] = useState(0);
  const reload = () => setAttempt((count) => count + 1);

  useLayoutEffect(() => {
    if (path === null) return setAnswer({});
    const controller = new AbortController();
    let timer: number | undefined;
    const settle = (outcome: { data?: T; error?: Error }) => {
      if (controller.signal.aborted) return;
      setAnswer({ path, ...outcome });
      const delay = pollMs?.(outcome.data);
      if (delay) timer = setTimeout(reload, delay);
    };
    get<T>(path, { signal: controller.signal }).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [path, attempt]);

  if (path === null) return { loading: false, reload };
  const loading = answer.path !== path;
  return { data: answer.data, error: loading ? undefined : answer.error, loading, reload };
}

export interface Action {
  busy: boolean;
  error?: Error;
  done: boolean;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** The state of something that a button or a form does. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false, done: false });
  async function run(work: () => Promise<unknown>) {
    setState({ busy: true, done: false });
    try {
      await work();
      setState({ busy: false, done: true });
    } catch (error) {
      setState({ busy: false, done: false, error: error as Error });
    }
  }
  return { ...state, run };
}

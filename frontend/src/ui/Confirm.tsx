/** A button that asks before it does what cannot be undone. */

import type { IconNode } from "lucide";
import { useId, useRef } from "preact/hooks";
import { useAction } from "../api/hooks";
import { Button } from "./controls";
import { Failure } from "./states";

interface Props {
  /** On the button, and on the one that confirms. */
  verb: string;
  question: string;
  consequence: string;
  icon?: IconNode;
  work(): Promise<unknown>;
}

export function Confirm({ verb, question, consequence, icon, work }: Props) {
  const [id, dialog, action] = [useId(), useRef<HTMLDialogElement>(null), useAction()];
  const close = () => dialog.current?.close();
  return (
    <>
      <Button
        look="danger"
        icon={icon}
        aria-haspopup="dialog"
        onClick={() => dialog.current?.showModal()}
      >
        {verb}
      </Button>
      <dialog ref={dialog} aria-labelledby={id}>
        <div class="stack">
          <h2 id={id}>{question}</h2>
          <p>{consequence}</p>
          <Failure error={action.error} />
          <div class="actions">
            <Button onClick={close}>Cancel</Button>
            <Button
              look="danger"
              aria-busy={action.busy}
              onClick={() => action.busy || action.run(() => work().then(close))}
            >
              {verb}
            </Button>
          </div>
        </div>
      </dialog>
    </>
  );
}

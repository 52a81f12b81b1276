/** A person's keys, or those of admins and apps: listing, making and revoking them. */

import { Plus } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { send } from "../api/client";
import { useResource } from "../api/hooks";
import type { Key, Role } from "../api/types";
import { day, label } from "../lib/format";
import { Confirm } from "../ui/Confirm";
import { Copyable } from "../ui/Copyable";
import { ActionButton } from "../ui/controls";
import { Loaded } from "../ui/states";

type NewKey = Key & { key: string };

interface Props {
  path: string;
  roles: Role[];
  /** More to say of a key that has just been made. */
  explain?(key: NewKey): ComponentChildren;
}

export function KeyList({ path, roles, explain }: Props) {
  const answer = useResource<{ keys: Key[] }>(path);
  const [fresh, setFresh] = useState<NewKey | null>(null);

  async function create(role: Role) {
    setFresh(await send<NewKey>("POST", path, { role }));
    answer.reload();
  }

  async function revoke(id: number) {
    await send("DELETE", `${path}/${id}`);
    if (fresh?.id === id) setFresh(null);
    answer.reload();
  }

  return (
    <div class="stack">
      <div class="actions">
        {roles.map((role) => (
          <ActionButton key={role} icon={Plus} work={() => create(role)}>
            New {role} key
          </ActionButton>
        ))}
      </div>
      {fresh && (
        <Copyable
          key={fresh.id}
          name={`The new ${fresh.role} key, shown only once`}
          text={fresh.key}
        />
      )}
      {fresh && explain?.(fresh)}
      <Loaded from={answer} rows={1}>
        {({ keys }) => (
          <ul class="records">
            {keys.map(({ id, role, hint, created_at }) => (
              <li key={id}>
                <span class="row-text">
                  <strong>
                    {label(role)} key <code>…{hint}</code>
                  </strong>
                  <small>Made {day(created_at)}</small>
                </span>
                <Confirm
                  verb="Revoke"
                  question={`Revoke the key …${hint}?`}
                  consequence="Whatever uses it loses access at once."
                  work={() => revoke(id)}
                />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </div>
  );
}

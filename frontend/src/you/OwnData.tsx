import { Download, Trash2 } from "lucide";
import { download, send } from "../api/client";
import { signOut } from "../api/session";
import { Confirm } from "../ui/Confirm";
import { ActionButton } from "../ui/controls";

export function OwnData() {
  return (
    <>
      <p class="hint">
        The export holds your fixes, visits and profile, and can be imported again.
      </p>
      <div class="actions">
        <ActionButton
          icon={Download}
          work={() => download("/users/me/export", "trodden-export.zip")}
        >
          Export my data
        </ActionButton>
        <Confirm
          verb="Delete my account"
          icon={Trash2}
          question="Delete your account?"
          consequence="Your tracks, visits, tips, photos and keys are deleted for good, and the map is made again without them."
          work={() => send("DELETE", "/users/me").then(signOut)}
        />
      </div>
    </>
  );
}

import { Check, Copy } from "lucide";
import { useAction } from "../api/hooks";
import { IconButton } from "./controls";

/** Text to paste elsewhere. Plain HTTP has no clipboard; a click then selects all of it. */
export function Copyable({ name, text }: { name: string; text: string }) {
  const copying = useAction();
  return (
    <div class="copyable">
      <span class="row-text">
        <small>{name}</small>
        <code>{text}</code>
      </span>
      {navigator.clipboard && (
        <IconButton
          icon={copying.done ? Check : Copy}
          label={`Copy: ${name}`}
          onClick={() => copying.run(() => navigator.clipboard.writeText(text))}
        />
      )}
    </div>
  );
}

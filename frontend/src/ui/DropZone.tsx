import { Upload } from "lucide";
import { useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  title: string;
  hint: string;
  onFiles(files: File[]): void;
}

/** The file input covers it all, so dropping, clicking and the keyboard are the browser's own. */
export function DropZone({ title, hint, onFiles }: Props) {
  const [isOver, setOver] = useState(false);
  return (
    <label class="drop-zone" data-over={isOver}>
      <Icon of={Upload} />
      <strong>{title}</strong>
      <small>{hint}</small>
      <input
        type="file"
        multiple
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
        onChange={({ currentTarget: input }) => {
          onFiles([...(input.files ?? [])]);
          input.value = ""; // so that the same file can be chosen again
        }}
      />
    </label>
  );
}

/** Buttons and form fields. */

import { type IconNode, Search } from "lucide";
import type { ComponentChildren, ComponentProps } from "preact";
import { useId, useState } from "preact/hooks";
import { type Action, useAction } from "../api/hooks";
import { Icon } from "./Icon";
import { Failure } from "./states";

interface ButtonProps extends Omit<ComponentProps<"button">, "icon"> {
  icon?: IconNode;
  look?: "primary" | "danger" | "quiet" | "chip";
}

export function Button({ icon, look, children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={`button ${look ?? ""}`} {...rest}>
      {icon && <Icon of={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  icon,
  label,
  ...rest
}: ButtonProps & { icon: IconNode; label: string }) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon of={icon} />
    </button>
  );
}

/** A button that waits for its work, and says why if that fails. */
export function ActionButton({ work, ...rest }: ButtonProps & { work(): Promise<unknown> }) {
  const action = useAction();
  return (
    <>
      <Button aria-busy={action.busy} onClick={() => action.busy || action.run(work)} {...rest} />
      <Failure error={action.error} />
    </>
  );
}

interface FormProps {
  action: Action;
  submit(values: FormData, form: HTMLFormElement): Promise<unknown>;
  class?: string;
  children: ComponentChildren;
}

export function Form({ action, submit, children, class: layout = "stack" }: FormProps) {
  return (
    <form
      class={layout}
      aria-busy={action.busy}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        if (!action.busy) action.run(() => submit(new FormData(form), form));
      }}
    >
      {children}
      <Failure error={action.error} />
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
}

export function Field({ label, hint, ...input }: FieldProps & ComponentProps<"input">) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type CheckProps = FieldProps &
  Pick<ComponentProps<"input">, "name" | "checked" | "defaultChecked" | "onChange">;

export function Check({ label, ...input }: CheckProps) {
  return (
    <label class="check">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

export type Option = [value: string, text: string];

interface SelectProps {
  label: string;
  name?: string;
  value?: string;
  options: Option[];
  onChange(value: string): void;
  /** A chip has no label beside it: its first option stands for one. */
  chip?: boolean;
}

export function Select({ label, name, value = "", options, onChange, chip }: SelectProps) {
  const id = useId();
  // A link may hold a value that is not on offer. It must show, to be taken off.
  const known = options.some(([option]) => option === value);
  const all: Option[] = known ? options : [...options, [value, value]];
  return (
    <div class={chip ? "chip-select" : "field"} data-set={chip && value !== ""}>
      <label for={id} class={chip ? "unseen" : undefined}>
        {label}
      </label>
      <select
        id={id}
        name={name}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {all.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A select whose value its form reads. */
export function Choice({
  label,
  name,
  options,
}: {
  label: string;
  name: string;
  options: Option[];
}) {
  const [value, setValue] = useState("");
  return <Select label={label} name={name} value={value} options={options} onChange={setValue} />;
}

interface SearchBoxProps {
  label: string;
  value: string;
  onInput(value: string): void;
  onEnter?(): void;
}

export function SearchBox({ label, value, onInput, onEnter }: SearchBoxProps) {
  return (
    <div class="search">
      <Icon of={Search} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        enterkeyhint="search"
        maxLength={200}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && onEnter?.()}
      />
    </div>
  );
}

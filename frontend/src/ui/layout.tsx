/** Pieces of page that the map, the console and the reference share. */

import { ChevronDown, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { Icon } from "./Icon";

export function Brand({ part }: { part?: string }) {
  return (
    <h1 class="brand">
      <a href="/">Trodden</a> {part && <span>{part}</span>}
    </h1>
  );
}

interface SectionProps {
  title: string;
  /** Goes at the right of the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, aside, children }: SectionProps) {
  const id = useId();
  return (
    <section class="section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

interface FoldProps {
  title: ComponentChildren;
  icon?: IconNode;
  startsOpen?: boolean;
  /** For fields whose values must count while it is closed. */
  keepsContent?: boolean;
  children: ComponentChildren;
}

/** What is inside exists only while it is open, so a closed one asks for and draws nothing. */
export function Fold({ title, icon, startsOpen = false, keepsContent, children }: FoldProps) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {icon && <Icon of={icon} />}
        <span>{title}</span>
        <Icon of={ChevronDown} />
      </summary>
      {(open || keepsContent) && <div class="stack">{children}</div>}
    </details>
  );
}

/** A share from 0 to 1, beside words that say what it is. */
export function Bar({ share }: { share: number }) {
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width: `${Math.max(share, 0.03) * 100}%` }} />
    </span>
  );
}

export function Figures({ of }: { of: [name: string, value: string | false | null | 0][] }) {
  return (
    <dl class="figures">
      {of.map(
        ([name, value]) =>
          !!value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

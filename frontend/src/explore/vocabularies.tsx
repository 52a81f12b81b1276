/** Choosing among the activities and categories that the server knows. */

import { useResource } from "../api/hooks";
import { label } from "../lib/format";
import { type Option, Select } from "../ui/controls";

interface Props {
  value?: string;
  onChange(value: string): void;
  chip?: boolean;
}

type Named = { name: string }[];

export function ActivitySelect(props: Props) {
  const { data } = useResource<{ activities: Named }>("/activities");
  return <WordSelect title="Activity" words={data?.activities} {...props} />;
}

export function CategorySelect(props: Props) {
  const { data } = useResource<{ categories: Named }>("/categories?limit=60");
  return <WordSelect title="Category" words={data?.categories} {...props} />;
}

/** Left out where the data has no such words, as with bare tracks. */
function WordSelect({ title, words, ...props }: Props & { title: string; words?: Named }) {
  if (words?.length === 0 && !props.value) return null;
  const names = (words ?? []).map(({ name }) => name).sort();
  const options = names.map((name): Option => [name, label(name)]);
  const none = props.chip && !props.value ? title : `Any ${title.toLowerCase()}`;
  return <Select label={title} options={[["", none], ...options]} {...props} />;
}

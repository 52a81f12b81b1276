/** When people come: by the hour where there is enough to go on, else by parts of the day. */

import type { PopularHours } from "../api/types";
import { label } from "../lib/format";
import { Section } from "../ui/layout";

const TOP_LEVEL = 5;

export function HoursChart({ parts, hours }: PopularHours) {
  const bars = hours
    ? hours.map((level, hour) => ({ level, name: `${hour}:00`, isNamed: hour % 6 === 0 }))
    : Object.entries(parts).map(([part, level]) => ({ level, name: label(part), isNamed: true }));
  const peak = Math.max(...bars.map((bar) => bar.level));
  if (!peak) return null;
  const busiest = bars.filter((bar) => bar.level === peak).map((bar) => bar.name);

  return (
    <Section title="Popular hours" aside={<small>Local time</small>}>
      <div class="chart" role="img" aria-label={`Busiest: ${busiest.join(", ")}`}>
        {bars.map(({ name, level, isNamed }) => (
          <div key={name} title={name} data-peak={level === peak}>
            <i style={{ height: `${(100 * level) / TOP_LEVEL}%` }} />
            {isNamed && <small>{name}</small>}
          </div>
        ))}
      </div>
    </Section>
  );
}

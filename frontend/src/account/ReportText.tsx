/** What an import took, and what it left. */

import { count, facts, number } from "../lib/format";

export interface Report {
  users: number;
  points: number;
  visits: number;
  stays: number;
  pois: number;
  tips: number;
  already_stored: number;
  skipped: Record<string, number>;
  problems: { file: string; reason: string }[];
  notes: string[];
}

export function ReportText({ report }: { report: Report }) {
  const { users, points, visits, stays, pois, tips, already_stored: repeats } = report;
  const taken = facts(
    users > 1 && count(users, "person", "people"),
    points && count(points, "fix", "fixes"),
    stays && count(stays, "stay"),
    visits && count(visits, "visit"),
    tips && count(tips, "tip"),
    pois && count(pois, "POI"),
    repeats && `${count(repeats, "file")} stored already`,
  );
  const remarks = [
    ...Object.entries(report.skipped).map(([why, rows]) => `Skipped ${number(rows)}: ${why}`),
    ...report.problems.map(({ file, reason }) => `${file}: ${reason}`),
    ...report.notes,
  ];
  return (
    <>
      <small>{taken || "Nothing was taken"}</small>
      {remarks.length > 0 && (
        <details class="hint">
          <summary>{count(remarks.length, "remark")}</summary>
          {remarks.map((remark) => (
            <p key={remark}>{remark}</p>
          ))}
        </details>
      )}
    </>
  );
}

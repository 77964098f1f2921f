import type { Row } from "./suite.js";

const HEADINGS = ["Work", "willrun", "Peer", "Peer's figure", "Peer ÷ willrun", "Required", "Goal", "Meets"];

/** The rows as a Markdown table that also reads well in a terminal. */
export function formatTable(rows: Row[]): string {
  const body = rows.map(cells);
  const widths = HEADINGS.map((heading, column) =>
    Math.max(heading.length, ...body.map((line) => line[column]?.length ?? 0)),
  );
  return [HEADINGS, widths.map((width) => "-".repeat(width)), ...body]
    .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

function cells(row: Row): string[] {
  const { work, unit, ours, peer, required, goal } = row;
  const target = (value?: number): string => {
    if (value === undefined) return "";
    return peer ? `≥ ${value}` : `≤ ${value} ${unit}`;
  };
  const comparison = peer ? [peer.name, `${round(peer.value)} ${unit}`, round(peer.value / ours)] : ["", "", ""];
  return [work, `${round(ours)} ${unit}`, ...comparison, target(required), target(goal), verdict(row)];
}

function verdict({ ours, peer, required, goal }: Row): string {
  const meets = (target?: number): boolean =>
    target !== undefined && (peer ? peer.value / ours >= target : ours <= target);
  if (meets(goal)) return "goal";
  if (meets(required)) return "required";
  return required === undefined && goal === undefined ? "" : "NO";
}

function round(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

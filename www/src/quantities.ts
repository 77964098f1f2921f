// The core's exact quantities as numbers and short words, for drawing and reading only.
import { ACCELERATORS } from "./accelerators.js";

const SUFFIXES = "kMGTPE";
const BINARY_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

const DEVICES = new Map(ACCELERATORS.map(({ resource, unit }) => [resource, unit])).set("vpc.amazonaws.com/efa", "EFA");

export function amountOf(quantity: string | number | undefined): number {
  const [, digits, prefix = "", binary] = /^(.*?)([numkKMGTPE]?)(i?)$/.exec(String(quantity ?? 0)) ?? [];
  const power =
    prefix && "num".includes(prefix)
      ? "num".indexOf(prefix) - 3
      : prefix
        ? SUFFIXES.indexOf(prefix.replace("K", "k")) + 1
        : 0;
  return Number(digits) * (binary ? 1024 : 1000) ** power;
}

export function isBytes(resource: string): boolean {
  return resource === "memory" || resource === "ephemeral-storage" || resource.startsWith("hugepages-");
}

export function resourceName(resource: string): string {
  const plain = { cpu: "CPU", memory: "Memory", "ephemeral-storage": "Disk" };
  return new Map(Object.entries(plain)).get(resource) ?? DEVICES.get(resource) ?? resource.replace(/.*\//, "");
}

/** "1.5 TiB" */
export function readable(resource: string, amount: number): string {
  if (!isBytes(resource)) return rounded(amount);
  const [size, unit] = unitFor(amount);
  return `${rounded(amount / size)} ${unit}`;
}

/** "96 / 174 GiB" */
export function outOf(resource: string, part: number, whole: number): string {
  if (!isBytes(resource)) return `${rounded(part)} / ${rounded(whole)}`;
  const [size, unit] = unitFor(whole);
  return `${rounded(part / size)} / ${rounded(whole / size)} ${unit}`;
}

/** "1 GPU · 6 CPU · 32 GiB" */
export function sizeOf(requests: Record<string, string>): string {
  const parts = inReadingOrder(Object.keys(requests)).map((resource) => {
    const amount = readable(resource, amountOf(requests[resource]));
    return resource === "memory" ? amount : `${amount} ${resourceName(resource)}`;
  });
  return parts.map((part) => part.replaceAll(" ", "\u00a0")).join(" · ") || "asks for nothing";
}

/** Devices first, since they decide most. */
export function inReadingOrder(resources: string[]): string[] {
  const rank = (resource: string): number =>
    resource.includes("/") ? 0 : resource === "cpu" ? 1 : resource === "memory" ? 2 : 3;
  return resources.toSorted((a, b) => rank(a) - rank(b));
}

/** Machines are known by their gibibytes, well past 1,024 of them. */
function unitFor(bytes: number): [size: number, unit: string] {
  const fitting = Math.min(Math.max(Math.floor(Math.log2(bytes) / 10), 0), BINARY_UNITS.length - 1);
  const power = fitting === 4 && bytes < 4 * 2 ** 40 ? 3 : fitting;
  return [1024 ** power, BINARY_UNITS[power] ?? ""];
}

const FORMATS = [3, 1, 0].map((maximumFractionDigits) => new Intl.NumberFormat("en", { maximumFractionDigits }));

function rounded(amount: number): string {
  return FORMATS[amount < 1 ? 0 : amount < 100 ? 1 : 2]?.format(amount) ?? "";
}

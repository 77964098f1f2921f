import type { JSX } from "preact";
import type { WorkloadPlan } from "willrun";
import { count } from "../words.js";

const NAMES = new Map([
  ["pods", "Pods"],
  ["gpus", "GPUs"],
  ["cpu", "CPU"],
  ["memory", "Memory"],
]);

/** What all of a job's pods ask for together. */
export function Totals({ workload: { kind, name, totals, placement } }: { workload: WorkloadPlan }): JSX.Element {
  // Whole GPUs of every vendor are already counted as `gpus`.
  const others = Object.keys(totals).filter((resource) => !NAMES.has(resource) && !resource.endsWith("/gpu"));
  return (
    <div class="totals">
      <p class="hint">
        {kind} {name}
      </p>
      <dl>
        {[...NAMES.keys(), ...others].map((resource) => (
          <div key={resource}>
            <dt>{NAMES.get(resource) ?? resource}</dt>
            <dd>{readable(String(totals[resource] ?? 0))}</dd>
          </div>
        ))}
      </dl>
      {placement && (
        <p class="hint">
          The cluster has room for {placement.placed.toLocaleString("en")} of {count(totals.pods, "pod")}.
        </p>
      )}
    </div>
  );
}

/** The core's quantities are exact, which makes 8.5Gi `8704Mi` and 2.5 CPUs `2500m`. */
function readable(quantity: string): string {
  const [, digits, unit] = /^(\d+)(m|Mi)$/.exec(quantity) ?? [];
  const amount = Number(digits);
  if (unit === "m") return String(amount / 1000);
  return unit === "Mi" && amount >= 1024 ? `${Number((amount / 1024).toFixed(2))}Gi` : quantity;
}

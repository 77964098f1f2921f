import type { JSX } from "preact";
import type { GroupPlan, WorkloadPlan } from "willrun";
import { amountOf, readable, resourceName, sizeOf } from "../quantities.js";
import { figure, roleName } from "../words.js";
import { Swatch } from "./roles.js";

const MOST_ROLES = 20;
const FIRST = new Map([
  ["pods", "Pods"],
  ["gpus", "GPUs"],
  ["cpu", "CPU"],
  ["memory", "Memory"],
]);

/** What all of a job's pods ask for together, and each by its role. */
export function Totals({ plan: { kind, name, totals, groups } }: { plan: WorkloadPlan }): JSX.Element {
  // Whole GPUs of every vendor are already counted as `gpus`.
  const others = Object.keys(totals).filter((resource) => !FIRST.has(resource) && !resource.endsWith("/gpu"));
  return (
    <section class="stack" aria-label="Totals">
      <div class="heading">
        <h3>Totals</h3>
        <span class="aside">{`${kind} ${name}`}</span>
      </div>
      <dl class="totals">
        {[...FIRST.keys(), ...others].map((resource) => (
          <div key={resource}>
            <dt>{FIRST.get(resource) ?? resourceName(resource)}</dt>
            <dd>{readable(resource, amountOf(totals[resource]))}</dd>
          </div>
        ))}
      </dl>
      <ul class="groups">
        {groups.slice(0, MOST_ROLES).map((group, index) => (
          <li key={index}>
            <span class="pods">
              <Swatch group={index} /> {podsOf(group)}
            </span>{" "}
            <span class="muted">{sizeOf(group.requests)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function podsOf({ role, replicas, minReplicas, maxReplicas }: GroupPlan): string {
  const [now, min, max] = [replicas, minReplicas, maxReplicas].map(figure);
  return `${now} × ${roleName(role)}${min === max ? "" : `, scaling from ${min} to ${max}`}`;
}

import type { JSX } from "preact";
import type { GroupPlan, PlacementPlan, PoolPlan, UnplacedPods, WorkloadPlan } from "willrun";
import { generateCluster } from "../cluster/Recipe.js";
import { SAMPLE_CLUSTER } from "../examples.js";
import { amountOf, resourceName, sizeOf } from "../quantities.js";
import type { WorkbenchProps } from "../state/workbench.js";
import { Sentence } from "../ui/Prose.js";
import { count, figure, roleName } from "../words.js";
import { Node } from "./Node.js";
import { colourOf } from "./roles.js";

/** Of pools, of the unlike nodes in one, and of roles that do not fit. */
const MOST_SHOWN = 8;
const MOST_POD_MARKS = 24;

export function Placement({ plan, placement }: { plan: WorkloadPlan; placement: PlacementPlan }): JSX.Element {
  const { pools, unplaced, placed, fits, nodesMayBeAdded } = placement;
  const nodes = pools.reduce((sum, pool) => sum + pool.nodes, 0);
  const pods = count(plan.totals.pods, "pod");
  // Many nodes would push the pods that have none out of sight.
  const isTall = pools.flatMap(({ layouts }) => layouts).length > 3;
  const leftOver = (
    <>
      {unplaced.slice(0, MOST_SHOWN).map((pods) => (
        <Unplaced key={pods.group} unplaced={pods} groups={plan.groups} />
      ))}
      <More hidden={unplaced.length - MOST_SHOWN} noun="role" />
    </>
  );
  return (
    <section class="stack" aria-label="Placement">
      <div class="heading">
        <h3>Placement</h3>
        <span class="aside">
          {fits ? `${pods} on ${count(nodes, "node")}` : `room for ${figure(placed)} of ${pods}`}
        </span>
      </div>
      {isTall && leftOver}
      {pools.slice(0, MOST_SHOWN).map((pool, index) => (
        <Pool key={index} pool={pool} groups={plan.groups} />
      ))}
      <More hidden={pools.length - MOST_SHOWN} noun="pool" />
      {!isTall && leftOver}
      <p class="hint">
        One way to place them, with the cluster empty and every pool at its largest.
        {nodesMayBeAdded && " An autoscaler may add nodes of other kinds."}
      </p>
    </section>
  );
}

function Pool({ pool, groups }: { pool: PoolPlan; groups: GroupPlan[] }): JSX.Element {
  const idle = Object.entries(pool.idle).filter(([resource, amount]) => resource.includes("/") && amountOf(amount) > 0);
  return (
    <div class="pool">
      <p class="pool-head">
        <strong>{pool.name}</strong> {pool.machineType !== pool.name && <code>{pool.machineType}</code>}{" "}
        {idle.map(([resource, amount]) => (
          <span key={resource} class="tag warning">
            {count(amountOf(amount), resourceName(resource))} idle
          </span>
        ))}
      </p>
      <ul class="nodes">
        {pool.layouts.slice(0, MOST_SHOWN).map((layout, index) => (
          <Node key={index} layout={layout} groups={groups} />
        ))}
      </ul>
      <More hidden={pool.layouts.slice(MOST_SHOWN).reduce((sum, { nodes }) => sum + nodes, 0)} noun="node" />
    </div>
  );
}

function Unplaced({ unplaced, groups }: { unplaced: UnplacedPods; groups: GroupPlan[] }): JSX.Element {
  const { group, role, pods, reason } = unplaced;
  return (
    <div class="unplaced error">
      <p class="node-head">
        <strong>
          No place for {figure(pods)} × {roleName(role)}
        </strong>{" "}
        <span class="pods">{sizeOf(groups[group]?.requests ?? {})}</span>
      </p>
      <span class="cells">
        {Array.from({ length: Math.min(pods, MOST_POD_MARKS) }, (_, index) => (
          <span key={index} style={{ background: colourOf(group) }} />
        ))}
        {pods > MOST_POD_MARKS && "…"}
      </span>
      <Reasons text={reason} />
    </div>
  );
}

/** The core gives one clause for each pool, after a lead if the pools are merely full. */
function Reasons({ text }: { text: string }): JSX.Element {
  const [, lead, rest = ""] = /^(no room is left: )?(.*)/s.exec(text) ?? [];
  return (
    <>
      {lead && <p>No room is left.</p>}
      <ul>
        {rest.split("; ").map((clause) => (
          <li key={clause}>
            <Sentence text={clause} />
          </li>
        ))}
      </ul>
    </>
  );
}

function More({ hidden, noun }: { hidden: number; noun: string }): JSX.Element | null {
  return hidden > 0 ? <p class="hint">And {count(hidden, `more ${noun}`)}.</p> : null;
}

/** The buttons go once there is a cluster. */
function keepFocusInPane({ currentTarget }: { currentTarget: HTMLElement }): void {
  currentTarget.closest<HTMLElement>(".pane-body")?.focus({ preventScroll: true });
}

/** Stands in the picture's place while no nodes are known. */
export function NoNodes({ workbench }: WorkbenchProps): JSX.Element {
  const generate = (): void => {
    const { tone, lines } = generateCluster(workbench, {});
    if (tone === "error") workbench.notify({ tone, text: `No cluster was made. ${lines[0]}` });
  };
  return (
    <section class="stack" aria-label="Placement">
      <h3>Placement</h3>
      <div class="invitation">
        <p>Give it a cluster to see where each pod lands, and which GPUs stay idle.</p>
        <div class="buttons" onClickCapture={keepFocusInPane}>
          <button type="button" class="primary" onClick={() => workbench.load({ cluster: SAMPLE_CLUSTER.text })}>
            Try a sample
          </button>
          <button type="button" onClick={() => workbench.show("cluster", "form")}>
            Use my own
          </button>
          <button type="button" onClick={generate}>
            Generate one
          </button>
        </div>
      </div>
    </section>
  );
}

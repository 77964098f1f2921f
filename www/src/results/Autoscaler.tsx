import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { readable } from "../quantities.js";
import { figure } from "../words.js";

const MOST_GROUPS = 20;

interface NodeType {
  min_workers?: number;
  max_workers?: number;
  resources?: Record<string, number>;
}

/** The config that Ray's autoscaler derives from a cluster: its groups at a glance, then all of it. */
export function Autoscaler({ config }: { config: Record<string, unknown> }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const types = Object.entries((config.available_node_types ?? {}) as Record<string, NodeType>);
  return (
    <section class="stack" aria-label="Ray autoscaler">
      <h3>What Ray's autoscaler sees</h3>
      <table>
        <thead>
          <tr>
            <th>Group</th>
            <th>Workers</th>
            <th>Each offers</th>
          </tr>
        </thead>
        <tbody>
          {types.slice(0, MOST_GROUPS).map(([name, { min_workers = 0, max_workers = 0, resources = {} }]) => (
            <tr key={name}>
              <td>{name}</td>
              <td>{name === config.head_node_type ? "head" : `${min_workers} to ${figure(max_workers)}`}</td>
              <td>{Object.entries(resources).map(offer).join(" · ")}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>The whole config</summary>
        {isOpen && <pre>{JSON.stringify(config, null, 2)}</pre>}
      </details>
    </section>
  );
}

function offer([resource, amount]: [string, number]): string {
  const size = readable(resource, amount);
  return (resource === "memory" ? size : `${size} ${resource}`).replaceAll(" ", "\u00a0");
}

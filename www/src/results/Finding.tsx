import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Diagnostic } from "willrun";
import { Icon } from "../Icon.js";
import { Markdown, Sentence } from "../Prose.js";
import { capitalised } from "../words.js";
import { paneOf, type Workbench } from "../workbench.js";
import { Fixes } from "./Fixes.js";

export function Finding({ workbench, finding }: { workbench: Workbench; finding: Diagnostic }): JSX.Element {
  const { severity, rule, range, message, help, related } = finding;
  const [isExplained, setExplained] = useState(false);
  const explanation = useMemo(
    () => (isExplained ? workbench.explain(rule) : undefined),
    [isExplained, workbench, rule],
  );
  return (
    <li class={`finding ${severity}`}>
      <button type="button" class="finding-place" onClick={() => workbench.reveal(paneOf(finding), range)}>
        <span class="finding-head">
          <Icon name={severity} /> <strong>{capitalised(severity)}</strong>{" "}
          <span class="aside">
            {paneOf(finding) === "cluster" && "cluster, "}line {range.start.line}
          </span>
        </span>{" "}
        <span>
          <Sentence text={message} />
        </span>
      </button>
      <p class="help">
        <Sentence text={help} />
      </p>
      {related.map((other, index) => (
        <p key={index} class="help">
          <button type="button" class="link" onClick={() => workbench.reveal(paneOf(finding), other.range)}>
            Line {other.range.start.line}
          </button>
          : <Sentence text={other.message} />
        </p>
      ))}
      <Fixes workbench={workbench} finding={finding} />
      <details onToggle={(event) => setExplained(event.currentTarget.open)}>
        <summary>
          About <code class="rule">{rule}</code>
        </summary>
        <div class="explanation">
          {isExplained && <Markdown text={explanation ?? "This rule is the site's own, and has no page."} />}
        </div>
      </details>
    </li>
  );
}

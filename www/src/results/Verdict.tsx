import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Gate, GateId, GateStatus } from "willrun";
import type { Workbench, WorkbenchProps } from "../state/workbench.js";
import { Icon, type Tone } from "../ui/Icon.js";
import { Sentence } from "../ui/Prose.js";
import { capitalised, count, tally } from "../words.js";

/** A screen reader is told once typing pauses, not at every keystroke. */
const ANNOUNCE_AFTER_MS = 600;

const GATES: Record<GateId, { name: string; question: string; failure: string }> = {
  apiServer: {
    name: "API server",
    question: "Does the API server read it?",
    failure: "The API server would refuse it",
  },
  operator: { name: "Operator", question: "Does its operator accept it?", failure: "Its operator would not take it" },
  pods: { name: "Pods", question: "Can its pods be created?", failure: "Its pods could not be created" },
  placement: { name: "Placement", question: "Can its pods be placed?", failure: "Its pods would never be placed" },
  start: { name: "Start", question: "Does it start as meant?", failure: "It would not start as meant" },
  site: { name: "Site rules", question: "Does it keep the site's rules?", failure: "It breaks the site's rules" },
};

const STATUSES: Record<GateStatus, { tone: Tone; word: string }> = {
  passed: { tone: "success", word: "passed" },
  unchecked: { tone: "unknown", word: "not checked" },
  doubtful: { tone: "warning", word: "in doubt" },
  failed: { tone: "error", word: "failed" },
};

interface Judgement {
  tone: Tone;
  headline: string;
  detail: string;
  /** For a phone's bottom bar. */
  short: string;
}

export function verdictOf({ answer: form, faults }: Workbench): Judgement {
  const idle = { tone: "unknown", headline: "Nothing to check yet", short: "No job" } as const;
  if (!form) return { ...idle, detail: "" };
  const { gates, report } = form;
  const { errors, warnings, objects, skipped } = report.summary;
  const first = (status: GateStatus): Gate | undefined => gates.find((gate) => gate.status === status);
  const [failed, counts] = [first("failed"), tally(report.summary)];
  if (failed) {
    return {
      tone: "error",
      headline: "It will not run",
      detail: GATES[failed.id].failure,
      short: count(errors, "error"),
    };
  }
  if (errors > 0) {
    return {
      tone: "error",
      headline: "The cluster has errors",
      detail: "The job itself has none",
      short: count(errors, "error"),
    };
  }
  if (objects === skipped || form.jobs.length === 0) return { ...idle, detail: "There is no job in the text" };
  if (warnings > 0) {
    return { tone: "warning", headline: "It may not run as meant", detail: counts, short: count(warnings, "warning") };
  }
  const unusable = Object.keys(faults).join(" and ");
  if (unusable) {
    return {
      tone: "warning",
      headline: "Checked only in part",
      detail: `The ${unusable} cannot be used`,
      short: "In part",
    };
  }
  return first("unchecked")
    ? { tone: "success", headline: "Valid, as far as checked", detail: counts, short: "Valid so far" }
    : { tone: "success", headline: "It will run", detail: "It passes all five gates", short: "It will run" };
}

export function Verdict({ workbench }: WorkbenchProps): JSX.Element {
  const { tone, headline, detail } = verdictOf(workbench);
  const gates = workbench.answer?.gates ?? [];
  return (
    <div class="verdict">
      <div class={`headline ${tone}`}>
        <Icon name={tone} />
        <p>
          <strong>{headline}</strong> <span>{detail}</span>
        </p>
      </div>
      <ol class="gates" aria-label="Gates">
        {gates.map(({ id, status }) => (
          <li key={id} class={STATUSES[status].tone} title={GATES[id].question}>
            <Icon name={STATUSES[status].tone} />
            <strong>{GATES[id].name}</strong> <span>{STATUSES[status].word}</span>
          </li>
        ))}
      </ol>
      <Unchecked gates={gates} skipped={workbench.answer?.report.summary.skipped ?? 0} />
    </div>
  );
}

function Unchecked({ gates, skipped }: { gates: Gate[]; skipped: number }): JSX.Element | null {
  const notes = new Set(gates.flatMap((gate) => gate.unchecked));
  if (skipped > 0) notes.add(`${count(skipped, "object")} of another kind`);
  if (notes.size === 0) return null;
  return (
    <ul class="unchecked">
      {Array.from(notes, (note) => (
        <li key={note}>
          <strong>Not checked.</strong> <Sentence text={capitalised(note)} />.
        </li>
      ))}
    </ul>
  );
}

/** It stands outside the panes, which a narrow screen hides. */
export function Announcer({ workbench }: WorkbenchProps): JSX.Element {
  const { tone, headline } = verdictOf(workbench);
  const report = workbench.answer?.report;
  const gravest = report?.diagnostics.find(({ severity }) => severity === tone);
  const news = report ? `${tally(report.summary)}. ${gravest?.message.replaceAll("`", "") ?? headline}` : "";
  const [announced, announce] = useState(news);
  useEffect(() => {
    const timer = setTimeout(() => announce(news), ANNOUNCE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [news]);
  return (
    <p class="unseen" role="status">
      {announced}
    </p>
  );
}

import type { JSX } from "preact";
import type { Diagnostic, Summary } from "willrun";
import { Sentence } from "../Prose.js";
import { capitalised, count } from "../words.js";
import type { Analysis, PaneProps, Workbench } from "../workbench.js";
import { Finding } from "./Finding.js";
import { Totals } from "./Totals.js";
import { Verdict } from "./Verdict.js";

const MOST_FINDINGS = 100;
const MOST_TOTALS = 10;
const GRAVEST_FIRST = ["error", "warning", "info"];

export function ResultsPane({ workbench, state: { analysis, clusterError } }: PaneProps): JSX.Element {
  return (
    <section class="pane results-pane" aria-label="Findings">
      <div class="pane-head">
        <h2>Findings</h2>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that takes the focus */}
      <div class="pane-body" tabIndex={0}>
        {analysis && <Results workbench={workbench} analysis={analysis} lacksCluster={clusterError !== undefined} />}
      </div>
    </section>
  );
}

interface ResultsProps {
  workbench: Workbench;
  analysis: Analysis;
  lacksCluster: boolean;
}

function Results({ workbench, analysis: { form, plan }, lacksCluster }: ResultsProps): JSX.Element {
  const notes = uncheckedNotes(form.report.summary, lacksCluster);
  return (
    <>
      <Verdict report={form.report} />
      <FindingList workbench={workbench} findings={form.report.diagnostics} />
      {notes.length > 0 && (
        <div class="unchecked">
          <h3>Not checked</h3>
          <ul>
            {notes.map((note) => (
              <li key={note}>
                <Sentence text={capitalised(note)} />
              </li>
            ))}
          </ul>
        </div>
      )}
      {plan.workloads.length > 0 && (
        <div>
          <h3>What it asks for</h3>
          {plan.workloads.slice(0, MOST_TOTALS).map((workload, index) => (
            <Totals key={index} workload={workload} />
          ))}
          <More total={plan.workloads.length} shown={MOST_TOTALS} noun="job" />
        </div>
      )}
    </>
  );
}

function FindingList({ workbench, findings }: { workbench: Workbench; findings: Diagnostic[] }): JSX.Element | null {
  if (findings.length === 0) return null;
  const ordered = GRAVEST_FIRST.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
  // An open explanation stays with its finding while others come and go.
  const repeats = new Map<string, number>();
  const keyOf = ({ rule, path }: Diagnostic): string => {
    const key = `${rule} ${path}`;
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
    return `${key} ${repeats.get(key)}`;
  };
  return (
    <>
      <ol class="findings">
        {ordered.slice(0, MOST_FINDINGS).map((finding) => (
          <Finding key={keyOf(finding)} workbench={workbench} finding={finding} />
        ))}
      </ol>
      <More total={findings.length} shown={MOST_FINDINGS} noun="finding" />
    </>
  );
}

function More({ total, shown, noun }: { total: number; shown: number; noun: string }): JSX.Element | null {
  return total > shown ? <p class="hint">And {count(total - shown, `more ${noun}`)}.</p> : null;
}

function uncheckedNotes({ unchecked, skipped }: Summary, lacksCluster: boolean): string[] {
  return [
    ...(lacksCluster ? ["The cluster, since its text cannot be used"] : []),
    ...unchecked,
    ...(skipped > 0 ? [`${count(skipped, "object")} of a kind that willrun does not check`] : []),
  ];
}

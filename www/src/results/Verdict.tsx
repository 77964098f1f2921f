import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Report, Summary } from "willrun";
import { Icon, type IconName } from "../Icon.js";
import { tally } from "../words.js";

/** A screen reader is told once typing pauses, not at every keystroke. */
const ANNOUNCE_AFTER_MS = 600;

function verdictOf({ errors, warnings, objects, skipped, unchecked }: Summary): { tone: IconName; words: string } {
  if (errors > 0) return { tone: "error", words: "It will not run as it is" };
  if (objects === skipped) return { tone: "info", words: "Nothing was checked" };
  if (warnings > 0) return { tone: "warning", words: "It may not run as meant" };
  return { tone: "sound", words: unchecked.length > 0 ? "Sound, as far as checked" : "Nothing stands in its way" };
}

export function Verdict({ report: { summary, diagnostics } }: { report: Report }): JSX.Element {
  const { tone, words } = verdictOf(summary);
  const gravest = diagnostics.find(({ severity }) => severity === tone);
  const news = [tally(summary), gravest?.message.replaceAll("`", "") ?? words].join(". ");
  const [announced, announce] = useState(news);
  useEffect(() => {
    const timer = setTimeout(() => announce(news), ANNOUNCE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [news]);
  return (
    <>
      <div class={`verdict ${tone}`}>
        <Icon name={tone} />
        <p>
          <strong>{words}</strong> <span>{tally(summary)}</span>
        </p>
      </div>
      <p class="unseen" role="status">
        {announced}
      </p>
    </>
  );
}

/** On a narrow screen the findings are far below the form, so this stays in view and leads to them. */
export function VerdictBar({ summary }: { summary: Summary }): JSX.Element {
  const { tone, words } = verdictOf(summary);
  const goToFindings = (bar: HTMLElement): void =>
    bar.parentElement?.querySelector<HTMLElement>(".results-pane .pane-body")?.focus();
  return (
    <button type="button" class={`verdict-bar ${tone}`} onClick={(event) => goToFindings(event.currentTarget)}>
      <Icon name={tone} /> <strong>{words}</strong> <span class="aside">{tally(summary)}</span>
    </button>
  );
}

import type { JSX } from "preact";
import type { Diagnostic, Fix } from "willrun";
import type { Workbench } from "../state/workbench.js";
import { Sentence } from "../ui/Prose.js";

export function Fixes({ workbench, finding }: { workbench: Workbench; finding: Diagnostic }): JSX.Element | null {
  const apply = (button: HTMLElement, fix: Fix): void => {
    // The button goes with its finding, and the focus must not go with it.
    const field = button
      .closest(".field-row")
      ?.querySelector<HTMLElement>(`[aria-describedby="${button.closest(".notes")?.id}"]`);
    (field ?? button.closest<HTMLElement>(".pane")?.querySelector<HTMLElement>("input, [tabindex]"))?.focus({
      preventScroll: true,
    });
    workbench.applyFix(finding, fix);
  };
  if (finding.fixes.length === 0) return null;
  return (
    <div class="fixes">
      {finding.fixes.map((fix) => (
        <button key={fix.title} type="button" class="primary" onClick={(event) => apply(event.currentTarget, fix)}>
          <span>
            <Sentence text={fix.title} />
          </span>
        </button>
      ))}
    </div>
  );
}

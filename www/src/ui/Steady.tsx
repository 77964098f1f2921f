import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

/**
 * Draws its child anew only when `data` has changed in content. The core gives new objects at every keystroke,
 * and most of them say the same as the old.
 */
export function Steady({ data, children }: { data: unknown; children: JSX.Element }): JSX.Element {
  return useMemo(() => children, [JSON.stringify(data)]);
}

import type { JSX } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

const PATHS = {
  error: `${RING}M5.9 5.9l4.2 4.2m0-4.2l-4.2 4.2`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.01",
  info: `${RING}M8 7.5v3.5m0-6v.01`,
  sound: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  undo: "M5.5 3l-3 3 3 3M2.5 6h7a3.5 3.5 0 0 1 0 7h-2",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7h2",
  add: "M8 3.5v9M3.5 8h9",
  close: "M4 4l8 8m0-8l-8 8",
  open: "M8 10V2.5m-3 3l3-3 3 3M2.5 10v3.5h11V10",
};

export type IconName = keyof typeof PATHS;

/** Decoration only: words beside it say the same. */
export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  /** It stays in the tab order, so that the focus is not lost when a last undo switches it off. */
  isOff?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, isOff = false, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="quiet"
      aria-label={label}
      title={label}
      aria-disabled={isOff}
      onClick={isOff ? undefined : onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

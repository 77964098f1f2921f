// The files of examples/, bundled into the page.
import { capitalised } from "./words.js";

export interface Example {
  /** Such as `jobs/pytorchjob`. */
  id: string;
  title: string;
  text: string;
}

const FILES = import.meta.glob<string>("../../examples/{jobs,faults,clusters}/*.{yaml,json}", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const JOBS = examplesIn("jobs", kindOf);
export const FAULTS = examplesIn("faults", inWords);
export const CLUSTERS = examplesIn("clusters", inWords);

export const OPENING_TEXT = JOBS.find(({ id }) => id === "jobs/pytorchjob")?.text ?? "";

function examplesIn(folder: string, titleOf: (name: string, text: string) => string): Example[] {
  const examples = Object.entries(FILES).flatMap(([path, text]) => {
    const [, itsFolder, name = ""] = /(\w+)\/([^/]+)\.\w+$/.exec(path) ?? [];
    // The editor holds `\n` whatever the checkout has, and an example is recognised by its text.
    return itsFolder === folder
      ? { id: `${folder}/${name}`, title: titleOf(name, text), text: text.replaceAll("\r\n", "\n") }
      : [];
  });
  return examples.sort((a, b) => a.title.localeCompare(b.title, "en"));
}

/** A job's file is named after its kind, with its system's name in front where two systems share a kind. */
function kindOf(name: string, text: string): string {
  const kinds = Array.from(text.matchAll(/^kind: (\w+)/gm), ([, kind = ""]) => kind);
  const kind = kinds.find((kind) => name.endsWith(kind.toLowerCase()));
  return kind ? `${inWords(name.slice(0, -kind.length))} ${kind}`.trim() : inWords(name);
}

function inWords(name: string): string {
  const words = name
    .replaceAll("-", " ")
    .replace(/\b(cpu|gpu|tpu|eks|gke|aks|aws)(?=s?\b)/g, (short) => short.toUpperCase());
  return capitalised(words);
}

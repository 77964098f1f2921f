// The core's words as elements. Nothing here makes markup out of text.
import type { JSX } from "preact";
import { splitAtCode } from "../words.js";

export function Sentence({ text }: { text: string }): JSX.Element {
  return <>{splitAtCode(text).map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</>;
}

/** The part of Markdown that the rules' pages use: paragraphs, lists and fenced code. */
export function Markdown({ text }: { text: string }): JSX.Element {
  const stretches = text.split(/^```\w*\n/m);
  return <>{stretches.map((stretch, index) => (index % 2 ? <pre key={index}>{stretch}</pre> : blocks(stretch)))}</>;
}

function blocks(prose: string): JSX.Element[] {
  const paragraphs = prose.split("\n\n").map((paragraph) => paragraph.trim());
  return paragraphs.filter(Boolean).map((paragraph) => {
    const [lead, ...items] = paragraph.split(/^- /m);
    return (
      <div key={paragraph}>
        {lead && (
          <p>
            <Sentence text={lead} />
          </p>
        )}
        {items.length > 0 && (
          <ul>
            {items.map((item) => (
              <li key={item}>
                <Sentence text={item} />
              </li>
            ))}
          </ul>
        )}
      </div>
    );
  });
}

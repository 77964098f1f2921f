const MOST_MEBIBYTES = 16;

/** A file's text, in the encodings that kubectl takes. It throws a sentence for the user. */
export async function readText(file: File): Promise<string> {
  if (file.size > MOST_MEBIBYTES * 2 ** 20) {
    throw new Error(
      `${file.name} is larger than the ${MOST_MEBIBYTES} MiB that this page opens. The command line tool can check it.`,
    );
  }
  const buffer = await file.arrayBuffer().catch((cause: unknown) => {
    throw new Error(`${file.name} cannot be read as a file.`, { cause });
  });
  const bytes = new Uint8Array(buffer);
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes("\0")) throw new Error(`${file.name} is not text. Open a YAML or JSON file.`);
  return text;
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

// What a browser downloads.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { wasmModule } from "../../scripts/lib/wasm.js";
import type { Context, Row } from "../lib/suite.js";

export default async function size({ buildPackage }: Context): Promise<Row[]> {
  await buildPackage();
  const ours = gzipSync(readFileSync(wasmModule), { level: 9 }).length / 1000;
  return [{ work: "The wasm module, gzipped", unit: "kB", ours, required: 1400 }];
}

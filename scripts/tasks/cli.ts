// node scripts/run.js cli: builds the release command line tool with whichever Rust is to be had, and prints its path.
import { buildCli } from "../lib/rust.js";

export default async function cli(): Promise<void> {
  console.log(await buildCli("release"));
}

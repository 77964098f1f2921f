// npm run bench [-- [--ray-crd FILE] [SUITE...]]
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join, parse, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Row, Suite } from "../../benches/lib/suite.js";
import { formatTable } from "../../benches/lib/table.js";
import { buildPackage } from "../lib/outputs.js";
import { inRoot } from "../lib/paths.js";
import { buildCli } from "../lib/rust.js";
import { announce, TaskError } from "../lib/task.js";

const DEFAULT_RAY_CRD = inRoot("../shared/crds/kuberay/ray.io_rayclusters.yaml");

export default async function bench(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { "ray-crd": { type: "string", default: DEFAULT_RAY_CRD } },
  });
  const rayCrd = resolve(process.env.INIT_CWD ?? ".", values["ray-crd"]);
  const names = readdirSync(inRoot("benches/suites")).map((file) => parse(file).name);
  const unknown = positionals.find((name) => !names.includes(name));
  if (unknown) throw new TaskError(`there is no benchmark "${unknown}"; the benchmarks are ${names.join(", ")}`);

  const rows: Row[] = [];
  const skipped: string[] = [];
  for (const name of positionals.length > 0 ? positionals : names) {
    try {
      rows.push(...(await measure(name, rayCrd)));
    } catch (error) {
      if (!(error instanceof TaskError)) throw error;
      skipped.push(`${name}: ${error.message}`);
    }
  }

  console.log(
    `\nTimes are CPU time, unless a row says otherwise. ${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}.\n`,
  );
  console.log(formatTable(rows));
  if (skipped.length > 0) throw new TaskError(["these benchmarks did not run:", ...skipped].join("\n  "));
}

async function measure(name: string, rayCrd: string): Promise<Row[]> {
  announce(`Measuring ${name}`);
  const { default: suite }: { default: Suite } = await import(`../../benches/suites/${name}.js`);
  const scratch = mkdtempSync(join(tmpdir(), "willrun-bench-"));
  try {
    return await suite({ scratch, rayCrd, cli: () => buildCli("release"), buildPackage: () => buildPackage(false) });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

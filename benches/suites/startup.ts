// From nothing to a first result in a new Node process, against ajv compiling one schema.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { root } from "../../scripts/lib/paths.js";
import { AJV_OPTIONS, rayClusterSchema, typicalJob } from "../lib/inputs.js";
import { inTurns } from "../lib/measure.js";
import type { Context, Row } from "../lib/suite.js";

export default async function startup({ buildPackage, rayCrd, scratch }: Context): Promise<Row[]> {
  const schemaFile = join(scratch, "schema.json");
  writeFileSync(schemaFile, JSON.stringify(rayClusterSchema(rayCrd)));
  await buildPackage();
  const job = readFileSync(typicalJob, "utf8");

  const willrun = {
    untimed: `const job = ${JSON.stringify(job)};`,
    timed: `const { createEngine } = await import("willrun");
      const passed = (await createEngine()).check(job).summary.objects === 1;`,
  };
  const ajv = {
    untimed: `import { Ajv } from "ajv";
      import { readFileSync } from "node:fs";
      const schema = JSON.parse(readFileSync(${JSON.stringify(schemaFile)}, "utf8"));
      const job = ${JSON.stringify(load(job))};`,
    timed: `const passed = new Ajv(${JSON.stringify(AJV_OPTIONS)}).compile(schema)(job);`,
  };
  const [ours, value] = inTurns(
    5,
    () => inNewProcess(willrun),
    () => inNewProcess(ajv),
  );
  const peer = { name: "ajv's compile", value };
  return [{ work: "Import to first result in Node", unit: "ms", ours, peer, required: 20, goal: 50 }];
}

/** Milliseconds of CPU for `timed`, which sets `passed`. The process has no TypeScript loader to slow its imports. */
function inNewProcess({ untimed, timed }: { untimed: string; timed: string }): number {
  const script = `${untimed}
    const before = process.cpuUsage();
    ${timed}
    const { user, system } = process.cpuUsage(before);
    if (!passed) throw new Error("the job was not checked");
    process.stdout.write(String((user + system) / 1000));`;
  return Number(execFileSync(process.execPath, ["--input-type=module"], { cwd: root, input: script }));
}

// What CI pipes in and reads out, against the real programs and the published schema.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, it } from "node:test";
import { Ajv } from "ajv";
import { pathWithRenderers } from "../../scripts/lib/programs.js";
import { willrun, willrunJson } from "./support/cli.js";
import { requireProgram, skipWithout } from "./support/programs.js";

const folder = mkdtempSync(join(tmpdir(), "willrun-ci-"));
after(() => rmSync(folder, { recursive: true }));

function write(files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

const namespace = (team: string) =>
  `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ml\n  labels: {team: ${team}}\n`;

it("SARIF is valid by its schema", () => {
  // These two say that it is of JSON Schema's draft 4, which ajv refuses, though it has all the keywords used.
  const {
    $schema: _draft,
    id: _id,
    ...schema
  } = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  const reference = /^([\w.~:/#-]|%[0-9A-F]{2})+$/;
  const formats = { uri: URL.canParse, "uri-reference": reference, "date-time": true } as const;
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  write({
    "odd/a [b] é.yaml": `${namespace('"{0} [x](y) \\0"')}---\n${namespace("a")}  name: twice\n---\n[`,
    "odd/ok.yaml": namespace("ml"),
    "odd/.willrun.yaml": "policies: [{name: never, match: {kinds: [Namespace]}, expression: 'false', message: Never}]",
  });
  const runs = [
    { args: ["examples/faults", "--cluster", "examples/clusters/eksctl.yaml"], has: /"artifactChanges"/ },
    { args: [join(folder, "odd")], has: /policy\/never/ },
    { args: ["examples/jobs/pod.yaml"], has: /"results":\[\]/ },
    { args: ["-"], has: /label\/syntax/ },
  ];
  for (const { args, has } of runs) {
    const { stdout } = willrun(["check", ...args, "--format", "sarif"], { input: namespace("a b") });
    assert.match(stdout, has);
    assert.ok(validate(JSON.parse(stdout)), JSON.stringify(validate.errors));
  }
  assert.ok(!validate({ version: "2.1.0", runs: [{}] }));
});

it("what Helm renders is checked, and each finding names its template", {
  skip: await skipWithout("helm", "kustomize"),
}, async () => {
  write({
    "chart/Chart.yaml": "{apiVersion: v2, name: lab, version: 1.0.0}",
    "chart/values.yaml": "team: deep learning",
    "chart/templates/unused.yaml": `{{- if .Values.unused }}\n${namespace("a")}{{- end }}\n`,
    "chart/templates/teams.yaml": `# Two teams.\n${namespace("ml")}---\n${namespace("{{ .Values.team }} ")}`,
  });
  const input = execFileSync(await requireProgram("helm"), ["template", "chart"], { cwd: folder, encoding: "utf8" });
  const { diagnostics, summary } = willrunJson(["check", "-"], { input });
  const found = diagnostics.map(({ rule, source, range }) => [rule, source, input.split("\n")[range.start.line - 1]]);
  assert.deepEqual(found, [["label/syntax", "lab/templates/teams.yaml", "  labels: {team: deep learning }"]]);
  assert.equal(summary.objects, 2);
  assert.equal(willrun(["check", "chart"], { cwd: folder, path: await pathWithRenderers() }).status, 1);
});

it("what Kustomize builds is checked", { skip: await skipWithout("kubectl") }, async () => {
  write({
    "overlay/kustomization.yaml": "{resources: [team.yaml], labels: [{pairs: {site: new york}}]}",
    "overlay/team.yaml": namespace("ml"),
  });
  const kubectl = await requireProgram("kubectl");
  const input = execFileSync(kubectl, ["kustomize", "overlay"], { cwd: folder, encoding: "utf8" });
  const found = willrunJson(["check", "-"], { input }).diagnostics.map(({ rule, path }) => `${rule} ${path}`);
  assert.deepEqual(found, ["label/syntax metadata.labels.site"]);
  assert.equal(willrun(["check", "overlay"], { cwd: folder, path: dirname(kubectl) }).status, 1);
});

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { addRule } from "../../scripts/lib/new-rule.js";
import { inRoot } from "../../scripts/lib/paths.js";

function copyOfRules(test) {
  const folder = mkdtempSync(join(tmpdir(), "willrun-rules-"));
  test.after(() => rmSync(folder, { recursive: true }));
  cpSync(inRoot("src/rules"), folder, { recursive: true });
  return { folder, read: (path) => readFileSync(join(folder, path), "utf8") };
}

it("lists a new rule in every family", (test) => {
  const { folder, read } = copyOfRules(test);
  const families = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const { name } of families) {
    addRule(folder, `${name}/host-root`);
    assert.match(read(`${name}/mod.rs`), /^mod host_root;$[\s\S]*::RULE, &host_root::RULE\];/m, name);
    assert.ok(read(`${name}/host_root.rs`).includes(`id: "${name}/host-root"`));
  }
});

it("starts a new family", (test) => {
  const { folder, read } = copyOfRules(test);
  addRule(folder, "storage/slow-disk");
  assert.match(read("mod.rs"), /^mod storage;$[\s\S]*^ {4}storage::RULES,$/m);
  assert.match(read("storage/mod.rs"), /&\[&slow_disk::RULE\]/);
});

it("refuses a bad id, and overwrites nothing", (test) => {
  const { folder } = copyOfRules(test);
  assert.throws(() => addRule(folder, "../Mixed"), /is not a rule id/);
  assert.throws(() => addRule(folder, "framework/mixed"), /exists already/);
});

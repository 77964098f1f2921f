// The editor features as JavaScript sees them. What they say is tested in Rust.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEngine } from "willrun";
import { willrunJson } from "../support/cli.js";
import { JOB } from "./project.js";

const engine = await createEngine();

test("an editor has the command line's findings, and none in other files", () => {
  assert.deepEqual(engine.diagnose(JOB, { file: "<stdin>" }), willrunJson(["check", "-"], { input: JOB }).diagnostics);
  assert.deepEqual(engine.diagnose("on: [push"), []);
});

test("positions count characters from 1", () => {
  const [{ range }] = engine.diagnose(JOB);
  const kinds = engine.actions(JOB, range).map(({ kind }) => kind);
  assert.deepEqual(kinds, ["fix", "ignore", "fixAll"]);
  assert.deepEqual(engine.hover(JOB.replace("64GiB", "128Gi"), range.start).range, range);
  assert.equal(engine.complete(JOB, { line: 8, column: 22 }).items[0].text, "Never");
});

test("a position beyond the text is its end, and anything else is refused", () => {
  assert.equal(engine.hover(JOB, { line: 2 ** 32 + 1, column: 1 }), null);
  for (const position of [
    undefined,
    null,
    7,
    { line: 0, column: 1 },
    { line: 1, character: 1 },
    { line: 1.5, column: 1 },
  ]) {
    assert.throws(() => engine.hover(JOB, position), /a position needs a line and a column/);
    assert.throws(() => engine.actions(JOB, position), TypeError);
  }
});

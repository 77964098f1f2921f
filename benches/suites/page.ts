// The built page in Chromium: what a keystroke costs its main thread, and what a visitor downloads.
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium, type Locator, type Page } from "playwright-core";
import { buildPage } from "../../scripts/lib/outputs.js";
import { servePage } from "../../scripts/lib/page-server.js";
import { inRoot } from "../../scripts/lib/paths.js";
import { requireProgram } from "../../scripts/lib/programs.js";
import { typicalJob } from "../lib/inputs.js";
import { median } from "../lib/measure.js";
import type { Context, Row } from "../lib/suite.js";

const FRAME_MS = 16;
/** Below this, a stall is not felt. */
const LONG_TASK_MS = 50;
const WARM_UP_KEYS = 20;
const KEYS = 60;

export default async function page({ buildPackage }: Context): Promise<Row[]> {
  const executablePath = await requireProgram("chromium");
  await buildPackage();
  buildPage();
  const [server, browser] = [await servePage(), await chromium.launch({ executablePath })];
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(server.address);
    await page.getByRole("button", { name: "Try a sample" }).click();
    return [...(await typing(page)), { work: "The page, all files gzipped", unit: "kB", ours: size(), required: 1000 }];
  } finally {
    await browser.close();
    server.close();
  }
}

async function typing(page: Page): Promise<Row[]> {
  const job = readFileSync(typicalJob, "utf8");
  const editor = page.getByRole("textbox", { name: "Job manifest" });
  const name = page.getByLabel("Name", { exact: true });
  const clock = await threadClock(page);
  const settled = async (): Promise<void> => {
    await page.waitForFunction(() => document.querySelector("[aria-busy=true]") === null);
  };
  const cost = async (work: () => Promise<void>): Promise<number> => {
    const before = await clock();
    await work();
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
    return (await clock()) - before;
  };
  /** Every other key makes the job's name wrong, so each brings a finding or takes it away. */
  const keystroke = async (target: Locator): Promise<number> => {
    await settled();
    if (target === editor)
      await editor
        .locator(".cm-line", { hasText: /^ {2}name: / })
        .first()
        .click();
    await target.press("End");
    const costs = [];
    for (let key = 0; key < WARM_UP_KEYS + KEYS; key++) {
      costs.push(await cost(() => page.keyboard.press(key % 2 ? "Backspace" : "_")));
    }
    return median(costs.slice(WARM_UP_KEYS));
  };
  const open = async (text: string): Promise<void> => {
    await page.locator("input[type=file]").setInputFiles({ name: "job.yaml", mimeType: "", buffer: Buffer.from(text) });
  };
  const row = (work: string, ours: number, required = FRAME_MS): Row => ({ work, unit: "ms", ours, required });

  await open(job);
  await editor.getByText("RayCluster").first().waitFor();
  const rows = [
    row("Keystroke to findings, in the editor", await keystroke(editor)),
    row("Keystroke to findings, in the form", await keystroke(name)),
  ];
  await open(Array.from({ length: Math.ceil(1e6 / job.length) }, () => job).join("---\n"));
  await page.getByText("The text has").waitFor();
  rows.push(row("Keystroke in a 1 MB file, in the editor", await keystroke(editor)));
  rows.push(
    row("The pause after it, until its findings", await cost(() => editor.press("_").then(settled)), LONG_TASK_MS),
  );
  rows.push(row("Keystroke in a 1 MB file, in the form", await keystroke(name)));
  return rows;
}

/** Milliseconds of CPU that the page's main thread has spent: scripts, style, layout and paint. */
async function threadClock(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
}

function size(): number {
  const entries = readdirSync(inRoot("www/dist"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => `${parentPath}/${name}`);
  return files.reduce((sum, file) => sum + gzipSync(readFileSync(file), { level: 9 }).length, 0) / 1000;
}

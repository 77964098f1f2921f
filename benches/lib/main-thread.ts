// Milliseconds of CPU that a page's main thread spends, as Chromium counts them.
import type { CDPSession, Page } from "playwright-core";
import { median } from "./measure.js";

const WARM_UP_KEYS = 40;
const MEASURED_KEYS = 60;

interface Cost {
  /** Scripts, style and layout. */
  laidOut: number;
  /** Every task until the next frame is out. */
  painted: number;
}

interface TraceEvent {
  pid: number;
  tid: number;
  /** Microseconds of its thread's CPU. */
  tdur?: number;
  args?: { name?: string };
}

/** The median over `keys`, pressed in turn. A key that does nothing shows what the measuring costs, which is taken off. */
export async function keystrokeCost(page: Page, keys: string[]): Promise<Cost> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const costOf = async (key: string): Promise<Cost> => {
    const before = await spent(session);
    await page.keyboard.press(key);
    await page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))");
    return minus(await spent(session), before);
  };
  const costs: Cost[] = [];
  for (let turn = 0; turn < WARM_UP_KEYS + MEASURED_KEYS; turn++) {
    const cost = minus(await costOf(keys[turn % keys.length] ?? ""), await costOf("Shift"));
    if (turn >= WARM_UP_KEYS) costs.push(cost);
  }
  await session.detach();
  return { laidOut: median(costs.map(({ laidOut }) => laidOut)), painted: median(costs.map(({ painted }) => painted)) };
}

async function spent(session: CDPSession): Promise<Cost> {
  const { metrics } = await session.send("Performance.getMetrics");
  const of = (part: string): number =>
    1000 * (metrics.find(({ name }) => name === `${part}Duration`)?.value ?? Number.NaN);
  return { laidOut: of("Script") + of("RecalcStyle") + of("Layout"), painted: of("Task") };
}

function minus(a: Cost, b: Cost): Cost {
  return { laidOut: a.laidOut - b.laidOut, painted: a.painted - b.painted };
}

export async function longestTask(page: Page, work: () => Promise<void>): Promise<number> {
  const browser = page.context().browser();
  await browser?.startTracing(page, { categories: ["toplevel"] });
  await work();
  const events: TraceEvent[] = JSON.parse(String(await browser?.stopTracing())).traceEvents;
  const mains = events.filter(({ args }) => args?.name === "CrRendererMain");
  const tasks = events.filter(({ pid, tid }) => mains.some((main) => main.pid === pid && main.tid === tid));
  return Math.max(...tasks.map(({ tdur = 0 }) => tdur)) / 1000;
}

// What a released page stored opens whole. Never edit the files in tests/released.
import { readFileSync } from "node:fs";
import { inRoot } from "../../../scripts/lib/paths.js";
import { describePage } from "./journeys.js";
import type { Visitor } from "./visitor.js";

const stored = (name: string) => readFileSync(inRoot("tests/released/108c7a7", name), "utf8");
const DRAFT: Record<string, string> = JSON.parse(stored("draft.json"));

/** The cluster has no GPU, and the config switches off the job's other finding. */
async function seesStoredTexts(visitor: Visitor): Promise<void> {
  await visitor.seesText(JSON.parse(DRAFT["willrun:/tools/will-run/:job"]));
  await visitor.seesRules("accelerator/exceeds-node");
}

await describePage("what a released page stored", (journey) => {
  journey("a share link opens with its job, cluster and config", seesStoredTexts, {
    path: stored("share-link.txt").trim(),
  });

  journey("a draft opens with its job, cluster and config", async (visitor) => {
    await visitor.page.addInitScript((draft) => Object.assign(localStorage, draft), DRAFT);
    await visitor.visit(visitor.page.url());
    await seesStoredTexts(visitor);
  });
});

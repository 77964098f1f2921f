import assert from "node:assert/strict";
import { describePage } from "./site.js";

const SCREENS = [
  { colorScheme: "light", viewport: { width: 390, height: 800 } },
  { colorScheme: "dark", viewport: { width: 1024, height: 768 } },
  { colorScheme: "light", viewport: { width: 1920, height: 1080 } },
] as const;

await describePage("the page's looks", (journey) => {
  for (const screen of SCREENS) {
    const { colorScheme, viewport } = screen;
    journey(
      `${colorScheme} at ${viewport.width} pixels, it fits and axe finds nothing`,
      async (visitor) => {
        await visitor.meetsNoBarrier();
        await visitor.field("Label 1 value").fill("long".repeat(40));
        await visitor.field("CPU", "Worker").clear();
        await visitor.seesRules("label/syntax", "cpu/undetectable");
        await visitor.findings.getByText("About").first().click();
        await visitor.button("Paste").click();
        await visitor.meetsNoBarrier();
        assert.equal(await visitor.page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
      },
      screen,
    );
  }

  journey("the Tab key passes through the editor", async (visitor) => {
    await visitor.editor.press("Tab");
    assert.equal(await visitor.page.locator(":focus").getAttribute("aria-label"), "Cluster to check against");
  });
});

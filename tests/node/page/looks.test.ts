import assert from "node:assert/strict";
import { describePage } from "./journeys.js";
import { settles } from "./visitor.js";

const SCREENS = [
  { colorScheme: "light", viewport: { width: 390, height: 800 } },
  { colorScheme: "dark", viewport: { width: 1024, height: 768 } },
  { colorScheme: "light", viewport: { width: 1920, height: 1080 } },
] as const;

/** What the page would have to be scrolled sideways for. */
function overflowing(): string[] {
  const boxes = [document.documentElement, ...document.querySelectorAll(".pane, .pane-body, .verdict")];
  return boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className);
}

await describePage("the page's looks", (journey) => {
  for (const screen of SCREENS) {
    const { colorScheme, viewport } = screen;
    journey(
      `${colorScheme} at ${viewport.width} pixels, each part fits and axe finds nothing`,
      async (visitor) => {
        const view = (name) => (viewport.width < 760 ? visitor.button(name).click() : undefined);
        const looksRight = async () => {
          await visitor.meetsNoBarrier();
          assert.deepEqual(await visitor.page.evaluate(overflowing), []);
        };
        await visitor.button("Cluster").click();
        await visitor.field("Sample cluster").selectOption("clusters/pools");
        await looksRight();
        await visitor.button("Job").click();
        await visitor.field("Template").selectOption("jobs/rayjob");
        await visitor.field("Name").fill("long".repeat(40));
        await visitor.field("Replicas").fill("99");
        await view("YAML");
        await looksRight();
        await view(/^Answer/);
        await visitor.seesIn("Placement", /No place for/);
        await visitor.findings.getByText("About").first().click();
        await looksRight();
        await visitor.findings
          .getByRole("button", { name: /characters/ })
          .first()
          .click();
        await visitor.hasFocus(visitor.field("Name"));
        await looksRight();
      },
      screen,
    );
  }

  journey("the Tab key passes through the editor", async (visitor) => {
    await visitor.editor.press("Tab");
    await visitor.hasFocus(visitor.field("Cluster to check against"));
  });

  journey("the other colours can be chosen, and stay", async (visitor) => {
    const background = () => visitor.region("Answer").evaluate((pane) => getComputedStyle(pane).backgroundColor);
    assert.equal(await background(), "rgb(255, 255, 255)");
    await visitor.button("Use dark colours").click();
    await visitor.visit(visitor.page.url());
    await settles(background, "rgb(21, 28, 32)");
  });
});

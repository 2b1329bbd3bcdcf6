import { join } from "node:path";
import { expect } from "@playwright/test";
import { MAIN, region, SAMPLES, test, upload } from "./page";

test("a build opens with its verdict, and its treemap is to scale", MAIN, async ({ page }) => {
  upload("builds", "fir-build", join(SAMPLES, "fir-build-synthetic"));
  await page.goto("/projects/builds/runs/fir-build");
  await expect(region(page, "Verdict")).toContainText("-0.250 ns on clk_kernel");
  await page.getByRole("link", { name: "See the build" }).click();
  await expect(region(page, "Verdict")).toContainText("a carried dependence, at fir.cpp:24");
  const treemap = region(page, "Treemap: Resources by kernel, routed");
  const areaOf = (title: string) =>
    treemap
      .locator("svg svg", { hasText: title })
      .evaluate((tile) => Number(tile.getAttribute("width")) * Number(tile.getAttribute("height")));
  expect((await areaOf("fir: ")) / (await areaOf("Platform: "))).toBeCloseTo(14168 / 7000, 3);
  await treemap.getByLabel("Area by").selectOption("bram");
  await expect(treemap).toContainText("fir: 164 BRAM");
  expect((await areaOf("fir: ")) / (await areaOf("Platform: "))).toBeCloseTo(164 / 16, 3);
});

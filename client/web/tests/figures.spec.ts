// What people type into fields, and figures that could be misread.
import { expect } from "@playwright/test";
import { column, MAIN, needsCorpus, region, test, TimelineOnPage, upload } from "./page";

test(
  "a bad number gets a sentence and no result, and a written-out one works",
  MAIN,
  async ({ page }) => {
    await page.goto("/projects/samples/runs/chain/stalls");
    const plan = region(page, "Plan a delayed capture");
    for (const [typed, iteration] of [
      ["1,000", "1000"],
      ["900 ", "900"],
    ] as const) {
      await plan.getByLabel("First iteration").fill(typed);
      await expect(plan).toContainText(`start_iteration=${iteration}`);
    }
    for (const typed of ["abc", "1,5", "0"]) {
      await plan.getByLabel("First iteration").fill(typed);
      await expect(plan.getByRole("alert")).toContainText(`“${typed}” is not a whole number`);
      await expect(plan.getByRole("article")).toHaveCount(0);
    }
  },
);

test("the plan's settings are copied", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/projects/samples/runs/chain/stalls?iteration=900");
  await page.getByRole("button", { name: "Copy" }).last().click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^start_iteration=900$/m,
  );
});

test("a short hash filters runs, and a number is found as it is shown", async ({ page }) => {
  const metrics = [1234567.89, 2, 3, 4, 5, 6].flatMap((value, i) => ["--metric", `m${i}=${value}`]);
  upload("hashes", "wanted", "--commit", "0123456789".repeat(4), ...metrics);
  upload("hashes", "other", "--commit", "f".repeat(40), ...metrics);
  await page.goto("/projects/hashes?filter=commit+%3D+0123456");
  await expect(column(page.getByRole("table"), 2)).toHaveText(["wanted"]);
  await page.getByRole("link", { name: "wanted" }).click();
  await page.getByLabel("Find in Metrics").fill("1,234,568");
  await expect(column(region(page, "Metrics given at upload"), 0)).toHaveText(["m0"]);
});

test("two values of one quantity are told apart, or are one", async ({ page }) => {
  needsCorpus();
  await page.goto("/projects/corpus/runs/matmul/stalls?kind=stream");
  // Over the five whole rounds of 17 iterations that follow the warm-up.
  await expect(region(page, "Plan a delayed capture")).toContainText(
    "Mean period from there on787 cycles",
  );
  await expect(region(page, "Stalls")).toContainText("Stalls on stream were not traced");
  await page.goto("/projects/corpus/runs/memtile/stalls");
  await expect(region(page, "Tiles")).toContainText("16,736");
  expect((await new TimelineOnPage(page, "Tiles").view())[1]).toBeGreaterThanOrEqual(16_736);
});

test("a range says which of its figures are cut at its edges", async ({ page }) => {
  await page.goto("/projects/samples/runs/fir/timeline?range=186500000_186600000");
  await expect(
    region(page, "Selected range").getByRole("region", { name: /Kernel exec/ }),
  ).toContainText("Total inside the range");
});

test("a range's percentiles follow its other figures", async ({ page }) => {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  let summaries = 0;
  await page.route("**/GetSummary*", async (route) => {
    if (++summaries > 1) await released;
    await route.continue();
  });
  await page.goto("/projects/samples/runs/fir/timeline?range=186500000_186600000");
  const range = region(page, "Selected range");
  await expect(range).toContainText("Percentiles follow.");
  await expect(range).toContainText("Total inside the range");
  await expect(range).not.toContainText("p95");
  release();
  await expect(range).toContainText("p95");
  await expect(range).not.toContainText("Percentiles follow.");
});

test("one port is no ports", async ({ page }) => {
  await page.goto("/projects/samples/runs/fir/guidance?others.find=at+most+1+");
  await expect(region(page, "Met, or without data")).toContainText("at most 1 port");
  await expect(page.getByRole("main")).not.toContainText(/\b1 (ports|units)/);
});

test("a counter's label stands on the page's own colour in the dark theme", async ({ page }) => {
  needsCorpus();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/projects/corpus/runs/power/timeline?tracks=power");
  const timeline = new TimelineOnPage(page);
  const [start, end] = await timeline.view();
  const label = await timeline.root.locator("div.label").first().innerText();
  expect(await timeline.colorAt(label, start + (3 * (end - start)) / 1000)).toBe("#13171f");
});

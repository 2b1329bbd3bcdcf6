// What an address keeps, where Back leads, and where a jump lands.
import { expect } from "@playwright/test";
import { column, MAIN, needsCorpus, region, test, TimelineOnPage } from "./page";

const FIR = "/projects/samples/runs/fir";

test("a link keeps the zoom of the diagram and of the graph", MAIN, async ({ page }) => {
  for (const [address, param] of [
    [`${FIR}/diagram`, "design0.view"],
    ["/projects/samples/runs/hang/stalls", "graph.view"],
  ] as const) {
    await page.goto(address);
    const transform = () =>
      page
        .locator(".react-flow__viewport")
        .evaluate((view) => new DOMMatrix(view.style.transform).a);
    await page.locator(".graph").hover();
    const opened = await transform();
    await page.mouse.wheel(0, -200);
    await expect(page).toHaveURL(new RegExp(param));
    const wheeled = page.url();
    expect(await transform()).toBeGreaterThan(opened);
    await page.getByRole("button", { name: "Zoom In", exact: true }).click();
    await expect(page).not.toHaveURL(wheeled);
    const zoomed = await transform();
    await page.reload();
    await expect.poll(transform).toBeCloseTo(zoomed, 2);
  }
});

test("a link keeps the scroll and the folded groups beside a selected span", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("/projects/pair/runs/old/timeline");
  const timeline = new TimelineOnPage(page);
  await timeline.click("worker 00", 5);
  await expect(region(page, "Selected span")).toBeVisible();
  const labels = timeline.root.locator(".labels");
  await labels.evaluate((element) => element.scrollTo(0, 300));
  await expect(page).toHaveURL(/scroll=300/);
  await page.reload();
  await expect(region(page, "Selected span")).toBeVisible();
  await timeline.view();
  expect(await labels.evaluate((element) => element.scrollTop)).toBe(300);
  await labels.evaluate((element) => element.scrollTo(0, 0));
  await timeline.root.locator(".label.group").first().click();
  await page.reload();
  await expect(region(page, "Selected span")).toBeVisible();
  await timeline.view();
  await expect(timeline.root.locator("div.label")).toHaveCount(0);
});

test(
  "Back undoes paging, filtering and a change of metric, and the test goes along",
  MAIN,
  async ({ page }) => {
    await page.goto("/projects/many/runs");
    const first = column(page.getByRole("table"), 2).first();
    await page.getByRole("button", { name: "Next page" }).click();
    await expect(first).toHaveText("r2");
    await page.getByLabel("Filter").fill("order = 7");
    await page.keyboard.press("Enter");
    await expect(first).toHaveText("r7");
    await page.evaluate(() => history.back());
    await expect(first).toHaveText("r2");
    await page.evaluate(() => history.back());
    await expect(first).toHaveText("r52");

    await page.goto("/projects/samples?test=fir");
    await page.getByRole("link", { name: "History" }).click();
    await expect(page.getByLabel("Metric")).toHaveValue("cu.total_ms");
    await page.getByLabel("Metric").selectOption("kernel.total_ms");
    await page.evaluate(() => history.back());
    await expect(page.getByLabel("Metric")).toHaveValue("cu.total_ms");
    await page.getByRole("link", { name: "Changes", exact: true }).click();
    await expect(page.getByLabel("Test")).toHaveValue("fir");
  },
);

test(
  "a field keeps its keys, and search starts in the view and counts every Enter",
  MAIN,
  async ({ page }) => {
    await page.goto(
      "/projects/pair/runs/dense-old/timeline?tracks=worker+1&from=100005000&to=100200000",
    );
    const timeline = new TimelineOnPage(page);
    await page.getByLabel("Search spans").fill("st");
    await timeline.hover("worker 1", 100.1);
    await timeline.hover("worker 1", 100.11);
    await page.keyboard.type("ep");
    await expect(page.getByLabel("Search spans")).toHaveValue("step");
    for (let i = 0; i < 5; i++) await page.keyboard.press("Enter");
    await expect(region(page, "Selected span")).toContainText("Start100.05 ms");
  },
);

test("odd addresses give a page", async ({ page }) => {
  await page.goto("/projects/samples/runs/firmware/functions?profile=");
  await expect(region(page, "Flat profile")).toBeVisible();
  await page.goto("/projects/samples/runs/firmware/functions?profile=other");
  await expect(page.getByRole("alert")).toContainText("other");
  await page.goto(`${FIR}/timeline?tracks=DDR[0]|100%`);
  await expect(page.getByLabel("Filter tracks")).toHaveValue("DDR[0]|100%");
});

test("advice names its subject, and a jump shows its row with a margin", MAIN, async ({ page }) => {
  needsCorpus();
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto("/projects/corpus/runs/motor");
  await page.getByRole("link", { name: "The host", exact: true }).click();
  await expect(region(page, "HOST_BOUND")).toBeInViewport();
  await expect(region(page, "CU_UTIL")).toContainText("krnl_calculateCurVelModel_1");
  await region(page, "HOST_WRITE_TRANSFER_SIZE")
    .getByRole("link", { name: "Show on the timeline" })
    .first()
    .click();
  const timeline = new TimelineOnPage(page);
  const row = timeline.root.locator(".label[aria-current]");
  await expect(row).toHaveText("Write");
  await expect(row).toBeInViewport();
  // The longest write, in the trace's own file.
  const [start, end] = await timeline.view();
  expect(start).toBeLessThan(12737.665 - 0.05);
  expect(end).toBeGreaterThan(12738.094 + 0.05);
});

test(
  "the selected stall stays in sight in the list and on the timeline",
  MAIN,
  async ({ page }) => {
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.goto("/projects/samples/runs/chain/stalls");
    const stalls = region(page, "Stalls");
    await stalls.getByRole("button", { name: "Explain" }).last().click();
    const timeline = new TimelineOnPage(page, "Tiles");
    await expect(timeline.root.locator(".label[aria-current]")).toBeInViewport();
    await expect(stalls.locator("tr.selected")).toBeInViewport();
    await page.getByLabel("Shortest stall").fill("900,000,000");
    await expect(stalls.locator("tbody tr")).toHaveClass(["selected"]);
  },
);

test("tabs without data look so", async ({ page }) => {
  await page.goto(FIR);
  await expect(page.getByRole("navigation").locator(".empty")).toHaveText([
    "Build",
    "AI Engine stalls",
    "Functions",
  ]);
});

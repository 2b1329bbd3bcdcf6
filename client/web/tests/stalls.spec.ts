import { expect, type Page } from "@playwright/test";
import { column, MAIN, region, test, TimelineOnPage } from "./page";

const RED = "rgb(213, 48, 0)";

async function expectPaths(page: Page, waiter: string, net: number) {
  const graph = region(page, "Graph");
  await expect(graph.locator(".blocked .box b")).toHaveText([waiter]);
  await expect(graph.locator(`[data-id="${net}"] .react-flow__edge-path`)).toHaveCSS("stroke", RED);
}

test(
  "a stall that is chosen in the list or on the timeline has its path drawn in red",
  MAIN,
  async ({ page }) => {
    await page.goto("/projects/samples/runs/hang/stalls");
    await expect(region(page, "Diagnosis")).toContainText("A deeper FIFO on net1");
    await expect(region(page, "Diagnosis")).toContainText(
      /Culprits: gr.k\[0\].*Observed: Tile 24,0/,
    );
    await expect(
      page.getByRole("button", { name: "Tile 24,0, gr.k[1]: stalled 99.9 %" }),
    ).toHaveText("100");
    // 101 cycles on a lock and 9,882 on a stream, of 10,000.
    await expect(
      page.getByRole("button", { name: "Tile 25,0, gr.k[0]: stalled 99.8 %" }),
    ).toHaveText("100");
    await expect(column(region(page, "Stalls"), 4)).toHaveText(["lock", "lock", "stream"]);

    await region(page, "Stalls").getByRole("row", { name: "24,0" }).getByRole("button").click();
    await expect(region(page, "Selected stall")).toContainText(
      /^.gr.k\[1\] waits for its input buffer buf1/,
    );
    await expectPaths(page, "gr.k[1]", 2);
    const holder = region(page, "Graph").locator('[data-id="1"] .react-flow__edge-path');
    await expect(holder).not.toHaveCSS("stroke", RED);
    await expect(holder).toHaveCSS("stroke-dasharray", "7px, 5px");

    await page.getByLabel("Filter tracks").fill("25,0*stream");
    const timeline = new TimelineOnPage(page, "Tiles");
    await expect(timeline.root.locator("div.label")).toHaveCount(1);
    await timeline.click(await timeline.root.locator("div.label").innerText(), 5000);
    await expect(region(page, "Selected stall")).toContainText(
      "gr.k[0] cannot write to gr.k[1]/in",
    );
    await page.reload();
    await expectPaths(page, "gr.k[0]", 1);
  },
);

test("300 kernels stay usable", async ({ page }) => {
  await page.goto("/projects/samples/runs/chain/stalls");
  await expect(region(page, "Tile array").getByRole("button")).toHaveCount(300);
  await page.getByRole("button", { name: /^Tile 3,5, gr.k\[29\]/ }).click();
  await page.getByLabel("Shortest stall").fill("5000");
  await expect(column(region(page, "Stalls"), 3)).toHaveText(["gr.k[29]"]);
  await region(page, "Stalls").locator("tbody button").click();
  await expect(region(page, "Selected stall")).toContainText("gr.out0");
  // The view has moved to the path, at a size that can be read.
  const box = region(page, "Graph").locator(".blocked .box");
  await expect(box).toContainText("gr.k[29]");
  await expect(box).toBeInViewport();
  await expect.poll(async () => (await box.boundingBox())!.height).toBeGreaterThan(40);

  // The first kernel waits for the last through 28 others.
  await page.goto("/projects/samples/runs/chain/stalls?tile=0,0&min_cycles=5000");
  await region(page, "Stalls").getByRole("button", { name: "Explain" }).click();
  await expect(box).toContainText("gr.k[0]");
  await expect.poll(async () => (await box.boundingBox())!.height).toBeGreaterThan(40);
  await region(page, "Selected stall").getByRole("button", { name: "gr.out0" }).click();
  await expect(region(page, "Graph").locator(".box").getByText("gr.out0")).toBeVisible();
});

test("the stalls are sorted, and a list that is cut off says so", async ({ page }) => {
  await page.goto("/projects/samples/runs/hang/stalls");
  const stalls = region(page, "Stalls");
  await stalls.getByRole("button", { name: "Duration" }).click();
  await expect(column(stalls, 1)).toHaveText(["9,990", "9,882", "101"]);
  await expect(page).toHaveURL(/stalls.sort=-duration_cycles/);
  await expect(stalls.getByRole("note")).toHaveCount(0);
  await page.goto("/projects/array/runs/long/stalls");
  await expect(stalls.getByRole("note")).toContainText("Only the earliest 1,000");
});

test("a delayed capture is planned, or the page says what the trace lacks", async ({ page }) => {
  await page.goto("/projects/samples/runs/chain/stalls");
  const plan = region(page, "Plan a delayed capture");
  await plan.getByLabel("First iteration").fill("900");
  await expect(plan.getByRole("article")).toHaveText([
    /iteration 900, start after [\d,]+ cycles.*start_type=time/s,
    /start_iteration=900.*--graph-iterator-event/s,
  ]);
  await page.goto("/projects/samples/runs/hang/stalls");
  await expect(plan.getByRole("note")).toContainText("iteration");
});

test("a large graph opens on its blocked kernel, or on the one that stalled longest", async ({
  page,
}) => {
  for (const [run, kernel] of [
    ["samples/runs/chain", "gr.k[29]"],
    ["array/runs/early", "gr.k[13]"],
  ] as const) {
    await page.goto(`/projects/${run}/stalls`);
    await expect(region(page, "Graph").getByText(kernel)).toBeInViewport();
    await expect(region(page, "Graph").getByText("gr.k[0]")).toHaveCount(0);
  }
});

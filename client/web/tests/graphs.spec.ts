import { expect, type Locator } from "@playwright/test";
import { MAIN, needsCorpus, region, test } from "./page";

test.use({ viewport: { width: 1280, height: 720 } });

const zoomOf = (graph: Locator) =>
  graph.locator(".react-flow__viewport").evaluate((view) => new DOMMatrix(view.style.transform).a);

test(
  "banks are merged, and the units open in view at a size that can be read",
  MAIN,
  async ({ page }) => {
    needsCorpus();
    await page.goto("/projects/corpus/runs/facile1/diagram");
    const diagram = page.getByRole("group", { name: "System diagram" });
    for (const hasUnused of [false, true]) {
      await page.getByRole("switch", { name: "Unused memory" }).setChecked(hasUnused);
      await expect(diagram.getByText("HBM[0:3]")).toBeInViewport();
      await expect(diagram.getByText("alveo_hls4ml_1")).toBeInViewport();
      expect(12 * (await zoomOf(diagram))).toBeGreaterThanOrEqual(10);
    }
    await expect(diagram.locator(".box.unused").first()).toBeAttached();
  },
);

test("a kernel among 300 is found and marked, with its neighbours, each joined once", async ({
  page,
}) => {
  needsCorpus();
  await page.goto("/projects/corpus/runs/unplaced/stalls");
  const graph = region(page, "Graph");
  await graph.getByLabel("Find a kernel").fill("hdiff[100]");
  await expect(graph.locator(".found .box")).toContainText("hdiff[100]");
  await expect(graph.locator(".found .box")).toBeInViewport();
  await expect(graph.locator(".react-flow__edge.found")).toHaveCount(2);
  await graph.getByRole("button", { name: "topStencil.out_merge[5]" }).click();
  await expect(graph.locator(".found .box")).toContainText("out_merge[5]");
  await expect(graph.locator(".found .box")).toBeInViewport();
});

test("nets and buffers carry the names that the diagnosis uses", async ({ page }) => {
  await page.goto("/projects/samples/runs/hang/stalls");
  await expect(region(page, "Diagnosis")).toContainText(/net1.*buf1|buf1.*net1/);
  await expect(region(page, "Graph").getByText("net1")).toBeVisible();
  await expect(region(page, "Graph").getByText(/^buf1/)).toBeVisible();
});

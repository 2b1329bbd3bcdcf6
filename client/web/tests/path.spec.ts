import { expect } from "@playwright/test";
import { MAIN, needsCorpus, region, test, TimelineOnPage } from "./page";

const FIR = "/projects/samples/runs/fir";
const [RED, GREY] = ["#d53000", "#9aa3ad"];

test("the overview says what bounds the run, and the timeline shows the path", async ({ page }) => {
  await page.goto(FIR);
  await expect(page.getByText("The run is bound by the kernel fir")).toBeVisible();
  await page.goto(`${FIR}/path`);
  await expect(region(page, "Bound")).toContainText("of the active window of 17.0 ms");
  await page.getByRole("link", { name: "Show the path on the timeline" }).click();
  const timeline = new TimelineOnPage(page);
  await expect.poll(() => timeline.colorAt("Executions", 191)).toBe(RED);
  // The fourth write is hidden behind the kernel.
  expect((await timeline.colors())[GREY]).toBeGreaterThan(0);
  await page.getByLabel("Critical path").click();
  await expect.poll(() => timeline.colorAt("Executions", 191)).not.toBe(RED);
});

test("sliders predict a change, and the link keeps it", MAIN, async ({ page }) => {
  await page.goto(`${FIR}/path`);
  const panel = page.getByRole("article", { name: "What if" });
  await expect(panel).toContainText("The active window would stay at 17.0 ms.");
  await expect(panel.getByRole("figure")).toContainText("No speed-up of the kernel fir can win");
  await panel.getByLabel("Compute units of fir").press("ArrowRight");
  await expect(panel).toContainText("may contend for it");
  await expect(panel).toContainText(/would take .* instead of 17\.0 ms: .* less/);
  await page.reload();
  await expect(panel).toContainText("Compute units of fir: 2 units");
  await panel.getByRole("button", { name: "Reset" }).click();
  await expect(panel).toContainText("would stay at");
  await panel.getByLabel("Speed of fir").press("ArrowLeft");
  await expect(panel).toContainText(/instead of 17\.0 ms: .* more/);
});

test("the curve of a real run flattens where the host takes over", async ({ page }) => {
  needsCorpus();
  await page.goto("/projects/corpus/runs/mmult2/path?speed=mmult_fpga%3D128");
  const panel = page.getByRole("article", { name: "What if" });
  await expect(panel).toContainText("The run would be bound by the host");
  await expect(panel.getByRole("figure")).toContainText("more than 311 ms, and 2 times as fast");
});

test("an emulated run gets no verdict", async ({ page }) => {
  needsCorpus();
  await page.goto("/projects/corpus/runs/emulated/path");
  await expect(region(page, "Bound")).toContainText(/unknown|No path is known/);
});

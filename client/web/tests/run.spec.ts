import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import { column, HOSTILE, region, SAMPLES, test, TimelineOnPage } from "./page";

async function downloaded(page: Page, control: Locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await download.path(), "utf8");
}

test("the overview has the verdict, the wall time, the files and sortable tables", async ({
  page,
}) => {
  await page.goto("/projects/samples/runs/hang");
  await expect(region(page, "Verdict").getByRole("alert")).toContainText(
    "This run hangs. Deadlock",
  );
  await page.goto("/projects/samples/runs/fir");
  await expect(region(page, "Verdict")).toContainText("What to improve first");
  await expect(page.getByRole("article", { name: "Wall time" })).toContainText(
    /180\sms\s·\s86.1\s%/,
  );
  expect(await downloaded(page, page.getByRole("link", { name: "xrt.ini" }))).toBe(
    readFileSync(join(SAMPLES, "fir-synthetic/xrt.ini"), "utf8"),
  );

  const calls = page.getByRole("region", { name: /OpenCL/ });
  await calls.getByRole("button", { name: "Calls", exact: true }).click();
  await calls.getByRole("textbox").fill("cl*que");
  await expect(page).toHaveURL(/find=cl\*que/);
  await page.reload();
  await expect(column(calls, 0)).toHaveText(["clEnqueueMigrateMemObjects", "clEnqueueTask"]);
  await calls.getByRole("button", { name: /^Calls/ }).click();
  await expect(column(calls, 1)).toHaveText(["8", "16"]);
  expect(
    (await downloaded(page, calls.getByRole("button", { name: "CSV" }))).split("\r\n")[1],
  ).toMatch(/^clEnqueueTask,8,0.24,/);
});

test("guidance leads to its rule and to its place on the timeline", async ({ page }) => {
  await page.goto("/projects/samples/runs/fir/guidance");
  const stalls = region(page, "CU_STALLS");
  await expect(stalls).toContainText("17.24 %, should be below 10 %");
  await stalls.getByRole("link", { name: "CU_STALLS" }).click();
  await page.reload();
  await expect(page.getByRole("article")).toContainText("Met ifbelow 10 %");
  await page.goBack();
  await stalls.getByRole("link", { name: "Show on the timeline" }).click();
  const [start, end] = await new TimelineOnPage(page).view();
  expect(start).toBeGreaterThan(186);
  expect(end - start).toBeLessThan(3);
});

test("the diagram's switches show and hide their parts", async ({ page }) => {
  await page.goto("/projects/samples/runs/fir/diagram");
  const diagram = page.getByRole("group", { name: "System diagram" });
  await expect(diagram.locator(".box b")).toHaveText(["Host", "DDR[0]", "fir_1"]);
  for (const [name, text, initially] of [
    ["Unused memory", "PLRAM[0]", false],
    ["Ports", "M_AXI_GMEM, 256 bits: in, out", true],
    ["Profile figures", "8 calls, 16.1 ms", true],
    ["Resources", "18,200 LUT (2.3 %)", false],
  ] as const) {
    await expect(diagram.getByText(text)).toHaveCount(initially ? 1 : 0);
    await page.getByRole("switch", { name }).click();
    await expect(diagram.getByText(text)).toHaveCount(initially ? 0 : 1);
  }
  await page.reload();
  await expect(diagram.locator(".box")).toHaveCount(5);
});

test("functions have three charts with tooltips, and two tables to search", async ({ page }) => {
  await page.goto("/projects/samples/runs/firmware/functions");
  for (const [name, shape] of [
    ["Calls", "bar-rectangle"],
    ["Time spent", "pie-sector"],
    ["Self time per call", "bar-rectangle"],
  ] as const) {
    const chart = page.getByRole("article", { name, exact: true });
    const first = chart.locator(`.recharts-${shape}`).first();
    const box = (await first.boundingBox())!;
    await page.mouse.move(box.x + 0.7 * box.width, box.y + 0.6 * box.height);
    await expect(chart.getByRole("tooltip")).toHaveText(
      /^firCalls30,000Share of time89.9 %Total time1.33\ssSelf time1.33\ssTotal per call44.3\susSelf per call44.3\sus$/,
    );
    if (shape === "bar-rectangle") await expect(chart).toContainText("firchecksumencode_fieldpeak");
  }
  await page.getByLabel("Find in the flat profile").fill("encode");
  await expect(column(region(page, "Flat profile"), 0)).toHaveText([
    "encode_field",
    "encode_frame",
  ]);
  await page.getByLabel("Find in the call table").fill("encode_frame");
  await expect(column(region(page, "Call table"), 1)).toHaveText([
    "self",
    "cycle",
    "parent",
    "parent",
    "child",
    "child",
  ]);
  await region(page, "Call table").getByRole("button", { name: "checksum" }).click();
  await expect(column(region(page, "Call table"), 0)).toHaveText([
    "checksum",
    "encode_frame",
    "scale (checksum.c)",
  ]);
});

test("a view that the run has no data for says what would give it", async ({ page }) => {
  for (const [view, hint] of [
    ["timeline", "opencl_trace=true"],
    ["stalls", "AI Engine"],
    ["diagram", "xclbin"],
    ["functions", "gmon.out"],
  ]) {
    await page.goto(`/projects/video/runs/r1/${view}`);
    await expect(page.getByRole("note")).toContainText(hint!);
  }
});

test("a kernel named like markup stays text in every view", async ({ page }) => {
  const run = "/projects/hostile/runs/run";
  const isText = async (place: Locator) => {
    await expect(place.getByText(HOSTILE).first()).toBeVisible();
    await expect(page.locator("img")).toHaveCount(0);
  };
  for (const path of [
    "/projects/hostile",
    "/projects/hostile/history",
    "/projects/hostile/diff?base=run&candidate=run",
    `${run}/guidance`,
  ]) {
    await page.goto(path);
    await isText(page.locator("main :is(td, h2, li)"));
  }
  await page.goto(`${run}/diagram`);
  await isText(page.locator(".box"));
  await page.goto(`${run}/timeline?from=186000000&to=190000000`);
  await new TimelineOnPage(page).hover("Executions", 187.5);
  await isText(page.getByRole("tooltip"));
  await page.goto(`${run}/functions`);
  await page.locator(".recharts-bar-rectangle").first().hover();
  await isText(page.getByRole("tooltip"));
  await page.goto(run);
  await isText(page.getByRole("region", { name: /Kernel exec/ }));
  const csv = await downloaded(
    page,
    region(page, "Metrics given at upload").getByRole("button", { name: "CSV" }),
  );
  expect(csv).toContain("'=cmd_ms");
});

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, type Page } from "@playwright/test";
import { column, fabscope, HOSTILE, MAIN, region, test, upload } from "./page";

const card = (page: Page, name: string) => page.getByRole("article", { name, exact: true });

test("the status leads from a failed test to its commit and its diff", MAIN, async ({ page }) => {
  await page.goto("/");
  await expect(card(page, "nightly")).toContainText("1 failed");
  await card(page, "nightly").getByRole("link", { name: "nightly" }).click();
  await expect(page.getByRole("article").first()).toHaveAccessibleName("build");
  await expect(card(page, "fft")).toContainText(/passed.*frame_ms14\.\d+ ms/s);
  await expect(card(page, "fft").getByRole("img", { name: "Trend over 20 commits" })).toHaveCount(
    2,
  );
  await expect(card(page, "beamformer")).toContainText("latency_us drifted");
  await expect(card(page, "build")).toContainText(/slack 0\.\d+ ns/);

  await card(page, "build").getByRole("link", { name: "night-42" }).click();
  await expect(page.getByRole("alert")).toContainText("Failed: 1 of 4 tests");
  await expect(card(page, "fft").getByRole("columnheader", { name: "Limit" })).toBeVisible();
  await expect(region(page, "Runs").getByRole("listitem")).toHaveCount(18);
  await page.getByRole("link", { name: "Compare build-39 with build-42" }).click();
  await expect(region(page, "Findings")).toContainText("area.lut");
});

test("a wall refreshes itself, marks an overdue test, and says when the server is away", async ({
  page,
}) => {
  upload("wall", "r1", "--test", HOSTILE, "--metric", "a_ms=1");
  await page.clock.install();
  await page.goto("/projects/wall?wall=on");
  await expect(page.locator("html")).toHaveCSS("font-size", "22px");
  await expect(card(page, HOSTILE)).toContainText("not judged");
  upload("wall", "r2", "--test", HOSTILE, "--metric", "a_ms=9");
  fabscope("policy", "--project", "wall", "--overdue-hours", "0.00001");
  await page.clock.fastForward(31_000);
  await expect(card(page, HOSTILE)).toContainText(/failed.*overdue.*9 ms/s);
  await page.context().setOffline(true);
  await page.clock.fastForward(31_000);
  await expect(page.getByText("This is how it stood at")).toBeVisible();
  await expect(card(page, HOSTILE)).toBeVisible();
});

test("the link that a check prints shows its own options", async ({ page }) => {
  const printed = fabscope("check", "nightly/fft-20", "--budget", "fps > 50");
  await page.goto(/^http\S+/m.exec(printed)![0]);
  await expect(page.getByText("Passed: no regression")).toBeVisible();
  await expect(card(page, "fft")).toContainText("budget fps > 50");
  await page.getByRole("link", { name: "Check by the policy alone" }).click();
  await expect(card(page, "fft")).not.toContainText("budget");
});

async function tabulateSweep(page: Page) {
  await page.goto("/projects/nightly?test=sweep");
  for (const name of ["labels.unroll", "area.lut", "latency_us"]) {
    await page.getByLabel("Add a column").pressSequentially(name);
    await page.keyboard.press("Enter");
  }
  const table = region(page, "Runs");
  await expect(column(table, 0)).toHaveCount(15);
  const front = page.getByRole("link", { name: /on the front$/ });
  await expect(front).toHaveCount(7);
  await page.getByLabel("Bounds").fill("area.lut < 20000");
  await page.keyboard.press("Enter");
  await table.getByRole("button", { name: "latency_us" }).click();
  await table.getByRole("button", { name: "latency_us" }).click();
  await expect(column(table, 6)).toHaveText(["1,290", "1,290", "2,490", "2,490"]);
  await table.getByRole("button", { name: "Relative to sweep-u1-b1" }).click();
  await expect(column(table, 8)).toHaveText(["-48.2", "-48.2", "0.0", "0.0"]);
  return table;
}

// Firefox's driver does not report downloads.
test("a table of runs is saved as CSV", async ({ page }) => {
  const table = await tabulateSweep(page);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    table.getByRole("button", { name: "CSV" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toContain(
    "sweep-u1-b1,sweep,night-42,ok,1,13700,0,2490,0",
  );
});

test("a sweep is tabulated, bounded, sorted and plotted with its front", MAIN, async ({ page }) => {
  await tabulateSweep(page);
  await page.getByRole("link", { name: "sweep-u2-b1, on the front" }).click();
  await expect(page).toHaveURL(/diff\?base=sweep-u1-b1&candidate=sweep-u2-b1/);
});

test("a history draws several metrics together", async ({ page }) => {
  await page.goto("/projects/nightly/history?test=fft&metric=frame_ms");
  await page.getByLabel("Draw together with").pressSequentially("fps");
  await page.keyboard.press("Enter");
  const chart = card(page, "Together: fft");
  await expect(chart.locator(".recharts-line")).toHaveCount(2);
  await chart.locator(".recharts-wrapper").hover();
  await expect(chart.getByRole("tooltip")).toContainText(/frame_ms1[12].*ms.*fps8\d/);
});

test("a run is pinned, excluded, corrected and restored, and the policy is edited", async ({
  page,
}) => {
  upload("tidy", "r1", "--test", "fft", "--label", "old=1", "--metric", "a_ms=5");
  upload("tidy", "r2", "--test", "fft", "--metric", "a_ms=5");
  fabscope("delete", "tidy/r2");
  await page.goto("/projects/tidy/runs/r1");
  await page.getByRole("button", { name: "Pin", exact: true }).click();
  await page.getByRole("button", { name: "Exclude" }).click();
  await expect(page.getByRole("button", { name: "Include again" })).toBeVisible();
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Test").fill("fir");
  await page.getByLabel("Labels").fill("size=8");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("link", { name: "fir" })).toBeVisible();
  expect(fabscope("runs", "--project", "tidy")).toMatch(/fir .* size=8 +pinned, excluded/);

  await page.goto("/projects/tidy/settings");
  await page.getByRole("button", { name: "Restore r2" }).click();
  await expect(region(page, "Deleted runs")).toContainText("There are none");
  await page.getByLabel("Budgets").fill("a_ms is small");
  await page.getByRole("button", { name: "Save the policy" }).click();
  await expect(page.getByRole("alert")).toContainText("is no budget");
  await page.getByLabel("Budgets").fill("a_ms < 4 for fft");
  await page.getByLabel("Settings of metrics").fill("a_*: lower, not gated, 5%");
  await page.getByRole("button", { name: "Save the policy" }).click();
  await expect(page.getByText("This is version 1.")).toBeVisible();
  await expect(page.getByLabel("Settings of metrics")).toHaveValue("a_*: lower, not gated, 5%");
  expect(fabscope("status", "--project", "tidy")).toContain("budget a_ms < 4 is not met");
  await expect(page.getByAltText("The project's status")).toHaveJSProperty("naturalHeight", 20);
});

test("a webhook is added and tested, and its URL is not shown again", async ({ page }) => {
  const paths: unknown[] = [];
  const receiver = createServer((request, response) => {
    paths.push(request.url);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  try {
    upload("hooks", "r1", "--metric", "a_ms=5");
    await page.goto("/projects/hooks/settings");
    const { port } = receiver.address() as AddressInfo;
    await page.getByLabel("URL").fill(`http://127.0.0.1:${port}/MADEUP`);
    await page.getByRole("button", { name: "Add a webhook" }).click();
    await page.getByRole("button", { name: "Send a test" }).click();
    await expect(region(page, "The newest notices")).toContainText(/delivered.*HTTP 200/);
    expect(paths).toEqual(["/MADEUP"]);
    expect(await page.content()).not.toContain("MADEUP");
  } finally {
    receiver.close();
  }
});

import { expect } from "@playwright/test";
import { EXAMPLES } from "../src/query/examples";
import { column, HOSTILE, MAIN, region, test } from "./page";

test("every example answers, and a row leads to its span", MAIN, async ({ page }) => {
  await page.goto("/projects/samples/runs/fir/query");
  for (const [title, sql] of EXAMPLES) {
    await page.getByRole("link", { name: title }).click();
    await expect(page.getByLabel("SQL")).toHaveValue(sql);
    await expect(column(region(page, "Answer"), 0).first()).toBeVisible();
  }
  await page.getByRole("link", { name: "The longest spans" }).click();
  await page.reload();
  const name = await column(region(page, "Answer"), 2).first().innerText();
  await region(page, "Answer").getByRole("link").first().click();
  await expect(page).toHaveURL(/timeline\?span=\d+/);
  await expect(page.getByRole("definition").filter({ hasText: name }).first()).toBeVisible();
});

test("a mistake is shown with its place, and names stay text", async ({ page }) => {
  await page.goto("/projects/hostile/runs/run/query");
  await page.getByLabel("SQL").fill("SELECT\n  kernl FROM enqueues");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("Line 2, column 3: no such column: kernl");
  await page.getByLabel("SQL").fill("SELECT DISTINCT kernel FROM enqueues");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(column(region(page, "Answer"), 0)).toHaveText([HOSTILE]);
});

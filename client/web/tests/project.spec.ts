import { expect } from "@playwright/test";
import { column, HOSTILE, MAIN, region, test } from "./page";

test("runs are filtered, and two are picked to compare", MAIN, async ({ page }) => {
  await page.goto("/");
  await page.getByRole("link", { name: "samples" }).click();
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  const names = column(page.getByRole("table"), 2);
  await expect(names).toHaveText(["chain", "delayed", "hang", "firmware", "fir"]);
  await page.getByRole("button", { name: "board=u50" }).click();
  await expect(names).toHaveText(["fir"]);
  await page.getByLabel("Filter").fill("size < 3");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("the fields are test");
  await page.getByLabel("Filter").fill("status = hung AND test = hang");
  await page.keyboard.press("Enter");
  await page.getByLabel("Pick delayed").check();
  await page.getByLabel("Pick hang").check();
  await page.reload();
  await expect(names).toHaveText(["delayed", "hang"]);
  await page.getByRole("button", { name: "Compare hang with delayed" }).click();
  await expect(page).toHaveURL(/diff\?base=hang&candidate=delayed/);
  await expect(region(page, "Findings")).toBeVisible();
});

test("a change on a trend leads to its diff, where it is dismissed and accepted", async ({
  page,
}) => {
  await page.goto("/projects/video/history");
  const chart = page.getByRole("article", { name: HOSTILE });
  await expect(chart.locator(".recharts-line-dot")).toHaveCount(14);
  await chart.locator(".recharts-line-dot").nth(2).hover({ force: true });
  await expect(chart.getByRole("tooltip")).toContainText("r3Value40.1 ms");
  await chart.getByRole("link", { name: "Change at r9" }).click();
  await expect(page).toHaveURL(/base=r8&candidate=r9/);
  await expect(region(page, "Findings")).toContainText("frame_ms");
  await page.getByLabel("Reason").fill("more taps");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await expect(page.getByText("Dismissed: more taps")).toBeVisible();

  await page.goto("/projects/video/changes");
  await expect(page.getByText("No change to review")).toBeVisible();
  await page.getByLabel("Show reviewed changes too").check();
  await page.getByRole("button", { name: "Reopen" }).click();
  await expect(page.getByRole("alert")).toContainText("commits c8..c9");
  await page.getByRole("button", { name: "Accept" }).click();
  await expect(page.getByText(/^Accepted \d{4}-/)).toBeVisible();
});

test("loading, a missing run or view, and a lost server each say so", async ({ page }) => {
  await page.goto("/projects/samples/runs/none");
  await expect(page.getByRole("alert")).toContainText("has no run 'none'");
  await page.goto("/projects/samples/runs/fir/nothing");
  await expect(page.getByRole("alert")).toContainText("no such page");
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(region(page, "Verdict")).toBeVisible();
  await page.context().setOffline(true);
  await page.getByRole("link", { name: "Diagram" }).click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.context().setOffline(false);
  await page.route("**/GetDiagram", async (route) => {
    await expect(page.getByText("Loading the diagram")).toBeVisible();
    await route.continue();
  });
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("group", { name: "System diagram" })).toBeVisible();
});

test("the theme follows the system until it is chosen", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/");
  await expect(page.locator("html")).toHaveCSS("background-color", /rgb\(19, 2\d, 3\d\)/);
  await page.getByRole("button", { name: "Light theme" }).press("Enter");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("the changes of another branch are found, and each figure leads to its history", async ({
  page,
}) => {
  await page.goto("/projects/branches/changes");
  await expect(page.getByText("Only runs of the branch main count")).toBeVisible();
  await page.getByLabel("Group by").selectOption("branch");
  await page.getByText("The figures that moved").click();
  await page.getByRole("link", { name: "fps" }).click();
  await expect(page).toHaveURL(/history\?test=default&group_by=branch&metric=fps/);
  await expect(page.getByRole("link", { name: "Change at r9" })).toBeVisible();
});

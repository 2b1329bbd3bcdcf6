import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { BIN, region, SAMPLES, test } from "./page";
import { startServer } from "./setup";

test("a link asks for a token, and then opens; downloads work until one signs out", async ({
  browser,
}) => {
  const server = await startServer();
  try {
    const run = (program: string, ...words: string[]) =>
      execFileSync(join(BIN, program), words, { encoding: "utf8", stdio: "pipe" }).trim();
    run(
      "fabscope",
      "upload",
      join(SAMPLES, "fir-synthetic"),
      "--project",
      "p",
      "--name",
      "r",
      "--server",
      server.grpc,
    );
    const secret = run(
      "fabscope-server",
      "--data-dir",
      join(server.folder, "data"),
      "create-admin-token",
    );
    const page = await browser.newPage();
    await page.goto(`${server.web}/projects/p/runs/r`);
    await page.getByLabel("Token").fill("fabscope_wrong");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toContainText("does not know the token");
    await page.getByLabel("Token").fill(secret);
    await page.keyboard.press("Enter");
    await expect(region(page, "Verdict")).toContainText("What to improve first");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "xrt.ini" }).click(),
    ]);
    expect(await download.failure()).toBeNull();
    expect(
      await page.evaluate(() => document.cookie + JSON.stringify(localStorage) + location.href),
    ).not.toContain(secret);
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByLabel("Token")).toBeVisible();
    await page.close();
  } finally {
    await server.stop();
  }
});

import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { column, region, SAMPLES, test } from "./page";

const notices = (page: Page) => page.getByRole("complementary", { name: "Uploads" });

async function drop(page: Page, folder: string) {
  const box = (await page.getByRole("main").boundingBox())!;
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: box.x + 20, y: box.y + 20, data });
  }
}

test("an empty project says how to begin, and takes a dropped folder", async ({ page }) => {
  await page.goto("/projects/fresh");
  await expect(page.getByRole("article", { name: "How to begin" })).toContainText(
    "fabscope upload RUN_FOLDER --project fresh",
  );
  await page.getByLabel("Choose files").setInputFiles(join(SAMPLES, "README.md"));
  await expect(page.getByRole("alert")).toContainText("No profiling file among 1 file");

  await drop(page, join(SAMPLES, "frames"));
  await notices(page).getByRole("link", { name: "frames" }).click();
  await expect(column(region(page, "Files"), 0)).toHaveCount(
    readdirSync(join(SAMPLES, "frames")).length,
  );
});

test("of a dropped folder only the profiling files are sent, whatever their names", async ({
  page,
}) => {
  const folder = test.info().outputPath("build");
  cpSync(join(SAMPLES, "frames"), folder, { recursive: true });
  renameSync(join(folder, "native_trace.csv"), join(folder, "renamed.dat"));
  writeFileSync(join(folder, "deploy_key"), "-----BEGIN OPENSSH PRIVATE KEY-----\nMADEUP\n");
  writeFileSync(join(folder, "MADEUP.txt"), "x");
  const bodies: Buffer[] = [];
  await page.route("**/fabscope.v1.UploadService/*", async (route) => {
    bodies.push(route.request().postDataBuffer() ?? Buffer.of());
    await route.continue();
  });
  await page.goto("/projects/private");
  await drop(page, folder);
  await notices(page).getByRole("link", { name: "build" }).click();
  await expect(column(region(page, "Files"), 0)).toContainText(["renamed.dat"]);
  const sent = Buffer.concat(bodies).toString("latin1");
  expect(sent).toContain("Profile Summary");
  expect(sent).not.toContain("MADEUP");
  expect(sent).not.toContain("deploy_key");
});

test("a file that is rewritten during the upload stores nothing", async ({ page }) => {
  const folder = test.info().outputPath("run");
  cpSync(join(SAMPLES, "frames"), folder, { recursive: true });
  await page.route("**/WritePiece", async (route) => {
    writeFileSync(join(folder, "summary.csv"), "Profile Summary\n");
    await route.continue();
  });
  await page.goto("/projects/rerun");
  await drop(page, folder);
  await expect(page.getByRole("alert")).toContainText("run/summary.csv has changed");
  await page.reload();
  await expect(page.getByRole("article", { name: "How to begin" })).toBeVisible();
});

test("an archive is refused with the command that takes it, also among other files", async ({
  page,
}) => {
  await page.goto("/projects/packed");
  const file = (name: string, buffer = Buffer.of(0)) => ({ name, mimeType: "", buffer });
  const input = page.getByLabel("Choose files");
  await input.setInputFiles(file("run.tar.gz"));
  await expect(page.getByRole("alert")).toContainText(
    "Unpack it and drop the folder, or run fabscope upload run.tar.gz --project packed",
  );
  const summary = readFileSync(join(SAMPLES, "frames/summary.csv"));
  await input.setInputFiles([file("summary.csv", summary), file("native_trace.csv.bz2")]);
  await expect(page.getByRole("alert")).toContainText("cannot unpack native_trace.csv.bz2");

  const folder = test.info().outputPath("run");
  cpSync(join(SAMPLES, "frames"), folder, { recursive: true });
  renameSync(join(folder, "native_trace.csv"), join(folder, "native_trace.csv.gz"));
  await drop(page, folder);
  await expect(page.getByRole("alert")).toContainText("cannot unpack run/native_trace.csv.gz");
});

test("a run is named after its folder or as typed, and one that is there already says so", async ({
  page,
}) => {
  await page.goto("/projects/named");
  const folder = test.info().outputPath("my run");
  cpSync(join(SAMPLES, "frames"), folder, { recursive: true });
  const choose = () => page.getByLabel("Choose a folder").setInputFiles(folder);
  await choose();
  await expect(notices(page)).toContainText("Stored as my-run in named");
  await expect(page).toHaveURL(/projects\/named$/);
  await choose();
  await expect(notices(page)).toContainText("stored already, as my-run");
  writeFileSync(join(folder, "xrt.ini"), "[Debug]\nnative_xrt_trace=true\nopencl_trace=true\n");
  await choose();
  await expect(notices(page)).toContainText(/Stored as my-run-\d{8}T\d{6} /);
  await page.getByLabel("Name").fill("nightly");
  await choose();
  await expect(notices(page)).toContainText("Stored as nightly");
});

test("a drop on any view is taken, and its failure shows after the view has changed", async ({
  page,
}) => {
  const folder = test.info().outputPath("late");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "notes.txt"), "x");
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/ListSignatures", async (route) => {
    await held;
    await route.continue();
  });
  await page.goto("/projects/video/history");
  await drop(page, folder);
  await expect(notices(page)).toContainText("Sending");
  await page.getByRole("link", { name: "Changes", exact: true }).click();
  release();
  await expect(notices(page).getByRole("alert")).toContainText("Nothing was stored in video");
});

import { expect, type Page } from "@playwright/test";
import { fabscope, MAIN, needsCorpus, region, test, TimelineOnPage, upload } from "./page";

const [RED, SKY, BLUE, GREY] = ["#d53000", "#56b4e9", "#0072b2", "#9aa3ad"];

async function open(page: Page, project: string, base: string, candidate: string, more = "") {
  await page.goto(`/projects/${project}/diff?base=${base}&candidate=${candidate}${more}`);
  return [new TimelineOnPage(page, /^Base/), new TimelineOnPage(page, /^Candidate/)] as const;
}

async function shows(timeline: TimelineOnPage, time: number) {
  const [start, end] = await timeline.view();
  return start <= time && time <= end;
}

async function startOfSelected(page: Page, side: string) {
  const text = await region(page, `Selected in the ${side}`).textContent();
  return Number(/Start([\d.]+) ms/.exec(text!)![1]);
}

test("both views stay on the same events, unless an offset is typed", MAIN, async ({ page }) => {
  const [base, candidate] = await open(
    page,
    "pair",
    "steady",
    "paused",
    "&from=21000000&to=34000000",
  );
  expect(await candidate.view()).toEqual([321, 334]);
  await base.hover("worker 00", 25);
  for (let i = 0; i < 17; i++) await page.keyboard.press("a");
  await expect.poll(() => shows(base, 2)).toBe(true);
  await expect.poll(() => shows(candidate, 2)).toBe(true);
  await page.getByLabel("Offset").fill("1,000 us");
  await page.keyboard.press("Enter");
  await expect
    .poll(async () => (await candidate.view())[1] - (await base.view())[1])
    .toBeCloseTo(1, 3);
  await page.getByLabel("Anchor").fill("c");
  await page.keyboard.press("Enter");
  await expect
    .poll(async () => (await candidate.view())[1] - (await base.view())[1])
    .toBeCloseTo(300, 3);
  await page.getByLabel("Offset").fill("soon");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("is no time");
});

test("a click on a name shows both partners", MAIN, async ({ page }) => {
  needsCorpus();
  const sides = await open(page, "corpus", "mmult1", "mmult2");
  await region(page, "By name")
    .getByRole("button", { name: "mmult_fpga", exact: true })
    .first()
    .click();
  await expect(region(page, "Selected in the candidate")).toContainText("Executions");
  await expect(page).toHaveURL(/from=/);
  for (const [i, side] of ["base", "candidate"].entries())
    expect(await shows(sides[i]!, await startOfSelected(page, side))).toBe(true);
  const widths = await Promise.all(
    sides.map(async (side) => (await side.view()).reduce((start, end) => end - start)),
  );
  expect(widths[1]! / widths[0]!).toBeCloseTo(1, 1);
});

test("a tile can be renamed, though its name has a comma", async ({ page }) => {
  await open(page, "samples", "hang", "hang");
  await page.getByLabel("Renamed").fill("Tile 0,2=Tile 1,2");
  const asked = page.waitForRequest(
    (request) => request.postDataBuffer()?.includes("Tile 0,2") ?? false,
  );
  await page.keyboard.press("Enter");
  expect((await asked).postDataBuffer()?.includes("Tile 1,2")).toBe(true);
});

test("the search goes back from a view that lies after every match", async ({ page }) => {
  await page.goto("/projects/samples/runs/fir/timeline?from=208000000&to=209000000&search=fir");
  await page.getByRole("button", { name: "Previous" }).click();
  await expect(page).toHaveURL(/span=/);
});

test(
  "colour holds on every track of a large trace, and the filter hides it",
  MAIN,
  async ({ page }) => {
    const [, candidate] = await open(page, "pair", "dense-old", "dense-new");
    for (const worker of ["worker 1", "worker 3"]) {
      await expect.poll(() => candidate.colorAt(worker, 190)).toBe(RED);
      expect(await candidate.colorAt(worker, 50)).not.toBe(RED);
    }
    await page.getByLabel("Filter candidate spans").fill("zzzz");
    await expect.poll(async () => (await candidate.colors())[RED]).toBeUndefined();
    await region(page, "By name").getByRole("button", { name: "step" }).click();
    await expect(region(page, "Selected in the candidate")).toContainText(
      /Start199.99 ms.*worker 3/,
    );
    await expect(region(page, "Timelines")).toContainText("10 times as long");
  },
);

test("doubled counts show, and runs that cannot be compared get no speeds", async ({ page }) => {
  needsCorpus();
  const [, doubled] = await open(page, "corpus", "facile1", "facile2", "&candidate.tracks=enqueue");
  await expect.poll(async () => (await doubled.colors())[BLUE]).toBeGreaterThan(500);
  const [, emulated] = await open(page, "corpus", "board", "emulated");
  await expect(region(page, "Timelines")).toContainText("cannot be compared");
  const colors = await emulated.colors();
  expect([colors[RED], colors[SKY]]).toEqual([undefined, undefined]);
  expect(colors[GREY]).toBeGreaterThan(0);
});

test("the older of two runs on different pages is the base", MAIN, async ({ page }) => {
  await page.goto("/projects/many/runs");
  await page.getByLabel("Pick r52").check();
  await page.getByRole("button", { name: "Next page" }).click();
  await page.getByLabel("Pick r1", { exact: true }).check();
  await page.getByRole("button", { name: "Compare r1 with r52" }).click();
  await expect(region(page, "Findings").getByRole("alert")).toContainText("a_ms went from 1 to 52");
});

test("a metric of one's own has the direction that the policy gives it", async ({ page }) => {
  upload("scores", "old", "--metric", "score=10");
  upload("scores", "new", "--metric", "score=5");
  await open(page, "scores", "old", "new");
  await expect(region(page, "Findings").getByRole("note")).toContainText("score went");
  fabscope("policy", "--project", "scores", "--metric", "score", "--better", "higher");
  await page.reload();
  await expect(region(page, "Findings").getByRole("alert")).toContainText("score went");
});

test("a renaming is typed in", async ({ page }) => {
  await open(page, "pair", "old", "new");
  await expect(page.getByText("30 added")).toBeVisible();
  await page.getByLabel("Renamed").fill("check");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("OLD=NEW");
  await page.getByLabel("Renamed").fill("check=flush");
  await page.keyboard.press("Enter");
  await expect(region(page, "By name").getByRole("row", { name: "flush" })).toContainText(
    /30\s*30/,
  );
});

test("an untraced event is no change, and stalls pair by iteration", async ({ page }) => {
  needsCorpus();
  const [base] = await open(page, "corpus", "core", "memory", "&base.tracks=LOCK_STALL");
  const row = region(page, "By name").getByRole("row", { name: "LOCK_3_REL" });
  await expect(row).toContainText("not traced");
  await expect(row).not.toContainText("changed");
  await base.click("LOCK_STALL", 2500);
  await expect(region(page, "Selected in the base")).toContainText("370 cycles");
  await expect(region(page, "Selected in the candidate")).toContainText("376 cycles");
});

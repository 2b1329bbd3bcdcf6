import { expect } from "@playwright/test";
import { column, MAIN, region, test, TimelineOnPage } from "./page";

const FIR = "/projects/samples/runs/fir/timeline";
const [RED, BLUE, ORANGE, GREY] = ["#d53000", "#0072b2", "#e69f00", "#9aa3ad"];

const lengthOf = async (timeline: TimelineOnPage) => {
  const [start, end] = await timeline.view();
  return end - start;
};

test("the wheel and the keys zoom and pan, and the link keeps the view", MAIN, async ({ page }) => {
  await page.goto(FIR);
  const timeline = new TimelineOnPage(page);
  // The device works for 17 ms of 209, and the view opens on that.
  expect(await lengthOf(timeline)).toBeCloseTo(1.1 * 16.95, 1);
  await page.getByRole("button", { name: "Whole run" }).click();
  await expect.poll(() => lengthOf(timeline)).toBeGreaterThan(200);
  const whole = await lengthOf(timeline);
  await timeline.hover("General", 100);
  await expect(page.getByRole("tooltip")).toContainText(
    /clCreateProgramWithBinary.*Duration180 ms/,
  );
  await page.mouse.wheel(0, -800);
  await expect.poll(() => lengthOf(timeline)).toBeLessThan(whole / 5);
  const [start, end] = await timeline.view();
  expect((100 - start) / (end - start)).toBeCloseTo(100 / whole, 1);
  await page.keyboard.press("d");
  await expect
    .poll(async () => (await timeline.view())[0])
    .toBeCloseTo(start + (end - start) / 10, 3);
  for (const key of "aww") await page.keyboard.press(key);
  await expect.poll(() => lengthOf(timeline)).toBeCloseTo((end - start) / 1.25 ** 2, 3);
  await page.keyboard.press("s");
  await expect.poll(() => lengthOf(timeline)).toBeCloseTo((end - start) / 1.25, 3);
  const last = await timeline.view();
  await expect(page).toHaveURL(new RegExp(`from=${Math.round(last[0] * 1e6)}`));
  await page.reload();
  expect(await timeline.view()).toEqual(last);
});

test("groups fold, and filters narrow the tracks and the spans", async ({ page }) => {
  await page.goto(`${FIR}?from=0&to=209000000`);
  const timeline = new TimelineOnPage(page);
  await timeline.root.getByRole("button", { name: "OpenCL Host Trace" }).click();
  await expect(timeline.root.getByText("General")).toHaveCount(0);
  await expect(timeline.root.getByText("Executions")).toBeVisible();
  await timeline.root.getByRole("button", { name: "OpenCL Host Trace" }).click();
  await page.getByLabel("Filter tracks").fill("api*general");
  await expect(timeline.root.locator("div.label")).toHaveText(["General"]);
  const before = await timeline.colorAt("General", 101);
  await page.getByLabel("Filter spans").fill("Release");
  await expect.poll(() => timeline.colorAt("General", 101)).toBe("#ffffff");
  expect(before).not.toBe("#ffffff");
});

test("search selects a span, whose dependencies are drawn and listed", async ({ page }) => {
  await page.goto(`${FIR}?tracks=OpenCL&from=186000000&to=189000000`);
  const timeline = new TimelineOnPage(page);
  // Between the rows of transfers and of enqueues there is only a group's band, which arrows cross.
  const inkInBand = async () => {
    const band = (await timeline.root
      .getByRole("button", { name: "Kernel Enqueues" })
      .boundingBox())!;
    return timeline.canvas.evaluate(
      (canvas: HTMLCanvasElement, y) => {
        const { data } = canvas
          .getContext("2d")!
          .getImageData(0, y - canvas.getBoundingClientRect().top, canvas.width, 1);
        return data.filter((value) => value < 150).length;
      },
      band.y + band.height / 2,
    );
  };
  await timeline.view();
  expect(await inkInBand()).toBe(0);
  await page.getByLabel("Search spans").fill("fir");
  await page.keyboard.press("Enter");
  const span = region(page, "Selected span");
  await expect(span).toContainText(
    /Start186.44 msDuration2.08 ms.*Waits forWRITE_BUFFERAwaited byREAD_BUFFER/,
  );
  await expect.poll(inkInBand).toBeGreaterThan(0);
  await page.getByRole("button", { name: "Next" }).click();
  await expect(span).toContainText("Start186.834 ms");
  await span.getByRole("button", { name: "WRITE_BUFFER" }).click();
  await expect(span).toContainText("Size4 MB");
  await page.getByLabel("Search spans").fill("nothing");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toHaveText("No span matches.");
});

test("a dragged range has its own summary", async ({ page }) => {
  await page.goto(`${FIR}?from=186000000&to=190000000`);
  const timeline = new TimelineOnPage(page);
  await timeline.hover("Write", 186.2);
  await page.mouse.down();
  await timeline.hover("Write", 187.4);
  await page.mouse.up();
  // The sample's enqueues start at 186.44, 186.834, 187.261 and 187.664 ms.
  await expect(
    column(region(page, "Selected range").getByRole("region", { name: /Kernel exec/ }), 1),
  ).toHaveText(["3"]);
  await page.getByText("Compare to").press("Enter");
  await page.getByRole("link", { name: "firmware" }).press("Enter");
  await expect(page).toHaveURL(/base=fir&candidate=firmware/);
});

test("a delayed capture is marked, with details on hover", async ({ page }) => {
  await page.goto("/projects/samples/runs/delayed/timeline");
  await page.getByText("Delayed capture").hover();
  await expect(page.getByRole("tooltip")).toContainText("at iteration 90");
});

test.describe("diff", () => {
  const PAIR = "/projects/pair/diff?base=old&candidate=new";

  test("zoom, scroll and cursor are linked, and a typed offset shifts the candidate", async ({
    page,
  }) => {
    await page.goto(PAIR);
    const [base, candidate] = [
      new TimelineOnPage(page, /^Base/),
      new TimelineOnPage(page, /^Candidate/),
    ];
    await base.hover("worker 00", 45);
    await expect
      .poll(() =>
        candidate.canvas.evaluate(
          (canvas: HTMLCanvasElement) =>
            canvas
              .getContext("2d")!
              .getImageData(0, 30, canvas.width, 1)
              .data.filter((value, i) => i % 4 === 0 && value === 0x2a).length,
        ),
      )
      .toBe(1);
    await page.mouse.wheel(0, -400);
    await expect.poll(() => lengthOf(base)).toBeLessThan(50);
    // `work` ends at 30 ms in the base, and at 60 ms in the candidate.
    const [[baseStart], [start, end]] = [await base.view(), await candidate.view()];
    expect(baseStart).toBeLessThan(30);
    expect(start).toBeCloseTo(20 + 4 * (baseStart - 20), 2);
    expect(end).toBeGreaterThan(60);
    await page.keyboard.press("ArrowDown");
    await expect
      .poll(() => candidate.root.locator(".labels").evaluate((labels) => labels.scrollTop))
      .toBe(40);

    await expect(page).toHaveURL(/candidate.scroll=40/);
    await page.reload();
    await expect
      .poll(() => candidate.root.locator(".labels").evaluate((labels) => labels.scrollTop))
      .toBe(40);

    await page.getByLabel("Offset").fill("5 ms");
    await page.keyboard.press("Enter");
    await expect
      .poll(async () => (await candidate.view())[0] - (await base.view())[0])
      .toBeCloseTo(5, 3);
    await page.getByLabel("Filter candidate tracks").fill("worker 07");
    await expect(candidate.root.locator("div.label")).toHaveText(["worker 07"]);
    await expect(base.root.getByText("worker 03")).toBeAttached();
  });

  test("a port's row leads to a span of that port", async ({ page }) => {
    await page.goto("/projects/samples/diff?base=fir&candidate=fir");
    await region(page, "By name").getByRole("button", { name: "fir/m_axi_gmem read" }).click();
    await expect(region(page, "Selected in the base")).toContainText(/m_axi_gmem.*Read/i);
  });

  test(
    "edits are coloured, a span selects its partner, and the table jumps",
    MAIN,
    async ({ page }) => {
      await page.goto(PAIR);
      const [base, candidate] = [
        new TimelineOnPage(page, /^Base/),
        new TimelineOnPage(page, /^Candidate/),
      ];
      for (const [side, time, color] of [
        [base, 8, GREY],
        [base, 18, ORANGE],
        [candidate, 55, RED],
        [candidate, 68, BLUE],
      ] as const) {
        await expect.poll(() => side.colorAt("worker 00", time)).toBe(color);
      }
      await base.click("worker 01", 25);
      await expect(region(page, "Selected in the candidate")).toContainText(
        /Namework.*Duration40 ms.*worker 01/,
      );
      await page.getByRole("button", { name: "flush" }).first().click();
      await expect(region(page, "Selected in the candidate")).toContainText("Nameflush");
      await expect(region(page, "Selected in the base")).toHaveText("The base has no such span.");
    },
  );
});

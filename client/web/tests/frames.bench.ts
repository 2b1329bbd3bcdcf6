// Frame rates while panning and zooming; tests/bench/web.sh runs it.
import type { Page } from "@playwright/test";
import { test, TimelineOnPage } from "./page";

const SECONDS = 6;

// One wheel event in each frame, in a cycle of 2 s: zoom in a hundredfold, pan, and zoom out.
async function framesPerSecond(page: Page, run: string) {
  await page.goto(`/projects/bench/runs/${run}/timeline`);
  const timeline = new TimelineOnPage(page);
  await timeline.view();
  let answers = 0;
  const count = (response: { url(): string }) =>
    void (answers += Number(response.url().endsWith("/GetTimeline")));
  page.on("response", count);
  const frames = await timeline.canvas.evaluate(async (canvas, seconds) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    const begin = performance.now();
    let count = 0;
    for (let last = begin; last - begin < 1000 * seconds; count++) {
      await new Promise(requestAnimationFrame);
      const elapsed = performance.now() - last;
      last += elapsed;
      const phase = Math.floor(((last - begin) % 2000) / (2000 / 3));
      const zoom = (400 * Math.log(100) * elapsed) / (2000 / 3);
      const deltas = phase === 1 ? { deltaX: elapsed } : { deltaY: phase === 0 ? -zoom : zoom };
      canvas.dispatchEvent(
        new WheelEvent("wheel", { ...deltas, clientX: left + width / 2, clientY: top + 100 }),
      );
    }
    return count;
  }, SECONDS);
  page.off("response", count);
  if (answers < SECONDS) throw new Error(`The timeline of ${run} did not keep loading.`);
  return frames / SECONDS;
}

test("frame rates", async ({ page }) => {
  const rates = { small: [] as number[], large: [] as number[] };
  for (let round = 0; round < 5; round++) {
    for (const run of ["small", "large"] as const)
      rates[run].push(await framesPerSecond(page, run));
  }
  const [small, large] = [rates.small, rates.large].map(
    (each) => each.sort((a, b) => a - b)[2]!,
  ) as [number, number];
  console.log(
    `20,000 spans: ${small.toFixed(1)} frames/s; 20M spans: ${large.toFixed(1)} frames/s; ratio ${(large / small).toFixed(2)}`,
  );
});

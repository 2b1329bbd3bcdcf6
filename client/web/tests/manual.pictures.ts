// The pictures of the manual; tools/pictures.sh runs it.
import { expect, test } from "@playwright/test";

const SETTLING_MS = 4000;
const SWEEP =
  "test=sweep&column=labels.unroll&column=labels.banks&column=area.lut&column=latency_us";

const PICTURES = [
  { name: "timeline", address: "demo/runs/fir/timeline?span=131075", height: 650 },
  { name: "overview", address: "demo/runs/fir", height: 460 },
  { name: "what-if", address: "demo/runs/fir/path?speed=fir%3D2", height: 770 },
  { name: "hang", address: "demo/runs/hang/stalls", height: 670 },
  { name: "build", address: "builds/runs/after/build", height: 685 },
  { name: "check", address: "builds/check?commit=b2", height: 560 },
  { name: "status", address: "synthetic/status", height: 460 },
  { name: "history", address: "synthetic/history?test=fft&metric=frame_ms", height: 530 },
  { name: "sweep", address: `synthetic/runs?${SWEEP}`, height: 1190 },
];

for (const { name, address, height } of PICTURES) {
  test(name, async ({ page }) => {
    await page.setViewportSize({ width: 1200, height });
    await page.goto(`/projects/${address}`);
    // A view asks for more once its first answers are in, and its charts then move into place.
    await page.waitForTimeout(SETTLING_MS);
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    await page.screenshot({ path: `../../docs/images/${name}.png` });
  });
}

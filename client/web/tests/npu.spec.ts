import { expect } from "@playwright/test";
import { region, test } from "./page";

test("an MLIR design is drawn on its array, with the way of its main wait", async ({ page }) => {
  await page.goto("/projects/array/runs/npu/stalls");
  await expect(region(page, "Diagnosis")).toContainText("data in the FIFO");
  await expect(region(page, "Waits by FIFO")).toContainText("the host");
  await expect(region(page, "Graph").locator(".react-flow__edge.blocked").first()).toBeAttached();

  await page.goto("/projects/array/runs/design/stalls");
  const placeOf = async (title: string) =>
    (await region(page, "Graph").getByTitle(title, { exact: true }).boundingBox())!;
  const [core, memory, host] = [
    await placeOf("zero"),
    await placeOf("memory tile 0,1"),
    await placeOf("host at 0,0"),
  ];
  expect([core.x, memory.x]).toEqual([host.x, host.x]);
  expect(core.y).toBeLessThan(memory.y);
  expect(memory.y).toBeLessThan(host.y);
  await expect(region(page, "Graph")).toContainText("a, depth 4");
  await page.getByLabel("By the flow of data").click();
  await expect
    .poll(async () => (await placeOf("zero")).x === (await placeOf("memory tile 0,1")).x)
    .toBe(false);
});

test("the tiles can be coloured by their use of vectors", async ({ page }) => {
  await page.goto("/projects/array/runs/npu/stalls?heat=vector_pct");
  await expect(
    page.getByRole("button", { name: /Tile 1,2, zero \+ mac: vector arithmetic 47\.9/ }),
  ).toHaveText("48");
});

// What the tests share.
import { resolve } from "node:path";
import { expect, test as base, type Locator, type Page } from "@playwright/test";

export const SAMPLES = resolve("../../deploy/samples");
export const HOSTILE = "<img src=x onerror=alert(1)>";

/** Every test also fails on a script error, a breach of the content policy, a dialog or a foreign request. */
export const test = base.extend({
  page: async ({ page, baseURL }, run) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on(
      "request",
      (request) => request.url().startsWith(`${baseURL}/`) || faults.push(request.url()),
    );
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    await run(page);
    expect(faults).toEqual([]);
  },
});

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** The text of each cell of a column. */
export const column = (table: Locator, index: number) =>
  table.locator(`tbody td:nth-child(${index + 1})`);

export class TimelineOnPage {
  readonly root: Locator;
  readonly canvas: Locator;

  constructor(
    readonly page: Page,
    name: string | RegExp = "Timeline",
  ) {
    this.root = page.getByRole("group", { name });
    this.canvas = this.root.locator("canvas");
  }

  /** As told to a screen reader, in milliseconds or in cycles. */
  async view(): Promise<[number, number]> {
    await expect(this.canvas).toHaveAttribute("aria-busy", "false");
    const text = (await this.canvas.getAttribute("aria-description")) ?? "";
    const sizes: Record<string, number> = { s: 1e3, ms: 1, us: 1e-3, ns: 1e-6, cycles: 1 };
    const times = [...text.matchAll(/(-?[\d,.]+) (s|ms|us|ns|cycles)/g)].map(
      ([, digits, unit]) => Number(digits!.replaceAll(",", "")) * sizes[unit!]!,
    );
    return [times[0]!, times[1]!];
  }

  /** On the page: the place of a time in the first row with this label, at a share of the row's height. */
  async pointAt(label: string, time: number, share = 0.5) {
    const row = this.root.locator("div.label").getByText(label, { exact: true }).first();
    await row.scrollIntoViewIfNeeded();
    const [start, end] = await this.view();
    const [rowBox, box] = [(await row.boundingBox())!, (await this.canvas.boundingBox())!];
    return {
      x: box.x + (box.width * (time - start)) / (end - start),
      y: rowBox.y + share * rowBox.height,
    };
  }

  async colorAt(label: string, time: number) {
    const point = await this.pointAt(label, time, 0.15);
    return this.canvas.evaluate((canvas: HTMLCanvasElement, { x, y }) => {
      const { left, top } = canvas.getBoundingClientRect();
      const [red, green, blue] = canvas
        .getContext("2d")!
        .getImageData(x - left, y - top, 1, 1).data;
      return `#${[red, green, blue].map((part) => part!.toString(16).padStart(2, "0")).join("")}`;
    }, point);
  }

  async hover(label: string, time: number, share?: number) {
    const { x, y } = await this.pointAt(label, time, share);
    await this.page.mouse.move(x, y);
  }

  async click(label: string, time: number, share?: number) {
    const { x, y } = await this.pointAt(label, time, share);
    await this.page.mouse.click(x, y);
  }
}

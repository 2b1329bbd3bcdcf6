// What the tests share.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { expect, test as base, type Locator, type Page } from "@playwright/test";

export const SAMPLES = resolve("../../deploy/samples");
export const BIN = process.env.FABSCOPE_BIN ?? resolve("../../build/bin");
export const CORPUS = process.env.FABSCOPE_CORPUS;
export const HOSTILE = "<img src=x onerror=alert(1)>";

export const fabscope = (...words: string[]) =>
  execFileSync(join(BIN, "fabscope"), words, { encoding: "utf8", stdio: "pipe" });

export function upload(project: string, name: string, ...more: string[]) {
  const commit = more.includes("--commit") ? [] : ["--commit", ""];
  fabscope("upload", "--project", project, "--name", name, ...commit, ...more);
}

/** These run in Firefox too. */
export const MAIN = { tag: "@main" };
export const needsCorpus = () => base.skip(!CORPUS, "FABSCOPE_CORPUS does not name the corpus");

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
    const sizes: Record<string, number> = { s: 1e3, ms: 1, us: 1e-3, ns: 1e-6, cycle: 1 };
    const times = [...text.matchAll(/(-?[\d,.]+) (s|ms|us|ns|cycle)/g)].map(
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

  /** How many pixels of the canvas have each colour. */
  async colors(): Promise<Record<string, number>> {
    await this.view();
    return this.canvas.evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
      const counts: Record<string, number> = {};
      for (let i = 0; i < data.length; i += 4) {
        const color = `#${((data[i]! << 16) | (data[i + 1]! << 8) | data[i + 2]!).toString(16).padStart(6, "0")}`;
        counts[color] = (counts[color] ?? 0) + 1;
      }
      return counts;
    });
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

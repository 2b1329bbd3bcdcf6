import { expect } from "@playwright/test";
import { fabscope, MAIN, test, upload } from "./page";

// Synthetic: at r7, the small size doubles and the large one triples.
function uploadSizes(project: string) {
  for (let run = 1; run <= 12; run++) {
    for (const [size, after] of [
      ["small", 20],
      ["large", 30],
    ] as const) {
      const metric = `a_ms=${run < 7 ? 10 : after}`;
      upload(project, `${size}${run}`, "--label", `size=${size}`, "--metric", metric);
    }
  }
}

test(
  "the banner shows the change that was clicked, and each review keeps its own reason",
  MAIN,
  async ({ page, browserName }) => {
    const project = `reviews-${browserName}`;
    uploadSizes(project);
    fabscope("pin", `${project}/large7`, "--note", "Release 3");
    await page.goto(`/projects/${project}/changes`);
    await page.getByLabel("Group by").selectOption("labels.size");
    await page.getByRole("link", { name: "See the diff at large7" }).click();
    const banner = page.getByRole("note").filter({ hasText: "a_ms rose from 10 to 30" });
    await banner.getByRole("button", { name: "Dismiss" }).click();
    await expect(banner).toContainText(/Dismissed\s+\d{4}-/);
    await banner.getByRole("button", { name: "Reopen" }).click();
    await banner.getByLabel("Reason").fill("more taps");
    await banner.getByRole("button", { name: "Accept" }).click();
    await expect(banner).toContainText("Accepted: more taps");
    await banner.getByRole("button", { name: "Reopen" }).click();

    await expect(banner.getByLabel("Reason")).toHaveValue("");
    fabscope("accept", `${project}/large7`, "--note", "by another");
    await banner.getByRole("button", { name: "Dismiss" }).click();
    await expect(banner.getByRole("alert")).toContainText(
      "Somebody has reviewed this run meanwhile",
    );
    await banner.getByRole("button", { name: "Show the newest review" }).click();
    await expect(banner).toContainText("Accepted: by another");
    await expect(banner.getByRole("listitem", { includeHidden: true })).toHaveText([
      /^Dismissed /,
      /^Reopened /,
      /^Accepted: more taps/,
      /^Reopened /,
    ]);
    expect(fabscope("show", `${project}/large7`)).toMatch(/Note +Release 3/);
  },
);

// The tests of the page's logic, which need no server and no browser.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests/unit",
  testMatch: "*.test.ts",
  outputDir: "test-results/unit",
  workers: 1,
  reporter: "dot",
});

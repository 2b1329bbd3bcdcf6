import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  // The benchmark has a server of its own.
  globalSetup: process.env.FABSCOPE_BENCH ? undefined : "./tests/setup.ts",
  testMatch: process.env.FABSCOPE_BENCH ? "*.bench.ts" : "*.spec.ts",
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    baseURL: process.env.FABSCOPE_WEB,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    launchOptions: { executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim() },
  },
});

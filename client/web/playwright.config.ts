import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const launching = (program: string) => ({
  launchOptions: {
    executablePath: execSync(`command -v ${program} || true`, { encoding: "utf8" }).trim(),
  },
});

const suite = process.env.FABSCOPE_SUITE ?? "spec";

export default defineConfig({
  testDir: "tests",
  // The benchmark and the manual's pictures have servers of their own.
  globalSetup: suite === "spec" ? "./tests/setup.ts" : undefined,
  testMatch: `*.${suite}.ts`,
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    baseURL: process.env.FABSCOPE_WEB,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
  },
  projects: [
    { name: "chromium", use: launching("chromium") },
    {
      name: "firefox",
      grep: /@main/,
      // Playwright's own "firefox" is a patched build. Debian's speaks WebDriver BiDi.
      use: { ...launching("firefox-esr"), browserName: "_bidiFirefox" as "firefox" },
    },
  ],
});

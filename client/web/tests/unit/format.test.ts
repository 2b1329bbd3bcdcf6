import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { term } from "../../src/filter";
import { bytesText, durationText, matchesPattern, momentText, parseTime } from "../../src/format";
import { TimeUnit } from "../../src/gen/fabscope/v1/trace_pb";

const { NANOSECONDS, CYCLES } = TimeUnit;

test("durations read as in the server's sentences", () => {
  const fixture = readFileSync(
    new URL("../../../../tests/fixtures/durations.txt", import.meta.url),
    "utf8",
  );
  const cases = [...fixture.matchAll(/^([-\d.]+) (\w+) (.+)$/gm)];
  expect(cases.length).toBeGreaterThan(10);
  for (const [, ticks, unit, text] of cases)
    expect(durationText(Number(ticks), unit === "ns" ? NANOSECONDS : CYCLES)).toBe(text);
});

test("a typed time is in milliseconds or cycles, unless it has a unit that fits the clock", () => {
  const inNs = (text: string) => parseTime(text, NANOSECONDS);
  expect(["1.5", " -200US", "3 µs", ".5 s", "7ns"].map(inNs)).toEqual([1.5e6, -2e5, 3e3, 5e8, 7]);
  for (const text of ["", "abc", "5 cycles", "1e99", "2 constructor"])
    expect(inNs(text)).toBeUndefined();
  expect(parseTime("900", CYCLES)).toBe(900);
  expect(parseTime("900 ms", CYCLES)).toBeUndefined();
});

test("a moment keeps the digits that its step tells apart", () => {
  expect(momentText(1_234_567_891, NANOSECONDS, 1e6)).toBe("1.235 s");
  expect(momentText(1_234_567_891, NANOSECONDS)).toBe("1.234567891 s");
});

test("sizes are decimal unless asked otherwise", () => {
  expect([bytesText(999), bytesText(4096), bytesText(4096, 1024)]).toEqual([
    "999 B",
    "4.096 KB",
    "4 KiB",
  ]);
});

test("a pattern's parts must come in order, in any letter case", () => {
  expect(matchesPattern("clEnqueueReadBuffer", "ENQ*buf")).toBe(true);
  expect(matchesPattern("clEnqueueReadBuffer", "buf*enq")).toBe(false);
  expect(matchesPattern("a.c", "a.*.c")).toBe(false);
});

test("a value stays one term of a filter", () => {
  expect(term("branch", 'a" AND b\\')).toBe('branch = "a\\" AND b\\\\"');
});

// Numbers and names as people read and type them.
import { timestampDate, type Timestamp } from "@bufbuild/protobuf/wkt";
import { TimeUnit } from "./gen/fabscope/v1/trace_pb";

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

export function numberText(value: number | bigint): string {
  return (Math.abs(Number(value)) >= 1000 ? whole : significant).format(value);
}

export const percentText = (value: number): string =>
  `${Math.abs(value) < 1000 ? value.toFixed(1) : numberText(value)} %`;

// Only where they part thousands, since "1,5" may mean one and a half.
const withoutSeparators = (text: string) => text.trim().replace(/(?<=\d)[, _](?=\d{3}(?!\d))/g, "");

/** Reads "900" or "1,000". */
export function parseCount(text: string): bigint | undefined {
  const digits = withoutSeparators(text);
  return /^\d{1,18}$/.test(digits) ? BigInt(digits) : undefined;
}

export function counted(count: number | bigint, noun: string): string {
  return `${whole.format(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

const NANOSECONDS = { s: 1e9, ms: 1e6, us: 1e3, ns: 1 };

function scaleOf(ticks: number, unit: TimeUnit): [string, number] {
  if (unit === TimeUnit.CYCLES) return [ticks === 1 ? "cycle" : "cycles", 1];
  return Object.entries(NANOSECONDS).find(([, size]) => Math.abs(ticks) >= size) ?? ["ns", 1];
}

const threeDigits = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});

/**
 * For the times that only the page knows, such as a dragged range's. It reads as the server's
 * sentences do: both are tested on tests/fixtures/durations.txt.
 */
export function durationText(ticks: number | bigint, unit = TimeUnit.NANOSECONDS): string {
  const [symbol, size] = scaleOf(Number(ticks), unit);
  const value = Number(ticks) / size;
  const showsWhole = Math.abs(value) >= 99.95 || Number.isInteger(value);
  return `${(showsWhole ? whole : threeDigits).format(value)} ${symbol}`;
}

/** Exact to `step` ticks, in the unit that suits `reach`. */
export function momentText(ticks: number, unit: TimeUnit, step = 1, reach = ticks): string {
  const [symbol, size] = scaleOf(reach, unit);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return `${(ticks / size + 0).toLocaleString("en", { maximumFractionDigits: decimals })} ${symbol}`;
}

/** Reads "1.5 s", "-200us" or "900 cycles". A bare number is in milliseconds, or in cycles. */
export function parseTime(text: string, unit: TimeUnit): number | undefined {
  const [, digits, symbol] =
    /^([+-]?(?:\d+\.?\d*|\.\d+))\s*(\S*)$/.exec(withoutSeparators(text).toLowerCase()) ?? [];
  const sizes = new Map<string | undefined, number>(
    Object.entries(
      unit === TimeUnit.CYCLES
        ? { "": 1, cycle: 1, cycles: 1 }
        : { "": 1e6, µs: 1e3, ...NANOSECONDS },
    ),
  );
  const ticks = Math.round(Number(digits) * (sizes.get(symbol) ?? NaN));
  return Number.isSafeInteger(ticks) ? ticks : undefined;
}

export function bytesText(bytes: number | bigint, base: 1000 | 1024 = 1000): string {
  const symbols = base === 1000 ? ["B", "KB", "MB", "GB", "TB"] : ["B", "KiB", "MiB", "GiB", "TiB"];
  let value = Number(bytes);
  let power = 0;
  for (; value >= base && power < 4; power++) value /= base;
  return `${numberText(value)} ${symbols[power]}`;
}

/** "hardware emulation" for HARDWARE_EMULATION, and nothing for an unspecified or unknown value. */
export function wordOf(names: Record<number, string>, value: number): string {
  return value === 0 ? "" : (names[value] ?? "").toLowerCase().replaceAll("_", " ");
}

export function dateText(time: Timestamp | undefined): string {
  return time
    ? timestampDate(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })
    : "";
}

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** Recharts would wrap a label at its spaces. */
export const unbroken = (text: string): string => text.replaceAll(" ", "\u00a0");

export const shortCommit = (commit: string): string =>
  commit.replace(/^([0-9a-f]{10})[0-9a-f]{30,}/, "$1");

/** As the server's patterns: anywhere in the text, in any case, with `*` for any characters. */
export function matchesPattern(text: string, pattern: string): boolean {
  let at = 0;
  return pattern
    .toLowerCase()
    .split("*")
    .every((part) => {
      const found = text.toLowerCase().indexOf(part, at);
      at = found + part.length;
      return found >= 0;
    });
}

export const tileText = (tile?: { column: number; row: number }): string =>
  tile ? `${tile.column},${tile.row}` : "";

export function parseTile(text: unknown): { column: number; row: number } | undefined {
  const [, column, row] = /^(\d{1,4}),(\d{1,4})$/.exec(String(text)) ?? [];
  return column ? { column: Number(column), row: Number(row) } : undefined;
}

export function ageText(time: Timestamp, nowMs: number): string {
  const minutes = Math.max(0, Math.floor((nowMs - timestampDate(time).getTime()) / 60_000));
  const hours = Math.floor(minutes / 60);
  if (hours < 2) return `${minutes} min ago`;
  return hours < 48 ? `${hours} h ago` : `${Math.floor(hours / 24)} days ago`;
}

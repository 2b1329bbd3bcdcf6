import { create } from "@bufbuild/protobuf";
import { expect, test } from "@playwright/test";
import { TrackSchema } from "../../src/gen/fabscope/v1/trace_pb";
import { layOutRows, rowsBetween } from "../../src/timeline/rows";
import { stretchOf, Viewport } from "../../src/timeline/viewport";

const bounds = ({ start, end }: Viewport) => [start, end];

test("zooming keeps the time under the pointer in its place", () => {
  const viewport = new Viewport({ start: 0, end: 1000 });
  viewport.zoom(0.5, 200);
  expect(bounds(viewport)).toEqual([100, 600]);
});

test("the view never leaves the run, nor shrinks to nothing", () => {
  const viewport = new Viewport({ start: 0, end: 1000 });
  viewport.show({ start: 700, end: 900 });
  viewport.pan(5);
  expect(bounds(viewport)).toEqual([800, 1000]);
  viewport.zoom(1e-9);
  expect(viewport.length).toBe(10);
  viewport.zoom(1e9);
  expect(bounds(viewport)).toEqual([0, 1000]);
});

test("a span is revealed only if it cannot be seen", () => {
  const viewport = new Viewport({ start: 0, end: 1e6 });
  viewport.reveal({ start: 1e5, end: 2e5 });
  expect(bounds(viewport)).toEqual([0, 1e6]);
  viewport.reveal({ start: 5000, end: 5100 });
  expect(bounds(viewport)).toEqual([4050, 6050]);
});

test("a link's stretch must be two rising numbers", () => {
  expect(stretchOf("5", "9")).toEqual({ start: 5, end: 9 });
  for (const [start, end] of [
    ["9", "5"],
    ["x", "5"],
    [null, "5"],
  ])
    expect(stretchOf(start, end)).toBeUndefined();
});

test("each group has one heading, and a folded one hides all below it", () => {
  const tracks = ["Host/API/a", "Host/API/b", "Host/c", "Device/d"].map((path) =>
    create(TrackSchema, { path: path.split("/") }),
  );
  const labels = (closed: string[]) => layOutRows(tracks, closed).map(({ label }) => label);
  expect(labels([])).toEqual(["Host", "API", "a", "b", "c", "Device", "d"]);
  expect(labels(["Host"])).toEqual(["Host", "Device", "d"]);
  expect(rowsBetween(layOutRows(tracks, []), 40, 63).map(({ label }) => label)).toEqual(["a", "b"]);
});

// What a timeline shows at one moment, and where on the canvas each thing is.
import type { Span, TimeUnit } from "../gen/fabscope/v1/trace_pb";
import type { DrawnSpan, RowData } from "./rowData";
import type { Row } from "./rows";
import type { Stretch } from "./viewport";

export const RULER_HEIGHT = 22;

/** A span that has a colour of its own, whether or not it is drawn by itself, or the spans of a pixel. */
export interface Mark extends Stretch {
  id?: bigint;
  track: number;
  color: string;
  /** Of the pixel's spans, the share that the colour is about. */
  share?: number;
}

interface TrackMarks {
  byId: Map<bigint | undefined, Mark>;
  all: Mark[];
}

/** What a link points at. */
export interface Spot extends Stretch {
  track?: number;
}

export interface Scene extends Stretch {
  width: number;
  height: number;
  scrollTop: number;
  unit: TimeUnit;
  rows: Row[];
  data: Map<number, RowData>;
  marks: Map<number, TrackMarks>;
  spot?: Spot;
  cursor?: number;
  range?: Stretch;
  selected?: Span;
  /** From what was waited for to what waited. */
  arrows: [Span, Span][];
}

export const stretchOfSpan = ({ start, duration }: Span): Stretch => ({
  start: Number(start),
  end: Number(start + duration),
});

export const markOf = (span: Span, color: string): Mark => ({
  ...stretchOfSpan(span),
  id: span.id,
  track: span.track,
  color,
});

export const xOf = (scene: Scene, time: number): number =>
  ((time - scene.start) / (scene.end - scene.start)) * scene.width;
export const timeAt = (scene: Scene, x: number): number =>
  scene.start + (x / scene.width) * (scene.end - scene.start);
export const yOf = (scene: Scene, row: Row): number => RULER_HEIGHT + row.top - scene.scrollTop;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Cut to just beyond the canvas, which cannot take the huge numbers of a deep zoom. */
export function boxOf(scene: Scene, row: Row, { start, end }: Stretch, lane = 0, lanes = 1): Box {
  const clamped = (time: number) =>
    Math.round(Math.max(-20, Math.min(xOf(scene, time), scene.width + 20)));
  const height = (row.height - 3) / lanes;
  const x = clamped(start);
  return {
    x,
    y: yOf(scene, row) + 1 + lane * height,
    width: Math.max(clamped(end) - x, 1),
    height,
  };
}

export interface Hit {
  row: Row;
  data: RowData;
  span?: DrawnSpan;
  /** Indices into the row's buckets, and into its samples. */
  bucket?: number;
  sample?: number;
}

export function hitAt(scene: Scene, x: number, y: number): Hit | undefined {
  const row = scene.rows.find(
    (each) => y >= yOf(scene, each) && y < yOf(scene, each) + each.height,
  );
  const data = row?.track && scene.data.get(row.track.id);
  if (!data || y < RULER_HEIGHT) return undefined;
  const spanWithin = (slack: number) =>
    data.spans.findLast((span) => {
      const box = boxOf(scene, row, span, span.lane, data.lanes);
      return (
        x >= box.x - slack &&
        x <= box.x + box.width + slack &&
        y >= box.y - slack &&
        y <= box.y + box.height + slack
      );
    });
  const span = spanWithin(0) ?? spanWithin(3);
  if (span) return { row, data, span };
  const pixel = (timeAt(scene, x) - data.start) / data.ticksPerBucket;
  const { buckets, samples } = data.fetched;
  const bucket = [0.5, 3]
    .map(
      (slack) => buckets?.pixels.findIndex((each) => Math.abs(each + 0.5 - pixel) <= slack) ?? -1,
    )
    .find((index) => index >= 0);
  if (bucket !== undefined) return { row, data, bucket };
  const sample = samples?.times.findLastIndex((time) => time <= timeAt(scene, x)) ?? -1;
  return sample >= 0 ? { row, data, sample } : undefined;
}

export function groupMarks(marks: Mark[] = []): Scene["marks"] {
  const byTrack: Scene["marks"] = new Map();
  for (const mark of marks) {
    const own = byTrack.get(mark.track) ?? { byId: new Map<bigint | undefined, Mark>(), all: [] };
    own.byId.set(mark.id, mark);
    own.all.push(mark);
    byTrack.set(mark.track, own);
  }
  return byTrack;
}

// One fetched row, in the form that is quickest to draw.
import { api } from "../api";
import type { Timeline, TimelineRow } from "../gen/fabscope/v1/timeline_pb";
import type { Track } from "../gen/fabscope/v1/trace_pb";
import type { Trace } from "./trace";
import { pixelsOf, type Want } from "./ViewLoader";
import { windowOf, type Stretch } from "./viewport";

const MAX_LANES = 8;
const STRIP_HEIGHT = 10;

export interface DrawnSpan extends Stretch {
  id: bigint;
  name: string;
  color: string;
  lane: number;
}

export interface RowData extends Stretch {
  fetched: TimelineRow;
  spans: DrawnSpan[];
  lanes: number;
  /** The merged spans, a pixel for each bucket. Stretching it costs the same however many they are. */
  strip?: HTMLCanvasElement;
  ticksPerBucket: number;
}

function stripOf(
  { buckets }: TimelineRow,
  colors: string[],
  width: number,
): HTMLCanvasElement | undefined {
  if (!buckets?.pixels.length) return undefined;
  const image = new ImageData(width, STRIP_HEIGHT);
  const words = new Uint32Array(image.data.buffer);
  const packed = colors.map((color) => {
    const rgb = parseInt(color.slice(1), 16);
    return 0xff000000 | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
  });
  buckets.pixels.forEach((pixel, i) => {
    // The bar's height is how busy the pixel is, but even a blip must show.
    const height = 4 + Math.round(((STRIP_HEIGHT - 4) * buckets.busyPcts[i]!) / 100);
    const color = packed[buckets.names[i]!]!;
    for (let y = STRIP_HEIGHT - height; y < STRIP_HEIGHT; y++) words[y * width + pixel] = color;
  });
  const strip = Object.assign(document.createElement("canvas"), { width, height: STRIP_HEIGHT });
  strip.getContext("2d")!.putImageData(image, 0, 0);
  return strip;
}

function prepareRow(
  page: Timeline,
  fetched: TimelineRow,
  colorOf: (name: string) => string,
): RowData {
  const colors = fetched.names.map(colorOf);
  const { ids = [], starts = [], durations = [], names = [] } = fetched.spans ?? {};
  const laneEnds: number[] = [];
  const spans = ids.map((id, i) => {
    const start = Number(starts[i]);
    const end = start + Number(durations[i]);
    let lane = laneEnds.findIndex((laneEnd) => laneEnd <= start);
    if (lane < 0)
      lane =
        laneEnds.length < MAX_LANES ? laneEnds.length : laneEnds.indexOf(Math.min(...laneEnds));
    laneEnds[lane] = end;
    return { id, start, end, lane, name: fetched.names[names[i]!]!, color: colors[names[i]!]! };
  });
  const [start, end] = [Number(page.window?.start), Number(page.window?.end)];
  const strip = stripOf(fetched, colors, page.width);
  return {
    start,
    end,
    fetched,
    spans,
    lanes: Math.max(laneEnds.length, 1),
    strip,
    ticksPerBucket: (end - start) / page.width,
  };
}

export async function fetchRows(
  { run, clock }: Trace,
  names: string[],
  colorOf: (track: Track, name: string) => string,
  want: Want,
  signal: AbortSignal,
): Promise<Map<number, RowData>> {
  const request = {
    run,
    window: windowOf(want, clock),
    filter: { names },
    trackIds: want.tracks,
    width: pixelsOf(want),
  };
  const rows = new Map<number, RowData>();
  let pageToken = "";
  do {
    const page = await api.getTimeline({ ...request, pageToken }, { signal });
    for (const row of page.rows)
      rows.set(
        row.track!.id,
        prepareRow(page, row, (name) => colorOf(row.track!, name)),
      );
    pageToken = page.nextPageToken;
  } while (pageToken);
  return rows;
}

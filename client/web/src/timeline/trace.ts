// What a timeline must know of a run before it can draw: its axis, tracks and extent.
import { api, listTracks, type Method } from "../api";
import {
  Activity,
  ClockKind,
  TimeUnit,
  TrackRole,
  type Track,
  type Window,
} from "../gen/fabscope/v1/trace_pb";
import { COLORS } from "../theme";
import type { Stretch } from "./viewport";

export interface Trace extends Stretch {
  run: string;
  clock: string;
  /** All axes that have spans. */
  clocks: string[];
  unit: TimeUnit;
  /** Those of this axis that have spans. */
  tracks: Track[];
  /** From the first transfer or kernel run to the last. Loading the xclbin often dwarfs it. */
  active?: Stretch;
  delayNote: string;
}

const WORK = [TrackRole.HOST_TRANSFER, TrackRole.KERNEL_ENQUEUE, TrackRole.CU_EXECUTION];

interface TraceRequest {
  run: string;
  clock?: string;
  inCycles?: boolean;
  /** The host's axis also gets the tracks in cycles whose place on it is known. */
  withPlaced?: boolean;
}

/** Without a clock it takes the run's main axis, or with `inCycles` its first in cycles. */
export const openTrace: Method<TraceRequest, Trace> = async (
  { run, clock, inCycles, withPlaced },
  options,
) => {
  const pages = await listTracks({ run }, options);
  const { clocks, delayNote } = pages[0];
  const axisOf = (track: Track) => {
    const { kind, name } = clocks[track.clock]!;
    return kind === ClockKind.HOST || kind === ClockKind.DEVICE ? "host" : name;
  };
  const filled = pages.flatMap((page) => page.tracks).filter((track) => track.spanCount > 0n);
  const inArray = inCycles
    ? filled.find((track) => clocks[track.clock]?.kind === ClockKind.CYCLES)
    : undefined;
  const probe = {
    run,
    window: { clock: inArray ? axisOf(inArray) : clock },
    width: 1,
    pageSize: 1,
  };
  const { window } = await api.getTimeline(probe, options);
  const axis = filled.some((track) => axisOf(track) === window?.clock) ? window!.clock : "host";
  const tracks = filled.filter(
    (track) =>
      axisOf(track) === axis || (axis === "host" && withPlaced && clocks[track.clock]?.onHost),
  );
  const trackIds = tracks.filter(({ role }) => WORK.includes(role)).map(({ id }) => id);
  const work =
    trackIds.length > 0 ? await api.getTimeline({ ...probe, trackIds }, options) : undefined;
  const stretch = (of?: Window) => ({ start: Number(of?.start ?? 0), end: Number(of?.end ?? 0) });
  // A tile is traced on after its last event.
  const tracedEnds = tracks.flatMap((track) => (axisOf(track) === axis && track.traced?.end) || []);
  return {
    start: stretch(window).start,
    end: tracedEnds.reduce((latest, end) => Math.max(latest, Number(end)), stretch(window).end),
    run,
    clock: axis,
    clocks: [...new Set(filled.map(axisOf))],
    unit: window?.unit ?? TimeUnit.NANOSECONDS,
    tracks,
    active: work && stretch(work.window),
    delayNote,
  };
};

export const STALLS = [
  Activity.LOCK_STALL,
  Activity.STREAM_STALL,
  Activity.MEMORY_STALL,
  Activity.CASCADE_STALL,
];

// Not those of stalls and of running, nor yellow, in which a thin span is lost on white.
const NAME_COLORS = [COLORS.blue, COLORS.pink, COLORS.sky, COLORS.brown, COLORS.purple];

/** Stalls are always orange and running always green. Any other name keeps one colour everywhere. */
export function colorOfSpan({ role, activity }: Track, name: string): string {
  if (role === TrackRole.STALL || STALLS.includes(activity)) return COLORS.orange;
  if (role === TrackRole.CU_EXECUTION || activity === Activity.ACTIVE) return COLORS.green;
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) >>> 0;
  return NAME_COLORS[hash % NAME_COLORS.length]!;
}

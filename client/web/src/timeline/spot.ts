// Links to a place on the timeline, such as that of a rule's result.
import { TrackRole, type Window } from "../gen/fabscope/v1/trace_pb";
import { linkTo, useParams } from "../url";
import type { Spot } from "./scene";
import type { Trace } from "./trace";
import { stretchOf } from "./viewport";

// Of the spot's length, on either side.
const MARGIN = 0.25;
// What a spot is about where nothing names its row, the likeliest first.
const ROLES = [TrackRole.CU_EXECUTION, TrackRole.KERNEL_ENQUEUE, TrackRole.HOST_TRANSFER];

/** `row` is a track's id, or the name of a compute unit or kernel. */
export function spotLink(
  run: string,
  { start = 0n, end = 0n, clock }: Window,
  row: number | string,
): string {
  const margin = Math.ceil(MARGIN * Number(end - start));
  return linkTo(run, "timeline", {
    from: Number(start) - margin,
    to: Number(end) + margin,
    clock,
    spot: `${start}_${end}`,
    row,
  });
}

export function useSpot({ tracks }: Trace): Spot | undefined {
  const params = useParams();
  const [start, end] = (params.get("spot") ?? "").split("_");
  const stretch = stretchOf(start, end);
  const row = params.get("row");
  const working = ROLES.flatMap((role) => tracks.filter((track) => track.role === role));
  const track =
    tracks.find(({ id }) => String(id) === row) ??
    working.find(({ computeUnit, kernel }) => row === computeUnit || row === kernel) ??
    working[0];
  return stretch && { ...stretch, track: track?.id };
}

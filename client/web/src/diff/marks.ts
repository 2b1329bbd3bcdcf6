// Colours the spans in view by what became of them.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { useMemo } from "react";
import { api, useCall } from "../api";
import { PairKind, type ComparisonSchema, type SpanPair } from "../gen/fabscope/v1/diff_pb";
import { TrackRole, type Track } from "../gen/fabscope/v1/trace_pb";
import { COLORS } from "../theme";
import { markOf, type Mark } from "../timeline/scene";
import { windowOf, type Stretch } from "../timeline/viewport";

export type Comparison = MessageInitShape<typeof ComparisonSchema>;

const PAIRS_IN_VIEW = 10_000;
const NOTABLE_RATIO = 1.25;
// Calls and transfers of the host differ by this much for no reason.
const HOST_JITTER_NS = 50_000;
const HOST_ROLES = [TrackRole.HOST_API, TrackRole.HOST_TRANSFER, TrackRole.KERNEL_ENQUEUE];
export const unchanged = () => COLORS.grey;

export const LEGEND: [string, string][] = [
  [COLORS.blue, "added"],
  [COLORS.orange, "removed"],
  [COLORS.red, "over 25 % slower"],
  [COLORS.sky, "over 25 % faster"],
  [COLORS.grey, "alike"],
];

function colorOfPair({ base, candidate }: SpanPair, timedByHost: Set<number>): string | undefined {
  if (!base || !candidate) return base ? COLORS.orange : COLORS.blue;
  const [before, after] = [Number(base.duration), Number(candidate.duration)];
  if (timedByHost.has(base.track) && Math.abs(after - before) < HOST_JITTER_NS) return undefined;
  return after > NOTABLE_RATIO * before
    ? COLORS.red
    : before > NOTABLE_RATIO * after
      ? COLORS.sky
      : undefined;
}

export function useMarks(
  comparison: Comparison,
  view: Stretch,
  offset: number,
  baseTracks: Track[],
) {
  const request = {
    comparison,
    baseView: windowOf(view),
    candidateView: windowOf({ start: view.start + offset, end: view.end + offset }),
    pageSize: PAIRS_IN_VIEW,
  };
  // Apart, so that the few edits are not lost among the many matches.
  const edits = useCall(
    api.listSpanPairs,
    { ...request, kinds: [PairKind.ADDED, PairKind.REMOVED] },
    { keep: true },
  );
  const matches = useCall(
    api.listSpanPairs,
    { ...request, kinds: [PairKind.MATCHED] },
    { keep: true },
  );
  const marks = useMemo(() => {
    const timedByHost = new Set(
      baseTracks.filter(({ role }) => HOST_ROLES.includes(role)).map(({ id }) => id),
    );
    const sides = { base: [] as Mark[], candidate: [] as Mark[] };
    for (const pair of [...(matches.data?.pairs ?? []), ...(edits.data?.pairs ?? [])]) {
      const color = colorOfPair(pair, timedByHost);
      for (const side of ["base", "candidate"] as const) {
        const span = pair[side];
        if (span && color) sides[side].push(markOf(span, color));
      }
    }
    return sides;
  }, [edits.data, matches.data, baseTracks]);
  return {
    ...marks,
    isPartial: Boolean(edits.data?.nextPageToken || matches.data?.nextPageToken),
    error: edits.error ?? matches.error,
  };
}

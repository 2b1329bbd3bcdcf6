// Colours the spans in view by what became of them.
import { api } from "../api";
import { MarkKind } from "../gen/fabscope/v1/diff_pb";
import { COLORS } from "../theme";
import type { FetchMarks } from "../timeline/Timeline";
import { pixelsOf } from "../timeline/ViewLoader";
import { windowOf } from "../timeline/viewport";
import type { Comparison, Side } from "./comparison";

const MARK_COLORS = {
  [MarkKind.UNSPECIFIED]: COLORS.grey,
  [MarkKind.ADDED]: COLORS.blue,
  [MarkKind.REMOVED]: COLORS.orange,
  [MarkKind.SLOWER]: COLORS.red,
  [MarkKind.FASTER]: COLORS.sky,
};

export const unchanged = (): string => COLORS.grey;

export function legendOf(isIncomparable: boolean): [string, string][] {
  const speeds: [string, string][] = [
    [COLORS.red, "over 25 % slower"],
    [COLORS.sky, "over 25 % faster"],
  ];
  return [
    [COLORS.blue, "added"],
    [COLORS.orange, "removed"],
    ...(isIncomparable ? [] : speeds),
    [
      COLORS.grey,
      isIncomparable ? "in both; their times cannot be compared" : "alike, or not compared",
    ],
  ];
}

export const marksOfSide =
  (comparison: Comparison, side: Side, clock: string): FetchMarks =>
  async (names, want, signal) => {
    const request = {
      comparison,
      ofCandidate: side === "candidate",
      view: windowOf(want, clock),
      width: pixelsOf(want),
      trackIds: want.tracks,
      names,
    };
    const { marks } = await api.getSpanMarks(request, { signal });
    return marks.map(({ track, start, end, kind, span, sharePct }) => ({
      track,
      start: Number(start),
      end: Number(end),
      id: span,
      color: MARK_COLORS[kind],
      share: span === undefined ? sharePct / 100 : 1,
    }));
  };

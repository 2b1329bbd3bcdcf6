// The kinds of a critical path's parts, and how the timeline shows them.
import { api, lacksData } from "../api";
import { PathPartKind } from "../gen/fabscope/v1/path_pb";
import { COLORS } from "../theme";
import type { FetchMarks } from "../timeline/Timeline";
import { pixelsOf } from "../timeline/ViewLoader";
import { windowOf } from "../timeline/viewport";

export const PART_KINDS: [PathPartKind, color: string, title: string][] = [
  [PathPartKind.KERNEL, COLORS.red, "kernel"],
  [PathPartKind.TRANSFER, COLORS.blue, "transfer"],
  [PathPartKind.LAUNCH_OVERHEAD, COLORS.orange, "launch overhead"],
  [PathPartKind.HOST_CALL, COLORS.green, "host call"],
  [PathPartKind.UNTRACED_HOST_WORK, COLORS.purple, "untraced host work"],
  [PathPartKind.UNEXPLAINED, COLORS.pink, "unexplained"],
];

const COLOR_OF_KIND = new Map(PART_KINDS.map(([kind, color]) => [kind, color]));

export const offPath = (): string => COLORS.grey;

export const PATH_LEGEND: [string, string][] = [
  ...PART_KINDS.map(([, color, title]): [string, string] => [color, title]),
  [COLORS.grey, "not on the path"],
];

export const marksOfPath =
  (run: string): FetchMarks =>
  async (_names, want, signal) => {
    const request = { run, window: windowOf(want), width: pixelsOf(want) };
    try {
      const { steps } = await api.getCriticalPath(request, { signal });
      return steps.map(({ track, start, end, kind, sharePct }) => ({
        track,
        start: Number(start),
        end: Number(end),
        color: COLOR_OF_KIND.get(kind) ?? COLORS.grey,
        share: sharePct / 100,
      }));
    } catch (error) {
      // A view beyond the run's end has no path.
      if (lacksData(error)) return [];
      throw error;
    }
  };

// The selected span of a diff, with its partner.
import { useEffect, useMemo, useRef } from "react";
import { api, useCall } from "../api";
import type { Span } from "../gen/fabscope/v1/trace_pb";
import { axisThrough, mapped, type Axis, type Knot } from "../timeline/axis";
import { stretchOfSpan } from "../timeline/scene";
import type { Stretch, Viewport } from "../timeline/viewport";
import { setParams, useIdParam, useParams } from "../url";
import type { Comparison, Side } from "./comparison";

export function selectSpan(side: Side, id: bigint | undefined): void {
  setParams({ "base.span": null, "candidate.span": null, [`${side}.span`]: id });
}

export function showPair({ base, candidate }: Partial<Record<Side, Span>>): void {
  // A filter could hide what the jump is to show.
  setParams({
    "base.tracks": null,
    "candidate.tracks": null,
    "base.names": null,
    "candidate.names": null,
  });
  selectSpan(base ? "base" : "candidate", (base ?? candidate)?.id);
  document.querySelector('[aria-label="Timelines"]')?.scrollIntoView({ block: "start" });
}

export const hullOf = (...stretches: Stretch[]): Stretch => ({
  start: Math.min(...stretches.map(({ start }) => start)),
  end: Math.max(...stretches.map(({ end }) => end)),
});

export interface Pair extends Partial<Record<Side, Span>> {
  /** The candidate's. Unless the alignment is typed, the two spans start together on it. */
  axis: Axis;
  error: unknown;
}

/** A new pair is brought into view, but a link keeps its own view. */
export function usePair(comparison: Comparison, knots: Knot[], viewport: Viewport): Pair {
  const [baseId, candidateId] = [useIdParam("base.span"), useIdParam("candidate.span")];
  const scope =
    baseId !== undefined
      ? { case: "baseSpan" as const, value: baseId }
      : candidateId !== undefined
        ? { case: "candidateSpan" as const, value: candidateId }
        : undefined;
  const query = useCall(api.listSpanPairs, scope ? { comparison, scope } : null, { keep: true });
  const { base, candidate } = query.data?.pairs[0] ?? {};
  const isTyped = comparison.alignment !== undefined;
  const axis = useMemo(() => {
    if (!base || !candidate || isTyped) return axisThrough(knots);
    // Around a pair, one fixed offset keeps both sides at one scale.
    return axisThrough([[Number(base.start), Number(candidate.start)]]);
  }, [knots, base, candidate, isTyped]);

  const key = scope && `${scope.case} ${scope.value}`;
  const revealed = useRef(useParams().has("from") ? key : undefined);
  const isFresh = query.isSuccess && !query.isPlaceholderData;
  useEffect(() => {
    if (key === undefined) revealed.current = undefined;
    if (!isFresh || revealed.current === key || !(base ?? candidate)) return;
    revealed.current = key;
    viewport.reveal(
      hullOf(
        ...(base ? [stretchOfSpan(base)] : []),
        ...(candidate ? [mapped(stretchOfSpan(candidate), axis.toShared)] : []),
      ),
    );
  }, [key, isFresh, base, candidate, axis, viewport]);
  return { base, candidate, axis, error: query.error };
}

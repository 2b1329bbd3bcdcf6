import type { JSX } from "react";
import { Facts } from "../components/Facts";
import { durationText, numberText, percentText } from "../format";
import type { Diff } from "../gen/fabscope/v1/diff_pb";
import type { Span, TimeUnit } from "../gen/fabscope/v1/trace_pb";
import { mapped, SAME_AXIS } from "../timeline/axis";
import { stretchOfSpan } from "../timeline/scene";
import { spanFacts } from "../timeline/selection";
import type { Trace } from "../timeline/trace";
import type { Viewport } from "../timeline/viewport";
import type { Side } from "./comparison";
import type { Pair } from "./usePair";

export function changeText(base: Span, candidate: Span, unit: TimeUnit): string {
  const [before, after] = [Number(base.duration), Number(candidate.duration)];
  if (after === before) return "Both spans take as long.";
  const difference = `${durationText(Math.abs(after - before), unit)} ${after < before ? "less" : "more"}`;
  const share =
    after >= 2 * before
      ? `${numberText(after / before)} times as long`
      : percentText((100 * (after - before)) / before);
  return `The candidate's span takes ${difference}${before > 0 ? ` (${share})` : ""}.`;
}

interface Props {
  diff: Diff;
  pair: Pair;
  side: Side;
  trace: Trace;
  viewport: Viewport;
}

export function PairSide({ diff, pair, side, trace, viewport }: Props): JSX.Element {
  const span = pair[side];
  const { toShared } = side === "base" ? SAME_AXIS : pair.axis;
  const isUntraced = diff.trackMatches.some(
    ({ untraced, baseTracks, candidateTracks }) =>
      untraced &&
      (side === "base" ? candidateTracks : baseTracks).includes(
        (pair.base ?? pair.candidate)!.track,
      ),
  );
  return (
    <section aria-label={`Selected in the ${side}`}>
      {span ? (
        <Facts
          facts={[
            [
              "In the",
              <button
                className="link"
                title="Bring it into view"
                onClick={() => viewport.reveal(mapped(stretchOfSpan(span), toShared))}
              >
                {side}
              </button>,
            ],
            ...spanFacts(span, trace),
          ]}
        />
      ) : (
        <p className="quiet">
          The {side} {isUntraced ? "did not trace this event" : "has no such span"}.
        </p>
      )}
    </section>
  );
}

// Two timelines that stay on corresponding events, coloured by the alignment of their spans.
import { useMemo, type JSX } from "react";
import { Legend } from "../components/Legend";
import { Failure } from "../components/States";
import type { Diff } from "../gen/fabscope/v1/diff_pb";
import { TimeUnit } from "../gen/fabscope/v1/trace_pb";
import { axisThrough, mapped, type Knot } from "../timeline/axis";
import { FilterFields, ZoomControls } from "../timeline/controls";
import { SpanSearch } from "../timeline/SpanSearch";
import { Timeline } from "../timeline/Timeline";
import type { Trace } from "../timeline/trace";
import { useViewport, type Stretch } from "../timeline/viewport";
import { lastPart } from "../url";
import type { Comparison, Side } from "./comparison";
import { legendOf, marksOfSide, unchanged } from "./marks";
import { changeText, PairSide } from "./PairDetails";
import { hullOf, selectSpan, usePair } from "./usePair";

interface Props extends Record<Side, Trace> {
  diff: Diff;
  /** The same object for as long as it says the same. */
  comparison: Comparison;
}

export const offsetOf = ({ offsetCycles, offsetNs }: Diff, unit: TimeUnit): number =>
  Number((unit === TimeUnit.CYCLES ? offsetCycles : offsetNs) ?? 0);

function knotsOf(diff: Diff, comparison: Comparison, unit: TimeUnit): Knot[] {
  if (comparison.alignment || diff.timeMap.length === 0) return [[0, offsetOf(diff, unit)]];
  return diff.timeMap.map(({ base, candidate }) => [Number(base), Number(candidate)]);
}

export function PairedTimelines(props: Props): JSX.Element {
  const { diff, comparison, base, candidate } = props;
  const knots = useMemo(() => knotsOf(diff, comparison, base.unit), [diff, comparison, base.unit]);
  const both = (first: Stretch, second: Stretch) =>
    hullOf(
      first,
      mapped(second, (time) => Math.round(axisThrough(knots).toShared(time))),
    );
  const active = base.active && candidate.active && both(base.active, candidate.active);
  const viewport = useViewport({ ...both(base, candidate), active });
  const pair = usePair(comparison, knots, viewport);
  const marks = useMemo(
    () => ({
      base: marksOfSide(comparison, "base", base.clock),
      candidate: marksOfSide(comparison, "candidate", candidate.clock),
    }),
    [comparison, base.clock, candidate.clock],
  );

  const timeline = (side: Side, title: string) => {
    const trace = props[side];
    const shared = {
      trace,
      viewport,
      prefix: `${side}.`,
      axis: side === "candidate" ? pair.axis : undefined,
    };
    const select = (id: bigint | undefined) => selectSpan(side, id);
    return (
      <>
        <div className="toolbar">
          <FilterFields prefix={shared.prefix} of={`${side} `} />
          <SpanSearch {...shared} of={`${side} `} onFind={select} />
          {side === "base" ? (
            <ZoomControls viewport={viewport} unit={base.unit} active={active} />
          ) : (
            knots.length > 1 && (
              <span className="quiet">
                Stretched to follow the base, so read lengths off its own ruler.
              </span>
            )
          )}
        </div>
        <Timeline
          {...shared}
          label={`${title}: ${lastPart(trace.run)}`}
          maxHeight="31vh"
          colorOf={unchanged}
          fetchMarks={marks[side]}
          selected={pair[side]}
          onSelect={select}
        />
      </>
    );
  };
  return (
    <section aria-label="Timelines">
      {timeline("base", "Base")}
      {timeline("candidate", "Candidate")}
      <div className="toolbar">
        <Legend entries={legendOf(diff.incomparable)} />
        {pair.base && pair.candidate && !diff.incomparable && (
          <b>{changeText(pair.base, pair.candidate, base.unit)}</b>
        )}
      </div>
      {Boolean(pair.error) && <Failure error={pair.error} />}
      {(pair.base ?? pair.candidate) &&
        (["base", "candidate"] as const).map((side) => (
          <PairSide key={side} {...{ diff, pair, side, viewport }} trace={props[side]} />
        ))}
    </section>
  );
}

import { useMemo, type JSX } from "react";
import type { SpanDetails } from "../gen/fabscope/v1/timeline_pb";
import { FilterFields, ZoomControls } from "../timeline/controls";
import { markOf } from "../timeline/scene";
import { SpanPanel, useSelectedSpan } from "../timeline/selection";
import { Timeline } from "../timeline/Timeline";
import { STALLS, type Trace } from "../timeline/trace";
import { useViewport } from "../timeline/viewport";
import { setParams } from "../url";
import { BLOCKED } from "./WaitGraph";

export const isCoreStall = (details?: SpanDetails) =>
  Boolean(details?.tracks[0]?.tile && STALLS.includes(details.tracks[0].activity));

export function TileTimeline({ trace }: { trace: Trace }): JSX.Element {
  const viewport = useViewport(trace);
  const details = useSelectedSpan(trace, "span", viewport).data;
  const span = details?.span;
  const marks = useMemo(
    () => (span && isCoreStall(details) ? [markOf(span, BLOCKED.color)] : []),
    [span, details],
  );
  return (
    <section>
      <div className="toolbar">
        <h2>Timeline</h2>
        <FilterFields />
        <ZoomControls viewport={viewport} unit={trace.unit} />
        <span className="quiet">Click a core's stall (orange) to explain it.</span>
      </div>
      <Timeline
        trace={trace}
        viewport={viewport}
        label="Tiles"
        maxHeight="30vh"
        selected={span}
        marks={marks}
        onSelect={(id) => setParams({ span: id, "graph.find": null })}
      />
      {details && <SpanPanel details={details} />}
    </section>
  );
}

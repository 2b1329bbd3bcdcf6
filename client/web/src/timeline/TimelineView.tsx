import { useMemo, type JSX } from "react";
import { api, downloadLink, useCall } from "../api";
import { optionsOf, SelectField, useSwitch } from "../components/Fields";
import { Legend } from "../components/Legend";
import { Failure, Loaded, Notice } from "../components/States";
import { CompareTo } from "../diff/CompareTo";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { TrackRole, type Span } from "../gen/fabscope/v1/trace_pb";
import { marksOfPath, offPath, PATH_LEGEND } from "../path/parts";
import { setParams, useParam } from "../url";
import { FilterFields, ZoomControls } from "./controls";
import { GESTURE_HELP } from "./gestures";
import { RangeSummary } from "./RangeSummary";
import { SpanPanel, useSelectedSpan } from "./selection";
import { SpanSearch } from "./SpanSearch";
import { useSpot } from "./spot";
import { Timeline } from "./Timeline";
import { openTrace, type Trace } from "./trace";
import { stretchOf, useViewport, type Stretch } from "./viewport";

const WORK_ROLES = [TrackRole.KERNEL_ENQUEUE, TrackRole.CU_EXECUTION, TrackRole.HOST_TRANSFER];

function setRange(range: Stretch | undefined) {
  setParams({ range: range && `${Math.floor(range.start)}_${Math.ceil(range.end)}` });
}

function Explorer({ run, trace }: { run: Run; trace: Trace }) {
  const viewport = useViewport(trace);
  const selection = useSelectedSpan(trace, "span", viewport);
  const spot = useSpot(trace);
  const hasPath =
    trace.clock === "host" && trace.tracks.some(({ role }) => WORK_ROLES.includes(role));
  const [wantsPath, pathSwitch] = useSwitch("path", "Critical path");
  const pathMarks = useMemo(
    () => (hasPath && wantsPath ? marksOfPath(trace.run) : undefined),
    [hasPath, wantsPath, trace.run],
  );
  const [rangeText] = useParam("range");
  const [rangeStart, rangeEnd] = rangeText.split("_");
  const range = stretchOf(rangeStart, rangeEnd);
  const { span, waitsFor = [], awaitedBy = [] } = selection.data ?? {};
  const arrows = [
    ...waitsFor.map((other) => [other, span]),
    ...awaitedBy.map((other) => [span, other]),
  ] as [Span, Span][];
  return (
    <>
      <div className="toolbar">
        {trace.clocks.length > 1 && (
          <SelectField
            param="clock"
            label="Clock"
            value={trace.clock}
            options={optionsOf(trace.clocks)}
            clears={["from", "to", "span", "range", "spot", "row"]}
          />
        )}
        <FilterFields />
        <SpanSearch trace={trace} viewport={viewport} onFind={(id) => setParams({ span: id })} />
        <ZoomControls viewport={viewport} unit={trace.unit} active={trace.active} />
        <button className="outline secondary" onClick={() => setRange(viewport)}>
          Summarise view
        </button>
        <CompareTo run={run} />
        {hasPath && pathSwitch}
      </div>
      {pathMarks && <Legend entries={PATH_LEGEND} />}
      <Timeline
        trace={trace}
        viewport={viewport}
        label="Timeline"
        maxHeight={range ? "45vh" : "100vh - 15.5rem"}
        selected={span}
        spot={spot}
        colorOf={pathMarks && offPath}
        fetchMarks={pathMarks}
        arrows={arrows}
        range={range}
        onSelect={(id) => setParams({ span: id, spot: null, row: null })}
        onRange={setRange}
      />
      <p className="quiet">
        {GESTURE_HELP} ·{" "}
        <a href={downloadLink("TimelineService/ExportTrace", { run: trace.run })}>
          Export for Perfetto
        </a>
      </p>
      {selection.data && <SpanPanel details={selection.data} />}
      {selection.isError && <Failure error={selection.error} />}
      {range && <RangeSummary trace={trace} range={range} viewport={viewport} />}
    </>
  );
}

function NoTrace({ run }: { run: Run }) {
  const query = useCall(api.listTracks, { run: run.name, pageSize: 1 });
  return (
    <Loaded query={query} what="the tracks">
      {({ emptyReason }) => <Notice>{emptyReason}</Notice>}
    </Loaded>
  );
}

export function TimelineView({ run }: { run: Run }): JSX.Element {
  const [clock] = useParam("clock");
  const query = useCall(
    openTrace,
    run.spanCount > 0n ? { run: run.name, clock, withPlaced: true } : null,
  );
  if (run.spanCount === 0n) return <NoTrace run={run} />;
  return (
    <Loaded query={query} what="the tracks">
      {(trace) => <Explorer key={trace.clock} run={run} trace={trace} />}
    </Loaded>
  );
}

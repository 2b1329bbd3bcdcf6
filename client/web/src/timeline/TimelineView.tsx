import { useMemo, type JSX } from "react";
import { Link } from "wouter";
import { api, downloadLink, useCall } from "../api";
import { Tables } from "../components/DataTable";
import { optionsOf, SelectField } from "../components/Fields";
import { Failure, Loaded, Notice } from "../components/States";
import { durationText, momentText, shortCommit } from "../format";
import type { Run } from "../gen/fabscope/v1/run_pb";
import type { Span } from "../gen/fabscope/v1/trace_pb";
import { term } from "../project/RunList";
import { compareLink, lastPart, projectOf, setParams, useParam, useParams } from "../url";
import { FilterFields, SpanPanel, SpanSearch, useSelectedSpan, ZoomControls } from "./controls";
import { GESTURE_HELP } from "./gestures";
import { Timeline } from "./Timeline";
import { openTrace, type Trace } from "./trace";
import { stretchOf, useViewport, windowOf, type Stretch, type Viewport } from "./viewport";

function CompareTo({ run }: { run: Run }) {
  const parent = projectOf(run.name);
  const sameTest =
    useCall(api.listRuns, { parent, filter: term("test", run.test) }).data?.runs ?? [];
  const otherTests =
    useCall(api.listRuns, {
      parent,
      filter: term("test", run.test).replace("=", "!="),
      pageSize: 30,
    }).data?.runs ?? [];
  const others = [...sameTest, ...otherTests].filter(({ name }) => name !== run.name);
  return (
    <details className="dropdown menu">
      <summary>Compare to</summary>
      <ul>
        {others.map(({ name, test, commit }) => (
          <li key={name}>
            <Link href={compareLink(name, run.name)}>
              {lastPart(name)}{" "}
              <span className="quiet">
                {test} {shortCommit(commit)}
              </span>
            </Link>
          </li>
        ))}
        {others.length === 0 && <li>The project has no other run.</li>}
      </ul>
    </details>
  );
}

function RangeSummary({
  trace,
  range,
  viewport,
}: {
  trace: Trace;
  range: Stretch;
  viewport: Viewport;
}) {
  const params = useParams();
  const filter = { tracks: params.getAll("tracks"), names: params.getAll("names") };
  const query = useCall(api.getSummary, {
    run: trace.run,
    window: windowOf(range, trace.clock),
    filter,
  });
  const tables = useMemo(
    () => query.data?.tables.filter(({ rows }) => rows.length > 0) ?? [],
    [query.data],
  );
  return (
    <section aria-label="Selected range">
      <div className="toolbar">
        <h2>
          {durationText(range.end - range.start, trace.unit)} from{" "}
          {momentText(range.start, trace.unit)}
        </h2>
        <button className="outline secondary" onClick={() => viewport.show(range)}>
          Zoom to it
        </button>
        <button className="outline secondary" onClick={() => setParams({ range: null })}>
          Clear
        </button>
      </div>
      <Loaded query={query} what="the range's summary">
        {() =>
          tables.length > 0 ? (
            <Tables tables={tables} />
          ) : (
            <Notice>
              No span in this range
              {filter.tracks.length + filter.names.length > 0 && " matches the filters"}.
            </Notice>
          )
        }
      </Loaded>
    </section>
  );
}

function setRange(range: Stretch | undefined) {
  setParams({ range: range && `${Math.floor(range.start)}_${Math.ceil(range.end)}` });
}

function Explorer({ run, trace }: { run: Run; trace: Trace }) {
  const viewport = useViewport(trace);
  const selection = useSelectedSpan(trace.run, "span", viewport);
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
            clears={["from", "to", "span", "range"]}
          />
        )}
        <FilterFields />
        <SpanSearch trace={trace} onFind={(id) => setParams({ span: id })} />
        <ZoomControls viewport={viewport} unit={trace.unit} active={trace.active} />
        <button className="outline secondary" onClick={() => setRange(viewport)}>
          Summarise view
        </button>
        <CompareTo run={run} />
      </div>
      <Timeline
        trace={trace}
        viewport={viewport}
        label="Timeline"
        maxHeight={range ? "45vh" : "100vh - 15.5rem"}
        selected={span}
        arrows={arrows}
        range={range}
        onSelect={(id) => setParams({ span: id })}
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

export function TimelineView({ run }: { run: Run }): JSX.Element {
  const [clock] = useParam("clock");
  const query = useCall(openTrace, run.spanCount > 0n ? { run: run.name, clock } : null);
  if (run.spanCount === 0n) {
    return (
      <Notice>
        The run has no trace. Set <code>opencl_trace=true</code>, <code>native_xrt_trace=true</code>{" "}
        or <code>aie_trace=true</code> under <code>[Debug]</code> in xrt.ini.
      </Notice>
    );
  }
  return (
    <Loaded query={query} what="the tracks">
      {(trace) => <Explorer key={trace.clock} run={run} trace={trace} />}
    </Loaded>
  );
}

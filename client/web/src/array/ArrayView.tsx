import { useMemo, type JSX } from "react";
import { allPages, api, useCall } from "../api";
import { DataTable, Tables } from "../components/DataTable";
import { Pager, SelectField, TextField } from "../components/Fields";
import { gridOf } from "../components/grid";
import { Failure, Loaded, Notice, Notices, Prose } from "../components/States";
import { wordOf } from "../format";
import { StallKind } from "../gen/fabscope/v1/array_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import {
  Verdict,
  type Diagnosis,
  type Stall,
  type StallReport,
  type Wait,
} from "../gen/fabscope/v1/stall_pb";
import type { SpanDetails } from "../gen/fabscope/v1/timeline_pb";
import { FilterFields, SpanPanel, useSelectedSpan, ZoomControls } from "../timeline/controls";
import { stretchOfSpan } from "../timeline/scene";
import { Timeline } from "../timeline/Timeline";
import { openTrace, STALLS, type Trace } from "../timeline/trace";
import { stretchOf, useViewport, windowOf } from "../timeline/viewport";
import { setParams, useIdParam, useParams } from "../url";
import { HeatMap, tileOf } from "./HeatMap";
import { BLOCKED, WaitGraph } from "./WaitGraph";

const KINDS = [
  StallKind.UNSPECIFIED,
  StallKind.LOCK,
  StallKind.STREAM,
  StallKind.MEMORY,
  StallKind.CASCADE,
];

function DiagnosisView({ diagnosis, label }: { diagnosis: Diagnosis; label: string }) {
  const { hung, verdict, text, fix, observed, inferred } = diagnosis;
  const waits = [...diagnosis.stalledPath, ...diagnosis.holderPath];
  const isLong = waits.length > 4;
  const evidence = [...(isLong ? waits.map((wait) => wait.text) : []), ...observed, ...inferred];
  const step = (wait: Wait) => (
    <button
      className="link"
      title="Show it in the graph"
      onClick={() => setParams({ kernel: wait.waiter })}
    >
      {wait.text}.
    </button>
  );
  return (
    <section aria-label={label}>
      <Notice tone={hung ? "bad" : verdict === Verdict.NO_HANG ? "good" : "plain"}>
        <b>
          {isLong && verdict === Verdict.UNSPECIFIED ? (
            <>
              {step(waits[0]!)} After {waits.length - 2} more waits: {step(waits.at(-1)!)}
            </>
          ) : (
            <Prose text={text} />
          )}
        </b>
        {fix && (
          <div>
            Fix: <Prose text={fix} />
          </div>
        )}
        {evidence.length > 0 && (
          <details>
            <summary>Evidence</summary>
            <ul>
              {evidence.map((line, i) => (
                <li key={i}>
                  <Prose text={line} />
                </li>
              ))}
            </ul>
          </details>
        )}
      </Notice>
    </section>
  );
}

function rowOfStall({ id, start, duration, tile, kernel, kind, place, unfinished }: Stall) {
  return {
    id: String(id),
    start: Number(start),
    duration: Number(duration),
    tile: `${tile?.column},${tile?.row}`,
    kernel,
    kind: wordOf(StallKind, kind),
    place,
    end: unfinished ? "never" : "",
  };
}

function StallList({ run, selected }: { run: string; selected?: bigint }) {
  const params = useParams();
  const tile = tileOf(params.get("tile"));
  // A page's token holds only for one tile and one view of the timeline.
  const pageParam = `page${["tile", "from", "to"].map((name) => params.get(name) ?? "").join("")}`;
  const tokens = params.getAll(pageParam);
  const kind =
    KINDS.find((each) => wordOf(StallKind, each) === params.get("kind")) ?? StallKind.UNSPECIFIED;
  // A lock that nobody contends for still takes a cycle.
  const minCycles = useIdParam("least") ?? 2n;
  const view = stretchOf(params.get("from"), params.get("to"));
  const request = { run, tile, kind, minCycles, window: view && windowOf(view) };
  const query = useCall(
    api.listStalls,
    { ...request, pageSize: 10, pageToken: tokens.at(-1) },
    { keep: true },
  );
  const allRows = async () =>
    (await allPages(api.listStalls)(request, {})).flatMap((page) => page.stalls.map(rowOfStall));
  const tools = (
    <>
      <SelectField
        param="kind"
        label="Kind"
        value={wordOf(StallKind, kind)}
        clears={[pageParam]}
        options={KINDS.map((each) => [wordOf(StallKind, each), wordOf(StallKind, each) || "all"])}
      />
      <TextField
        param="least"
        label="Shortest stall, in cycles"
        placeholder="At least 2 cycles"
        clears={[pageParam]}
      />
      {tile && (
        <button className="badge" onClick={() => setParams({ tile: null, [pageParam]: null })}>
          Tile {tile.column},{tile.row} ✕
        </button>
      )}
    </>
  );
  return (
    <div>
      <Loaded query={query} what="the stalls">
        {({ stalls, nextPageToken }) => (
          <>
            <DataTable
              unsorted
              allRows={allRows}
              tools={tools}
              rowClass={({ id }) => (id === String(selected) ? "selected" : undefined)}
              cell={({ id }, column) =>
                column === "id" ? (
                  <button className="link" onClick={() => setParams({ span: id, kernel: null })}>
                    Explain
                  </button>
                ) : undefined
              }
              grid={{
                id: "stalls",
                title: "Stalls",
                columns: [
                  { id: "start", title: "Start", unit: "cycles" },
                  { id: "duration", title: "Duration", unit: "cycles" },
                  { id: "tile", title: "Tile" },
                  { id: "kernel", title: "Kernel" },
                  { id: "kind", title: "Kind" },
                  { id: "place", title: "At" },
                  { id: "end", title: "End" },
                  { id: "id", title: "Span" },
                ],
                rows: stalls.map(rowOfStall),
                emptyReason: "No stall of a core matches.",
                notes: [
                  view
                    ? "In the timeline's view, by start."
                    : "By start. Zoom the timeline to list a later part.",
                ],
              }}
            />
            <Pager param={pageParam} tokens={tokens} next={nextPageToken} />
          </>
        )}
      </Loaded>
    </div>
  );
}

const isCoreStall = (details?: SpanDetails) =>
  Boolean(details?.tracks[0]?.tile && STALLS.includes(details.tracks[0].activity));

function ArrayTimeline({ trace }: { trace: Trace }) {
  const viewport = useViewport(trace);
  const details = useSelectedSpan(trace.run, "span", viewport).data;
  const span = details?.span;
  const marks = useMemo(
    () =>
      span && isCoreStall(details)
        ? [{ ...stretchOfSpan(span), id: span.id, track: span.track, color: BLOCKED.color }]
        : [],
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
        maxHeight="35vh"
        selected={span}
        marks={marks}
        onSelect={(id) => setParams({ span: id, kernel: null })}
      />
      {details && <SpanPanel details={details} />}
    </section>
  );
}

function Report({ run, report }: { run: Run; report: StallReport }) {
  const id = useIdParam("span");
  const details = useCall(api.getSpan, id === undefined ? null : { run: run.name, id });
  const selected = isCoreStall(details.data) ? id : undefined;
  const explained = useCall(
    api.explainStall,
    selected === undefined ? null : { run: run.name, id: selected },
  );
  const graph = useCall(api.getGraph, { run: run.name });
  const tiles = useMemo(
    () => report.tables.filter(({ id }) => id === "tiles").map(gridOf)[0],
    [report],
  );
  const trace = useCall(openTrace, tiles?.rows.length ? { run: run.name, inCycles: true } : null);
  return (
    <>
      {report.diagnosis && <DiagnosisView diagnosis={report.diagnosis} label="Diagnosis" />}
      <Notices tone="warning" texts={report.warnings} />
      {tiles && <HeatMap tiles={tiles} />}
      <div className="charts">
        {(trace.data ?? trace.isLoading) && <StallList run={run.name} selected={selected} />}
        <div>
          <Loaded query={graph} what="the graph">
            {(loaded) =>
              loaded.nodes.length > 0 && (
                <WaitGraph
                  graph={loaded}
                  tall={!tiles?.rows.length}
                  diagnosis={selected === undefined ? report.diagnosis : explained.data}
                />
              )
            }
          </Loaded>
          {explained.data && <DiagnosisView diagnosis={explained.data} label="Selected stall" />}
          {(explained.error ?? details.error) && (
            <Failure error={explained.error ?? details.error} />
          )}
        </div>
      </div>
      {trace.data && <ArrayTimeline trace={trace.data} />}
      {trace.isError && <Failure error={trace.error} />}
      <Tables tables={report.tables} />
    </>
  );
}

export function ArrayView({ run }: { run: Run }): JSX.Element {
  return (
    <Loaded query={useCall(api.getStallReport, { run: run.name })} what="the stalls">
      {(report) => <Report run={run} report={report} />}
    </Loaded>
  );
}

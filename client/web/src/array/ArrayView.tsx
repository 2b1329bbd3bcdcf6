import { useMemo, type JSX } from "react";
import { api, useCall } from "../api";
import { DataTable, Tables } from "../components/DataTable";
import { Pager, SelectField, TextField } from "../components/Fields";
import { gridOf } from "../components/grid";
import { Failure, Loaded, Notice, Notices, Prose } from "../components/States";
import { wordOf } from "../format";
import { StallKind } from "../gen/fabscope/v1/array_pb";
import type { Run } from "../gen/fabscope/v1/run_pb";
import { Verdict, type Diagnosis, type StallReport } from "../gen/fabscope/v1/stall_pb";
import { FilterFields, useSelectedSpan, ZoomControls } from "../timeline/controls";
import { stretchOfSpan } from "../timeline/scene";
import { Timeline } from "../timeline/Timeline";
import { openTrace, STALLS, type Trace } from "../timeline/trace";
import { useViewport } from "../timeline/viewport";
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
  const evidence = [...observed, ...inferred];
  return (
    <section aria-label={label}>
      <Notice tone={hung ? "bad" : verdict === Verdict.NO_HANG ? "good" : "plain"}>
        <b>
          <Prose text={text} />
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

function StallList({ run, selected }: { run: string; selected?: bigint }) {
  const params = useParams();
  const [tile, tokens] = [tileOf(params.get("tile")), params.getAll("page")];
  const kind =
    KINDS.find((each) => wordOf(StallKind, each) === params.get("kind")) ?? StallKind.UNSPECIFIED;
  // A lock that nobody contends for still takes a cycle.
  const minCycles = useIdParam("least") ?? 2n;
  const query = useCall(
    api.listStalls,
    { run, tile, kind, minCycles, pageSize: 10, pageToken: tokens.at(-1) },
    { keep: true },
  );
  const tools = (
    <>
      <SelectField
        param="kind"
        label="Kind"
        value={wordOf(StallKind, kind)}
        clears={["page"]}
        options={KINDS.map((each) => [wordOf(StallKind, each), wordOf(StallKind, each) || "all"])}
      />
      <TextField
        param="least"
        label="Shortest stall, in cycles"
        placeholder="At least 2 cycles"
        clears={["page"]}
      />
      {tile && (
        <button className="badge" onClick={() => setParams({ tile: null, page: null })}>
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
              tools={tools}
              rowClass={({ id }) => (id === String(selected) ? "selected" : undefined)}
              cell={({ id }, column) =>
                column === "id" ? (
                  <button className="link" onClick={() => setParams({ span: id })}>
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
                  { id: "id", title: "Cause" },
                ],
                rows: stalls.map((stall) => ({
                  id: String(stall.id),
                  start: Number(stall.start),
                  duration: Number(stall.duration),
                  tile: `${stall.tile?.column},${stall.tile?.row}`,
                  kernel: stall.kernel,
                  kind: wordOf(StallKind, stall.kind),
                  place: stall.place,
                  end: stall.unfinished ? "never" : "",
                })),
                emptyReason: "No stall matches.",
              }}
            />
            <Pager param="page" tokens={tokens} next={nextPageToken} />
          </>
        )}
      </Loaded>
    </div>
  );
}

function ArrayTimeline({ trace }: { trace: Trace }) {
  const viewport = useViewport(trace);
  const span = useSelectedSpan(trace.run, "span", viewport).data?.span;
  const marks = useMemo(
    () =>
      span
        ? [{ ...stretchOfSpan(span), id: span.id, track: span.track, color: BLOCKED.color }]
        : [],
    [span],
  );
  const select = async (id: bigint | undefined) => {
    const track =
      id === undefined ? undefined : (await api.getSpan({ run: trace.run, id })).tracks[0];
    setParams({ span: track?.tile && STALLS.includes(track.activity) ? id : null });
  };
  return (
    <section>
      <div className="toolbar">
        <h2>Timeline</h2>
        <FilterFields />
        <ZoomControls viewport={viewport} unit={trace.unit} />
        <span className="quiet">Click a stall (orange) to explain it.</span>
      </div>
      <Timeline
        trace={trace}
        viewport={viewport}
        label="Tiles"
        maxHeight="35vh"
        selected={span}
        marks={marks}
        onSelect={(id) => void select(id)}
      />
    </section>
  );
}

function Report({ run, report }: { run: Run; report: StallReport }) {
  const selected = useIdParam("span");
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
                  diagnosis={selected === undefined ? report.diagnosis : explained.data}
                />
              )
            }
          </Loaded>
          {explained.data && <DiagnosisView diagnosis={explained.data} label="Selected stall" />}
          {explained.isError && <Failure error={explained.error} />}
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

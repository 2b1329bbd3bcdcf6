import { useMemo, useRef, type JSX } from "react";
import { api, useCall } from "../api";
import { gridOf } from "../components/grid";
import { Failure, Loaded, Notices } from "../components/States";
import { Tables } from "../components/Tables";
import type { Run } from "../gen/fabscope/v1/run_pb";
import type { StallReport } from "../gen/fabscope/v1/stall_pb";
import { openTrace } from "../timeline/trace";
import { setParams, useIdParam } from "../url";
import { CapturePlanView } from "./CapturePlanView";
import { DiagnosisView } from "./DiagnosisView";
import { HeatMap } from "./HeatMap";
import { StallList } from "./StallList";
import { isCoreStall, TileTimeline } from "./TileTimeline";
import { WaitGraph } from "./WaitGraph";

/** The bottleneck if one is named, and else the kernel that stalled longest. */
function suspectOf({ diagnosis, tables }: StallReport): string {
  const [longest] = tables
    .filter(({ id }) => id === "tile_stalls")
    .flatMap((table) => gridOf(table).rows)
    .sort((a, b) => Number(b.cycles) - Number(a.cycles));
  return diagnosis?.bottleneck || String(longest?.kernel ?? "");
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
  const [tiles, steady] = useMemo(
    () =>
      ["tiles", "tile_steady"].map(
        (wanted) => report.tables.filter(({ id }) => id === wanted).map(gridOf)[0],
      ),
    [report],
  );
  const trace = useCall(openTrace, tiles?.rows.length ? { run: run.name, inCycles: true } : null);
  const workspace = useRef<HTMLDivElement>(null);
  // The list, the graph and the timeline then share the screen.
  const explain = (span: string) => {
    setParams({ span, "graph.find": null });
    workspace.current?.scrollIntoView({ block: "start" });
  };
  return (
    <>
      {report.diagnosis && <DiagnosisView diagnosis={report.diagnosis} label="Diagnosis" />}
      <Notices tone="warning" texts={report.warnings} />
      {/* The stall in which a core hangs lies after its steady state. */}
      {tiles && <HeatMap tiles={tiles} steady={report.diagnosis?.hung ? undefined : steady} />}
      <div className="charts stalls" ref={workspace}>
        {tiles && (trace.data ?? trace.isLoading) && (
          <StallList
            run={run.name}
            tiles={tiles}
            selected={selected === undefined ? undefined : details.data}
            onExplain={explain}
          />
        )}
        <div>
          <Loaded query={graph} what="the graph">
            {(loaded) =>
              loaded.nodes.length > 0 && (
                <WaitGraph
                  graph={loaded}
                  fallback={
                    selected === undefined ? suspectOf(report) : details.data?.tracks[0]?.kernel
                  }
                  tall={!tiles?.rows.length}
                  diagnosis={selected === undefined ? report.diagnosis : explained.data}
                />
              )
            }
          </Loaded>
        </div>
      </div>
      {explained.data && <DiagnosisView diagnosis={explained.data} label="Selected stall" />}
      {(explained.error ?? details.error) && <Failure error={explained.error ?? details.error} />}
      {trace.data && <TileTimeline trace={trace.data} />}
      {trace.isError && <Failure error={trace.error} />}
      {trace.data && <CapturePlanView run={run.name} />}
      <Tables tables={report.tables} />
    </>
  );
}

export function StallsView({ run }: { run: Run }): JSX.Element {
  return (
    <Loaded query={useCall(api.getStallReport, { run: run.name })} what="the stalls">
      {(report) => <Report run={run} report={report} />}
    </Loaded>
  );
}

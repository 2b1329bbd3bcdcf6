import { useMemo, type JSX } from "react";
import { allPages, api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { SelectField, TextField } from "../components/Fields";
import type { Grid, Row } from "../components/grid";
import { Loaded } from "../components/States";
import { counted, numberText, parseTile, tileText, wordOf } from "../format";
import { StallKind } from "../gen/fabscope/v1/array_pb";
import type { ListStallsResponse, Stall } from "../gen/fabscope/v1/stall_pb";
import { stretchOf, windowOf } from "../timeline/viewport";
import { setParams, useIdParam, useParams } from "../url";

// The server lists by start alone, so the page sorts as many as one answer holds.
const MAX_ROWS = 1000;

const KINDS = [
  StallKind.UNSPECIFIED,
  StallKind.LOCK,
  StallKind.STREAM,
  StallKind.MEMORY,
  StallKind.CASCADE,
];

const rowOf = (stall: Stall): Row => ({
  id: String(stall.id),
  start_cycles: Number(stall.start),
  duration_cycles: Number(stall.duration),
  tile: tileText(stall.tile),
  kernel: stall.kernel,
  kind: wordOf(StallKind, stall.kind),
  place: stall.place,
  remark: stall.unfinished ? "unfinished" : stall.pulses > 0n ? counted(stall.pulses, "pulse") : "",
});

const gridOfStalls = ({ stalls, nextPageToken }: ListStallsResponse, isZoomed: boolean): Grid => ({
  id: "stalls",
  title: "Stalls",
  columns: [
    { id: "start_cycles", title: "Start", unit: "cycles" },
    { id: "duration_cycles", title: "Duration", unit: "cycles" },
    { id: "tile", title: "Tile" },
    { id: "kernel", title: "Kernel" },
    { id: "kind", title: "Kind" },
    { id: "place", title: "Port or buffer" },
    { id: "remark", title: "Remark" },
    { id: "id", title: "Span" },
  ],
  rows: stalls.map(rowOf),
  emptyReason: "No stall of a core matches.",
  caveats: nextPageToken
    ? [
        `Only the earliest ${numberText(MAX_ROWS)} are listed and sorted. For the others, ask for longer stalls, choose a tile or zoom the timeline.`,
      ]
    : [],
  notes: isZoomed ? ["Only those in the timeline's view."] : [],
});

export function StallList({ run, selected }: { run: string; selected?: bigint }): JSX.Element {
  const params = useParams();
  const tile = parseTile(params.get("tile"));
  const kind =
    KINDS.find((each) => wordOf(StallKind, each) === params.get("kind")) ?? StallKind.UNSPECIFIED;
  const typedCycles = useIdParam("min_cycles");
  const view = stretchOf(params.get("from"), params.get("to"));
  // A lock that nobody contends for still takes a cycle.
  const request = { run, tile, kind, minCycles: typedCycles ?? 2n, window: view && windowOf(view) };
  const query = useCall(api.listStalls, { ...request, pageSize: MAX_ROWS }, { keep: true });
  const isZoomed = view !== undefined;
  const grid = useMemo(
    () => query.data && gridOfStalls(query.data, isZoomed),
    [query.data, isZoomed],
  );
  const allRows = async () =>
    (await allPages(api.listStalls)(request, {})).flatMap((page) => page.stalls.map(rowOf));
  const tools = (
    <>
      <SelectField
        param="kind"
        label="Kind"
        value={wordOf(StallKind, kind)}
        options={KINDS.map((each) => [wordOf(StallKind, each), wordOf(StallKind, each) || "all"])}
      />
      <TextField
        param="min_cycles"
        label="Shortest stall, in cycles"
        placeholder="At least 2 cycles"
        invalid={params.has("min_cycles") && typedCycles === undefined}
      />
      {tile && (
        <button className="badge" onClick={() => setParams({ tile: null })}>
          Tile {tileText(tile)} ✕
        </button>
      )}
    </>
  );
  return (
    <div>
      <Loaded query={query} what="the stalls">
        {({ nextPageToken }) => (
          <DataTable
            grid={grid!}
            firstRows={10}
            allRows={nextPageToken ? allRows : undefined}
            tools={tools}
            rowClass={({ id }) => (id === String(selected) ? "selected" : undefined)}
            cell={({ id }, column) =>
              column === "id" ? (
                <button
                  className="link"
                  onClick={() => setParams({ span: id, "graph.find": null })}
                >
                  Explain
                </button>
              ) : undefined
            }
          />
        )}
      </Loaded>
    </div>
  );
}

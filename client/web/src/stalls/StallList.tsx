import type { JSX } from "react";
import { allPages, api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { Pager, SelectField, TextField } from "../components/Fields";
import { Loaded } from "../components/States";
import { parseTile, wordOf } from "../format";
import { StallKind } from "../gen/fabscope/v1/array_pb";
import type { Stall } from "../gen/fabscope/v1/stall_pb";
import { stretchOf, windowOf } from "../timeline/viewport";
import { setParams, useIdParam, useParams } from "../url";

const KINDS = [
  StallKind.UNSPECIFIED,
  StallKind.LOCK,
  StallKind.STREAM,
  StallKind.MEMORY,
  StallKind.CASCADE,
];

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

export function StallList({ run, selected }: { run: string; selected?: bigint }): JSX.Element {
  const params = useParams();
  const tile = parseTile(params.get("tile"));
  // A page's token holds only for one tile and one view of the timeline.
  const pageParam = `page${["tile", "from", "to"].map((name) => params.get(name) ?? "").join("")}`;
  const tokens = params.getAll(pageParam);
  const kind =
    KINDS.find((each) => wordOf(StallKind, each) === params.get("kind")) ?? StallKind.UNSPECIFIED;
  // A lock that nobody contends for still takes a cycle.
  const minCycles = useIdParam("min_cycles") ?? 2n;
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
        param="min_cycles"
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
                  <button className="link" onClick={() => setParams({ span: id, "graph.find": null })}>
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

import { useMemo, type JSX } from "react";
import { allPages, api, useCall } from "../api";
import { DataTable } from "../components/DataTable";
import { SelectField, useCountField } from "../components/Fields";
import type { Grid, Row } from "../components/grid";
import { Loaded } from "../components/States";
import { counted, numberText, parseTile, tileText, wordOf } from "../format";
import { StallKind } from "../gen/fabscope/v1/array_pb";
import type { Stall } from "../gen/fabscope/v1/stall_pb";
import type { SpanDetails } from "../gen/fabscope/v1/timeline_pb";
import { stretchOf, windowOf } from "../timeline/viewport";
import { pushParams, useParams } from "../url";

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

const gridOfStalls = (
  stalls: Stall[],
  isCut: boolean,
  isZoomed: boolean,
  emptyReason: string,
): Grid => ({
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
  emptyReason,
  caveats: isCut
    ? [
        `Only the earliest ${numberText(MAX_ROWS)} are listed and sorted. For the others, ask for longer stalls, choose a tile or zoom the timeline.`,
      ]
    : [],
  notes: isZoomed ? ["Only those in the timeline's view."] : [],
});

function whyNoStalls(tiles: Grid, tile: string, kind: StallKind): string {
  const kinds = kind === StallKind.UNSPECIFIED ? KINDS.slice(1) : [kind];
  const cores = tiles.rows.filter((row) => !tile || row.tile === tile);
  const untraced = kinds
    .map((each) => wordOf(StallKind, each))
    .filter((word) => cores.every((row) => row[`${word}_stall_pct`] === undefined));
  const unknown = `Stalls on ${new Intl.ListFormat("en").format(untraced)} were not traced, so they are unknown.`;
  if (untraced.length === kinds.length) return unknown;
  return `No stall of a core matches.${untraced.length > 0 ? ` ${unknown}` : ""}`;
}

/** It stays in the list, whatever the filters and the view leave. */
function useSelectedStall(run: string, details: SpanDetails | undefined): Stall | undefined {
  const span = details?.span;
  const start = Number(span?.start);
  const request = span && {
    run,
    tile: details.tracks[0]?.tile,
    window: windowOf({ start, end: start + 1 }),
  };
  return useCall(api.listStalls, request ?? null).data?.stalls.find(({ id }) => id === span?.id);
}

interface Props {
  run: string;
  /** The table of that id. */
  tiles: Grid;
  selected?: SpanDetails;
  onExplain: (id: string) => void;
}

export function StallList({ run, tiles, selected, onExplain }: Props): JSX.Element {
  const params = useParams();
  const tile = parseTile(params.get("tile"));
  const kind =
    KINDS.find((each) => wordOf(StallKind, each) === params.get("kind")) ?? StallKind.UNSPECIFIED;
  const shortest = useCountField({
    param: "min_cycles",
    label: "Shortest stall, in cycles",
    placeholder: "At least 2 cycles",
    least: 0,
  });
  const view = stretchOf(params.get("from"), params.get("to"));
  // A lock that nobody contends for still takes a cycle.
  const request = {
    run,
    tile,
    kind,
    minCycles: shortest.value ?? 2n,
    window: view && windowOf(view),
  };
  const query = useCall(api.listStalls, { ...request, pageSize: MAX_ROWS }, { keep: true });
  const chosen = useSelectedStall(run, selected);
  const isZoomed = view !== undefined;
  const isRefused = shortest.problem !== undefined;
  const emptyReason = isRefused
    ? "Correct the number to see the stalls."
    : whyNoStalls(tiles, tileText(tile), kind);
  const grid = useMemo(() => {
    const { stalls = [], nextPageToken } = (!isRefused && query.data) || {};
    const lacksChosen = chosen && !isRefused && stalls.every(({ id }) => id !== chosen.id);
    return gridOfStalls(
      lacksChosen ? [chosen, ...stalls] : stalls,
      Boolean(nextPageToken),
      isZoomed,
      emptyReason,
    );
  }, [query.data, chosen, isZoomed, isRefused, emptyReason]);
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
      {shortest.field}
      {tile && (
        <button className="badge" onClick={() => pushParams({ tile: null })}>
          Tile {tileText(tile)} ✕
        </button>
      )}
    </>
  );
  return (
    <div>
      {shortest.problem}
      <Loaded query={query} what="the stalls">
        {({ nextPageToken }) => (
          <DataTable
            grid={grid}
            firstRows={8}
            allRows={nextPageToken ? allRows : undefined}
            tools={tools}
            isSelected={({ id }) => id === String(selected?.span?.id)}
            cell={({ id }, column) =>
              column === "id" ? (
                <button className="link" onClick={() => onExplain(String(id))}>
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
